"""An acceptor as a finite control over unbounded integers, which is the form that invariants are proved of."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

Integer: TypeAlias = Any
"""A Python int, or a solver's term for one. It may be added, compared, and multiplied by an int."""
Rectify: TypeAlias = Callable[[Integer], Integer]
"""max(0, x), for either kind of integer."""


class Move(NamedTuple):
    guard: list[Any]
    """Comparisons that must all hold."""
    control: int
    counters: Sequence[Integer]


class CounterAutomaton(ABC):
    """It starts in control state 0 and makes the first move whose guard holds. Without one, it has rejected."""

    start: tuple[int, ...]
    """The counters before the first symbol."""

    @abstractmethod
    def moves(self, control: int, counters: Sequence[Integer], symbol: str | None, rectify: Rectify) -> Iterator[Move]:
        """For any symbol, known or not. None is the end of the string, where a move accepts."""


class IntegerNetwork(ABC):
    """A network whose equations are exact in such integers. `x` is the number of an input."""

    start: tuple[int, ...]

    @abstractmethod
    def quick_length(self) -> float:
        """About the longest string that is read in a kernel. Beyond it, the counts may call for slow arithmetic."""

    @abstractmethod
    def step(self, units: Sequence[Integer], x: int, rectify: Rectify) -> list[Integer]: ...

    @abstractmethod
    def scores(self, units: Sequence[Integer], x: int) -> list[Integer]: ...


class MarkedCounting(CounterAutomaton):
    """A network between markers, as `Marked` judges it. The counters are its units.

    Up to `free_runs`, the control is how many runs have begun. After that it is `free_runs` + 1 + the last input.
    """

    def __init__(self, network: IntegerNetwork, alphabet: tuple[str, ...], free_runs: int) -> None:
        self._network, self._free = network, free_runs
        self._inputs = {symbol: x for x, symbol in enumerate((*alphabet, None))}
        self.start = tuple(network.step(network.start, len(alphabet), lambda total: max(total, 0)))

    def moves(self, control: int, counters: Sequence[Integer], symbol: str | None, rectify: Rectify) -> Iterator[Move]:
        if (x := self._inputs.get(symbol)) is None:
            return
        if control > self._free:
            scores = self._network.scores(counters, control - self._free - 1)
            guard = [scores[x] > score for other, score in enumerate(scores) if other != x]
            yield Move(guard, self._free + 1 + x, self._network.step(counters, x, rectify))
        elif symbol is not None and x in (control - 1, control):
            after = x + 1 if x < self._free else self._free + 1 + x
            yield Move([], after, self._network.step(counters, x, rectify))
