"""MIIC (Affeldt and Isambert 2015), as in algorithms 4 and 5 of Lasserre's thesis.

Where PC tries every conditioning set, MIIC grows one for each edge, by the *contributor* that best
explains what dependence is left. The thesis advances one edge at a time. Here a round advances
every edge, among neighbours that are frozen for the round, so the order of edges cannot matter.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from copulanet.arrays import Bools, Floats, Ints
from copulanet.graphs.orientation import Triple
from copulanet.measures.information import CorrectedInformation
from copulanet.measures.requests import ask_ragged
from copulanet.search.skeleton import Skeleton


def find_skeleton(
    width: int,
    rows: int,
    information: CorrectedInformation,
    max_given: int,
    required: Bools | None = None,
    count_edges: Callable[[int], None] = lambda _: None,
) -> Skeleton:
    """Algorithm 4: remove each edge whose information its contributors take away."""
    skeleton = Skeleton.complete(width)
    questions = skeleton.testable_edges(required)
    while len(questions):
        left = information.mutual(questions)
        skeleton = skeleton.without(questions[left <= 0])
        count_edges(int(skeleton.adjacent.sum()) // 2)
        questions, left = questions[left > 0], left[left > 0]
        edge, candidates = _candidates(skeleton, questions, left, rows, information)
        if questions.shape[1] - 2 == max_given:
            return replace(skeleton, capped=len(np.unique(edge)))
        questions = candidates[_best_of_each(edge, information.three_point(candidates))]
    return skeleton


def _candidates(
    skeleton: Skeleton, questions: Ints, left: Floats, rows: int, information: CorrectedInformation
) -> tuple[Ints, Ints]:
    """The neighbours z that could lie between x and y, by the data-processing inequality.

    Such a z shares more information with each end than the ends share, so that P_dpi is above a
    half. Returns the index of each question, and the question with z appended.
    """
    nearby = skeleton.adjacent[questions[:, 0]] | skeleton.adjacent[questions[:, 1]]
    np.put_along_axis(nearby, questions, False, axis=1)
    edge, z = np.nonzero(nearby)
    x, y, given = questions[edge, 0], questions[edge, 1], questions[edge, 2:]
    sides = np.vstack([np.column_stack([end, z, given]) for end in (x, y)])
    margins = rows * (information.mutual(sides).reshape(2, -1) - left[edge])
    likely = np.logaddexp(*-margins) < 0
    return edge[likely], np.column_stack([questions[edge], z])[likely]


def _best_of_each(edge: Ints, explained: Floats) -> Ints:
    """The index of the candidate that explains most of each edge, if it explains anything.

    The thesis ranks by the lesser of this and P_dpi, which passes over candidates that would have
    separated the ends.
    """
    order = np.lexsort((-explained, edge))
    best = order[np.unique(edge[order], return_index=True)[1]]
    return best[explained[best] > 0]


def judge_triples(skeleton: Skeleton, information: CorrectedInformation) -> list[Triple]:
    """The evidence for algorithm 5: each unshielded triple and its verdict, strongest first.

    The middle is a collider if it adds information between the ends, and did not separate them.
    """
    questions = [
        (x, y, *(z for z in skeleton.separating_set(x, y) if z != middle), middle)
        for x, middle, y in skeleton.open_triples()
    ]
    values = ask_ragged(information.three_point, questions)
    triples = []
    for i in np.argsort(-np.abs(values), kind="stable"):
        x, y, *_, middle = questions[i]
        collider = values[i] < 0 and middle not in skeleton.separating_set(x, y)
        triples.append(Triple(x, middle, y, bool(collider)))
    return triples
