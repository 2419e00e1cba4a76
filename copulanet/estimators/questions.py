"""Single questions about a table, answered in the calling thread."""

from collections.abc import Hashable, Iterable

import numpy as np

from copulanet.arrays import Ints
from copulanet.errors import InputError, check_name, quoted
from copulanet.measures.entropy import choose_entropy
from copulanet.measures.information import Information
from copulanet.measures.requests import answer_here
from copulanet.tables.canonical import canonical
from copulanet.tables.columns import Data, as_frame, rank_table
from copulanet.tables.ranks import RankedTable

Given = str | int | Iterable[Hashable]


def copula_entropy(
    data: Data, degree: int | None = None, *, copula: str = "bernstein", random_state: int = 0
) -> float:
    """The entropy of the copula of all the columns, in nats: minus their total dependence.

    `degree` is the Bernstein copula's order, by default the MISE rule. Rows with gaps are left out.

    >>> x = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 50_000)
    >>> round(copula_entropy(x, copula="gaussian"), 2)  # log(1 - 0.6²) / 2
    -0.22
    """
    table = _usable(rank_table(data, random_state))
    variables = np.arange(table.width)
    information = _information(table, copula, degree)
    return information.entropies(variables[None], [variables.tolist()]).item()


def mutual_information(
    data: Data,
    x: Hashable,
    y: Hashable,
    given: Given = (),
    *,
    copula: str = "bernstein",
    degree: int | None = None,
    random_state: int = 0,
) -> float:
    """I(x; y | given) in nats, on the rows that are complete for these columns.

    The estimate is not corrected for chance, so it is a little above zero under independence.
    """
    table, question = as_question(data, x, y, given, random_state)
    return _information(table, copula, degree).mutual(question).item()


def three_point_information(
    data: Data,
    x: Hashable,
    y: Hashable,
    z: Hashable,
    given: Given = (),
    *,
    copula: str = "bernstein",
    degree: int | None = None,
    random_state: int = 0,
) -> float:
    """I(x; y | given) - I(x; y | given, z): negative where z is a common effect of x and y."""
    table, question = as_question(data, x, y, [*_names(given), z], random_state)
    before, after = _information(table, copula, degree).before_and_after(question)
    return (before - after).item()


def _information(table: RankedTable, copula: str, degree: int | None) -> Information:
    answer = answer_here(table)
    return Information(table, choose_entropy(copula, degree, table, answer), answer)


def as_question(
    data: Data, x: Hashable, y: Hashable, given: Given, seed: int, *, ordered: bool = False
) -> tuple[RankedTable, Ints]:
    """The table of the named columns alone, and the question as a batch of one.

    `ordered` puts even a table without ties in its canonical order.
    """
    frame, names = as_frame(data), [x, y, *_names(given)]
    for name in names:
        check_name("column", name, frame.columns)
        if names.count(name) > 1:
            raise InputError(f'Column "{name}" appears twice in the question. Name it once.')
    columns = frame.take(np.array([frame.columns.get_loc(name) for name in names]), axis=1)
    table = _usable(rank_table(columns, seed), ordered)
    return table, np.array([[table.names.index(name) for name in names]])


def _names(given: Given) -> list[Hashable]:
    return [given] if isinstance(given, str | int) else list(given)


def _usable(table: RankedTable, ordered: bool = False) -> RankedTable:
    """Refuse a table with no complete rows, and order one whose ties are spread by row number."""
    if table.count_complete(np.arange(table.width)[None]).item() < 2:
        raise InputError(f"Fewer than 2 rows have a value for each of {quoted(table.names)}.")
    return canonical(table) if ordered or not table.tie_free.all() else table
