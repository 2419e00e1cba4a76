"""The default network: each target's candidates in blocks, then Markov chains over all of them."""

from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import blake2b

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.measures.memory import remembered
from copulanet.measures.normal_scores import unit_scores
from copulanet.pipeline.network.base import Found, NetworkMethod
from copulanet.pipeline.network.blocks import Survey, Versioned, cut_blocks
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.curves import source_curves, unit_curves
from copulanet.undirected.evidence import Evidence, find_mirrors, likeliest_sources, summarise
from copulanet.undirected.links import Links
from copulanet.undirected.sampler import SWEEPS, link_probabilities, warming_sweeps

_SMALL_TABLE = 10**6  # Cells. Such a table can afford twice the candidates, and needs them more.
_SLOTS = 64


@dataclass(frozen=True)
class Bayes(NetworkMethod):
    """A link's weight is its posterior probability. An edge's is that of either direction."""

    chains: int = 12

    def run(self, survey: Survey) -> Found:
        candidates, threshold = _candidates(survey), self.threshold_or(0.5)
        turns = np.arange(self.chains)[:, None]
        chains = survey.coordinator.answer(Chains(survey.sources, candidates), turns)
        # Slot by slot, so that of two sure links the one that explains more is ranked first.
        weights = chains.mean(axis=0).reshape(candidates.shape).T.ravel()
        targets = np.resize(survey.targets, candidates.size)
        links = Links(candidates.T.ravel(), targets, weights).above(0).ranked()
        pairs = links.paired("sum", survey.sources)
        pairs = replace(pairs, weights=np.minimum(pairs.weights, 1))  # Chains round their answers.
        return Found(links, pairs.above(threshold), threshold)


def _candidates(survey: Survey) -> Ints:
    table, sources = survey.table, survey.sources
    slots = min(sources, 2 * _SLOTS if table.levels.size <= _SMALL_TABLE else _SLOTS)
    blocks = cut_blocks(survey.targets, sources, table.rows, _seconds(table, sources))
    answers = survey.coordinator.answer(Candidates(sources, slots, int(blocks[0, 1])), blocks)
    return answers.reshape(-1, slots)[: table.width].astype(np.int32)


def _seconds(table: RankedTable, sources: int) -> float:
    return sources * (1e-7 + 3e-10 * table.rows)


@dataclass(frozen=True)
class Candidates(Versioned):
    """For a block (start, stop) of at most `size` targets, the likeliest sources of each."""

    sources: int
    slots: int
    size: int

    name = "candidates"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.diff(requests)[:, 0] * _seconds(table, self.sources)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        curves = source_curves(table, self.sources)
        answers = np.zeros((len(requests), self.size, self.slots))
        for answer, block in zip(answers, requests.tolist(), strict=True):
            targets = range(*block)
            scores = unit_scores(table, targets)
            answer[: len(targets)] = likeliest_sources(curves, scores, targets, self.slots)
        return answers.reshape(len(requests), -1)


@dataclass(frozen=True, eq=False)
class Chains(Versioned):
    """For a request (turn,), one chain's probability of each candidate of each target."""

    sources: int
    candidates: Ints = field(repr=False)

    name = "chains"

    @property
    def identity(self) -> str:
        content = blake2b(self.candidates.tobytes(), digest_size=16).hexdigest()
        return f"{super().identity} {content}"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        sweeps = warming_sweeps(table.rows) + SWEEPS
        return np.full(len(requests), 3e-8 * self.candidates.size * sweeps)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        evidence = remembered(table, "evidence", partial(self._evidence, table), self.identity)
        streams = (np.random.default_rng([table.seed, turn]) for (turn,) in requests.tolist())
        chains = [link_probabilities(evidence, self.sources, rng).ravel() for rng in streams]
        return np.array(chains, np.float32)  # Further digits would only fill the cache.

    def _evidence(self, table: RankedTable) -> Evidence:
        curves, (targets, slots) = source_curves(table, self.sources), self.candidates.shape
        grams = np.empty((targets, slots + 1, slots + 1), np.float32)
        bonuses = np.empty((targets, slots), np.float32)
        for j, listed in enumerate(self.candidates):
            own = curves[j] if j < self.sources else unit_curves(table, range(j, j + 1))[0]
            grams[j], bonuses[j] = summarise(curves[listed], own)
        mirrors = find_mirrors(self.candidates, self.sources)
        return Evidence(self.candidates, mirrors, grams, bonuses, float(table.rows))
