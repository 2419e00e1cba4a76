"""From a table to a ranking of links."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from time import perf_counter

import pandas as pd

from copulanet.errors import InputError, check_count
from copulanet.pipeline.network.base import Found, NetworkMethod
from copulanet.pipeline.network.blocks import Survey
from copulanet.pipeline.venue import Venue
from copulanet.tables.expression import Expression
from copulanet.undirected.links import Links

MAX_LINKS = 100_000_000
NOT_CAUSAL = (
    "These links are not causal. They say which columns predict each other, and two that share a "
    "hidden cause or a common effect may be linked too."
)


@dataclass(frozen=True, eq=False)
class Network:
    """What `infer` found, in the user's column names."""

    ranking: pd.DataFrame
    edges: pd.DataFrame
    chosen: Mapping[str, float]  # The threshold, and other settings that the method worked out.
    variables: tuple[Hashable, ...]
    regulators: int
    rows: int
    notes: tuple[str, ...]
    computed: int
    cached: int
    seconds: float


def check(expression: Expression, method: NetworkMethod, max_links: int) -> range:
    """Refuse what cannot be done, before anything is started. Otherwise give the targets."""
    check_count("The number of links", max_links, 1, MAX_LINKS)
    screened, target = expression.screened, getattr(method, "target", None)
    method.check(screened.table)
    if target is None:
        return range(screened.table.width)
    screened.require(target)
    place = screened.table.names.index(target)
    if (place, expression.sources) == (0, 1):
        raise InputError(f'The only regulator is the target, "{target}". List others.')
    return range(place, place + 1)


def infer(expression: Expression, method: NetworkMethod, max_links: int, venue: Venue) -> Network:
    start, targets = perf_counter(), check(expression, method, max_links)
    screened, table = expression.screened, expression.screened.table
    with venue.coordinator(table, ["network"]) as coordinator:
        survey = Survey(coordinator, expression.sources, targets, max_links)
        found = method.run(survey)
    names = pd.Index(table.names, tupleize_cols=False)
    edges = _named(found.edges, names)
    edges.insert(2, "kind", "undirected")
    return Network(
        ranking=_named(found.ranking[:max_links], names),
        edges=edges,
        chosen={"threshold": found.threshold, **found.chosen},
        variables=tuple(name for name in screened.frame if name not in screened.set_aside),
        regulators=expression.sources,
        rows=table.rows,
        notes=(NOT_CAUSAL, *_limit_notes(found, survey), *coordinator.notes, *screened.notes),
        computed=coordinator.progress.computed,
        cached=coordinator.progress.cached,
        seconds=screened.seconds + perf_counter() - start,
    )


def _named(links: Links, names: pd.Index) -> pd.DataFrame:
    ends = {"source": names[links.sources], "target": names[links.targets]}
    return pd.DataFrame({**ends, "weight": links.weights})


def _limit_notes(found: Found, survey: Survey) -> Iterator[str]:
    if len(found.ranking) >= survey.max_links:
        yield (
            f"The ranking stops at the {survey.max_links:,} strongest links. "
            "Raise --max-links for more."
        )
    if found.capped:
        yield (
            f"More than {survey.most:,} links pass the threshold, and the edges come from those "
            "strongest alone. Raise --threshold, or --max-links beyond that number."
        )
