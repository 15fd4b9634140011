"""A tape as a tree of prefixes, so that a network reads each distinct prefix once."""

import functools
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evogi.errors import InputError
from evogi.samples.tape import UNSCORED, Tape

MAX_PREFIXES = 200_000
"""A generation on a tree of this size takes some tenths of a second, and a search needs tens of thousands."""


class Prefixes(NamedTuple):
    """Nodes in depth-first order. States are kept in slots, of which slot 0 holds the initial one."""

    symbols: np.ndarray
    sources: np.ndarray
    """For each node, the slot of the state before its symbol."""
    slots: np.ndarray
    """For each node, the slot of the state after its symbol."""
    bounds: np.ndarray
    """Node i has the entries `bounds[i]` to `bounds[i + 1]` of `targets` and `counts`."""
    targets: np.ndarray
    counts: np.ndarray
    """How many strings have this target after this prefix."""


class _Node:
    def __init__(self) -> None:
        self.children: dict[int, _Node] = defaultdict(_Node)
        self.counts: dict[int, int] = defaultdict(int)


def prefixes(tape: Tape) -> Prefixes:
    """The tree of a tape whose strings all start from the initial state."""
    return _prefixes(tape.symbols.tobytes(), tape.targets.tobytes(), tape.bounds.tobytes())


@functools.lru_cache(8)
def _prefixes(symbols: bytes, targets: bytes, bounds: bytes) -> Prefixes:
    read, wanted = memoryview(symbols).cast("i"), memoryview(targets).cast("i")
    root, size = _Node(), 0
    for first, last in pairwise(memoryview(bounds).cast("q")):
        node = root
        for symbol, target in zip(read[first:last], wanted[first:last], strict=True):
            size += symbol not in node.children
            if size > MAX_PREFIXES:
                raise InputError(
                    f"The training strings have over {MAX_PREFIXES:,} distinct prefixes, which is more than "
                    "learner=mdl takes. Give it fewer or shorter strings."
                )
            node = node.children[symbol]
            if target != UNSCORED:
                node.counts[target] += 1
    return _flatten(root)


def _flatten(root: _Node) -> Prefixes:
    """A slot is used again as soon as no child waits for it, which keeps the states in the fastest cache."""
    nodes: list[tuple[int, int, int]] = []
    entries: list[tuple[int, int]] = []
    bounds = [0]
    waiting = [(symbol, child, 0) for symbol, child in root.children.items()]
    free: list[int] = []
    opened = 0
    while waiting:
        symbol, node, source = waiting.pop()
        if not free:
            free.append(opened := opened + 1)
        slot = free.pop()
        if source and not (waiting and waiting[-1][2] == source):
            free.append(source)
        if not node.children:
            free.append(slot)
        # The commonest branch goes last, as it tends to be the deepest.
        branches = sorted(node.children.items(), key=lambda branch: -node.counts.get(branch[0], 0))
        waiting += [(symbol, child, slot) for symbol, child in branches]
        nodes.append((symbol, source, slot))
        entries += node.counts.items()
        bounds.append(len(entries))
    symbols, sources, slots = np.array(nodes, np.int64).reshape(-1, 3).T.copy()
    targets, counts = np.array(entries, np.int64).reshape(-1, 2).T.copy()
    return Prefixes(symbols, sources, slots, np.array(bounds), targets, counts.astype(np.float32))
