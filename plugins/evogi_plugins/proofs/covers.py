"""Boxes of a network's states that follow a DFA.

First a graph is read off real states: each is a node unless one of the same DFA state lies within a radius of it.
Then each node's box grows until it holds the images of all boxes that lead to it. A smaller radius splits the boxes.
"""

import math
from typing import NamedTuple

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.kernels.compile import kernel, leaf
from evogi.models import Network
from evogi_plugins.proofs.intervals import Code, result, run_on

NO_ARC = -1
PADDING = 1e-7
"""Relative, or absolute below 1. It leaves room for a checker that rounds in its own way."""
LEAST_MARGIN = 1e-7
"""It covers the rounding in an output's squashing function."""
_WIDEST = 1e12
_PATIENT_GROWTHS, _GROWTHS_TO_DOUBLE = 24, 8


class Goal(NamedTuple):
    """A DFA, as what a network must do."""

    arcs: np.ndarray
    """NO_ARC where a predictor has rejected."""
    signs: np.ndarray
    """For each state, the sign that each margin must have."""
    start: int


class Cover(NamedTuple):
    """Node 0 is the start. Rows past the count that `explore` gives are unused."""

    states: np.ndarray
    arcs: np.ndarray
    points: np.ndarray
    """The state that each node was made for, as a box with no width."""
    parents: np.ndarray
    """The node and the routine from which each was first reached."""

    @classmethod
    def empty(cls, nodes: int, symbols: int, size: int) -> "Cover":
        indices = (np.zeros(shape, np.int64) for shape in (nodes, (nodes, symbols)))
        return cls(next(indices), next(indices), np.zeros((nodes, 2 * size)), np.zeros((nodes, 2), np.int64))

    def first(self, count: int) -> "Cover":
        return Cover._make(array[:count] for array in self)

    def path(self, node: int) -> np.ndarray:
        """The string that leads to a node's point."""
        backwards = []
        while node:
            node, symbol = self.parents[node]
            backwards.append(symbol)
        return np.array(backwards[::-1], np.int32)


def goal_of(network: Network, dfa: Dfa) -> Goal:
    """For a DFA over the network's alphabet. A predictor must allow just the symbols that can lead to acceptance."""
    arcs, verdicts = dfa.transitions.astype(np.int64), dfa.accepting[:, None]
    if network.presentation.predicts:
        live = dfa.accepting
        while not np.array_equal(live, live := live | live[arcs].any(axis=1)):
            pass
        arcs, verdicts = np.where(live[arcs], arcs, NO_ARC), np.column_stack([live[arcs], verdicts])
    return Goal(arcs, np.where(verdicts, 1.0, -1.0), dfa.start)


@leaf
def margin(code: Code, goal: Goal, box: np.ndarray, state: int, after: int) -> float:
    """The least by which outputs are right in a box that the routine `after` led to; NaN if any may be NaN."""
    routine, least = goal.arcs.shape[1] + 1 + after, math.inf
    run_on(code, routine, box)
    for k in range(goal.signs.shape[1]):
        sign = goal.signs[state, k]
        own = sign * result(code, routine, 2 * k + (sign < 0))
        least = own if own < least or own != own else least
    return least


@leaf
def step_point(code: Code, routine: int, point: np.ndarray, new: np.ndarray) -> None:
    run_on(code, routine, point)
    for i in range(0, len(point), 2):
        new[i] = new[i + 1] = 0.5 * (result(code, routine, i) + result(code, routine, i + 1))


@leaf
def _nearest(points: np.ndarray, earlier: np.ndarray, node: int, point: np.ndarray, radius: float) -> int:
    """Along the chain of nodes from `node`, by the largest difference, which for a large entry is relative."""
    best = NO_ARC
    while node != NO_ARC:
        distance = 0.0
        for i in range(0, len(point), 2):
            distance = max(distance, abs(points[node, i] - point[i]) / max(1.0, 0.5 * abs(point[i])))
            if distance >= radius:
                break
        if distance < radius:
            best, radius = node, distance
        node = earlier[node]
    return best


@kernel
def explore(code: Code, goal: Goal, cover: Cover, radius: float, by_symbol: bool) -> tuple[int, int]:
    """Breadth first from node 0, which is given. With `by_symbol`, a node is reached by one symbol only.

    The answer is the number of nodes, or 0 if they do not fit; and the first whose point is judged wrongly, or -1.
    """
    symbols, room = goal.arcs.shape[1], len(cover.states)
    latest, earlier = np.full((len(goal.arcs), symbols + 1), NO_ARC), np.full(room, NO_ARC)
    point, count, node = np.empty(cover.points.shape[1]), 1, 0
    latest[cover.states[0], cover.parents[0, 1] * by_symbol] = 0
    while node < count:
        if margin(code, goal, cover.points[node], cover.states[node], cover.parents[node, 1]) <= 0:
            return count, node
        for symbol in range(symbols):
            state, target = goal.arcs[cover.states[node], symbol], NO_ARC
            if state != NO_ARC:
                step_point(code, symbol, cover.points[node], point)
                chain = latest[state, symbol * by_symbol]
                target = _nearest(cover.points, earlier, chain, point, radius)
                if target == NO_ARC:
                    if count == room:
                        return 0, -1
                    target, count = count, count + 1
                    cover.states[target], cover.parents[target, 0], cover.parents[target, 1] = state, node, symbol
                    for i in range(len(point)):
                        cover.points[target, i] = point[i]
                    earlier[target], latest[state, symbol * by_symbol] = chain, target
            cover.arcs[node, symbol] = target
        node += 1
    return count, -1


@leaf
def _absorb(code: Code, routine: int, box: np.ndarray, overshoot: float) -> bool:
    """Let the box hold what the routine just gave, and say whether it had to grow."""
    grown = False
    for i in range(len(box)):
        outward, bound = 2.0 * (i & 1) - 1.0, result(code, routine, i)
        bound += outward * PADDING * max(1.0, abs(bound))
        excess = outward * (bound - box[i])
        if not excess <= 0:
            further = PADDING * max(1.0, abs(bound)) + (overshoot * excess if overshoot else 0.0)
            box[i], grown = bound + outward * further, True
    return grown


@kernel
def grow(code: Code, goal: Goal, cover: Cover, boxes: np.ndarray, most_steps: int) -> tuple[bool, int]:
    """Whether the boxes came to rest with every output on its side, and how many steps that took."""
    nodes, symbols = cover.arcs.shape
    for node in range(nodes):
        for i in range(boxes.shape[1]):
            boxes[node, i] = -math.inf if i & 1 else math.inf
    run_on(code, symbols, cover.points[0])
    _absorb(code, symbols, boxes[0], 0.0)
    growths, settled, steps, resting = np.zeros(nodes, np.int64), np.full(nodes, -1), 0, False
    while not resting:
        resting = True
        for node in range(nodes):  # Parents come first, so no box is still empty at its turn.
            if settled[node] == growths[node]:
                continue
            settled[node], resting, steps = growths[node], False, steps + symbols
            if (
                steps > most_steps
                or not margin(code, goal, boxes[node], cover.states[node], cover.parents[node, 1]) > 0
            ):
                return False, steps
            for symbol in range(symbols):
                target = cover.arcs[node, symbol]
                if target != NO_ARC:
                    run_on(code, symbol, boxes[node])
                    # A slow contraction would creep towards its fixed point for ever.
                    late = growths[target] - _PATIENT_GROWTHS
                    overshoot = 2.0 ** (late / _GROWTHS_TO_DOUBLE) - 1.0 if late > 0 else 0.0
                    if _absorb(code, symbol, boxes[target], overshoot):
                        growths[target] += 1
                    for i in range(boxes.shape[1]):
                        if not abs(boxes[target, i]) < _WIDEST:
                            return False, steps
    return True, steps


@leaf
def _confirmed(code: Code, goal: Goal, routine: int, box: np.ndarray, state: int) -> bool:
    for i in range(0, len(box), 2):
        if not (box[i] <= result(code, routine, i) and result(code, routine, i + 1) <= box[i + 1]):
            return False
    return margin(code, goal, box, state, routine) > LEAST_MARGIN


@kernel
def confirm(code: Code, goal: Goal, cover: Cover, boxes: np.ndarray) -> bool:
    """The induction itself. Soundness rests on this and on the intervals, and on nothing in the search above."""
    nodes, symbols = cover.arcs.shape
    run_on(code, symbols, boxes[0])
    if cover.states[0] != goal.start or not _confirmed(code, goal, symbols, boxes[0], goal.start):
        return False
    for node in range(nodes):
        for symbol in range(symbols):
            state, target = goal.arcs[cover.states[node], symbol], cover.arcs[node, symbol]
            if state != NO_ARC:
                run_on(code, symbol, boxes[node])
                if not (0 <= target < nodes and cover.states[target] == state):
                    return False
                if not _confirmed(code, goal, symbol, boxes[target], state):
                    return False
    return True


@kernel
def begin(code: Code, goal: Goal, cover: Cover) -> None:
    """Make node 0 the start."""
    symbols = goal.arcs.shape[1]
    cover.states[0], cover.parents[0, 1] = goal.start, symbols
    step_point(code, symbols, cover.points[0], cover.points[0])


@kernel
def orbit(code: Code, goal: Goal, cover: Cover, word: np.ndarray, most_repeats: int) -> tuple[int, bool]:
    """Move node 0 by reading a word over and over, until an output is wrong or the state comes round again.

    The answer is how many symbols were read, and whether it came round or was rejected, so that more would be in vain.
    """
    point, read = cover.points[0], 0
    mark, marked_state = point.copy(), cover.states[0]
    for repeats in range(1, most_repeats + 1):
        for symbol in word:
            if goal.arcs[cover.states[0], symbol] == NO_ARC:
                return read, True
            step_point(code, symbol, point, point)
            cover.states[0], cover.parents[0, 1], read = goal.arcs[cover.states[0], symbol], symbol, read + 1
            if not margin(code, goal, point, cover.states[0], symbol) > 0:
                return read, True
        returned = cover.states[0] == marked_state
        for i in range(len(point)):
            returned = returned and abs(point[i] - mark[i]) < 1e-12
        if returned:
            return read, True
        if not repeats & (repeats - 1):  # Brent's way of finding a cycle of any period.
            mark, marked_state = point.copy(), cover.states[0]
    return read, False
