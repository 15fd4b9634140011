"""Random members of a context-free language, of any length that it has."""

from itertools import count
from typing import NamedTuple

import numpy as np

from evogi.automata.grammar import Grammar
from evogi.kernels.compile import kernel
from evogi.kernels.random import chance
from evogi.samples.sample import POSITIVE, Sample, bounds_of

_TASTES = 3.0
"""Each string weighs the rules in its own way, by up to e³ to 1, so that some nest deeply and others hardly at all."""


class _Table(NamedTuple):
    """The grammar without empty or unit rules. Pair p is terminal p or, past the terminals, two nodes side by side."""

    pairs: np.ndarray
    offers: np.ndarray
    """bool: whether a node can be rewritten as a pair."""
    spans: np.ndarray
    """bool: whether a node derives a string of each length."""
    fits: np.ndarray
    """bool: for each length, whether a pair derives such a string."""
    widest: np.ndarray
    """The greatest length in each row of `spans`."""
    start: int


class Members:
    """Draws members of up to `longest` symbols. `lengths` are those that occur."""

    def __init__(self, grammar: Grammar, longest: int) -> None:
        self._grammar = grammar
        pairs, offers = _binary_form(grammar)
        spans, fits = np.zeros((len(offers), longest + 2), np.bool_), np.zeros((longest + 2, len(pairs)), np.bool_)
        left, right = pairs[grammar.start :].T
        fits[1, : grammar.start] = True
        for n in range(1, longest + 1):
            fits[n, grammar.start :] = (spans[left, 1:n] & spans[right, n - 1 : 0 : -1]).any(axis=1)
            spans[:, n] = offers[:, fits[n]].any(axis=1)
        widest = (spans * np.arange(longest + 2)).max(axis=1)
        self._table = _Table(pairs, offers, spans, fits, widest, grammar.start)
        empty = np.zeros(int(grammar.shortest[grammar.start] == 0), np.int64)
        self.lengths = np.concatenate([empty, np.flatnonzero(spans[grammar.start])])

    def draw(self, lengths: np.ndarray, rng: np.random.Generator) -> Sample:
        """A member of each of these lengths, leaving out those that no member has."""
        bounds = bounds_of(lengths[np.isin(lengths, self.lengths)])
        symbols, pending = np.zeros(bounds[-1], np.int32), np.zeros((self._table.spans.shape[1], 2), np.int64)
        tastes = np.exp(rng.uniform(0, _TASTES, (len(bounds) - 1, len(self._table.pairs))))
        _derive(self._table, tastes, int(rng.integers(2**62)), bounds, pending, symbols)
        return Sample(self._grammar.alphabet, symbols, bounds, np.full(len(tastes), POSITIVE))


def _binary_form(grammar: Grammar) -> tuple[np.ndarray, np.ndarray]:
    """`pairs` and `offers`. The nodes are the grammar's symbols, and then the tails of its long rules."""
    nullable, fresh = [length == 0 for length in grammar.shortest], count(len(grammar.symbols))
    pairs = [(terminal, terminal, terminal) for terminal in range(grammar.start)]
    units = [(left, right[0]) for left, right in grammar.rules if len(right) == 1]
    for left, right in grammar.rules:
        tail = right[-1] if right else left
        for i in reversed(range(len(right) - 1)):
            node = next(fresh) if i else left
            if i:
                nullable.append(nullable[right[i]] and nullable[tail])
            pairs.append((node, right[i], tail))
            units += [(node, kept) for kept, gone in ((right[i], tail), (tail, right[i])) if nullable[gone]]
            tail = node
    reaches = np.eye(len(nullable), dtype=np.bool_)
    for node, other in units:
        reaches[node, other] = True
    for middle in {node for node, _ in units}:  # Warshall's closure.
        reaches[reaches[:, middle]] |= reaches[middle]
    table = np.array(pairs, np.int64).reshape(-1, 3)
    return table[:, 1:].copy(), np.ascontiguousarray(reaches[:, table[:, 0]])


@kernel
def _derive(
    table: _Table, tastes: np.ndarray, key: int, bounds: np.ndarray, pending: np.ndarray, out: np.ndarray
) -> None:
    """Leftmost derivations. `pending` is a stack of nodes, each with the length that it must yield."""
    draws, written = 0, 0
    for s in range(len(tastes)):
        pending[0, 0], pending[0, 1] = table.start, bounds[s + 1] - bounds[s]
        depth = int(pending[0, 1] > 0)
        while depth:
            depth -= 1
            node, n = pending[depth, 0], pending[depth, 1]
            chosen, total = 0, 0.0
            for pair in range(len(table.pairs)):
                if table.offers[node, pair] and table.fits[n, pair]:
                    total, draws = total + tastes[s, pair], draws + 1
                    if chance(key, draws) * total <= tastes[s, pair]:
                        chosen = pair
            if n == 1:
                out[written], written = chosen, written + 1
                continue
            left, right = table.pairs[chosen, 0], table.pairs[chosen, 1]
            low, high, draws = max(1, n - table.widest[right]), min(n - 1, table.widest[left]), draws + 1
            cut = low + int(chance(key, draws) * (high - low + 1))
            while not (table.spans[left, cut] and table.spans[right, n - cut]):
                cut = cut + 1 if cut < high else low
            pending[depth, 0], pending[depth, 1] = right, n - cut
            pending[depth + 1, 0], pending[depth + 1, 1] = left, cut
            depth += 2
