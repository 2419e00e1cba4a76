import tracemalloc

import numpy as np
import openturns as ot
import pandas as pd
import pytest
from scipy import stats

from benchmarks.entropy import openturns_entropy
from copulanet import InputError, copula_entropy
from copulanet.copulas import bernstein
from copulanet.copulas.margins import least_atom, margin, mise_degree
from copulanet.tables.columns import rank_table
from tests.oracles import COLUMN_KINDS, untidy_table


def dependent(rows, width, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1))


def plain_log_density(margins):
    """The mean over rows i of the product over columns of the density of row i's cell."""
    rows = len(margins[0].slots)
    kernel = np.ones((rows, rows))
    for each in margins:
        slots, ranks, degree = each.slots, each.smooth, each.degree
        same = slots[:, None] == slots
        column = same * rows / same.sum(axis=1)
        rank, k = slots[slots < ranks, None], np.arange(degree)
        shares = np.minimum(rank + 1, (k + 1) * ranks / max(degree, 1))
        shares = np.maximum(shares - np.maximum(rank, k * ranks / max(degree, 1)), 0)
        densities = stats.beta.pdf((rank + 1) / (ranks + 2), k + 1, degree - k)
        column[np.ix_(slots < ranks, slots < ranks)] = densities @ shares.T * rows / max(ranks, 1)
        kernel *= column
    return np.log(kernel.mean(axis=1))


def row_log_density(margins):
    rows = len(margins[0].slots)
    density = bernstein.row_counts(margins).astype(float) / rows
    for each in margins:
        masses = np.append(each.smooth / max(each.degree, 1), each.atoms)
        density *= rows / masses[np.maximum(each.slots - each.smooth + 1, 0)]
    return np.log(density)


def assert_kernels_match_the_formula(data, degree):
    table = rank_table(data)
    rows = table.complete_rows(range(table.width))
    margins = [margin(table, j, degree, rows) for j in range(table.width)]
    expected = plain_log_density(margins)
    assert bernstein.entropy(margins) == pytest.approx(-expected.mean(), abs=1e-6)
    assert row_log_density(margins) == pytest.approx(expected, abs=1e-5)  # float32
    for j, each in enumerate(margins):
        assert (margin(table, j, degree, rows, table.spread_ranks(j)).slots == each.slots).all()


@pytest.mark.parametrize("width", range(2, 7))
@pytest.mark.parametrize(("rows", "degree"), [(60, 3), (600, 10), (1000, 25), (1024, 32)])
def test_the_entropy_equals_that_of_openturns(rows, width, degree):
    values = dependent(rows, width)
    expected = openturns_entropy(values, degree)
    assert copula_entropy(values, degree) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("width", range(2, 7))
@pytest.mark.parametrize(("rows", "degree"), [(60, 3), (1000, 8), (512, 16)])
def test_it_also_does_where_openturns_ranks_for_itself_and_fills_its_cells_evenly(
    rows, width, degree
):
    u = (ot.Sample(dependent(rows, width)).rank() + 1.0) / (rows + 2.0)
    expected = -ot.EmpiricalBernsteinCopula(u, degree, False).computeLogPDF(u).computeMean()[0]
    assert copula_entropy(np.array(u), degree) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("width", [2, 3, 4, 5, 6, 9])
@pytest.mark.parametrize(("rows", "degree"), [(2, 2), (7, 20), (65, 2), (127, 13), (401, 150)])
def test_the_kernels_match_the_formula_where_ranks_straddle_cells(rows, width, degree):
    assert_kernels_match_the_formula(dependent(rows, width), degree)


def test_the_kernels_match_the_formula_at_the_highest_degree():
    assert_kernels_match_the_formula(dependent(777, 2), bernstein.MAX_DEGREE)


@pytest.mark.parametrize("seed", range(40))
def test_the_kernels_match_the_formula_with_ties_categories_and_gaps(seed):
    rng = np.random.default_rng(seed)
    frame = untidy_table(rng.integers(20, 400), seed)
    columns = rng.permutation(frame.columns)[: rng.integers(2, 7)]
    assert_kernels_match_the_formula(frame[columns], int(rng.integers(2, 30)))


def test_categories_give_the_information_of_their_contingency_table():
    x, y = COLUMN_KINDS["categorical"](dependent(500, 2)).T
    counts = pd.crosstab(x, y).to_numpy()
    expected = sum(stats.entropy(counts.sum(axis=i)) for i in (0, 1)) - stats.entropy(counts.flat)
    assert copula_entropy({"x": x, "y": y}) == pytest.approx(-expected, abs=1e-6)


def test_a_tie_has_a_cell_of_its_own_from_a_third_of_the_smoothing_width():
    counts = np.array([1, 99, 100, 700])  # 900 / (3 sqrt(9)) is 100.
    assert (counts >= least_atom(counts.sum(), 9, False)).tolist() == [False, False, True, True]
    assert least_atom(counts.sum(), 9, categorical=True) == 1
    assert least_atom(4, 9, categorical=False) > 1


@pytest.mark.parametrize(
    ("rows", "width", "degree"), [(1000, 2, 11), (999, 2, 10), (2000, 3, 9), (10**6, 2, 101)]
)
def test_the_mise_order(rows, width, degree):
    assert mise_degree(rows, width) == degree


def test_a_million_rows_take_a_few_times_their_own_memory():
    values = dependent(1_000_000, 2)
    copula_entropy(values[:100])
    tracemalloc.start()
    entropy = copula_entropy(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * values.nbytes
    assert entropy == pytest.approx(np.log(1 - 0.5**2) / 2, abs=0.005)


@pytest.mark.parametrize("degree", [1, 0, -3, 2.5, 501])
def test_a_degree_out_of_range_is_refused(degree):
    with pytest.raises(InputError, match="degree"):
        copula_entropy(dependent(50, 2), degree)


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="at most 20 columns"):
        copula_entropy(dependent(50, 21))


@pytest.mark.parametrize("degree", [5, 102, bernstein.MAX_DEGREE])
def test_the_basis_keeps_its_precision_at_the_ends_of_a_long_column(degree):
    """On the diagonal, the density is K times the sum of the squares of the basis."""
    rows = degree * (200_000 // degree)
    column = margin(rank_table(np.arange(rows)[:, None]), 0, degree)
    ranks = np.r_[:300, rows // 2 : rows // 2 + 300, rows - 300 : rows]
    basis = stats.binom.pmf(np.arange(degree), degree - 1, (ranks[:, None] + 1) / (rows + 2))
    expected = np.log(degree * (basis**2).sum(axis=1))
    assert row_log_density([column, column])[ranks] == pytest.approx(expected, abs=1e-5)
