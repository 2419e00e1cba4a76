"""The network methods by name."""

from collections.abc import Callable, Mapping
from typing import Any

from copulanet.errors import InputError, passed_settings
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
    passed = passed_settings(METHODS, name, settings, spell)
    for first, second in METHODS[name].clashes:
        if first in passed and second in passed:
            raise InputError(f"With {spell(first)}, {spell(second)} has no effect. Pass one.")
    return METHODS[name](**passed)
