"""How far a learned graph is from a true one (thesis, section 7.3.4)."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from copulanet.errors import InputError
from copulanet.graphs.equivalence import as_class


@dataclass(frozen=True)
class Comparison:
    """Precision, recall and F-score of the skeleton, and structural Hamming distance of the CPDAG.

    `shd` is `missing` plus `extra` plus `misoriented`.
    """

    precision: float
    recall: float
    f_score: float
    shd: int
    missing: int
    extra: int
    misoriented: int


def compare(learned: nx.DiGraph, truth: nx.DiGraph) -> Comparison:
    """Compare equivalence classes. A DAG stands for its class, as data cannot tell members apart.

    A graph is taken as it is if it has an undirected edge or a cycle, or if it was read from a file
    that gives each edge a kind.

    >>> result = compare(nx.DiGraph(["ab", "bc"]), nx.DiGraph(["ab", "cb", "bd"]))
    >>> result.f_score, result.missing, result.misoriented
    (0.8, 1, 2)
    """
    return compare_exactly(as_class(learned), as_class(truth))


def compare_exactly(learned: nx.DiGraph, truth: nx.DiGraph) -> Comparison:
    """Compare two partially directed graphs edge by edge, as they are drawn."""
    found, real = ({frozenset(edge) for edge in graph.edges} for graph in (learned, truth))
    different = {frozenset(edge) for edge in set(learned.edges) ^ set(truth.edges)}
    shared = len(found & real)
    return Comparison(
        precision=shared / len(found) if found else 1.0,
        recall=shared / len(real) if real else 1.0,
        f_score=2 * shared / (len(found) + len(real)) if found or real else 1.0,
        shd=len(different),
        missing=len(real - found),
        extra=len(found - real),
        misoriented=len(different & found & real),
    )


@dataclass(frozen=True)
class Areas:
    """Areas under the precision-recall and ROC curves. A random ranking's AUPR is `chance`."""

    aupr: float
    auroc: float
    chance: float


def compare_ranking(ranking: pd.DataFrame, truth: nx.DiGraph) -> Areas:
    """Score links (source, target, weight) as the DREAM challenges do, over all ordered pairs.

    The pairs that a ranking leaves out tie for the last place. AUPR is the average precision.

    >>> ranking = pd.DataFrame({"source": [*"abb"], "target": [*"bac"], "weight": [3, 2, 1]})
    >>> compare_ranking(ranking, nx.DiGraph(["ab", "bc"])).auroc
    0.875
    """
    from sklearn.metrics import average_precision_score, roc_auc_score

    width, arcs = len({*ranking["source"], *ranking["target"], *truth}), truth.number_of_edges()
    pairs = width * (width - 1)
    if not 0 < arcs < pairs:
        raise InputError("To score a ranking, the truth must have some links and lack some.")
    hits = list(map(truth.has_edge, ranking["source"], ranking["target"], strict=True))
    missed = arcs - sum(hits)
    # Two weighted entries stand for all the true and all the false pairs that are left out.
    real, places = [*hits, True, False], [*ranking["weight"].rank(), 0, 0]
    counts = np.append(np.ones(len(hits)), [missed, pairs - len(hits) - missed])
    aupr = average_precision_score(real, places, sample_weight=counts)
    return Areas(
        float(aupr), float(roc_auc_score(real, places, sample_weight=counts)), arcs / pairs
    )


def spelled_alike(one: Collection[str], other: Collection[str]) -> list[tuple[str, str]]:
    """Pairs of names, one from each graph alone, that differ only in case, spaces or punctuation.

    >>> spelled_alike(nx.DiGraph([("pH", "fixed acid")]), nx.DiGraph([("pH", "Fixed_acid")]))
    [('fixed acid', 'Fixed_acid')]
    """
    spellings = {_plain(name): name for name in other if name not in one}
    lone = (name for name in one if name not in other)
    return [(name, spellings[_plain(name)]) for name in lone if _plain(name) in spellings]


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold())) or name
