"""Screening: a short list of possible parents for each variable, so that wide tables stay cheap."""

from collections import defaultdict
from itertools import permutations

import numpy as np
from scipy.special import chdtri

from copulanet.arrays import Floats
from copulanet.errors import InputError
from copulanet.graphs.knowledge import Knowledge
from copulanet.measures.requests import Ask, padded
from copulanet.measures.scores.base import MAX_CANDIDATES, Candidates
from copulanet.measures.scores.flexible.features import LOW
from copulanet.search.patches import Parents

# How many columns each pass lists, and how many of those the next pass takes as given.
PASSES = (8, 2), (4, 2), (4, 2), (3, 0)
CHANCE = 12  # A strength that one independent column in five reaches. Weaker ones are not listed.
_OVERLOOKED = 4


def screen_candidates(width: int, strongest: Ask, quick: Ask, knowledge: Knowledge) -> Candidates:
    """List the columns most dependent on each variable, then on what those leave unexplained.

    The later passes find a parent whose effect is masked or cancelled by others. Dependence has no
    direction, so whatever a variable lists also gets it as a candidate. The strong come first and
    show on few rows, so all passes but the last ask `quick`.
    """
    priorities: list[defaultdict[int, float]] = [defaultdict(float) for _ in range(width)]
    questions = [[child] for child in range(width)]
    for listed, kept in PASSES:
        answers = (quick if kept else strongest)(padded(questions))
        for child, others in enumerate(_above(CHANCE, answers)):
            for place, other in enumerate(others[:listed]):
                priorities[child][other] += 1 / (1 + place)
                priorities[other][child] += 0.5 / (1 + place)
        # A variable with nothing clear left asks the same again, which costs nothing.
        for question, others in zip(questions, _above(_clear(width), answers), strict=True):
            question += others[:kept]
    return _allowed([sorted(each, key=lambda j: (-each[j], j)) for each in priorities], knowledge)


def add_overlooked(
    candidates: Candidates, parents: Parents, strongest: Ask, knowledge: Knowledge
) -> Candidates:
    """Add the columns that clearly explain what a first graph's families leave, and its spouses."""
    answers = strongest(padded([(child, *each) for child, each in enumerate(parents)]))
    lists = [list(each) for each in candidates]
    for child, others in enumerate(_above(_clear(len(parents)), answers)):
        for other in [j for j in others if j not in candidates[child]][:_OVERLOOKED]:
            lists[child].append(other)
            lists[other].append(child)
    for each in parents:  # An arc whose effect is cancelled tends to be replaced by a collider.
        for one, other in permutations(each, 2):
            lists[one].append(other)
    return _allowed(lists, knowledge)


def all_candidates(width: int, knowledge: Knowledge) -> Candidates:
    return _allowed([[j for j in range(width) if j != child] for child in range(width)], knowledge)


def _clear(width: int) -> float:
    """The strength that the best of so many independent columns reaches one time in ten."""
    return chdtri(LOW**2, 0.1 / width)


def _above(least: float, answers: Floats) -> list[list[int]]:
    columns, strengths = np.hsplit(answers, 2)
    counts = np.count_nonzero(strengths > least, axis=1).tolist()
    return [row[:count] for row, count in zip(columns.astype(int).tolist(), counts, strict=True)]


def _allowed(ranked: list[list[int]], knowledge: Knowledge) -> Candidates:
    """Each child's required parents, and as many of its best allowed ones as there is room for."""
    lists: list[list[int]] = [[] for _ in ranked]
    for parent, child in knowledge.required:
        lists[child].append(parent)
    if max(map(len, lists)) > MAX_CANDIDATES:
        raise InputError(f"A variable can have at most {MAX_CANDIDATES} required parents.")
    for child, each in enumerate(ranked):
        lists[child] += [j for j in each if knowledge.allows(j, child)]
    return tuple(tuple(sorted(list(dict.fromkeys(each))[:MAX_CANDIDATES])) for each in lists)
