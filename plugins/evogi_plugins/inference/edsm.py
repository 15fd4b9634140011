"""Evidence-driven state merging, blue-fringe: Lang, Pearlmutter and Price, "Results of the Abbadingo One DFA
learning competition and a new evidence-driven state merging algorithm" (1998).
"""

from typing import NamedTuple

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.traffic import arc_counts
from evogi.inference import Work
from evogi.kernels.compile import inline
from evogi.kernels.light import light_kernel
from evogi.methods import Attempt, Finding, Method
from evogi.samples.sample import Sample
from evogi_plugins.inference import folding
from evogi_plugins.inference.description import total_bits
from evogi_plugins.inference.evidence import Evidence, evidence_of
from evogi_plugins.inference.folding import CONFLICT, PAIRS, TRAIL, WORK, Forest

MAX_CELLS = 10_000_000
"""Symbols in the sample times symbols in the alphabet. Of a larger sample, the shortest strings are used."""
MAX_STATES = 1_000

_RANKS = MAX_STATES + 1
_REDS, _MERGES, _ROWS = range(3)
_JITTER, _JITTERS = 0.2, 4093
_FIRST_STINT, _LONGEST_STINT = 50_000, 10**8
"""The work of one call of the kernel doubles, so that a short merging is over before it need be compiled."""
_WORK_PER_SLOT, _WORK_PER_PAIR, _ACCESSES_PER_WORK = 5, 8, 3
_PUBLISHED_IN = (0, 2)
"""As published it gives one answer, so that gets a short try and then a long one, in these rounds."""
_MERGINGS = 50
_STRINGS_PER_ARC, _FEWEST_USES = 15, 4
_WORK_PER_SYMBOL, _WORK_PER_SYMBOL_SCORED, _WORK_PER_MERGING = 200, 4, 1_000_000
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
        if not attempt.round and _well_trodden(merged, evidence_of(sample)):  # This spares compiling the repair.
            return [Finding(merged)]
        work.limit = min(work.limit, work.spent + work.limit // 4)
        repaired = attempt.inference.repair(merged, sample, work, attempt.seed, thorough=False)
        # Repair may give up a label for a few bits. What the label would have cost is evidence on whether it is wrong.
        return [Finding(dfa) for dfa in dict.fromkeys([repaired, merged])]


def _best_merging(sample: Sample, work: Work, seed: int, published: bool) -> Dfa | None:
    """One early mistake ruins a merging. So where they are cheap, the shortest of many jittered ones is taken."""
    found, forest = dict[Dfa, float](), _forest(evidence_of(sample))
    work.spent += min(_WORK_PER_SYMBOL * len(sample.symbols), work.left // 4)
    for attempt in range(_MERGINGS):
        dfa = _merged(forest, sample.alphabet, work, None if published and not attempt else seed + attempt)
        work.spent += min(_WORK_PER_SYMBOL_SCORED * len(sample.symbols) + _WORK_PER_MERGING, work.left // 4)
        if dfa is None or dfa in found:
            break
        found[dfa] = total_bits(dfa, evidence_of(sample))
        if work.spent > work.limit // 3 or _well_trodden(dfa, evidence_of(sample)):
            break
    return min(found, key=found.__getitem__, default=None)


def _well_trodden(dfa: Dfa, evidence: Evidence) -> bool:
    """Whether no part of it rests on a few strings, as that would which fits a wrong label or mends a wrong merge."""
    counts = arc_counts(dfa.transitions, dfa.start, evidence.strings, evidence.weights)
    enough = len(evidence.strings) >= _STRINGS_PER_ARC * dfa.transitions.size
    return bool(enough and (counts[counts > 0] >= _FEWEST_USES).all())


def merge_states(sample: Sample, work: Work, seed: int | None = None) -> Dfa | None:
    """A DFA consistent with the strings used; None with positives only, or if the work or MAX_STATES runs out.

    Without a seed this is the published algorithm. With one, scores are jittered, so that each seed is another try.
    """
    evidence = evidence_of(sample)
    if evidence.positives_only:
        return None
    return _merged(_forest(evidence), sample.alphabet, work, seed)


def _forest(evidence: Evidence) -> Forest:
    lengths = evidence.strings.lengths
    shortest_first = np.argsort(lengths, kind="stable")
    cells = np.cumsum(lengths[shortest_first]) * (len(evidence.strings.alphabet) + 1)
    return folding.forest_of(evidence.take(shortest_first[cells <= MAX_CELLS]))


class _Survey(NamedTuple):
    """What is known of the merges on offer. A blue node has a slot, by its parent's rank and its symbol."""

    rivals: np.ndarray
    """For each blue node, the ranks of the red ones that it may fit. Merges add constraints, so a conflict is final."""
    slots: np.ndarray
    """By slot: its rivals, the reds that have been entered, the merges made by then, and its row of `rivals`."""
    jitter: np.ndarray
    most_jitter: float
    best: np.ndarray
    """Since the last merge: the highest score, and its slot × _RANKS + rank."""
    counts: np.ndarray
    """The reds, the merges made, and the rows of `rivals` in use."""


def _merged(forest: Forest, alphabet: tuple[str, ...], work: Work, seed: int | None) -> Dfa | None:
    """The forest is left as it was."""
    changing = ("cells", "rank", "strings", "counters")
    forest = forest._replace(**{name: getattr(forest, name).copy() for name in changing})
    jitter = np.ones(_JITTERS) if seed is None else np.random.default_rng(seed).lognormal(0, _JITTER, _JITTERS)
    reds = min(len(forest.rank), _RANKS)
    slots = np.zeros((reds * len(alphabet), 4), np.int32)
    rivals = np.empty((min(len(slots), len(forest.rank)), reds), np.int16)
    survey = _Survey(rivals, slots, jitter, float(jitter.max()), np.array([-1.0, 0.0]), np.array([1, 0, 0]))
    finished, stint = False, _FIRST_STINT
    while not finished and survey.counts[_REDS] <= MAX_STATES and work.left:
        finished, stint = _merge_greedily(forest, survey, min(stint, work.left)), min(2 * stint, _LONGEST_STINT)
        work.spent += int(forest.counters[WORK])
        forest.counters[WORK] = 0
    return folding.dfa_of(folding.red_rows(forest, survey.counts[_REDS]), alphabet) if finished else None


@light_kernel(lambda forest, survey, limit: _ACCESSES_PER_WORK * (limit + len(forest.cells)))
def _merge_greedily(forest: Forest, survey: _Survey, limit: int) -> bool:
    """For a while: promote every blue node that fits no red one, and then make the best merge. Is none left?"""
    symbols, counts, counters = forest.width - 1, survey.counts, forest.counters
    while True:
        before, slot = counts[_REDS], 0
        counters[WORK] += _WORK_PER_SLOT * before * symbols
        while slot < counts[_REDS] * symbols:
            arc = forest.reds[slot // symbols] * forest.width + slot % symbols
            if folding.leads_to_blue(forest, arc) and _surveyed(forest, survey, slot, arc):
                if survey.slots[slot, 0] == 0:
                    folding.promote(forest, arc, counts[_REDS])
                    counts[_REDS] += 1
                if counters[WORK] > limit or counts[_REDS] > MAX_STATES:
                    return False
            slot += 1
        if counts[_REDS] == before:
            if survey.best[0] < 0:
                return True
            slot, rank = int(survey.best[1]) // _RANKS, int(survey.best[1]) % _RANKS
            folding.merge(forest, forest.reds[slot // symbols] * forest.width + slot % symbols, forest.reds[rank])
            for pair in range(counters[PAIRS]):
                forest.strings[forest.pending[pair, 0]] += forest.strings[forest.pending[pair, 1]]
            counters[TRAIL], survey.best[0], counts[_MERGES] = 0, -1.0, counts[_MERGES] + 1


@inline
def _surveyed(forest: Forest, survey: _Survey, slot: int, arc: int) -> bool:
    """Try the blue node's merges that have not been tried since the last one was made. Return whether there were any.

    A merge cannot score more than the blue node has strings. If that cannot win, one red node that fits is enough.
    """
    rivals, slots, best, blue = survey.rivals, survey.slots, survey.best, forest.cells[arc]
    if slots[slot, 1] == 0:
        slots[slot, 3] = survey.counts[_ROWS]
        survey.counts[_ROWS] += 1
    row, count, reds, merges = slots[slot, 3], slots[slot, 0], survey.counts[_REDS], survey.counts[_MERGES]
    tried = count if slots[slot, 2] == merges else 0
    for rank in range(slots[slot, 1], reds):
        rivals[row, count] = rank
        count += 1
    place, ceiling, any_new = count, forest.strings[blue] * survey.most_jitter, count > tried
    while place > tried:
        if count > place and (ceiling < best[0] or (ceiling == best[0] and slot * _RANKS > best[1])):
            break
        place -= 1
        rank = rivals[row, place]
        agreed = folding.trial(forest, arc, forest.reds[rank])
        forest.counters[WORK] += _WORK_PER_PAIR * forest.counters[PAIRS]
        score, name = agreed * survey.jitter[(slot * 1009 + rank) % _JITTERS], slot * _RANKS + rank
        if agreed == CONFLICT:
            count -= 1
            rivals[row, place] = rivals[row, count]
        elif score > best[0] or (score == best[0] and name < best[1]):
            best[0], best[1] = score, name + 0.0
    slots[slot, 0], slots[slot, 1], slots[slot, 2] = count, reds, merges
    return any_new
