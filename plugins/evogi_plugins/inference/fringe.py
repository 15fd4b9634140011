"""Partial DFAs laid over a prefix tree, in which a label that disagrees costs bits rather than forbidding a merge.

The first rows of the tree are kept for the states, which start empty. So a promotion is a merge into a fresh state,
and a partial DFA is a list of moves (arc, state) that may be made in any order. The strings that reach an arc with no
move hang below it as a tree: its blue node. Rows and arcs are named by their index in `cells`, and 0 is none.
"""

import math
from typing import NamedTuple

import numpy as np

from evogi.kernels.compile import inline, kernel
from evogi.kernels.integers import int64
from evogi_plugins.inference.evidence import Evidence, prefix_tree

START = 1
VOTES, STRINGS = -2, -1
"""A row has a child for each symbol. Then come the accepted less the rejected strings that end there, and the strings
that pass through."""

_MOST_VOTES = 15
_HOPELESS_BITS, _HOPELESS_BY_ROOT = 6.0, 0.5
"""A merge is given up once it has lost so many bits, and so many more times the root of the blue node's strings: a
large tree may well begin with a branch that an earlier mistake has spoilt."""
_WORK_PER_CELL_FOLDED, _WORK_PER_NODE_WALKED, _WORK_PER_LANE, _WORK_PER_MOVE = 4, 40, 4, 2
_LANES_PER_STATE = 200
"""Room for the walk of a blue node. Where it runs out, as on very long strings, the walk goes no deeper."""

_at = np.uint64
"""An unsigned index spares the test for a negative one, which is a third of these loops."""


class Fringe(NamedTuple):
    cells: np.ndarray
    width: int
    first_node: int
    """Rows before this one are states."""
    gains: np.ndarray
    """The bits saved by folding two rows together, by the votes of each plus _MOST_VOTES."""
    made: np.ndarray
    """The moves in force. Rows (arc, state, length of the trail before it)."""
    evidence: np.ndarray
    """The bits saved by the moves before each of those."""
    trail: np.ndarray
    """Rows (cell, former value), to undo moves by."""
    pairs: np.ndarray
    """Room for a fold or a walk."""
    stack: np.ndarray
    counters: np.ndarray
    """The moves in force, and the work done."""


MADE, WORK = 0, 1


class Successors(NamedTuple):
    """For each partial DFA, what could be done next."""

    evidence: np.ndarray
    """The bits that its moves save."""
    arcs: np.ndarray
    """The arc to decide, or 0."""
    gains: np.ndarray
    """By state: the further bits that sending the arc there would save, if its strings did not meet each other."""


def fringe_of(evidence: Evidence, states: int, most_moves: int, conflict_bits: float) -> Fringe:
    """`conflict_bits` is the log odds that a label is right."""
    tree, width = prefix_tree(evidence), len(evidence.strings.alphabet) + 2
    nodes, root = len(tree.parent), START + states
    cells = np.zeros((root + nodes, width), np.int32)
    cells[root + tree.parent[1:], tree.symbol[1:]] = (root + np.arange(1, nodes)) * width
    cells[root:, VOTES], cells[root:, STRINGS] = tree.ends[:, 1] - tree.ends[:, 0], tree.through
    cells[START] = cells[root]
    gains = _gains((tree.ends[:, 1].sum() + 1) / (tree.through[0] + 2), conflict_bits)
    made, trail = np.zeros((most_moves + 1, 3), np.int32), np.empty((cells.size + most_moves, 2), np.int32)
    pairs = np.empty((nodes + _LANES_PER_STATE * root, 2), np.int32)
    stack, counters = np.empty((nodes + 1, 4), np.int64), np.array([0, cells.size])
    return Fringe(cells.ravel(), width, root * width, gains, made, np.zeros(len(made)), trail, pairs, stack, counters)


def _gains(accepted: float, conflict_bits: float) -> np.ndarray:
    """Up to a constant factor a label, a row with v votes has the likelihood p 2^(cv/2) + (1 − p) 2^(−cv/2)."""

    def bits(votes: np.ndarray) -> np.ndarray:
        lead = conflict_bits * votes / 2
        return np.logaddexp2(np.log2(accepted) + lead, np.log2(1 - accepted) - lead)

    votes = np.arange(-_MOST_VOTES, _MOST_VOTES + 1)
    return (bits(votes[:, None] + votes) - bits(votes[:, None]) - bits(votes)).astype(np.float32)


@kernel
def weigh(fringe: Fringe, moves: np.ndarray, states: np.ndarray, guide: np.ndarray, options: Successors) -> None:
    """Fill `options` for the partial DFAs `moves`, each for the first blue node on the path `guide`.

    They should be sorted, since only the moves in which one differs from the last are undone. The last stays in force.
    """
    for i in range(len(moves)):
        _bring_into_force(fringe, moves[i])
        row, arc = START * fringe.width, 0
        for symbol in guide:
            if 0 < row < fringe.first_node:
                arc = row + symbol
                row = fringe.cells[arc]
        options.evidence[i], options.arcs[i] = fringe.evidence[moves.shape[1]], 0
        if row >= fringe.first_node:
            options.arcs[i] = arc
            _compare(fringe, row, states[i], options.gains[i])


@inline
def _bring_into_force(fringe: Fringe, moves: np.ndarray) -> None:
    cells, made, trail, kept, before = fringe.cells, fringe.made, fringe.trail, 0, fringe.counters[MADE]
    while kept < before and kept < len(moves) and moves[kept, 0] == made[kept, 0] and moves[kept, 1] == made[kept, 1]:
        kept += 1
    for entry in range(made[before, 2] - 1, made[kept, 2] - 1, -1):
        cells[_at(trail[_at(entry), 0])] = trail[_at(entry), 1]
    for move in range(kept, len(moves)):
        made[move, 0], made[move, 1] = moves[move, 0], moves[move, 1]
        _fold(fringe, move)
    fringe.counters[MADE] = len(moves)
    fringe.counters[WORK] += _WORK_PER_MOVE * len(moves)


@inline
def _fold(fringe: Fringe, move: int) -> None:
    """Make `made[move]`. Entries are written and then kept or not, since a branch here could not be predicted."""
    cells, trail, pairs, symbols = fringe.cells, fringe.trail, fringe.pairs, fringe.width - 2
    arc, length, bits = fringe.made[move, 0], int64(fringe.made[move, 2]), fringe.evidence[move]
    done = found = 0
    if arc:
        pairs[0, 0], pairs[0, 1] = fringe.made[move, 1] * fringe.width, cells[arc]
        trail[length, 0], trail[length, 1], cells[arc] = arc, cells[arc], pairs[0, 0]
        found, length = 1, length + 1
    while done < found:
        kept, folded = pairs[_at(done), 0], pairs[_at(done), 1]
        done += 1
        bits += fringe.gains[_clamped(cells[_at(folded + symbols)]), _clamped(cells[_at(kept + symbols)])]
        for column in range(symbols, symbols + 2):
            ours, theirs = cells[_at(kept + column)], cells[_at(folded + column)]
            trail[_at(length), 0], trail[_at(length), 1], cells[_at(kept + column)] = kept + column, ours, ours + theirs
            length += theirs != 0
        for column in range(symbols):
            ours, theirs = cells[_at(kept + column)], cells[_at(folded + column)]
            trail[_at(length), 0], trail[_at(length), 1] = kept + column, ours
            pairs[_at(found), 0], pairs[_at(found), 1] = ours, theirs
            cells[_at(kept + column)] = ours if ours else theirs
            length += (ours == 0) & (theirs != 0)
            found += (ours != 0) & (theirs != 0)
    fringe.made[move + 1, 2], fringe.evidence[move + 1] = length, bits
    fringe.counters[WORK] += _WORK_PER_CELL_FOLDED * done * fringe.width


@inline
def _compare(fringe: Fringe, blue: int, states: int, gains: np.ndarray) -> None:
    """Walk the blue node's tree once, beside all states. A lane is a state, with the row to which it has come."""
    cells, lanes, stack, symbols = fringe.cells, fringe.pairs, fringe.stack, fringe.width - 2
    for lane in range(states):
        lanes[lane, 0], lanes[lane, 1], gains[START + lane] = START + lane, (START + lane) * fringe.width, 0
    node, first, past, depth, work = blue, 0, states, 0, 0
    hopeless = np.float32(-_HOPELESS_BITS - _HOPELESS_BY_ROOT * math.sqrt(cells[blue + fringe.width + STRINGS]))
    while True:
        if cells[node + symbols]:
            by_votes = fringe.gains[_clamped(cells[node + symbols])]
            for lane in range(first, past):
                gains[_at(lanes[_at(lane), 0])] += by_votes[_clamped(cells[_at(lanes[_at(lane), 1] + symbols)])]
        if first < past < len(lanes) - states:
            for symbol in range(symbols):
                stack[depth, 0], stack[depth, 1] = cells[node + symbol], symbol
                stack[depth, 2], stack[depth, 3] = first, past
                depth += cells[node + symbol] != 0
        if depth == 0:
            break
        depth -= 1
        node, symbol, above, first = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
        past = first
        for lane in range(above, first):
            state, row = lanes[_at(lane), 0], cells[_at(lanes[_at(lane), 1] + symbol)]
            lanes[_at(past), 0], lanes[_at(past), 1] = state, row
            past += (row != 0) & (gains[_at(state)] > hopeless)
        work += _WORK_PER_NODE_WALKED + symbols + _WORK_PER_LANE * (first - above)
    fringe.counters[WORK] += work


@inline
def _clamped(votes: int) -> np.uint64:
    return _at(min(max(votes, -_MOST_VOTES), _MOST_VOTES) + _MOST_VOTES)


@kernel
def find_guide(fringe: Fringe, moves: np.ndarray, jitter: np.ndarray, path: np.ndarray) -> int:
    """Write the way to the blue node with the most strings, times its arc's jitter, backwards. Return its length."""
    _bring_into_force(fringe, moves)
    cells, width, queue, entries = fringe.cells, fringe.width, fringe.pairs[:, 0], fringe.pairs[:, 1]
    for state in range(fringe.first_node // width):
        entries[state] = -1
    queue[0], entries[START] = START * width, 0
    done, found, best, most, length = 0, 1, 0, 0.0, 0
    while done < found:
        for arc in range(queue[done], queue[done] + width - 2):
            row = cells[arc]
            if row >= fringe.first_node:
                strings = cells[row + width + STRINGS] * jitter[arc]
                if strings > most:
                    best, most = arc, strings
            elif row and entries[row // width] < 0:
                queue[found], entries[row // width] = row, arc
                found += 1
        done += 1
    while best:
        path[length], best, length = best % width, entries[best // width], length + 1
    fringe.counters[WORK] += _WORK_PER_CELL_FOLDED * found * width
    return length
