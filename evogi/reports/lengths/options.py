"""What is asked of a measurement by length, as the command line or Python gives it."""

import operator
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evogi.options import Options

MAX_LENGTH, MAX_LENGTHS = 1_000_000, 100_000
MAX_SYMBOLS_AT_ONCE = 20_000_000
"""In the members of one length."""

_WHOLE = r"(\d{1,18}(?:[eE]\d)?)"
_SPAN = re.compile(rf"{_WHOLE}(?:\.\.{_WHOLE}(?::{_WHOLE})?)?", re.ASCII)
_HOW = "it should be whole numbers, as in 1..1000, 10..1000:10 for every tenth, or 10,100,1000"


class LengthOptions(Options):
    lengths: tuple[int, ...] = Field(description="As in 1..1000, 10..1000:10 or 10,100,1000.")
    strings: int = Field(20, ge=1, le=100_000, description="Members of each length, and as many near misses.")
    use: Literal["auto", "automaton", "network"] = Field("auto", description="auto: the run's answer.")
    target: str | None = Field(None, min_length=1, description="A machine's file, in place of the task's language.")

    @field_validator("lengths", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> tuple[int, ...]:
        spans = map(_span, given.split(",")) if isinstance(given, str) else [given]
        numbers = (number for span in spans for number in (span if isinstance(span, Iterable) else [span]))
        try:
            lengths = list(map(operator.index, islice(numbers, MAX_LENGTHS + 1)))
        except TypeError:
            raise ValueError(_HOW) from None
        if len(lengths) > MAX_LENGTHS:
            raise ValueError(f"there may be up to {MAX_LENGTHS:,} lengths. Take every hundredth, as in 1..1000000:100")
        if not lengths or not 0 <= min(lengths) <= max(lengths) <= MAX_LENGTH:
            raise ValueError(f"it should hold lengths from 0 to {MAX_LENGTH:,}")
        return tuple(sorted(set(lengths)))

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if self.strings * self.lengths[-1] > MAX_SYMBOLS_AT_ONCE:
            most = MAX_SYMBOLS_AT_ONCE // self.lengths[-1]
            raise ValueError(f"at a length of {self.lengths[-1]:,}, strings= may be up to {most:,}")
        return self


def _span(text: str) -> range:
    if not (match := _SPAN.fullmatch(text.strip())):
        raise ValueError(_HOW)
    first, last, step = (int(Decimal(part)) for part in (match[1], match[2] or match[1], match[3] or 1))
    if first > last or not step:
        raise ValueError("a range must rise")
    return range(first, last + 1, step)
