"""A copula Bayesian network (Elidan 2010; thesis, definition 7.1.1)."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import networkx as nx
import numpy as np

from copulanet.arrays import Floats
from copulanet.errors import InputError, unknown_name
from copulanet.model.columns import Column, Twin
from copulanet.model.laws import Independent, Law


@dataclass(frozen=True, eq=False)
class Variable:
    column: Column
    parents: tuple[int, ...] = ()
    law: Law = field(default_factory=Independent)

    def draw(self, scores: Floats, u: Floats) -> Floats:
        """A score for each column of `scores`, which has a row for each variable."""
        return self.column.marginal.settle(self.law.draw(scores[list(self.parents)].T, u))


@dataclass(frozen=True, eq=False)
class Network:
    """`variables` come after their parents. The table's other columns were set aside.

    Those are `twins` of a variable; or `extras`, which are drawn by themselves; or else left empty.
    `unoriented` are the arcs whose direction the data did not decide.
    """

    names: tuple[Hashable, ...]
    variables: tuple[Variable, ...]
    twins: tuple[Twin, ...] = ()
    extras: tuple[Column, ...] = ()
    unoriented: tuple[tuple[int, int], ...] = ()
    notes: tuple[str, ...] = ()

    @cached_property
    def dag(self) -> nx.DiGraph:
        """On the names of the variables."""
        names = [variable.column.name for variable in self.variables]
        dag = nx.empty_graph(filter(set(names).__contains__, self.names), create_using=nx.DiGraph)
        dag.add_edges_from(
            (names[parent], name)
            for name, variable in zip(names, self.variables, strict=True)
            for parent in variable.parents
        )
        return dag

    @cached_property
    def columns(self) -> dict[Hashable, Column]:
        modelled = [each.column for each in (*self.variables, *self.twins)]  # type: ignore[attr-defined]
        return {column.name: column for column in (*modelled, *self.extras)}

    def find(self, name: Hashable) -> tuple[int, Twin | None]:
        """The variable that decides a column, and the twin if the column is one."""
        if name in self.places:
            return self.places[name]
        if name in self.names:
            raise InputError(f'Column "{name}" was set aside, so the model knows nothing of it.')
        raise unknown_name("column", name, self.names)

    @cached_property
    def places(self) -> dict[Hashable, tuple[int, Twin | None]]:
        """What `find` gives, for the name of each variable and each twin."""
        own = {variable.column.name: (j, None) for j, variable in enumerate(self.variables)}
        return {**own, **{twin.column.name: (twin.variable, twin) for twin in self.twins}}

    def with_laws(self, laws: Iterable[tuple[int, Law]]) -> Self:
        after = list(self.variables)
        for j, law in laws:
            after[j] = replace(after[j], law=law)
        return replace(self, variables=tuple(after))

    def cut_off(self, variables: Iterable[int]) -> Self:
        """Without the arcs into these variables, as when they are set from outside."""
        after = list(self.variables)
        for j in variables:
            after[j] = Variable(after[j].column)
        return replace(self, variables=tuple(after))

    def complete(self, scores: Floats, rng: np.random.Generator) -> Floats:
        """Draw, in place, each variable whose row of `scores` is NaN."""
        for row, variable in zip(scores, self.variables, strict=True):
            if not np.isnan(row[0]):
                continue
            if isinstance(variable.law, Independent):  # Four times as fast as normal quantiles.
                row[:] = variable.column.marginal.settle(rng.standard_normal(len(row)))
            else:
                row[:] = variable.draw(scores, rng.random(len(row)))
        return scores
