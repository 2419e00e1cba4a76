"""Screening: a short list of possible parents for each variable, so that wide tables stay cheap."""

from collections import defaultdict
from collections.abc import Callable
from itertools import permutations

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.errors import InputError
from copulanet.graphs.knowledge import Knowledge
from copulanet.measures.requests import PAD, padded
from copulanet.measures.scores.base import MAX_CANDIDATES, Candidates
from copulanet.search.patches import Parents

# How many columns each pass lists, and how many of those the next pass takes as given.
PASSES = (8, 2), (4, 2), (4, 2), (3, 0)
CHANCE = 12  # A strength that one independent column in five reaches. Weaker ones are not listed.
_OVERLOOKED = 2


def screen_candidates(
    width: int, strongest: Callable[[Ints], Floats], knowledge: Knowledge
) -> Candidates:
    """List the columns most dependent on each variable, then on what those leave unexplained.

    The later passes find a parent whose effect is masked or cancelled by others. Dependence has no
    direction, so whatever a variable lists also gets it as a candidate.
    """
    priorities: list[defaultdict[int, float]] = [defaultdict(float) for _ in range(width)]
    questions = np.arange(width)[:, None]
    for listed, kept in PASSES:
        columns, strengths = np.hsplit(strongest(questions), 2)
        columns = np.where(strengths > CHANCE, columns, PAD).astype(int)
        for child, row in enumerate(columns[:, :listed].tolist()):
            for place, other in enumerate(row):
                if other != PAD:
                    priorities[child][other] += 1 / (1 + place)
                    priorities[other][child] += 0.5 / (1 + place)
        questions = np.hstack([questions, columns[:, :kept]])
    return _allowed([sorted(each, key=lambda j: (-each[j], j)) for each in priorities], knowledge)


def add_overlooked(
    candidates: Candidates,
    parents: Parents,
    strongest: Callable[[Ints], Floats],
    knowledge: Knowledge,
) -> Candidates:
    """Add the columns that clearly explain what a first graph's families leave, and its spouses."""
    families = padded([(child, *each) for child, each in enumerate(parents)])
    columns, strengths = np.hsplit(strongest(families), 2)
    lists, clear = [list(each) for each in candidates], 2 * CHANCE + 2 * np.log(len(parents))
    for child, row in enumerate(np.where(strengths > clear, columns, PAD).astype(int).tolist()):
        for other in [j for j in row if j != PAD and j not in candidates[child]][:_OVERLOOKED]:
            lists[child].append(other)
            lists[other].append(child)
    for each in parents:  # An arc whose effect is cancelled tends to be replaced by a collider.
        for one, other in permutations(each, 2):
            lists[one].append(other)
    return _allowed(lists, knowledge)


def all_candidates(width: int, knowledge: Knowledge) -> Candidates:
    return _allowed([[j for j in range(width) if j != child] for child in range(width)], knowledge)


def _allowed(ranked: list[list[int]], knowledge: Knowledge) -> Candidates:
    """Each child's required parents, and as many of its best allowed ones as there is room for."""
    lists: list[list[int]] = [[] for _ in ranked]
    for parent, child in knowledge.required:
        lists[child].append(parent)
    if max(map(len, lists)) > MAX_CANDIDATES:
        raise InputError(f"A variable can have at most {MAX_CANDIDATES} required parents.")
    for child, each in enumerate(ranked):
        lists[child] += knowledge.allowed_causes(each, child)
    return tuple(tuple(sorted(list(dict.fromkeys(each))[:MAX_CANDIDATES])) for each in lists)
