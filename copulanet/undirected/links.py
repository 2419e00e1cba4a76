"""Weighted links, held as a list since all pairs would not fit in memory."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from copulanet.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Links:
    sources: Ints
    targets: Ints
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, index: Bools | Ints | slice) -> Self:
        return type(self)(self.sources[index], self.targets[index], self.weights[index])

    def above(self, threshold: float) -> Self:
        return self[self.weights > threshold]

    def ranked(self) -> Self:
        """Strongest first. Equal links keep their order."""
        return self[np.argsort(-self.weights, kind="stable")]

    def both_ways(self, sources: int) -> Self:
        """Each link, followed by its reverse if its target is a source too."""
        ends = np.column_stack([self.sources, self.targets])
        doubled = type(self)(ends.ravel(), ends[:, ::-1].ravel(), self.weights.repeat(2))
        return doubled[doubled.sources < sources]

    def paired(self, rule: str, sources: int) -> Self:
        """One link for each pair, the stronger way round, weighed by both of its directions.

        The rule "or" takes the greater weight and "sum" their sum. "and" takes the lesser, where
        both ends are sources.
        """
        starts, targets = self.sources.astype(np.int64), self.targets.astype(np.int64)
        reverse = pd.Index(starts << 32 | targets).get_indexer(targets << 32 | starts)
        back = np.append(self.weights, 0)[reverse]  # A link that is absent has the place -1.
        weights = {
            "or": self.weights,
            "sum": self.weights + back,
            "and": np.where(self.targets < sources, back, self.weights),
        }[rule]
        leads = (self.weights > back) | (self.weights == back) & (self.sources < self.targets)
        return type(self)(self.sources, self.targets, weights)[leads].above(0).ranked()
