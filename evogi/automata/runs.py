"""Counting languages such as aⁿbⁿcⁿ, whose strings are a run of each symbol in turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product
from typing import Any, ClassVar

import numpy as np

from evogi.machines.language import Language
from evogi.samples.counters import CounterAutomaton, Integer, Move, Rectify
from evogi.samples.sample import POSITIVE, Sample, bounds_of, count_by_string
from evogi.samples.strings import Strings, as_sample

_VARIABLES = "nmklijpqrstuvw"


@dataclass(frozen=True, eq=False)
class Runs(Language):
    """The opening runs have any lengths from 1. Each later run's length is a sum of multiples of those."""

    kind: ClassVar[str] = "runs"

    alphabet: tuple[str, ...]
    factors: tuple[tuple[int, ...], ...]
    """For each later run, how many times it counts each opening run."""

    @property
    def free(self) -> int:
        """How many opening runs there are."""
        return len(self.alphabet) - len(self.factors)

    def to_json(self) -> dict[str, Any]:
        return {"factors": list(map(list, self.factors))}

    def describe(self) -> str:
        def length(row: Sequence[int]) -> str:
            text = "+".join(f"{f if f > 1 else ''}{name}" for f, name in zip(row, _VARIABLES, strict=False) if f)
            return text if len(text) == 1 else f"({text})"

        runs = (f"{symbol}^{length(row)}" for symbol, row in zip(self.alphabet, self._rows.tolist(), strict=True))
        return f"{' '.join(runs)} for {', '.join(_VARIABLES[: self.free])} ≥ 1"

    def classify(self, sample: Strings) -> np.ndarray:
        known, accepted = as_sample(sample, self.alphabet).over(self.alphabet)
        counts = np.stack([count_by_string(known.symbols == s, known.bounds) for s in range(len(self.alphabet))], 1)
        falls = np.diff(known.symbols, prepend=0) < 0
        falls[known.bounds[:-1][known.lengths > 0]] = False
        balanced = (counts == counts[:, : self.free] @ self._rows.T).all(axis=1) & counts.all(axis=1)
        accepted[accepted] = balanced & (count_by_string(falls, known.bounds) == 0)
        return accepted

    def members(self, openings: np.ndarray) -> Sample:
        """A string for each row of lengths of the opening runs."""
        runs = openings @ self._rows.T
        symbols = np.repeat(np.tile(np.arange(len(self.alphabet)), len(runs)), runs.ravel())
        return Sample(self.alphabet, symbols, bounds_of(runs.sum(axis=1)), np.full(len(runs), POSITIVE))

    def openings(self, least: int) -> Iterator[tuple[int, ...]]:
        """All lengths of the opening runs, by their sum from `least` up."""
        for total in count(max(least, self.free)):
            firsts = product(range(1, total), repeat=self.free - 1)
            yield from ((*first, total - sum(first)) for first in firsts if sum(first) < total)

    def counters(self) -> CounterAutomaton:
        return _Counting(self)

    @property
    def _rows(self) -> np.ndarray:
        return np.vstack([np.eye(self.free, dtype=np.int64), self.factors])


class _Counting(CounterAutomaton):
    """The control is how many runs have begun. The counters are the symbols that the present run has had, those that
    it still owes, and the lengths of the opening runs."""

    def __init__(self, runs: Runs) -> None:
        self._runs, self.start = runs, (0,) * (2 + runs.free)

    def moves(self, control: int, counters: Sequence[Integer], symbol: str | None, rectify: Rectify) -> Iterator[Move]:
        (read, owed, *openings), free = counters, self._runs.free
        symbols = (*self._runs.alphabet, None)
        stays = control > 0 and symbol == symbols[control - 1]
        if not (stays or symbol == symbols[control]):
            return
        run = control - stays
        if run < free:
            openings[run] = openings[run] + 1
            yield Move([], run + 1, [read + 1 if stays else 1, 0, *openings])
        elif stays:
            yield Move([owed > 0], control, [read + 1, owed - 1, *openings])
        elif symbol is None:
            yield Move([owed == 0], control, counters)
        else:
            length = sum(f * opening for f, opening in zip(self._runs.factors[run - free], openings, strict=True))
            yield Move([owed == 0], run + 1, [1, length - 1, *openings])
