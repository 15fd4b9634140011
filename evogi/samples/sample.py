"""A set of labelled strings, stored as flat arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from evogi.errors import InputError
from evogi.samples.origin import Origin

POSITIVE, NEGATIVE, UNLABELLED = 1, 0, -1
MAX_CLASSES = 100_000

Question = Literal["labels", "strings", "outputs", "classes"]
"""What a sample asks: which strings are accepted, with or without rejected ones; or what follows each symbol, or
each string."""


@dataclass(frozen=True, eq=False)
class Outputs:
    """What strings give back, other than a yes or a no."""

    alphabet: tuple[str, ...]
    values: np.ndarray
    """int32, indices into `alphabet`. A machine gives -1 where it has no answer."""
    stepwise: bool
    """Whether there is a value for each symbol. Otherwise there is one for each string, its class."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.ascontiguousarray(self.values, np.int32))
        if len(self.values) and not -1 <= self.values.min() <= self.values.max() < len(self.alphabet):
            raise InputError("The outputs hold an index outside their alphabet.")


@dataclass(frozen=True, eq=False)
class Sample:
    """Strings over one alphabet. String i is `symbols[bounds[i]:bounds[i + 1]]`, as indices into `alphabet`."""

    alphabet: tuple[str, ...]
    symbols: np.ndarray
    """int32."""
    bounds: np.ndarray
    """int64, one longer than the number of strings."""
    labels: np.ndarray
    """int8: POSITIVE, NEGATIVE or UNLABELLED."""
    lines: np.ndarray | None = None
    """For a sample read from a file, the line on which each string stands."""
    source: Origin | None = None
    """For a sample read from a file, how it was read."""
    outputs: Outputs | None = None
    """If there are any, they are what is to be learned, and every label is POSITIVE."""
    cases: np.ndarray | None = None
    """For an event log, the id of each string's case, as Python strings."""

    def __post_init__(self) -> None:
        # Kernels index by these arrays without bounds checks.
        for name, dtype in (("symbols", np.int32), ("bounds", np.int64), ("labels", np.int8)):
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name), dtype))
        if len(self.bounds) != len(self.labels) + 1:
            raise InputError(f"The sample has {len(self.bounds) - 1} strings but {len(self.labels)} labels.")
        if self.bounds[0] != 0 or self.bounds[-1] != len(self.symbols) or (self.lengths < 0).any():
            raise InputError("The sample's bounds must rise from 0 to the number of its symbols.")
        if len(self.symbols) and not 0 <= self.symbols.min() <= self.symbols.max() < len(self.alphabet):
            raise InputError("The sample holds a symbol index outside its alphabet.")
        if self.outputs and len(self.outputs.values) != len(self.symbols if self.outputs.stepwise else self.labels):
            raise InputError(f"The sample needs an output for each {'symbol' if self.outputs.stepwise else 'string'}.")

    @classmethod
    def of(
        cls,
        strings: Iterable[Sequence[str]],
        labels: ArrayLike = POSITIVE,
        alphabet: Iterable[str] | None = None,
    ) -> Self:
        """Build a sample from strings of characters or sequences of tokens, with one label for each or for all.

        The alphabet defaults to the symbols that occur, sorted. If a label is above 1, the labels are classes.
        """
        strings = list(strings)
        alphabet = tuple(sorted(set(chain.from_iterable(strings))) if alphabet is None else alphabet)
        index = {symbol: i for i, symbol in enumerate(alphabet)}
        try:
            symbols = np.fromiter(map(index.__getitem__, chain.from_iterable(strings)), np.int32)
        except KeyError as error:
            raise InputError(f"The symbol {error} is not in the alphabet {list(alphabet)}.") from None
        marks = np.asarray(labels)
        marks, classes = np.full(len(strings), marks) if marks.ndim == 0 else marks, None
        if not np.isin(marks, (POSITIVE, NEGATIVE, UNLABELLED)).all():
            classes, marks = _classes(marks), np.where(marks == UNLABELLED, UNLABELLED, POSITIVE)
        return cls(alphabet, symbols, bounds_of(np.fromiter(map(len, strings), np.int64)), marks, outputs=classes)

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return map(self.string, range(len(self)))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    @property
    def question(self) -> Question:
        if self.outputs:
            return "outputs" if self.outputs.stepwise else "classes"
        return "labels" if (self.labels == NEGATIVE).any() else "strings"

    def string(self, i: int) -> tuple[str, ...]:
        """The symbols of string i."""
        return tuple(self.alphabet[s] for s in self.symbols[self.bounds[i] : self.bounds[i + 1]].tolist())

    def take(self, rows: ArrayLike) -> Self:
        """The strings picked by a mask or by indices, in that order."""
        picked = np.arange(len(self))[np.asarray(rows)] if np.size(rows) else np.zeros(0, np.int64)
        positions, bounds = gather(self.bounds, picked)
        lines, cases = (None if column is None else column[picked] for column in (self.lines, self.cases))
        outputs = self.outputs and replace(
            self.outputs, values=self.outputs.values[positions if self.outputs.stepwise else picked]
        )
        columns = {"labels": self.labels[picked], "lines": lines, "cases": cases, "outputs": outputs}
        return replace(self, symbols=self.symbols[positions], bounds=bounds, **columns)

    def over(self, alphabet: Sequence[str]) -> tuple[Self, np.ndarray]:
        """The strings that can be spelt in `alphabet`, indexed by it, and a mask of which strings those are."""
        renumbered = indices_in(alphabet, self.alphabet)
        spelt = count_by_string(renumbered[self.symbols] < 0, self.bounds) == 0
        kept = self if spelt.all() else self.take(spelt)
        return replace(kept, alphabet=tuple(alphabet), symbols=renumbered[kept.symbols]), spelt


def _classes(labels: np.ndarray) -> Outputs:
    """Named by their numbers, all from 0 to the highest."""
    usual = "A label must be 1 or True, 0 or False, -1 for a string without one, or a class from 2 up"
    if labels.dtype.kind not in "iuf":
        raise InputError(f"{usual}.")
    if len(odd := labels[~((labels >= UNLABELLED) & (labels < MAX_CLASSES) & (np.round(labels) == labels))]):
        fraction = ". Fractions and probabilities cannot be learned: round them to classes" * bool(odd[0] % 1 > 0)
        raise InputError(f"{usual} to {MAX_CLASSES - 1:,}, and not {odd[0]:g}{fraction}.")
    return Outputs(tuple(map(str, range(int(labels.max()) + 1))), labels, stepwise=False)


def check_alphabet(alphabet: Sequence[object]) -> None:
    if not all(isinstance(symbol, str) and symbol for symbol in alphabet) or len(set(alphabet)) < len(alphabet):
        raise InputError("The symbols of an alphabet must be distinct strings, none of them empty.")


def indices_in(alphabet: Sequence[str], symbols: Iterable[str], missing: int = -1) -> np.ndarray:
    """int32: the place of each of `symbols` in `alphabet`, or `missing`."""
    index = {symbol: i for i, symbol in enumerate(alphabet)}
    return np.array([index.get(symbol, missing) for symbol in symbols], np.int32)


def bounds_of(lengths: ArrayLike) -> np.ndarray:
    """Where strings of these lengths start and end when laid end to end."""
    lengths = np.asarray(lengths, np.int64).ravel()
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=bounds[1:])
    return bounds


def gather(bounds: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat positions of the strings `rows`, and their bounds once laid end to end."""
    lengths = (bounds[1:] - bounds[:-1])[rows]
    packed = bounds_of(lengths)
    return (bounds[rows] - packed[:-1]).repeat(lengths) + np.arange(packed[-1]), packed


def count_by_string(flags: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """How many of the flat `flags` are set within each string."""
    totals = bounds_of(flags)[bounds]
    return totals[1:] - totals[:-1]
