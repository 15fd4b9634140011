"""What a sample says about a language: its distinct strings, and their prefix tree."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from evogi.errors import InputError
from evogi.kernels.light import light_kernel
from evogi.kernels.trie import ROOT, new_prefixes, trie_of
from evogi.samples.answers import NO_ANSWER
from evogi.samples.copies import agreed
from evogi.samples.sample import NEGATIVE, POSITIVE, UNLABELLED, Sample

_MANY = 3
"""If the counts of so many strings have a common factor, the file was repeated. Of fewer, the strings were."""
_MOST_VOTES, _OUTVOTED, _FEWEST_STRAYS, _MOST_STRAYS = 5, 4, 2, 0.15


class Evidence(NamedTuple):
    """The distinct labelled strings of a sample, in order of first appearance."""

    strings: Sample
    """Each has the label that most of its copies have. A tie says nothing, and is left out."""
    weights: np.ndarray
    """With positives only, frequency is the evidence, and this is it, in lowest terms. Otherwise 1: copies of a
    string more likely repeat one judgement than make several."""
    positives_only: bool
    votes: np.ndarray | None = None
    """With rejected strings: by how many copies each string's label wins, up to _MOST_VOTES."""
    vote_bits: float = 0.0
    """What each vote but the first says. That is nothing, unless copies are seen to be labelled independently."""

    def take(self, rows: np.ndarray) -> "Evidence":
        votes = None if self.votes is None else self.votes[rows]
        return self._replace(strings=self.strings.take(rows), weights=self.weights[rows], votes=votes)

    def first_hand(self) -> "Evidence":
        """With just the first output after each prefix. Later ones would repeat it even if it were random."""
        strings, outputs = self.strings, self.strings.outputs
        if not (outputs and outputs.stepwise):
            return self
        values = np.where(new_prefixes(strings.symbols, strings.bounds), outputs.values, NO_ANSWER)
        return self._replace(strings=replace(strings, outputs=replace(outputs, values=values)))

    def thinned(self, share: float, rng: np.random.Generator) -> "Evidence":
        """A random part of it."""
        weights = rng.binomial(self.weights, share)
        return self._replace(weights=weights).take(weights > 0)


class PrefixTree(NamedTuple):
    """A node for each prefix, in preorder: the subtree of node v is the nodes from v up to `past[v]`."""

    parent: np.ndarray
    symbol: np.ndarray
    past: np.ndarray
    slot: np.ndarray
    """Where a walk in preorder may keep what it knows of a node: a last child takes over its parent's slot."""
    ends: np.ndarray
    """`ends[v, label]` is the weight of the string that ends at v."""
    through: np.ndarray
    """The weight of the strings in the subtree."""


_known: WeakKeyDictionary[Sample, Evidence] = WeakKeyDictionary()


def evidence_of(sample: Sample) -> Evidence:
    """Worked out once for each sample, since every candidate is scored on it."""
    if sample not in _known:
        _known[sample] = _tallied(sample)
    return _known[sample]


def _tallied(sample: Sample) -> Evidence:
    if (sample.labels == UNLABELLED).all():
        raise InputError("The sample holds no labelled string to learn from.")
    if sample.outputs:
        strings = agreed(sample)
        return Evidence(strings, np.ones(len(strings), np.int64), False)
    seen: dict[bytes, int] = {}
    first_copy = np.fromiter((seen.setdefault(key, i) for i, key in enumerate(_keys(sample))), np.int64)
    yes, no = (np.bincount(first_copy[sample.labels == label], minlength=len(sample)) for label in (POSITIVE, NEGATIVE))
    rows = np.flatnonzero(yes != no)
    strings = replace(sample.take(rows), labels=yes[rows] > no[rows])
    if no.any():
        votes = np.minimum(np.abs(yes - no)[rows], _MOST_VOTES)
        return Evidence(strings, np.ones(len(rows), np.int64), False, votes, _vote_bits(yes, no))
    return Evidence(strings, yes[rows] // (np.gcd.reduce(yes) if len(rows) >= _MANY else 1), True)


def _vote_bits(yes: np.ndarray, no: np.ndarray) -> float:
    """The log odds that a label is right, if several strings have one stray label among many copies."""
    often = yes + no > _OUTVOTED
    strays = np.minimum(yes, no)[often]
    if np.count_nonzero(strays == 1) < _FEWEST_STRAYS:
        return 0.0
    rate = strays.sum() / (yes + no)[often].sum()
    return math.log2((1 - rate) / rate) if rate < _MOST_STRAYS else 0.0


def _keys(sample: Sample) -> list[bytes]:
    """Each string as bytes that sort as it does."""
    symbols = sample.symbols.astype(np.min_scalar_type(len(sample.alphabet)).newbyteorder(">"))
    data = symbols.tobytes()
    return [data[start:end] for start, end in pairwise((sample.bounds * symbols.itemsize).tolist())]


def prefix_tree(evidence: Evidence) -> PrefixTree:
    strings = evidence.strings
    order = np.array(sorted(range(len(strings)), key=_keys(strings).__getitem__), np.int64)
    trie = trie_of(strings.symbols, strings.bounds, order=order)
    nodes, parent, symbol = len(trie.parents), trie.parents.view(np.uint32), trie.symbols.view(np.uint32)
    symbol[ROOT] = 0  # Repair's tables lead to the start by their first arc.
    past, slot = np.arange(1, nodes + 1, dtype=np.uint32), np.zeros(nodes, np.uint32)
    _measure_subtrees(parent, past, slot)
    ends = np.zeros((nodes, 2), np.int32)
    ends[trie.ends, strings.labels] = evidence.weights
    before = np.concatenate([[0], np.cumsum(ends.sum(axis=1))])
    return PrefixTree(parent, symbol, past, slot, ends, (before[past] - before[:-1]).astype(np.int32))


@light_kernel(lambda parent, *_: 12 * len(parent), of_searches=True)
def _measure_subtrees(parent: np.ndarray, past: np.ndarray, slot: np.ndarray) -> None:
    """Finish `past` and `slot`, which come as if every node were a leaf in slot 0."""
    for node in range(len(parent) - 1, 0, -1):
        past[parent[node]] = max(past[parent[node]], past[node])
    for node in range(1, len(parent)):
        slot[node] = slot[parent[node]] + (past[node] != past[parent[node]])
