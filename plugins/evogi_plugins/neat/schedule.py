"""A tape as a walk over its prefix tree, so that a prefix is read once however many strings begin with it."""

from typing import NamedTuple

import numpy as np

from evogi.kernels.compile import kernel
from evogi.kernels.trie import ROOT, trie_of
from evogi.samples.tape import UNSCORED, Tape


class Schedule(NamedTuple):
    """The tree's nodes, depth first. The root comes first, and reads no symbol.

    States are kept on a stack. A node's largest subtree comes last and takes over its level, so n nodes need no more
    than log₂ n + 1 levels.
    """

    symbols: np.ndarray
    parent_levels: np.ndarray
    levels: np.ndarray
    bounds: np.ndarray
    """Node n is scored against the entries from `bounds[n]` to `bounds[n + 1]` of the next two."""
    targets: np.ndarray
    shares: np.ndarray
    """Summed over the steps of the tape that have this node and this target."""
    low: float
    high: float
    scored: int
    """How many steps of the tape are."""


def schedule_of(tape: Tape) -> Schedule:
    trie = trie_of(tape.symbols, tape.bounds, resets=tape.resets)
    places, levels, *_ = columns = np.zeros((5, len(trie.parents)), np.int64)
    _arrange(trie.parents, columns)
    order = np.argsort(places)

    scored, kinds = tape.targets != UNSCORED, int(tape.targets.max(initial=0)) + 1
    pairs, which = np.unique(places[trie.visits[scored]] * kinds + tape.targets[scored], return_inverse=True)
    shares = np.bincount(which, np.repeat(tape.shares, np.diff(tape.bounds))[scored]).astype(np.float64)
    bounds = np.searchsorted(pairs // kinds, np.arange(len(order) + 1))
    walk = trie.symbols[order], levels[trie.parents[order]], levels[order]
    return Schedule(*walk, bounds, pairs % kinds, shares, tape.low, tape.high, max(1, len(which)))


@kernel
def _arrange(parents: np.ndarray, columns: np.ndarray) -> None:
    """Fill in each node's place in the walk, and its level. A node's number is above its parent's."""
    places, levels, descendants, heaviest, placed = columns[0], columns[1], columns[2], columns[3], columns[4]
    for node in range(len(parents) - 1, ROOT, -1):
        parent = parents[node]
        descendants[parent] += descendants[node] + 1
        if heaviest[parent] == ROOT or descendants[node] > descendants[heaviest[parent]]:
            heaviest[parent] = node
    for node in range(ROOT + 1, len(parents)):
        parent = parents[node]
        if node == heaviest[parent]:
            places[node], levels[node] = places[parent] + descendants[parent] - descendants[node], levels[parent]
        else:
            places[node], levels[node] = places[parent] + placed[parent] + 1, levels[parent] + 1
            placed[parent] += descendants[node] + 1
