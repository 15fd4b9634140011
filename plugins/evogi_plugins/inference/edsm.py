"""Evidence-driven state merging, blue-fringe: Lang, Pearlmutter and Price, "Results of the Abbadingo One DFA
learning competition and a new evidence-driven state merging algorithm" (1998).
"""

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.inference import Work
from evogi.kernels.compile import kernel
from evogi.kernels.integers import int64
from evogi.methods import Attempt, Finding, Method
from evogi.samples.sample import Sample
from evogi_plugins.inference import folding
from evogi_plugins.inference.description import total_bits
from evogi_plugins.inference.evidence import evidence_of
from evogi_plugins.inference.folding import CONFLICT, TRAIL, WORK, Forest

MAX_CELLS = 10_000_000
"""Symbols in the sample times symbols in the alphabet. Of a larger sample, the shortest strings are used."""
MAX_STATES = 1_000

_JITTER = 0.2
_WORK_PER_CALL = 10**8
_PUBLISHED_IN = (0, 2)
"""As published it gives one answer, so that gets a short try and then a long one, in these rounds."""
_MERGINGS = 50
_WORK_PER_SYMBOL, _WORK_PER_MERGING = 200, 1_000_000
"""For building the tree, and for minimising and scoring the result."""


class Edsm(Method):
    """Evidence-driven state merging, as published and with jittered scores; then repair."""

    name = "edsm"
    title = "evidence-driven state merging"
    wave = 1

    def share(self, sample: Sample, round: int) -> float:
        return 0.0 if evidence_of(sample).positives_only else 2.0 if round in _PUBLISHED_IN else 0.5

    def search(self, attempt: Attempt) -> list[Finding]:
        sample, work = attempt.sample, attempt.work
        if not (merged := _best_merging(sample, work, attempt.seed, published=attempt.round in _PUBLISHED_IN)):
            return []
        work.limit = min(work.limit, work.spent + work.limit // 4)
        repaired = attempt.inference.repair(merged, sample, work, attempt.seed, thorough=False)
        # Repair may give up a label for a few bits. What the label would have cost is evidence on whether it is wrong.
        return [Finding(dfa) for dfa in dict.fromkeys([repaired, merged])]


def _best_merging(sample: Sample, work: Work, seed: int, published: bool) -> Dfa | None:
    """One early mistake ruins a merging. So where they are cheap, the shortest of many jittered ones is taken."""
    found: dict[Dfa, float] = {}
    for attempt in range(_MERGINGS):
        dfa = merge_states(sample, work, None if published and not attempt else seed + attempt)
        work.spent += min(_WORK_PER_SYMBOL * len(sample.symbols) + _WORK_PER_MERGING, work.left // 4)
        if dfa is None or dfa in found:
            break
        found[dfa] = total_bits(dfa, evidence_of(sample))
        if work.spent > work.limit // 3:
            break
    return min(found, key=found.__getitem__, default=None)


def merge_states(sample: Sample, work: Work, seed: int | None = None) -> Dfa | None:
    """A DFA consistent with the strings used; None with positives only, or if the work or MAX_STATES runs out.

    Without a seed this is the published algorithm. With one, scores are jittered, so that each seed is another try.
    """
    evidence = evidence_of(sample)
    if evidence.positives_only:
        return None
    lengths = evidence.strings.lengths
    shortest_first = np.argsort(lengths, kind="stable")
    cells = np.cumsum(lengths[shortest_first]) * (len(sample.alphabet) + 1)
    forest = folding.forest_of(evidence.take(shortest_first[cells <= MAX_CELLS]))
    jitter = np.ones(1) if seed is None else np.random.default_rng(seed).lognormal(0, _JITTER, 4093)
    # Merges only add constraints, so a pair that conflicts once need never be tried again.
    ruled_out = np.zeros(len(forest.rank), np.int32)
    reds, finished = 1, False
    while not finished and reds <= MAX_STATES and work.left:
        reds, finished = _merge_greedily(forest, reds, ruled_out, jitter, work.left)
        work.spent += int(forest.counters[WORK])
        forest.counters[WORK] = 0
    return folding.dfa_of(folding.red_rows(forest, reds), sample.alphabet) if finished else None


@kernel
def _merge_greedily(
    forest: Forest, reds: int, ruled_out: np.ndarray, jitter: np.ndarray, limit: int
) -> tuple[int, bool]:
    """For a while: promote every blue node that fits no red one, and then make the best merge.

    Return the number of reds, and whether no blue node is left.
    """
    while forest.counters[WORK] < _WORK_PER_CALL:
        best_arc, best_red, best_score, before, source = -1, 0, -1.0, reds, 0
        while source < reds:
            for symbol in range(forest.width - 1):
                arc = forest.reds[source] * forest.width + symbol
                if not folding.leads_to_blue(forest, arc):
                    continue
                blue = forest.cells[arc]
                for rank in range(ruled_out[blue], reds):
                    red = int64(forest.reds[rank])
                    agreed = folding.trial(forest, arc, red)
                    score = agreed * jitter[(blue * 1009 + red) % len(jitter)]
                    if agreed == CONFLICT:
                        ruled_out[blue] += ruled_out[blue] == rank
                    elif score > best_score:
                        best_arc, best_red, best_score = arc, red, score
                if forest.counters[WORK] > limit or reds > MAX_STATES:
                    return reds, False
                if ruled_out[blue] == reds:
                    folding.promote(forest, arc, reds)
                    reds += 1
            source += 1
        if reds == before:
            if best_arc < 0:
                return reds, True
            folding.merge(forest, best_arc, best_red)
            forest.counters[TRAIL] = 0
    return reds, False
