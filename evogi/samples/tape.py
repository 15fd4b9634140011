"""Strings as a network meets them: at each step a symbol to read and, perhaps, a target."""

from typing import NamedTuple

import numpy as np

from evogi.samples.sample import count_by_string, gather

UNSCORED = -1


class Tape(NamedTuple):
    """What kernels read. String s has the steps `bounds[s]` to `bounds[s + 1]`; build one with `Tape.of`."""

    symbols: np.ndarray
    """int32: the input at each step. At -1 the network is read out without taking a step, as for the empty string."""
    targets: np.ndarray
    """int32: the output that should be high, or UNSCORED. A classifier's one output has 0 to accept, 1 to reject."""
    bounds: np.ndarray
    """int64."""
    resets: np.ndarray
    """bool, for each string: whether it starts from the initial state. The first always does."""
    shares: np.ndarray
    """float64, for each string: the weight in the total loss of each of its scored steps."""
    low: float
    high: float
    """The values that the squared loss wants of the other outputs, and of the target."""

    @classmethod
    def of(
        cls,
        symbols: np.ndarray,
        targets: np.ndarray,
        bounds: np.ndarray,
        resets: np.ndarray | bool,
        low: float = 0.0,
        high: float = 1.0,
    ) -> "Tape":
        """A tape whose total loss is the mean over its scored steps."""
        strings = len(bounds) - 1
        return cls(
            np.ascontiguousarray(symbols, np.int32),
            np.ascontiguousarray(targets, np.int32),
            np.ascontiguousarray(bounds, np.int64),
            np.full(strings, resets, np.bool_),
            np.full(strings, 1 / max(1, int(np.count_nonzero(targets != UNSCORED)))),
            float(low),
            float(high),
        )

    @property
    def steps(self) -> int:
        return len(self.symbols)

    @property
    def strings(self) -> int:
        return len(self.resets)

    @property
    def longest(self) -> int:
        return int((self.bounds[1:] - self.bounds[:-1]).max(initial=0))

    def take(self, rows: np.ndarray) -> "Tape":
        """The strings `rows` in that order, repeats allowed."""
        positions, bounds = gather(self.bounds, rows)
        return Tape.of(self.symbols[positions], self.targets[positions], bounds, self.resets[rows], self.low, self.high)

    def by_string(self, flags: np.ndarray) -> np.ndarray:
        """For each string, how many of its scored steps have their flag set."""
        return count_by_string(flags & (self.targets != UNSCORED), self.bounds)
