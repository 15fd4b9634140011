"""The two Reber grammars (Cleeremans, Servan-Schreiber and McClelland, 1989; Alquézar, 1997, figure 4.5)."""

import functools
from collections.abc import Iterator

from pydantic import Field

from evogi_tasks.stochastic.base import Predicting
from evogi_tasks.stochastic.source import Arc, Source

# For each state, its first and its second choice of a symbol and the next state. Strings run from 0 to 5.
_CHOICES = [
    (("t", 1), ("p", 2)),
    (("s", 1), ("x", 3)),
    (("t", 2), ("v", 4)),
    (("x", 2), ("s", 5)),
    (("p", 3), ("v", 5)),
]
_SKEW = 0.2


class Reber(Predicting):
    """Reber's grammar, in which the last two symbols decide what may come next."""

    name = "reber"
    loop: float = Field(0.5, ge=0.01, le=0.99, description="The probability of each of the two loops, on s and on t.")

    def source(self) -> Source:
        return _simple(self.loop)


class EmbeddedReber(Predicting):
    """t or p, a Reber string, and the first symbol again, which a network must remember all the way."""

    name = "embedded-reber"
    asymmetric: bool = Field(
        False, description="Make the inner choices 0.7 to 0.3 after t, and 0.3 to 0.7 after p, as a reminder."
    )

    def source(self) -> Source:
        return _embedded(_SKEW if self.asymmetric else 0.0)


@functools.cache
def _simple(loop: float) -> Source:
    return Source.of("0", _copy("", [0.5, loop, loop, 0.5, 0.5]), {"5": 1})


@functools.cache
def _embedded(skew: float) -> Source:
    arcs = []
    for symbol, first in (("t", 0.5 + skew), ("p", 0.5 - skew)):
        inner = _copy(symbol, [first] * len(_CHOICES))
        arcs += [Arc("start", symbol, f"{symbol}0", 0.5), *inner, Arc(f"{symbol}5", symbol, "end", 1)]
    return Source.of("start", arcs, {"end": 1})


def _copy(prefix: str, firsts: list[float]) -> Iterator[Arc]:
    """Reber's arcs between states named from `prefix`, whose first choices have these probabilities."""
    for state, (choices, first) in enumerate(zip(_CHOICES, firsts, strict=True)):
        for (symbol, to), probability in zip(choices, (first, 1 - first), strict=True):
            yield Arc(f"{prefix}{state}", symbol, f"{prefix}{to}", probability)
