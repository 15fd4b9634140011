"""The states that a network passes through on its training strings: one for each different prefix."""

from functools import cached_property

import numpy as np

from evogi.kernels.compile import kernel
from evogi.samples import Sample
from evogi_plugins.extraction.dynamics import Dynamics

_SYMBOLS_PER_POINT = 20
"""Strings that share their prefixes add few points, so reading stops after this many symbols for each point wanted."""


class Visits:
    """A prefix tree of about `most` nodes at most. Node 0 is the start, and node i + 1 follows `parents[i]`."""

    def __init__(self, dynamics: Dynamics, sample: Sample, most: int, rng: np.random.Generator) -> None:
        self.dynamics = dynamics
        arcs: dict[tuple[int, int], int] = {}
        path, rows, ends = [], [], []
        for row in _labels_in_turn(sample.labels, rng):
            string, node = sample.symbols[sample.bounds[row] : sample.bounds[row + 1]], 0
            steps = [0]
            for symbol in string[:most].tolist():
                steps.append(node := arcs.setdefault((node, symbol), len(arcs) + 1))
            if len(string) <= most:
                path += steps
                rows.append(row)
                ends.append(node)
            if len(arcs) >= most or len(path) >= most * _SYMBOLS_PER_POINT:
                break
        self.sample = sample.take(rows)
        """The strings that the tree holds whole."""
        self.path, self.ends = np.array(path, np.int64), np.array(ends, np.int64)
        """For those strings, the node of every prefix in turn; and the node at which each ends."""
        self.parents, self.symbols = np.array(list(arcs), np.int64).reshape(-1, 2).T.copy()
        self.points = dynamics.along(self.parents, self.symbols)
        self.verdicts = dynamics.verdicts(self.points)

    def __len__(self) -> int:
        return len(self.verdicts)

    @cached_property
    def places(self) -> np.ndarray:
        return self.dynamics.places(self.points)

    def follow(self, table: np.ndarray, start: int) -> np.ndarray:
        """The state at each node of an automaton with these transitions."""
        states = np.full(len(self), start, np.int64)
        _descend(np.ascontiguousarray(table, np.int64), self.parents, self.symbols, states)
        return states


def _labels_in_turn(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random order of the strings in which the labels alternate, so that a rare label is never left out."""
    ranks = np.zeros(len(labels), np.int64)
    for label in np.unique(labels):
        ranks[labels == label] = rng.permutation(np.count_nonzero(labels == label))
    return np.argsort(ranks, kind="stable")


@kernel
def _descend(table: np.ndarray, parents: np.ndarray, symbols: np.ndarray, states: np.ndarray) -> None:
    for i in range(len(parents)):
        states[i + 1] = table[states[parents[i]], symbols[i]]
