"""Python's unbounded integers, for the strings on which float64 might round."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evogi.samples.counters import Integer, IntegerNetwork, Rectify
from evogi.samples.response import Response

LARGEST_COUNT = 2.0**32
_LARGEST_ROW = 2.0**20
"""While counts and the absolute sums of the weights' rows are within these two, every sum is below `_WHOLE`."""
_WHOLE = 2**53
"""Float64 holds every integer up to this."""
_TRIAL_RUN = 128

IN_INTEGERS = """
WEIGHTS = MACHINE["weights"]


def start(longest=0):
    return [0] * len(WEIGHTS["input"])


def sums(by_input, by_unit, state, x):
    return [own[x] + sum(weight * unit for weight, unit in zip(row, state)) for own, row in zip(by_input, by_unit)]


def step(state, x):
    return [max(0, total) for total in sums(WEIGHTS["input"], WEIGHTS["recurrent"], state, x)]


def output(state, x):
    return sums(WEIGHTS["direct"], WEIGHTS["output"], state, x)
"""
"""The network in an exported file."""


class InIntegers(IntegerNetwork):
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = {name: [list(map(int, row)) for row in block] for name, block in weights.items()}
        self.start = (0,) * len(weights["input"])

    def quick_length(self) -> float:
        """Judged by the power with which the counts grow, over a long run of each input in turn."""
        if max(sum(map(abs, row)) for block in self._weights.values() for row in block) >= _LARGEST_ROW:
            return 0
        units, peak = list(self.start), _TRIAL_RUN
        for x in np.repeat(np.roll(range(len(self._weights["input"][0])), 1), _TRIAL_RUN).tolist():
            units = self.step(units, x, lambda total: max(total, 0))
            if (peak := max(peak, *units)) > LARGEST_COUNT:
                return 0
        return LARGEST_COUNT ** (1 / math.log(peak, _TRIAL_RUN))

    def step(self, units: Sequence[Integer], x: int, rectify: Rectify) -> list[Integer]:
        return list(map(rectify, self._sums("input", "recurrent", units, x)))

    def scores(self, units: Sequence[Integer], x: int) -> list[Integer]:
        return self._sums("direct", "output", units, x)

    def _sums(self, by_input: str, by_unit: str, units: Sequence[Integer], x: int) -> list[Integer]:
        rows = zip(self._weights[by_input], self._weights[by_unit], strict=True)
        return [sum((w * unit for w, unit in zip(row, units, strict=True) if w), own[x]) for own, row in rows]


def recount(weights: Mapping[str, np.ndarray], response: Response) -> None:
    """Make the scores of `response` exact, in place.

    Scores that float64 cannot hold are given relative to the highest, which keeps the winner, ties and the softmax.
    """
    tape = response.tape
    largest = np.max([np.abs(block).sum(axis=1).max() for block in weights.values()])
    if not np.isfinite(largest):
        return
    doubtful = tape.by_string(np.isnan(response.scores[:, 0]) | (largest >= _LARGEST_ROW))
    if not doubtful.any():
        return
    whole = {name: np.frompyfunc(int, 1, 1)(block) for name, block in weights.items()}
    for string in np.flatnonzero(doubtful):
        state = np.zeros(len(whole["input"]), object)
        for t in range(*tape.bounds[string : string + 2]):
            x = tape.symbols[t]
            state = np.maximum(whole["input"][:, x] + whole["recurrent"] @ state, 0)
            if tape.targets[t] >= 0:
                response.scores[t] = _within_range(whole["output"] @ state + whole["direct"][:, x])


def _within_range(scores: np.ndarray) -> np.ndarray:
    return scores if np.abs(scores).max() <= _WHOLE else np.maximum(scores - scores.max(), -_WHOLE)
