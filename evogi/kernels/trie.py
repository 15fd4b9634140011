"""The prefix tree of some strings, in time linear in their symbols however large the alphabet."""

from typing import NamedTuple

import numpy as np

from evogi.kernels.light import light_kernel

ROOT = 0
NO_SYMBOL = -1

_MIXER = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio. The top bits of a key's product with it are its Fibonacci hash."""


class Trie(NamedTuple):
    """A node for each prefix, numbered in the order of first visit. Sorted strings therefore give preorder.

    All arrays are int32.
    """

    parents: np.ndarray
    """The root is its own parent."""
    symbols: np.ndarray
    """What each node is reached by: NO_SYMBOL for the root."""
    visits: np.ndarray
    """For each position in the strings' symbols, the node after it."""
    ends: np.ndarray
    """For each string, the node at which it ends."""


def trie_of(
    symbols: np.ndarray, bounds: np.ndarray, *, order: np.ndarray | None = None, resets: np.ndarray | None = None
) -> Trie:
    """The tree of the strings `symbols[bounds[s]:bounds[s + 1]]`, in which a negative symbol takes no step.

    They are added as they stand, or by the permutation `order`. A string whose entry in `resets` is false goes on from
    the end of the one added before it.
    """
    strings, room = len(bounds) - 1, len(symbols) + 1
    order = np.arange(strings) if order is None else order
    resets = np.ones(strings, np.bool_) if resets is None else resets
    trie = Trie(*(np.zeros(size, np.int32) for size in (room, room, len(symbols), strings)))
    bits = (2 * strings + 1).bit_length()
    children = np.zeros(room, np.int32), np.zeros(2**bits, np.int32), bits
    nodes = _insert(symbols, bounds, order, resets, trie, children)
    return trie._replace(parents=trie.parents[:nodes].copy(), symbols=trie.symbols[:nodes].copy())


def new_prefixes(symbols: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each position, whether no earlier string begins as its own does up to there."""
    return np.diff(np.maximum.accumulate(trie_of(symbols, bounds).visits), prepend=ROOT) > 0


@light_kernel(lambda symbols, bounds, *_: 8 * len(symbols) + 40 * len(bounds), of_searches=True)
def _insert(
    symbols: np.ndarray,
    bounds: np.ndarray,
    order: np.ndarray,
    resets: np.ndarray,
    trie: Trie,
    children: tuple[np.ndarray, np.ndarray, int],
) -> int:
    """Fill in `trie`, and count its nodes. Zero, which is no node's child, marks an empty place in `children`.

    A node holds its first child, and a hash table with linear probing holds all later ones. A string branches off the
    tree once at most, so the table is never half full.
    """
    (parents, labels, visits, ends), (first_child, table, bits) = trie, children
    node, nodes, labels[ROOT] = ROOT, 1, NO_SYMBOL
    for string in order:
        node = ROOT if resets[string] else node
        for position in range(bounds[string], bounds[string + 1]):
            symbol = symbols[position]
            if symbol >= 0:
                child = first_child[node]
                if not child:
                    child = first_child[node] = nodes
                elif labels[child] != symbol:
                    place = np.int64((np.uint64(node << 32 | symbol) * _MIXER) >> np.uint64(64 - bits))
                    child = table[place]
                    while child and (parents[child] != node or labels[child] != symbol):
                        place = (place + 1) & (len(table) - 1)
                        child = table[place]
                    if not child:
                        child = table[place] = nodes
                if child == nodes:
                    parents[child], labels[child], nodes = node, symbol, nodes + 1
                node = child
            visits[position] = node
        ends[string] = node
    return nodes
