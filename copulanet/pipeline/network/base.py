"""What every network method takes and hands back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from numbers import Real
from typing import ClassVar

from copulanet.errors import InputError, check_count
from copulanet.pipeline.network.blocks import Survey
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.links import Links


@dataclass(frozen=True)
class Found:
    """Both strongest first. `edges` has each pair once: those whose weight is above `threshold`."""

    ranking: Links
    edges: Links
    threshold: float
    chosen: Mapping[str, float] = field(default_factory=dict)  # Settings taken from the data.
    capped: bool = False  # Whether there may be more edges than a survey gathers.

    @classmethod
    def of_pairs(cls, survey: Survey, pairs: Links, threshold: float, **chosen: float) -> Found:
        """From a symmetric weight, which ranks both directions of a pair alike."""
        edges = pairs.above(threshold)
        ranking = pairs[: survey.max_links].both_ways(survey.sources)
        return cls(ranking, edges, threshold, chosen, len(edges) == survey.most)


@dataclass(frozen=True)
class NetworkMethod(ABC):
    """A method and its settings. A `threshold` takes the place of the method's own."""

    threshold: float | None = None

    # Pairs of settings of which the first leaves the second with nothing to do.
    clashes: ClassVar[tuple[tuple[str, str], ...]] = ()

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in _MOST:
                check_count(f"The number of {name}", value, 1, _MOST[name])
            if name in _RANGES and value is not None:
                is_inside, wanted = _RANGES[name]
                if not (isinstance(value, Real) and is_inside(float(value))):
                    raise InputError(f"The {name} must be {wanted}, not {value}.")

    @property
    def needs_values(self) -> bool:
        """Whether it looks at the numbers behind the ranks."""
        return False

    def check(self, table: RankedTable) -> None:  # noqa: B027  (Most methods have no limit.)
        """Refuse a table that is past the method's limits."""

    @abstractmethod
    def run(self, survey: Survey) -> Found: ...

    def threshold_or(self, own: float) -> float:
        return own if self.threshold is None else self.threshold


_MOST = {"chains": 256, "trees": 100_000, "resamples": 100_000}
_PROBABILITY = (lambda value: 0 < value < 1, "between 0 and 1")
_RANGES = {
    "threshold": (lambda value: 0 <= value < inf, "0 or more"),
    "tolerance": (lambda value: 0 <= value < 1, "at least 0 and under 1"),
    "penalty": (lambda value: 0 < value < inf, "above 0"),
    "significance": _PROBABILITY,
    "fdr": _PROBABILITY,
}
