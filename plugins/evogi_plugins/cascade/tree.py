"""A tape as the tree of its prefixes. No weight changes within an epoch, so strings that start alike share the work."""

from typing import NamedTuple

import numpy as np

from evogi.kernels.compile import kernel
from evogi.samples.tape import UNSCORED, Tape


class Tree(NamedTuple):
    """Node 0 is the initial state, and every other comes after its parent. A *case* is a node with a target."""

    parents: np.ndarray
    symbols: np.ndarray
    """What each node was reached by: -1 for node 0."""
    nodes: np.ndarray
    targets: np.ndarray
    shares: np.ndarray
    """These three are by case. A case's share of the loss is that of all the steps which it stands for."""
    low: float
    high: float


@kernel
def _branch(tape: Tape, parents: np.ndarray, symbols: np.ndarray, visits: np.ndarray, kin: np.ndarray) -> int:
    """Fill in the nodes and the one that each step reaches, and count them. `kin` links children and siblings."""
    node, count = 0, 1
    for s in range(len(tape.resets)):
        node = 0 if tape.resets[s] else node
        for t in range(tape.bounds[s], tape.bounds[s + 1]):
            if tape.symbols[t] >= 0:
                child = kin[0, node]
                while child and symbols[child] != tape.symbols[t]:
                    child = kin[1, child]
                if not child:
                    child, count = count, count + 1
                    parents[child], symbols[child] = node, tape.symbols[t]
                    kin[1, child], kin[0, node] = kin[0, node], child
                node = child
            visits[t] = node
    return count


def prefix_tree(tape: Tape) -> Tree:
    room = tape.steps + 1
    parents, symbols, visits = np.zeros(room, np.int64), np.full(room, -1), np.zeros(tape.steps, np.int64)
    count = _branch(tape, parents, symbols, visits, np.zeros((2, room), np.int64))
    scored, kinds = tape.targets != UNSCORED, int(tape.targets.max(initial=0)) + 1
    cases, case_of_step = np.unique(visits[scored] * kinds + tape.targets[scored], return_inverse=True)
    shares = np.bincount(case_of_step, np.repeat(tape.shares, np.diff(tape.bounds))[scored])
    return Tree(parents[:count], symbols[:count], cases // kinds, cases % kinds, shares, tape.low, tape.high)
