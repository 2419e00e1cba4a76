"""Copula entropies, empirical Bernstein and Gaussian, as quantities that can be requested."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.copulas import bernstein
from copulanet.copulas.correlation import correlation_from_taus, kendall_taus
from copulanet.copulas.margins import Margin, margin, mise_degrees
from copulanet.errors import InputError, quoted, unknown_name
from copulanet.measures.memory import memo, remembered
from copulanet.measures.null import Moments, bernstein_null, gaussian_null
from copulanet.measures.requests import PAD, Answer, Quantity, unpadded
from copulanet.tables.ranks import RankedTable


class Entropy(Quantity, Protocol):
    """An estimator of copula entropy. A *question* is the variables of one information."""

    @property
    def max_given(self) -> int:
        """The most conditioning variables for which its information is worth estimating."""

    def requests(self, table: RankedTable, questions: Ints, subsets: list[list[int]]) -> Ints:
        """Requests for the entropy of each subset of positions, of each question: subset first."""

    def null(self, table: RankedTable, questions: Ints, given: int) -> Moments:
        """Under independence, I(first; second | the next `given`) of each question."""


@dataclass(frozen=True)
class BernsteinEntropy:
    """The entropy of the empirical Bernstein copula, of order `degree` or else the MISE order.

    All the entropies of one information share the order of its largest set and the rows that are
    complete for it. So a request is K, then its variables, then each further variable whose gaps
    take rows away, with the table's width added to tell it apart.
    """

    degree: int | None = None

    name = "bernstein_entropy"
    identity = "2"
    max_given = 4

    def __post_init__(self) -> None:
        bernstein.check_degree(self.degree)

    def requests(self, table: RankedTable, questions: Ints, subsets: list[list[int]]) -> Ints:
        unused = 2 * table.width
        bystanders = np.where(table.has_gaps[questions], questions + table.width, unused)
        requests = np.empty((len(subsets), len(questions), 1 + questions.shape[1]), np.int32)
        requests[:, :, 0] = self._degrees(table, questions)
        requests[:, :, 1:] = bystanders
        for each, subset in zip(requests[:, :, 1:], subsets, strict=True):
            each[:, subset] = questions[:, subset]
        variables = requests[:, :, 1:]
        variables.sort()
        variables[variables == unused] = PAD
        return requests.reshape(-1, requests.shape[2])

    def null(self, table: RankedTable, questions: Ints, given: int) -> Moments:
        rows, degrees = table.count_complete(questions), self._degrees(table, questions)
        return bernstein_null(table, questions[:, : 2 + given], degrees, rows)

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        widths = (requests[:, 1:] != PAD).sum(axis=1)
        cells = np.minimum(requests[:, 0].astype(float) ** widths, table.rows)
        return 1e-5 + table.rows * (1e-8 * widths + 2e-11 * cells)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        cells = remembered(table, "margins", lambda: _margins(replace(table)))
        has_gaps = table.has_gaps.tolist() * 2
        entropies = np.empty(len(requests))
        for i, (degree, *variables) in enumerate(unpadded(requests)):
            gappy = tuple(sorted(j % table.width for j in variables if has_gaps[j]))
            margins = [cells(j, degree, gappy) for j in variables if j < table.width]
            entropies[i] = bernstein.entropy(margins)
        return entropies

    def _degrees(self, table: RankedTable, questions: Ints) -> Ints:
        if self.degree:
            return np.full(len(questions), self.degree)
        return mise_degrees(table.count_complete(questions), questions.shape[1])


def _margins(table: RankedTable) -> Callable[[int, int, tuple[int, ...]], Margin]:
    def complete(gappy: tuple[int, ...]) -> Ints | slice:
        index = table.complete_rows(gappy)
        return index if isinstance(index, slice) else np.flatnonzero(index)  # Quicker than a mask.

    size = 16 * table.rows
    ranks, rows = memo(table.spread_ranks, size), memo(complete, size)
    return memo(lambda j, degree, gappy: margin(table, j, degree, rows(gappy), ranks(j)), size)


class KendallTau:
    """Kendall's tau-b of a pair of variables, on the rows that have both."""

    name = "kendall_tau"
    identity = "1"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 2e-6 + 2e-9 * table.rows * np.log2(table.rows))

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        return kendall_taus(table.levels, requests)


@dataclass(frozen=True, eq=False)
class GaussianEntropy:
    """Half the log determinant of a block of the table's correlation matrix."""

    correlation: Floats

    name = "gaussian_entropy"
    identity = "1"
    max_given = 10

    def requests(self, table: RankedTable, questions: Ints, subsets: list[list[int]]) -> Ints:
        requests = np.full((len(subsets), *questions.shape), PAD, np.int32)
        for each, subset in zip(requests, subsets, strict=True):
            each[:, : len(subset)] = np.sort(questions[:, subset])
        return requests.reshape(-1, questions.shape[1])

    def null(self, table: RankedTable, questions: Ints, given: int) -> Moments:
        return gaussian_null(table, questions[:, :2], table.count_complete(questions) - given)

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 1e-6)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        widths = (requests != PAD).sum(axis=1)
        entropies = np.empty(len(requests))
        for width in np.unique(widths):
            sets = requests[widths == width, :width]
            blocks = self.correlation[sets[:, :, None], sets[:, None, :]]
            entropies[widths == width] = np.linalg.slogdet(blocks).logabsdet / 2
        return entropies


def choose_entropy(copula: str, degree: int | None, table: RankedTable, answer: Answer) -> Entropy:
    """The estimator that a user asks for by name."""
    if copula == "bernstein":
        return BernsteinEntropy(degree)
    if copula != "gaussian":
        raise unknown_name("copula", copula, ["bernstein", "gaussian"])
    if degree is not None:
        raise InputError("The Gaussian copula has no degree. Leave it out, or use bernstein.")
    refuse_categories(table, "The Gaussian copula", "the bernstein copula")
    taus = answer(KendallTau(), np.transpose(np.triu_indices(table.width, 1)))
    return GaussianEntropy(correlation_from_taus(taus, table.width))


def refuse_categories(table: RankedTable, method: str, alternative: str) -> None:
    """Stop a method that needs every column to have an order."""
    if names := sorted(str(table.names[j]) for j in np.flatnonzero(table.categorical)):
        raise InputError(
            f"{method} cannot use unordered categories, as in {quoted(names)}. "
            f"Use {alternative}, or number the categories if they have an order."
        )
