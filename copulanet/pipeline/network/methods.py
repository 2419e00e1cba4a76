"""The network methods by name."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from copulanet.errors import InputError, unknown_name
from copulanet.pipeline.network.base import NetworkMethod
from copulanet.pipeline.network.bayes import Bayes
from copulanet.pipeline.network.conditional import Glasso, Pairwise, ShrunkPrecision
from copulanet.pipeline.network.information import Aracne, Clr, Relevance
from copulanet.pipeline.network.local import Blankets, Genie3, Neighbourhoods, Tigress

METHODS: dict[str, type[NetworkMethod]] = {
    "bayes": Bayes,
    "relevance": Relevance,
    "aracne": Aracne,
    "clr": Clr,
    "pairwise": Pairwise,
    "precision": ShrunkPrecision,
    "glasso": Glasso,
    "lasso": Neighbourhoods,
    "blanket": Blankets,
    "genie3": Genie3,
    "tigress": Tigress,
}


def choose_method(
    name: str, settings: Mapping[str, Any], spell: Callable[[str], str] = str
) -> NetworkMethod:
    """The method with each setting that is not None. `spell` names a setting in a message."""
    if name not in METHODS:
        raise unknown_name("method", name, METHODS)
    method = METHODS[name]
    passed = {setting: value for setting, value in settings.items() if value is not None}
    known = [field.name for field in fields(method)]
    for setting in sorted(passed.keys() - known):
        raise InputError(
            f"The method {name} does not use {spell(setting)}. "
            f"It takes {', '.join(map(spell, known))}."
        )
    for first, second in method.clashes:
        if first in passed and second in passed:
            raise InputError(f"With {spell(first)}, {spell(second)} has no effect. Pass one.")
    return method(**passed)
