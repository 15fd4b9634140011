"""Strings on which a network drifts away from a DFA: a way to a state, a word repeated, and a short way on."""

from collections.abc import Iterator
from itertools import count, islice, product
from typing import NamedTuple

import numpy as np

from evogi_plugins.proofs.covers import Cover, Goal, explore, orbit
from evogi_plugins.proofs.intervals import Code

_MOST_ORBITS, _FIRST_REPEATS, _GROWTH = 2000, 64, 4
_LONGEST = 2**21


class Drift(NamedTuple):
    opening: np.ndarray
    word: np.ndarray
    repeats: int
    closing: np.ndarray

    def string(self, repeats: int) -> np.ndarray:
        return np.concatenate([self.opening, np.tile(self.word, repeats), self.closing])


class Orbits:
    """Most come to rest at once, so the steps go to the few that do not."""

    def __init__(self, code: Code, goal: Goal, starts: Cover) -> None:
        """`starts` has a node for each state of the DFA."""
        self._code, self._goal, self._starts, self.steps = code, goal, starts, 0

    def drifts(self, most_steps: int) -> Iterator[Drift]:
        (nodes, symbols), size = self._starts.arcs.shape, self._starts.points.shape[1] // 2
        words = (np.array(word) for length in count(1) for word in product(range(symbols), repeat=length))
        pairs = ((node, word) for word in words for node in range(nodes))
        moving, repeats = list(islice(pairs, _MOST_ORBITS if symbols > 1 else nodes * symbols)), _FIRST_REPEATS
        onward = Cover.empty(nodes * symbols + 1, symbols, size)
        while moving:
            still, limit = [], self.steps + (most_steps - self.steps) // 3
            for node, word in moving:
                if self.steps >= limit or repeats * len(word) > _LONGEST:
                    break
                for own, start in zip(onward, self._starts, strict=True):
                    own[0] = start[node]
                read, over = orbit(self._code, self._goal, onward, word, repeats)
                reached, wrong = explore(self._code, self._goal, onward, np.inf, True)
                self.steps += read + reached * symbols
                if wrong >= 0:
                    closing = np.concatenate([word[: read % len(word)], onward.path(wrong)])
                    yield Drift(self._starts.path(node), word, read // len(word), closing)
                elif not over:
                    still.append((node, word))
            moving, repeats = still, repeats * _GROWTH
