"""Networks from a regression for each target: lasso, Markov blankets, GENIE3 and TIGRESS."""

from collections.abc import Hashable
from dataclasses import dataclass
from math import sqrt

from copulanet.errors import check_name
from copulanet.pipeline.network.base import Found, NetworkMethod
from copulanet.pipeline.network.blocks import Survey
from copulanet.undirected.blanket import Blanket
from copulanet.undirected.genie3 import Forest
from copulanet.undirected.lasso import Lasso
from copulanet.undirected.regressions import Regression
from copulanet.undirected.tigress import Stability


@dataclass(frozen=True)
class LocalMethod(NetworkMethod):
    """With a `target`, only that column is regressed, which is feature selection."""

    target: Hashable | None = None

    def _regress(self, survey: Survey, regression: Regression, own: float, rule: str) -> Found:
        threshold = self.threshold_or(own)
        links = survey.strongest(regression, threshold, symmetric=False)
        passed = links.above(threshold)
        edges = passed.paired(rule, survey.sources) if self.target is None else passed
        return Found(links, edges, threshold, capped=len(passed) == survey.most)


@dataclass(frozen=True)
class SelectionMethod(LocalMethod):
    """An edge needs both of its ends to select the other, or by the rule "or", only one."""

    rule: str = "and"
    significance: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        check_name("rule", self.rule, ["and", "or"])

    def _level(self, survey: Survey) -> float:
        return self.significance / (survey.sources * len(survey.targets))


@dataclass(frozen=True)
class Neighbourhoods(SelectionMethod):
    penalty: float | None = None

    clashes = ("target", "rule"), ("penalty", "significance")

    def run(self, survey: Survey) -> Found:
        return self._regress(survey, Lasso(self.penalty, self._level(survey)), 0.0, self.rule)


@dataclass(frozen=True)
class Blankets(SelectionMethod):
    rule: str = "or"  # If y = x², then y selects x, but x does not select y.

    clashes = (("target", "rule"),)

    def run(self, survey: Survey) -> Found:
        return self._regress(survey, Blanket(self._level(survey)), 0.0, self.rule)


@dataclass(frozen=True)
class Genie3(LocalMethod):
    trees: int = 1000

    needs_values = True

    def run(self, survey: Survey) -> Found:
        # A source is on offer at a share 1 / sqrt(sources) of the splits. An edge wins half.
        return self._regress(survey, Forest(self.trees), 0.5 / sqrt(survey.sources), "or")


@dataclass(frozen=True)
class Tigress(LocalMethod):
    resamples: int = 500

    def run(self, survey: Survey) -> Found:
        return self._regress(survey, Stability(self.resamples), 0.5, "or")
