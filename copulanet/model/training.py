"""A table as a network learns from it: each column's marginal, and each family's rows."""

import networkx as nx
import numpy as np

from copulanet.arrays import Floats
from copulanet.model.columns import Column, fit_column
from copulanet.model.families import FOLDS, FamilySample
from copulanet.model.network import Network, Variable
from copulanet.model.neural import MOST_CATEGORIES
from copulanet.tables.canonical import row_hashes
from copulanet.tables.screening import Screened

MAX_ROWS = 50_000  # Of one family. More would not change a law by what a sample could show.


class Training:
    """Marginals are fitted once, for any number of graphs."""

    def __init__(self, screened: Screened) -> None:
        self._screened, frame = screened, screened.frame
        self._columns = {name: fit_column(name, frame[name]) for name in screened.table.names}
        self._cells = {
            name: column.encode(column.numbers(frame[name]))[0]
            for name, column in self._columns.items()
        }

    def families(self, dag: nx.DiGraph) -> tuple[Network, dict[int, FamilySample]]:
        """The network with no laws yet, and the sample from which each child gets one.

        Rows and columns go in an order that their content decides, so theirs cannot matter.
        """
        table = self._screened.table
        whole = nx.compose(nx.empty_graph(table.names, nx.DiGraph), dag.subgraph(table.names))
        position = {name: j for j, name in enumerate(table.names)}
        names = list(nx.lexicographical_topological_sort(whole, key=position.__getitem__))
        number = {name: j for j, name in enumerate(names)}
        parents = [tuple(sorted(number[parent] for parent in whole.pred[name])) for name in names]
        columns = [self._columns[name] for name in names]
        centres = np.array([self._cells[name].centres() for name in names])
        hashes = row_hashes(np.nan_to_num(centres * 1e9, copy=False).astype(np.int64))
        order, folds = np.argsort(hashes), np.unique(hashes, return_inverse=True)[1] % FOLDS

        def sample(child: int) -> FamilySample:
            known = ~np.isnan(centres[[child, *parents[child]]]).any(axis=0)
            rows, levels = order[known[order]][:MAX_ROWS], columns[child].categories
            return FamilySample(
                centres[np.ix_(parents[child], rows)].T,
                self._cells[names[child]].at(rows),
                folds[rows],
                tuple(_categories(columns[j]) for j in parents[child]),
                levels if levels and len(levels.values) <= MOST_CATEGORIES else None,
                (table.seed, position[names[child]]),
            )

        network = Network(
            tuple(self._screened.frame), tuple(map(Variable, columns, parents, strict=True))
        )
        return network, {j: sample(j) for j in range(len(names)) if parents[j]}


def _categories(column: Column) -> Floats:
    return column.categories.centres[:MOST_CATEGORIES] if column.categories else np.empty(0)
