"""The probabilistic finite automaton."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, Field

from evogi.automata.dfa import MAX_TRANSITIONS, Dfa
from evogi.errors import InputError
from evogi.machines import Machine, drawing
from evogi.machines.loading import validated
from evogi.samples.sample import Sample, check_alphabet, indices_in
from evogi.samples.strings import Strings, as_sample
from evogi.wording import counted
from evogi_plugins.odds import forward, picture
from evogi_plugins.odds.counts import Counts

_LEAST_COUNT, _MOST_COUNT = 1e-9, 1e15
"""Within these, no probability underflows."""
_DIGITS = 4

_Count = Annotated[float, Field(allow_inf_nan=False)]


class _Saved(BaseModel):
    alphabet: list[str]
    starts: list[_Count]
    ends: list[_Count]
    escapes: list[_Count]
    arcs: list[Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(min_length=3, max_length=3)]]
    counts: list[_Count]


@dataclass(frozen=True, eq=False)
class Pfa(Machine):
    """A state takes an arc, ends the string or escapes, in proportion to how often it did.

    An escape gives any symbol its overall frequency, so that every string has a probability. A string is accepted if it
    needs none.
    """

    kind: ClassVar[str] = "pfa"
    weighs: ClassVar[bool] = True

    alphabet: tuple[str, ...]
    counts: Counts

    def __post_init__(self) -> None:
        # Kernels index by these arrays without bounds checks.
        starts, ends, escapes, arcs, taken = self.counts
        states, symbols = len(starts), len(self.alphabet)
        check_alphabet(self.alphabet)
        if not len(ends) == len(escapes) == states or arcs.shape != (len(taken), 3):
            raise InputError(
                "Each state needs an entry in `starts`, `ends` and `escapes`, and each arc one in `counts`."
            )
        if states * symbols > MAX_TRANSITIONS:
            raise InputError(f"{states:,} states over {symbols:,} symbols pass the limit of {MAX_TRANSITIONS:,} pairs.")
        if ((arcs < 0) | (arcs >= [states, symbols, states])).any():
            raise InputError(f"An arc is [state, symbol, state], and there are {states} states and {symbols} symbols.")
        needed = np.concatenate([starts[starts != 0], ends[ends != 0], escapes, taken])
        if not starts.any() or not ((needed >= _LEAST_COUNT) & (needed <= _MOST_COUNT)).all():
            raise InputError(f"Counts run from {_LEAST_COUNT} to {_MOST_COUNT:g}. Only ends and some starts may be 0.")

    @classmethod
    def of(cls, alphabet: tuple[str, ...], counts: Counts) -> Self:
        """Without the states that no string reaches, and with counts that are short to write."""
        starts, ends, escapes, arcs, taken = counts.trimmed()
        starts, ends, escapes, taken = (each.round(_DIGITS) for each in (starts, ends, escapes, taken))
        return cls(alphabet, Counts(starts, ends, np.maximum(escapes, 10**-_DIGITS), arcs, taken))

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        fields = validated(_Saved, saved)
        starts, ends, escapes, taken = map(np.array, (fields.starts, fields.ends, fields.escapes, fields.counts))
        arcs = np.array(fields.arcs, np.int64).reshape(-1, 3)
        return cls(tuple(fields.alphabet), Counts(starts, ends, escapes, arcs, taken))

    def to_json(self) -> dict[str, Any]:
        names = ("starts", "ends", "escapes", "arcs", "counts")
        fields = {name: array.tolist() for name, array in zip(names, self.counts, strict=True)}
        return {"alphabet": list(self.alphabet), **fields}

    def key(self) -> Hashable:
        return self.alphabet, *(array.tobytes() for array in self.counts)

    @cached_property
    def deterministic(self) -> bool:
        arcs = self.counts.arcs
        pairs = np.unique(arcs[:, 0] * len(self.alphabet) + arcs[:, 1])
        return bool(np.count_nonzero(self.counts.starts) == 1) and len(pairs) == len(arcs)

    @cached_property
    def _tables(self) -> forward.Tables:
        return forward.tables_of(self.counts, len(self.alphabet))

    def _read(self, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        renumbered = indices_in(self.alphabet, sample.alphabet, missing=len(self.alphabet) + 1)
        return forward.read(self._tables, renumbered[sample.symbols], sample.bounds)

    def surprises(self, sample: Strings) -> np.ndarray:
        return self._read(as_sample(sample, self.alphabet))[0]

    def classify(self, sample: Strings) -> np.ndarray:
        return self._read(as_sample(sample, self.alphabet))[1]

    def string_bits(self, accepted: Sample, copies: np.ndarray) -> float:
        return float(self.surprises(accepted) @ np.repeat(copies, accepted.lengths + 1))

    def bits(self) -> float:
        """Which arcs and ends there are, where the arcs lead, and each count to within its square root."""
        starts, ends, _, arcs, taken = self.counts
        states, chosen = len(starts), np.concatenate([starts[starts > 0], ends[ends > 0], taken])
        places = states * (len(self.alphabet) + 2)
        which = len(chosen) * math.log2(max(math.e * places / len(chosen), 2))
        targets = max(len(arcs) - states, 0) * math.log2(states)
        return 2 * math.log2(states + 1) + which + targets + float(np.log2(chosen + 1).sum()) / 2

    def sizes(self) -> dict[str, int]:
        return {"states": len(self.counts.starts), "arcs": len(self.counts.arcs)}

    def regular(self) -> Dfa | None:
        if not self.deterministic:
            return None
        starts, ends, _, arcs, _ = self.counts
        table = np.full((len(starts) + 1, len(self.alphabet)), len(starts))
        table[arcs[:, 0], arcs[:, 1]] = arcs[:, 2]
        return Dfa(self.alphabet, table, np.append(ends > 0, False), int(starts.argmax())).minimised()

    def describe(self) -> str:
        parts = len(np.unique(self.counts.parts()))
        what = "Deterministic probabilistic automaton" if self.deterministic else "Probabilistic automaton"
        what = f"Mix of {parts} probabilistic automata" if parts > 1 else what
        return f"{what} with {counted(len(self.counts.starts), 'state')} and {counted(len(self.counts.arcs), 'arc')}"

    def notes(self) -> list[str]:
        return ["`predict` says only whether a string is possible in it. `score` says how likely."]

    def python(self) -> str:
        return forward.PYTHON

    def dot(self) -> str:
        return picture.whole(self.counts, self.alphabet)

    def picture(self) -> drawing.Picture:
        return drawing.Picture(picture.readable(self.counts, self.alphabet))

    def svg(self) -> bytes:
        return self._svg

    @cached_property
    def _svg(self) -> bytes:
        return super().svg()


def mixture(parts: Sequence[Pfa], weights: Sequence[float]) -> Pfa:
    """They stand side by side, and the weights share out the strings that start."""
    strings, scaled, first = parts[0].counts.starts.sum(), [], 0
    for part, weight in zip(parts, weights, strict=True):
        starts, arcs = part.counts.starts, part.counts.arcs + np.array([first, 0, first])
        scaled.append(part.counts._replace(starts=starts * (weight * strings / starts.sum()), arcs=arcs))
        first += len(starts)
    return Pfa.of(parts[0].alphabet, Counts(*map(np.concatenate, zip(*scaled, strict=True))))
