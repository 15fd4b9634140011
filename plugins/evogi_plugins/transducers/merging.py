"""Evidence-driven state merging (Lang, Pearlmutter and Price, 1998), for outputs of which a few may be wrong.

An arc of the prefix tree keeps one answer and its lead in votes, as in Boyer and Moore's majority count. A merge earns
the surprise of each answer on which two arcs agree, and is ruled out if they clash more than noise would make them.
"""

import math
from typing import NamedTuple

import numpy as np

from evogi.inference import Work
from evogi.kernels.compile import inline, kernel, routine
from evogi.kernels.integers import int64
from evogi.kernels.trie import ROOT, trie_of
from evogi.samples.answers import NO_ANSWER, plurality
from evogi_plugins.transducers.steps import Steps

MAX_STATES = 2_000

_FIRST, _SIBLING, _TARGET, _EVENT, _VOTES, _TRAFFIC, _SYMBOL, _RANK, _FIELDS = range(9)
"""Record v holds node v's first arc and its rank among the red nodes, or -1; and the rest for the arc that first led
to it. The root's number also stands for no arc."""
_TRAIL, _WORK, _REDS = range(3)
_RULED_OUT = -1e30
_STATE_BITS = 8.0
"""What a merge may lose and still be better than a new state."""
_DEVIATIONS = 3.0
_IMPOSSIBLE_BITS = 12.0
"""Noise does not outvote an answer so unlikely."""
_OVERLAP_BITS = 0.01
_WORK_PER_CALL, _WORK_PER_ARC, _WORK_PER_STEP = 10**8, 12, 150


class MergeSettings(NamedTuple):
    noise: float
    """How often two answers of one arc are expected to clash."""
    window: int
    """How many of the blue nodes, the busiest ones, compete for the next merge."""
    jitter: float = 0.0


class _Forest(NamedTuple):
    cells: np.ndarray
    """int32: the records, flat."""
    surprise: np.ndarray
    """For each event, its bits among those of its symbol."""
    reds: np.ndarray
    trail: np.ndarray
    """Pairs of a place in `cells` and its former value."""
    queue: np.ndarray
    counters: np.ndarray


class Tree:
    """The prefix tree of some steps."""

    def __init__(self, steps: Steps, symbols: int, work: Work) -> None:
        work.spent += _WORK_PER_STEP * len(steps.symbols)
        self._width, read, events = symbols + 1, steps.symbols[1:], steps.events[1:]
        trie = trie_of(read, np.append(0, np.flatnonzero(read == symbols) + 1))
        nodes = np.arange(len(trie.parents))
        records = np.zeros((len(nodes), _FIELDS), np.int32)
        records[:, _EVENT], records[:, _VOTES] = plurality(trie.visits, events, len(nodes))
        records[:, _TARGET], records[:, _SYMBOL], records[1:, _RANK] = nodes, trie.symbols, -1
        records[:, _TRAFFIC] = np.bincount(trie.visits, minlength=len(nodes))
        arcs = nodes[1:][(trie.symbols[1:] < symbols) | (records[1:, _VOTES] > 0)]
        arcs = arcs[np.argsort(trie.parents[arcs], kind="stable")]
        eldest = np.diff(trie.parents[arcs], prepend=-1) != 0
        records[trie.parents[arcs[eldest]], _FIRST] = arcs[eldest]
        records[arcs[:-1], _SIBLING] = np.where(eldest[1:], ROOT, arcs[1:])
        counts = np.bincount(events[events != NO_ANSWER], minlength=len(steps.event_symbols))
        totals = np.bincount(steps.event_symbols, counts)[steps.event_symbols]
        self._records, self._surprise = records, np.log2((totals + 1) / (counts + 1))

    def merged(self, settings: MergeSettings, work: Work, rng: np.random.Generator) -> np.ndarray | None:
        """A complete table that starts in state 0, with loops for gaps; None if the work or MAX_STATES runs out."""
        records, nodes = self._records.copy(), len(self._records)
        reds, trail, queue = (np.zeros(size, np.int32) for size in (MAX_STATES + 1, 6 * nodes + 8, 2 * nodes + 2))
        forest = _Forest(records.ravel(), self._surprise, reds, trail, queue, np.array([0, 0, 1], np.int64))
        jitter, blues = 1 + settings.jitter * rng.standard_normal(4093), np.zeros(settings.window + 1, np.int64)
        work.spent += _FIELDS * nodes
        while not _merge_on(
            forest, float(settings.noise), blues, jitter, (self._width - 1, min(work.left, _WORK_PER_CALL))
        ):
            work.spent, forest.counters[_WORK] = work.spent + int(forest.counters[_WORK]), 0
            if not work.left or forest.counters[_REDS] > MAX_STATES:
                return None
        work.spent += int(forest.counters[_WORK])
        states = np.arange(forest.counters[_REDS])
        table, arcs = np.repeat(states[:, None], self._width, axis=1), records[forest.reds[states], _FIRST]
        while len(states := states[arcs != ROOT]):
            arcs = arcs[arcs != ROOT]
            table[states, records[arcs, _SYMBOL]] = records[records[arcs, _TARGET], _RANK]
            arcs = records[arcs, _SIBLING]
        table[:, -1] = 0
        return table


@kernel
def _merge_on(forest: _Forest, noise: float, blues: np.ndarray, jitter: np.ndarray, limits: tuple[int, int]) -> bool:
    """Merge or promote until no blue node is left, and say so, or until the work is done. `limits` has the end too."""
    cells, reds, counters, (end, limit) = forest.cells, forest.reds, forest.counters, limits
    while counters[_WORK] < limit and counters[_REDS] <= MAX_STATES:
        count = _busiest(forest, blues, end)
        if not count:
            return True
        best_arc, best_red, best_score = int64(0), int64(0), _RULED_OUT
        for i in range(count):
            arc, possible = blues[i], False
            for rank in range(counters[_REDS]):
                red = int64(reds[rank])
                score = _fold(forest, arc, red, noise)
                _undo(forest)
                if score > _RULED_OUT:
                    possible, score = True, score * jitter[(arc * 1009 + red) % len(jitter)]
                    if score > best_score:
                        best_arc, best_red, best_score = arc, red, score
            if not possible:
                blue = cells[arc * _FIELDS + _TARGET]
                reds[counters[_REDS]], cells[blue * _FIELDS + _RANK] = blue, counters[_REDS]
                counters[_REDS] += 1
                best_arc = ROOT
                break
        if best_arc != ROOT:
            _fold(forest, best_arc, best_red, noise)
            counters[_TRAIL] = 0
    return False


@inline
def _busiest(forest: _Forest, blues: np.ndarray, end: int) -> int:
    """List the arcs from red nodes to blue ones, the busiest first, in all but the last place of `blues`."""
    cells, count = forest.cells, 0
    for rank in range(forest.counters[_REDS]):
        arc = cells[forest.reds[rank] * _FIELDS + _FIRST]
        while arc != ROOT:
            at = arc * _FIELDS
            forest.counters[_WORK] += 2
            if cells[at + _SYMBOL] != end and cells[cells[at + _TARGET] * _FIELDS + _RANK] < 0:
                place = count
                while place and cells[blues[place - 1] * _FIELDS + _TRAFFIC] < cells[at + _TRAFFIC]:
                    blues[place] = blues[place - 1]
                    place -= 1
                blues[place], count = arc, min(count + 1, len(blues) - 1)
            arc = cells[at + _SIBLING]
    return count


@routine
def _fold(forest: _Forest, entry: int, red: int, noise: float) -> float:
    """Lead the arc `entry` to `red`, fold its tree in breadth first, and give the score. The trail can undo it."""
    cells, queue = forest.cells, forest.queue
    queue[0], queue[1], done, queued = red, cells[entry * _FIELDS + _TARGET], 0, 2
    _set(forest, entry * _FIELDS + _TARGET, red)
    score, compared, clashes, clash_bits = 0.0, 0, 0, -math.log2(max(noise, 1e-30))
    while done < queued:
        node, arc = queue[done], int64(cells[queue[done + 1] * _FIELDS + _FIRST])
        done += 2
        while arc != ROOT:
            at, twin = arc * _FIELDS, cells[node * _FIELDS + _FIRST]
            sibling = int64(cells[at + _SIBLING])
            forest.counters[_WORK] += _WORK_PER_ARC
            while twin != ROOT and cells[twin * _FIELDS + _SYMBOL] != cells[at + _SYMBOL]:
                twin = cells[twin * _FIELDS + _SIBLING]
                forest.counters[_WORK] += 2
            if twin == ROOT:
                _set(forest, at + _SIBLING, int64(cells[node * _FIELDS + _FIRST]))
                _set(forest, node * _FIELDS + _FIRST, arc)
            else:
                to = twin * _FIELDS
                ours, theirs = int64(cells[to + _VOTES]), int64(cells[at + _VOTES])
                agree, weaker = cells[to + _EVENT] == cells[at + _EVENT], min(ours, theirs)
                compared += weaker > 0
                score += _OVERLAP_BITS + (forest.surprise[cells[at + _EVENT]] if agree and weaker else 0.0)
                if weaker and not agree:
                    score, clashes, expected = score - weaker * clash_bits, clashes + weaker, noise * compared
                    allowed = 1 + expected + _DEVIATIONS * math.sqrt(expected)
                    if clashes > allowed or weaker * clash_bits > _IMPOSSIBLE_BITS:
                        return _RULED_OUT
                if theirs > ours and not agree:
                    _set(forest, to + _EVENT, int64(cells[at + _EVENT]))
                _set(forest, to + _VOTES, ours + theirs if agree else abs(ours - theirs))
                _set(forest, to + _TRAFFIC, int64(cells[to + _TRAFFIC] + cells[at + _TRAFFIC]))
                queue[queued], queue[queued + 1] = cells[to + _TARGET], cells[at + _TARGET]
                queued += 2
            arc = sibling
    return score if score > -_STATE_BITS else _RULED_OUT


@inline
def _set(forest: _Forest, place: int, value: int) -> None:
    top = forest.counters[_TRAIL]
    forest.trail[top], forest.trail[top + 1] = place, forest.cells[place]
    forest.cells[place], forest.counters[_TRAIL] = value, top + 2


@inline
def _undo(forest: _Forest) -> None:
    for top in range(forest.counters[_TRAIL] - 2, -1, -2):
        forest.cells[forest.trail[top]] = forest.trail[top + 1]
    forest.counters[_TRAIL] = 0
