"""Learn which variables of a table drive which, without assuming linear or Gaussian data.

Names are imported on first use, so importing the package costs nothing and starts nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_MODULES = {
    "errors": ["InputError"],
    "estimators.learners": ["MIIC"],
    "estimators.questions": ["copula_entropy", "mutual_information", "three_point_information"],
    "tables.reading": ["read_table"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
