"""The machines of Mealy (1955), with an output on each arc, and of Moore (1956), with one in each state."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from evogi.machines import Machine
from evogi.machines.base import STEM, Replay
from evogi.samples.answers import NO_ANSWER, as_text
from evogi.samples.sample import Sample, indices_in
from evogi_plugins.transducers import pictures
from evogi_plugins.transducers.machine import Transducer

_PYTHON = """
COLUMNS = {symbol: column for column, symbol in enumerate(MACHINE["alphabet"])}
OUTPUTS = [*MACHINE["output_alphabet"], None]


def step(state, symbol):
    return MACHINE["transitions"][state][COLUMNS[symbol]] if state >= 0 and symbol in COLUMNS else -1
"""
_MEALY = """

def translate(symbols):
    state, outputs = MACHINE["start"], []
    for symbol in symbols:
        source, state = state, step(state, symbol)
        outputs.append(OUTPUTS[MACHINE["outputs"][source][COLUMNS[symbol]]] if state >= 0 else None)
    return outputs


def accepts(symbols):
    return None not in translate(symbols)
"""
_MOORE = """

def translate(symbols):
    state = MACHINE["start"]
    for symbol in symbols:
        state = step(state, symbol)
    return OUTPUTS[MACHINE["outputs"][state]] if state >= 0 else None


def accepts(symbols):
    return translate(symbols) is not None
"""


class Mealy(Transducer):
    """It answers each symbol with an output."""

    kind: ClassVar[str] = "mealy"
    stepwise: ClassVar[bool] = True

    @property
    def answers(self) -> np.ndarray:
        return np.pad(self.outputs, ((0, 0), (0, 1)), constant_values=NO_ANSWER)

    def replay(self, string: Sequence[str]) -> Replay:
        path, failure = self._path(string)
        words, read = [*self.output_alphabet, None], string[: len(path) - 1]
        outputs = [words[output] for output in self.outputs[path[:-1], indices_in(self.alphabet, read)]]
        if None in outputs:
            place = outputs.index(None)
            failure = f"Symbol {place + 1}, {string[place]!r}, has no known output in state {path[place]}."
        shown = ["", *(as_text(output, self.output_alphabet) for output in outputs)]
        return Replay(("state", "output"), list(zip(map(str, path), shown, strict=True)), failure)

    def python(self) -> str:
        return _PYTHON + _MEALY

    def comparable(self, other: Machine) -> bool:
        return isinstance(other, Transducer)

    def counterexample(self, other: Transducer) -> tuple[str, ...] | None:
        return super().counterexample(other.mealy() if isinstance(other, Moore) else other)


class Moore(Transducer):
    """It answers a whole string with a class: the output of the state in which it ends."""

    kind: ClassVar[str] = "moore"
    stepwise: ClassVar[bool] = False
    other_files: ClassVar[tuple[str, ...]] = (f"{STEM}.learnlib.dot", "machine.learnlib.dot")

    @property
    def answers(self) -> np.ndarray:
        return np.column_stack([np.full(self.transitions.shape, NO_ANSWER, np.int32), self.outputs])

    def mealy(self) -> Mealy:
        """The one that answers each symbol with the output of the state that it leads to."""
        return Mealy(self.alphabet, self.output_alphabet, self.transitions, self.outputs[self.transitions], self.start)

    def replay(self, string: Sequence[str]) -> Replay:
        path, failure = self._path(string)
        if not failure and self.outputs[path[-1]] == NO_ANSWER:
            failure = f"The string ends in state {path[-1]}, whose class is not known."
        words = [*self.output_alphabet, None]
        rows = [(str(state), as_text(words[self.outputs[state]], self.output_alphabet)) for state in path]
        return Replay(("state", "class"), [*rows], failure)

    def python(self) -> str:
        return _PYTHON + _MOORE

    def files(self) -> dict[str, bytes]:
        """AALpy looks for a state's output after a bar, and LearnLib after a slash."""
        dot = pictures.dot(self.diagram(), self._dashed, mark=" / ")
        return super().files() | {self.other_files[0]: dot.encode(errors="backslashreplace")}


def kind_for(sample: Sample) -> type[Transducer]:
    return Mealy if sample.question == "outputs" else Moore


def constant(sample: Sample) -> Transducer:
    """The guess: one state, which always gives the commonest answer."""
    assert sample.outputs
    kind, table = kind_for(sample), np.zeros((1, len(sample.alphabet)), np.int32)
    counts = np.bincount(sample.outputs.values[sample.outputs.values != NO_ANSWER])
    outputs = np.full(table.shape if kind.stepwise else 1, counts.argmax() if len(counts) else NO_ANSWER)
    return kind(sample.alphabet, sample.outputs.alphabet, table, outputs)
