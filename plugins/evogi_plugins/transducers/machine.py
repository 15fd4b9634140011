"""What Mealy and Moore machines share: a table of arcs, which may have gaps, and a table of answers."""

import json
from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel

from evogi.automata import tables, traffic
from evogi.automata.dfa import MAX_TRANSITIONS, Dfa
from evogi.errors import InputError
from evogi.machines import Machine
from evogi.machines.base import Need
from evogi.machines.diagram import Diagram, Transition
from evogi.machines.drawing import Picture
from evogi.machines.loading import validated
from evogi.samples.answers import NO_ANSWER, answer_bounds
from evogi.samples.sample import Outputs, Sample, check_alphabet, count_by_string, indices_in
from evogi.samples.strings import Strings, as_sample
from evogi.wording import counted
from evogi_plugins.transducers import alternatives, code, pictures

NO_ARC = -1


class _Saved(BaseModel):
    alphabet: list[str]
    output_alphabet: list[str]
    start: int
    transitions: list[list[int]]
    outputs: list[int] | list[list[int]]
    guesses: list[list[int]] = []


@dataclass(frozen=True, eq=False)
class Transducer(Machine):
    """It *accepts* the strings for which it has every answer. After a missing arc it has none."""

    dot_reads_back: ClassVar[bool] = True
    stepwise: ClassVar[bool]
    translates = True

    alphabet: tuple[str, ...]
    output_alphabet: tuple[str, ...]
    transitions: np.ndarray
    """int32, read-only: `transitions[state, symbol]` is the next state, or -1."""
    outputs: np.ndarray
    """int32, read-only: for each arc, or for each state, an index into `output_alphabet`, or -1."""
    start: int = 0
    guessed: np.ndarray = field(default_factory=lambda: np.zeros((), np.bool_))
    """bool, read-only, for each arc: whether another would fit the sample as well."""

    def __post_init__(self) -> None:
        # Kernels index by these arrays without bounds checks.
        check_alphabet(self.alphabet)
        check_alphabet(self.output_alphabet)
        table, outputs = np.asarray(self.transitions), np.asarray(self.outputs)
        if table.ndim != 2 or table.shape[1] != len(self.alphabet) or not len(table):
            raise InputError(f"It needs one state or more, each with {len(self.alphabet)} transitions: one a symbol.")
        if outputs.shape != (table.shape if self.stepwise else table.shape[:1]):
            raise InputError(f"It needs one output for each {'transition' if self.stepwise else 'state'}.")
        for name, array, count in (("transition", table, len(table)), ("output", outputs, len(self.output_alphabet))):
            if array.size and (array.dtype.kind not in "iu" or array.min() < -1 or array.max() >= count):
                raise InputError(f"Every {name} must be a number from 0 to {count - 1}, or -1 for none.")
        if not isinstance(self.start, int | np.integer) or not 0 <= self.start < len(table):
            raise InputError(f"The start must be a state from 0 to {len(table) - 1}, not {self.start!r}.")
        arrays = {
            "transitions": np.array(table, np.int32, order="C"),
            "outputs": np.array(np.where(table == NO_ARC, NO_ANSWER, outputs) if self.stepwise else outputs, np.int32),
            "guessed": np.logical_and(self.guessed, table != NO_ARC),
        }
        for array in arrays.values():
            array.flags.writeable = False
        alphabets = {"alphabet": tuple(self.alphabet), "output_alphabet": tuple(self.output_alphabet)}
        vars(self).update(arrays, **alphabets, start=int(self.start))

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        fields = validated(_Saved, saved)
        alphabets = tuple(fields.alphabet), tuple(fields.output_alphabet)
        machine = cls(*alphabets, np.array(fields.transitions), np.array(fields.outputs), fields.start)
        guessed = np.zeros(machine.transitions.shape, np.bool_)
        for state, symbol in fields.guesses:
            guessed[state, symbol] = True
        return replace(machine, guessed=guessed)

    def to_json(self) -> dict[str, Any]:
        alphabets = {"alphabet": list(self.alphabet), "output_alphabet": list(self.output_alphabet)}
        arrays = {"transitions": self.transitions, "outputs": self.outputs, "guesses": np.argwhere(self.guessed)}
        return {**alphabets, "start": self.start, **{name: array.tolist() for name, array in arrays.items()}}

    @classmethod
    def from_diagram(cls, diagram: Diagram) -> Self | None:
        if diagram.type != cls.kind:
            return None
        arcs = diagram.transitions
        columns = {symbol: i for i, symbol in enumerate(sorted({arc.read for arc in arcs}))}
        words = sorted({*diagram.outputs, *(arc.output for arc in arcs)} - {""})
        _check_size(diagram.states, len(columns))
        index = {word: i for i, word in enumerate(words)} | {"": NO_ANSWER}
        table, outputs = np.full((2, diagram.states, len(columns)), NO_ARC, np.int32)
        for arc in arcs:
            place, arrow = (arc.source, columns[arc.read]), (arc.target, index[arc.output])
            if table[place] != NO_ARC and (table[place], outputs[place]) != arrow:
                raise InputError(f"A state has two different arcs on {arc.read!r}, so it is not deterministic.")
            table[place], outputs[place] = arrow
        given = outputs if cls.stepwise else np.array([index[word] for word in diagram.outputs])
        return cls(tuple(columns), tuple(words), table, given, diagram.start)

    def diagram(self) -> Diagram:
        words = np.array([*self.output_alphabet, ""], object)[self.outputs]
        arcs = [
            Transition(p, self.alphabet[a], int(self.transitions[p, a]), words[p, a] if self.stepwise else "")
            for p, a in np.argwhere(self.transitions != NO_ARC).tolist()
        ]
        if self.stepwise:
            return Diagram("mealy", self.states, self.start, arcs)
        return Diagram("moore", self.states, self.start, arcs, outputs=words.tolist())

    @property
    def states(self) -> int:
        return len(self.transitions)

    @property
    @abstractmethod
    def answers(self) -> np.ndarray:
        """Its output for each state and symbol and, in one more column, for the end of the string."""

    def key(self) -> Hashable:
        arrays = self.transitions.tobytes(), self.outputs.tobytes()
        return self.kind, self.alphabet, self.output_alphabet, self.start, *arrays

    def sizes(self) -> dict[str, int]:
        return {"states": self.states}

    def bits(self) -> float:
        return code.machine_bits(self.transitions, self.answers, len(self.output_alphabet))

    def control_states(self, sample: Sample) -> np.ndarray:
        """Missing arcs lead to one more state."""
        table = _padded(self.transitions, NO_ARC)[:, indices_in(self.alphabet, sample.alphabet)]
        table, states = np.ascontiguousarray(table % (self.states + 1)), np.empty(len(sample.symbols), np.int32)
        table.flags.writeable = False  # As a Dfa's is, so that the kernel is compiled once.
        traffic.control_states(table, self.start, sample.symbols, sample.bounds, states)
        return states

    def _walk(self, sample: Sample) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        """The state and column of each step, and the state in which each string ends."""
        states = np.insert(self.control_states(sample), sample.bounds[:-1], self.start)
        ends = sample.bounds[1:] + np.arange(len(sample))
        return (np.delete(states, ends), indices_in(self.alphabet, sample.alphabet)[sample.symbols]), states[ends]

    def translate(self, sample: Strings) -> Outputs:
        arcs, ends = self._walk(as_sample(sample, self.alphabet))
        values = _padded(self.outputs, NO_ANSWER)[arcs if self.stepwise else ends]
        return Outputs(self.output_alphabet, values, self.stepwise)

    def classify(self, sample: Strings) -> np.ndarray:
        sample = as_sample(sample, self.alphabet)
        return count_by_string(self.translate(sample).values == NO_ANSWER, answer_bounds(sample, self.stepwise)) == 0

    def guesses(self, sample: Sample) -> np.ndarray:
        return count_by_string(_padded(self.guessed, False)[self._walk(sample)[0]], sample.bounds) > 0

    def needs(self, sample: Sample) -> list[Need]:
        machine = self.over(sample.alphabet)
        return alternatives.needs(machine.transitions, machine.answers_in(sample), machine.start, sample)

    def answers_in(self, sample: Sample) -> np.ndarray:
        """`answers`, as indices into the output alphabet of a sample."""
        index = {word: i for i, word in enumerate(sample.outputs.alphabet if sample.outputs else ())}
        return np.array([*(index.get(word, NO_ANSWER) for word in self.output_alphabet), NO_ANSWER])[self.answers]

    def over(self, alphabet: Sequence[str]) -> Self:
        columns = indices_in(self.alphabet, alphabet)

        def arranged(table: np.ndarray, gap: int) -> np.ndarray:
            return _padded(table, gap)[:-1, columns]

        outputs = arranged(self.outputs, NO_ANSWER) if self.stepwise else self.outputs
        arcs = {"transitions": arranged(self.transitions, NO_ARC), "guessed": arranged(self.guessed, False)}
        return replace(self, alphabet=tuple(alphabet), outputs=outputs, **arcs)  # type: ignore[arg-type]

    def canonical(self, alphabet: tuple[str, ...]) -> Self:
        """The smallest with the same answers and the same gaps, numbered breadth first from the start."""
        machine = self.over(alphabet)
        behaviour, states = machine._behaviour(), machine.states
        classes = tables.equivalence_classes(behaviour.transitions, np.arange(behaviour.states) != states)[:states]
        _, members, classes = np.unique(classes, return_index=True, return_inverse=True)
        table = np.append(classes, NO_ARC)[machine.transitions[members]]
        start = int(classes[machine.start])
        order, numbers = tables.numbered_from(np.where(table == NO_ARC, start, table), start)
        guessed = np.ones(table.shape, np.bool_)
        np.logical_and.at(guessed, classes, machine.guessed)
        kept = {"transitions": np.append(numbers, NO_ARC)[table[order]], "outputs": machine.outputs[members[order]]}
        return replace(machine, start=0, guessed=guessed[order], **kept)

    def _behaviour(self) -> Dfa:
        """A DFA for what can be seen of it: strings of pairs of an input, or null for the end, and an output.

        It has the same states, then a sink, and then one that is entered at the end.
        """
        sink, words = self.states, [*self.output_alphabet, None]
        ends = np.where(self.answers[:, -1] == NO_ANSWER, NO_ARC, sink + 1)
        targets = np.column_stack([self.transitions, ends])
        sources, columns = np.nonzero(targets != NO_ARC)
        codes = columns * len(words) + self.answers[sources, columns] % len(words)
        pairs, numbers = np.unique(codes, return_inverse=True)
        _check_size(self.states, len(pairs))
        table = np.full((sink + 2, len(pairs)), sink, np.int32)
        table[sources, numbers] = targets[sources, columns]
        inputs = [*self.alphabet, None]
        names = tuple(json.dumps([inputs[pair // len(words)], words[pair % len(words)]]) for pair in pairs.tolist())
        states = np.arange(sink + 2)
        return Dfa(names, table, states < sink if self.stepwise else states > sink, self.start)

    def counterexample(self, other: "Transducer") -> tuple[str, ...] | None:
        """A shortest string to which the two give different answers, or to which just one has an answer."""
        pairs = self._behaviour().counterexample(other._behaviour())
        return pairs and tuple(symbol for symbol, _ in map(json.loads, pairs) if symbol is not None)

    def comparable(self, other: Machine) -> bool:
        return other.kind == self.kind

    def describe(self) -> str:
        counts = (self.states, len(self.alphabet), len(self.output_alphabet))
        nouns = ("state", "input", "output") if self.stepwise else ("state", "symbol", "class")
        states, inputs, outputs = map(counted, counts, nouns)
        summary = f"{self.kind.title()} machine with {states}, over {inputs} and {outputs}"
        return "\n".join([summary, *pictures.listing(self.diagram())])

    def notes(self) -> list[str]:
        missing, guessed = int((self.transitions == NO_ARC).sum()), int(self.guessed.sum())
        classless = 0 if self.stepwise else int((self.outputs == NO_ANSWER).sum())
        notes = {
            f"No answer is given from an arc that no string took: {missing:,} of {self.transitions.size:,}.": missing,
            f"No class is given in a state where no string ended: {classless:,} of {self.states:,}.": classless,
            f"Arcs that are guesses, as others fit the sample as well (dashed in machine.svg): {guessed:,}.": guessed,
        }
        return [note for note, count in notes.items() if count]

    def dot(self) -> str:
        return pictures.dot(self.diagram(), self._dashed)

    def picture(self) -> Picture:
        return pictures.picture(self.diagram(), self._dashed)

    @property
    def _dashed(self) -> set[tuple[int, str]]:
        return {(state, self.alphabet[symbol]) for state, symbol in np.argwhere(self.guessed).tolist()}

    def _path(self, string: Sequence[str]) -> tuple[list[int], str | None]:
        """The states that a string passes, the start first, and why it got no further if it did not."""
        path = [self.start]
        for place, (symbol, column) in enumerate(
            zip(string, indices_in(self.alphabet, string).tolist(), strict=True), 1
        ):
            if column < 0:
                return path, f"Symbol {place}, {symbol!r}, is not in the alphabet."
            if self.transitions[path[-1], column] == NO_ARC:
                return path, f"Symbol {place}, {symbol!r}, was never seen in state {path[-1]}."
            path.append(int(self.transitions[path[-1], column]))
        return path, None


def _padded(table: np.ndarray, gap: int) -> np.ndarray:
    """With one more row and column, for what lies after a missing arc and for an unknown symbol."""
    return np.pad(table, (0, 1), constant_values=gap)


def _check_size(states: int, columns: int) -> None:
    if states * columns > MAX_TRANSITIONS:
        raise InputError(f"{states:,} states with {columns:,} kinds of arc pass the limit of {MAX_TRANSITIONS:,} arcs.")
