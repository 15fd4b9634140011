"""Two counter automata that read a string side by side."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evogi.samples.counters import CounterAutomaton, Integer, Move, Rectify
from evogi_plugins.proofs.hulls import Controls

REJECTED = -1
"""The control of one that has found no move. Its counters are then 0."""


class Configuration(NamedTuple):
    controls: Controls
    counters: tuple[int, ...]
    """The first automaton's, and then the second's."""


class Product:
    def __init__(self, ours: CounterAutomaton, theirs: CounterAutomaton, alphabet: tuple[str, ...]) -> None:
        self._sides, self.alphabet = (ours, theirs), alphabet
        self.start = Configuration((0, 0), (*ours.start, *theirs.start))

    def moves(
        self, controls: Controls, counters: Sequence[Integer], symbol: str | None, rectify: Rectify
    ) -> Iterator[list[Move]]:
        """For each side in turn, its moves in order. The last is to reject, and is always open."""
        cut = len(self._sides[0].start)
        for side, control, own in zip(self._sides, controls, (counters[:cut], counters[cut:]), strict=True):
            moves = () if control == REJECTED else side.moves(control, own, symbol, rectify)
            yield [*moves, Move([], REJECTED, [0] * len(own))]

    def after(self, configuration: Configuration, symbol: str | None) -> Configuration:
        options = self.moves(*configuration, symbol, lambda total: max(total, 0))
        ours, theirs = (next(move for move in moves if all(move.guard)) for moves in options)
        return Configuration((ours.control, theirs.control), (*ours.counters, *theirs.counters))

    def disagree(self, configuration: Configuration) -> bool:
        return self.after(configuration, None).controls.count(REJECTED) == 1

    def explore(self, most: int) -> tuple[list[Configuration], tuple[str, ...] | None]:
        """The configurations nearest the start, and a shortest counterexample if it ends in one of them."""
        parents: dict[Configuration, tuple[Configuration, str] | None] = {self.start: None}
        waiting = deque([self.start])
        while waiting and len(parents) < most:
            if self.disagree(here := waiting.popleft()):
                backwards = []
                while parent := parents[here]:
                    here, symbol = parent
                    backwards.append(symbol)
                return [], tuple(reversed(backwards))
            for symbol in self.alphabet:
                if (there := self.after(here, symbol)) not in parents:
                    parents[there] = here, symbol
                    waiting.append(there)
        return list(parents), None
