"""One network, run in float64."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from evogi.errors import InputError
from evogi.kernels.drivers import trace_driver
from evogi.machines import Machine
from evogi.machines.drawing import escaped
from evogi.models.architecture import Architecture
from evogi.models.base import Model
from evogi.models.saved import network_parts
from evogi.models.stepping import INITIAL, Stepper
from evogi.options import Plugin
from evogi.samples.answers import NO_ANSWER
from evogi.samples.counters import CounterAutomaton
from evogi.samples.response import Link, Response
from evogi.samples.sample import Outputs, Sample
from evogi.samples.strings import Strings, as_sample
from evogi.samples.tape import Tape
from evogi.wording import counted

MODEL_FORMAT = 1
_SCORES_AT_ONCE = 2**21


class Trace(NamedTuple):
    """What a network does on one string, with a row for each step."""

    inputs: tuple[str, ...]
    """The symbol that is read, or `⟨marker⟩`."""
    states: np.ndarray
    """The units after it."""
    outputs: np.ndarray


class Network(Machine):
    """A model with its weights, its alphabet and the way in which it is shown strings."""

    kind: ClassVar[str] = "network"
    made_of: ClassVar[tuple[type[Plugin], ...]] = (Model,)

    def __init__(self, architecture: Architecture, weights: ArrayLike, link: Link) -> None:
        self.architecture, self.link = architecture, link
        self.model, self.alphabet = architecture.model, architecture.alphabet
        self.presentation = architecture.presentation
        flat = architecture.rows(weights, 1).astype(np.float64)
        self.flat = np.rint(flat) if self.model.integer else flat

    @classmethod
    def from_json(cls, saved: Mapping[str, Any], model: type[Model] | None = None) -> Self:
        if model is None:
            raise InputError("A network needs the class of its model too. evogi.load(path).network finds that.")
        return cls(*network_parts(saved, model))

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return self.architecture.name(self.flat)

    def respond(self, strings: Sample | Tape, *, states: bool = False) -> Response:
        """Read a tape, or a sample over this network's alphabet, recording the units too if `states`."""
        architecture = self.architecture
        tape = architecture.check(strings if isinstance(strings, Tape) else self.presentation.tape(strings))
        return self.read_checked(
            tape, tape.longest, self.model.unit_count(architecture.ports_for(tape)) if states else 0
        )

    def read_checked(self, tape: Tape, longest: int, recorded: int = 0) -> Response:
        """`respond`, for a tape that the architecture has checked and whose longest string is known."""
        architecture = self.architecture
        scores, units = np.zeros((tape.steps, architecture.ports.outputs, 1)), np.zeros((tape.steps, recorded, 1))
        work, sizes = architecture.workspace_for(longest, exact=True)
        trace_driver(architecture.circuit)(self.flat.reshape(-1, 1), work, sizes, tape, scores, units)
        response = Response(tape, scores[..., 0], units[..., 0], self.link)
        self.model.verify(self, response)
        return response

    def trace(self, string: str | Sequence[str]) -> Trace:
        """Step through one string from the initial state."""
        sample = as_sample([string], self.alphabet)
        for symbol in sample.alphabet:
            self._index(symbol)
        tape = self.presentation.tape(sample.over(self.alphabet)[0])
        response = self.respond(tape._replace(targets=np.maximum(tape.targets, 0)), states=True)
        read = tape.symbols >= 0
        return Trace(tuple(map(self.input_name, tape.symbols[read])), response.states[read], response.outputs[read])

    def start(self) -> np.ndarray:
        """The whole state before a string's first symbol. It begins with the units."""
        inputs = [-1, len(self.alphabet)] if self.presentation.opens_with_marker else [-1]
        stepper = self._stepper()
        return stepper.walk(np.zeros((0, stepper.size)), range(INITIAL, len(inputs) - 1), inputs)[0][-1]

    def step(self, states: ArrayLike, symbol: str) -> np.ndarray:
        """Where `symbol` leads from a whole state, or from each row of an array of them."""
        stepper, given = self._stepper(), np.asarray(states, np.float64)
        if given.shape[-1:] != (stepper.size,):
            raise InputError(f"A state of this network has {stepper.size} numbers, but the shape is {given.shape}.")
        rows = given.reshape(-1, stepper.size)
        return stepper.walk(rows, range(len(rows)), [self._index(symbol)] * len(rows))[0].reshape(given.shape)

    def _stepper(self) -> Stepper:
        if self.architecture.unbounded:
            raise InputError(f"The state of model={self.model.name} grows with the string. Use trace(string).")
        return Stepper(self.architecture, self.flat)

    def _index(self, symbol: str) -> int:
        if symbol not in self.alphabet:
            raise InputError(f"The symbol {symbol!r} is not in the network's alphabet.")
        return self.alphabet.index(symbol)

    def input_name(self, index: int) -> str:
        """What an input, or a predictor's output, stands for."""
        if not self.presentation.reads_symbols:
            return f"⟨{index}⟩"
        return self.alphabet[index] if index < len(self.alphabet) else "⟨marker⟩"

    def describe(self) -> str:
        """What it computes, if its model can say that, and otherwise its size."""
        units = self.model.unit_count(self.architecture.ports)
        size = f"{counted(units, 'unit')} and {self.architecture.size:,} weights"
        return self.model.describe(self) or f"Network of model={self.model.name} with {size}"

    def dot(self) -> str:
        """Its model's picture of it; or else its layers, and its blocks of weights."""
        if own := self.model.dot(self):
            return own
        ports = self.architecture.ports
        blocks = (f"{name}: {' × '.join(map(str, shape))}" for name, shape in self.architecture.shapes.items())
        state = "\\n".join(map(escaped, [f"{self.model.name}, {self.model.unit_count(ports):,} units", *blocks]))
        nodes = f'x [label="{ports.inputs:,} inputs"]; h [label="{state}"]; y [label="{ports.outputs:,} outputs"];'
        style = 'rankdir=LR; node [shape=box, style=rounded, fontname="Helvetica"];'
        return f"digraph network {{\n{style}\n{nodes}\nx -> h -> y; h -> h;\n}}\n"

    def classify(self, sample: Strings) -> np.ndarray:
        """For each string on its own, whether it is accepted. One with a symbol outside the alphabet is not."""
        sample = as_sample(sample, self.alphabet)
        known, spelt = sample.over(self.alphabet)
        verdicts = np.zeros(len(sample), np.bool_)
        verdicts[spelt] = np.concatenate([self.presentation.judge(self, strings) for strings in self._batches(known)])
        return verdicts

    @property
    def translates(self) -> bool:
        return self.presentation.translates

    def translate(self, sample: Strings) -> Outputs | None:
        """A string with a symbol outside the alphabet gets no answers."""
        if not self.translates:
            return None
        sample = as_sample(sample, self.alphabet)
        known, spelt = sample.over(self.alphabet)
        parts: list[Any] = [self.presentation.translated(self, strings) for strings in self._batches(known)]
        answered = np.repeat(spelt, sample.lengths) if parts[0].stepwise else spelt
        values = np.full(len(answered), NO_ANSWER)
        values[answered] = np.concatenate([part.values for part in parts])
        return replace(parts[0], values=values)

    def _batches(self, known: Sample) -> Iterator[Sample]:
        batch = (known.bounds[:-1] + np.arange(len(known))) * self.architecture.ports.outputs // _SCORES_AT_ONCE
        edges = [0, *np.flatnonzero(np.diff(batch)) + 1, len(known)]
        return (known.take(np.arange(*span)) for span in pairwise(edges))

    def counters(self) -> CounterAutomaton | None:
        exact = self.model.in_integers(self)
        return None if exact is None else self.presentation.counters(exact, self.alphabet)

    def python(self) -> str:
        from evogi.models.to_python import network_source

        return network_source(self.architecture, self.flat)

    def right(self, sample: Sample) -> np.ndarray:
        """On a stream, where no string is judged on its own: whether all its scored steps are predicted."""
        return self.respond(sample).predicted() if self.presentation.is_stream else super().right(sample)

    def to_json(self) -> dict[str, Any]:
        """The content of model.json."""
        number = np.int64 if self.model.integer else np.float64
        return {
            "format": MODEL_FORMAT,
            "model": self.model.name,
            "options": self.model.table(),
            "alphabet": list(self.alphabet),
            "presentation": self.presentation.to_json(),
            "link": self.link,
            "weights": {name: block.astype(number).tolist() for name, block in self.weights.items()},
        }

    def save(self, path: str | Path) -> None:
        """Write this network to a .json file, or as model.json into a folder, which is made if need be."""
        path = Path(path) if Path(path).suffix == ".json" else Path(path, "model.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(self.to_json()) + "\n", encoding="utf-8")
