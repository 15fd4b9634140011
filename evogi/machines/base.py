"""The machine protocol."""

import inspect
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from evogi.errors import InputError, printable
from evogi.machines import drawing
from evogi.machines.diagram import Diagram
from evogi.options import Plugin
from evogi.samples.answers import wrong_strings
from evogi.samples.counters import CounterAutomaton
from evogi.samples.sample import NEGATIVE, Outputs, Sample
from evogi.samples.strings import as_sample

FORMAT = 1
STEM = "automaton"
PICTURE_ONLY = "// A picture only: evogi cannot read the machine back from it."


class Replay(NamedTuple):
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    """For the start, and then for each symbol as far as it got."""
    failure: str | None
    """Where and why the string was rejected, as a sentence, if it was."""


class Need(NamedTuple):
    """The evidence for one state: what is lost if the likest other takes its place."""

    answers: int
    """How many more are wrong. They need not be counted past some hundreds."""
    length: int
    """The fewest symbols after which one is."""


class Machine(ABC):
    """Supply `kind`, `alphabet`, `to_json`, `from_json`, `describe`, `dot` and `classify`; and `bits`, to compete.

    A machine never changes. Return its class from the hook `evogi_machines`, so that it loads again.
    """

    kind: ClassVar[str]
    """Its name in its JSON file."""
    made_of: ClassVar[tuple[type[Plugin], ...]] = ()
    """Kinds of plugin that its JSON names, such as a network's model. `from_json` is also given their classes."""
    other_files: ClassVar[tuple[str, ...]] = ()
    """The names of any files that `files` adds to the usual three."""
    weighs: ClassVar[bool] = False
    """Whether it is made to give probabilities, rather than to tell which strings are possible."""
    narrowed: ClassVar[bool] = False
    """Whether its method spends bits to make it as tight as the labels allow, for which the judge makes allowance."""
    dot_reads_back: ClassVar[bool] = False
    """Whether its DOT defines it. Any other is marked as a picture, lest it pass for a DFA over its labels."""
    alphabet: tuple[str, ...]

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """All that `from_json` needs, as plain data. `format` and `kind` are added when it is saved."""

    @classmethod
    @abstractmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        """Rebuild it from a file that anyone may have written. Raise InputError for anything amiss."""

    @abstractmethod
    def describe(self) -> str:
        """A line or a few for a person to read."""

    @abstractmethod
    def dot(self) -> str:
        """A picture in Graphviz's language. Put users' symbols through `drawing.escaped`."""

    @abstractmethod
    def classify(self, sample: Sample) -> np.ndarray:
        """Whether each string is accepted. One that holds a symbol outside the alphabet is not."""

    def accepts(self, string: str | Sequence[str]) -> bool:
        """Whether one string, given as text or as a sequence of symbols, is accepted."""
        return bool(self.classify(as_sample([string], self.alphabet))[0])

    def right(self, sample: Sample) -> np.ndarray:
        """For each string, whether it does what is asked of it. A string without a label is to be accepted."""
        if sample.outputs:
            return ~wrong_strings(self.translate(sample), sample, sample.outputs)
        return self.classify(sample) == (sample.labels != NEGATIVE)

    def translate(self, sample: Sample) -> Outputs | None:
        """If it answers with outputs or classes: those that it gives to these strings."""
        return None

    @property
    def translates(self) -> bool:
        """Whether it answers with outputs or classes. It then accepts the strings for which it has every answer."""
        return self.translate(Sample.of([], alphabet=self.alphabet)) is not None

    def guesses(self, sample: Sample) -> np.ndarray:
        """For each string, whether its answer rests on a part of the machine that its sample left open."""
        return np.zeros(len(sample), np.bool_)

    def needs(self, sample: Sample) -> list[Need]:
        """If it translates by a finite control: the evidence in a sample for each state, the rarest first."""
        return []

    def replay(self, string: Sequence[str]) -> Replay | None:
        """If it can show its work: what it holds at each step of a string of symbols."""
        return None

    def python(self) -> str | None:
        """If it can be exported: source that needs only the standard library, and finds its JSON in `MACHINE`.

        It defines `accepts(symbols)` for a list of symbols, known or not. A machine that translates also defines
        `translate(symbols)`, which gives a list of outputs or one class, with None where it has no answer.
        """
        return None

    def regular(self) -> "Machine | None":
        """If it is a finite acceptor: a `Dfa` for just the strings that `classify` accepts."""
        return None

    def counters(self) -> CounterAutomaton | None:
        """If all that it remembers is a finite control and a few integers: those, for a proof by invariants."""
        return None

    def expression(self) -> str | None:
        """If it has a neater one than its DFA: a pattern by which `re.fullmatch` accepts just what `classify` does."""
        return None

    def diagram(self) -> Diagram | None:
        """If it is a finite, pushdown, Mealy or Moore automaton: its states and transitions."""
        dfa = self.regular()
        return None if dfa is None else dfa.diagram()

    @classmethod
    def from_diagram(cls, diagram: Diagram) -> Self | None:
        """The machine that another program's file holds, if that is one with outputs and of this kind."""
        return None

    def notes(self) -> list[str]:
        """What a summary should add to the description, such as why a part of it is missing."""
        return []

    def doubts(self, sample: Sample) -> list[str] | None:
        """If its arcs are no measure of its evidence, as with classes: the signs that the language is another."""
        return None

    def bits(self) -> float:
        """The length of a code for it. That of its JSON is one, but so long that the machine will seldom win."""
        return 8.0 * len(json.dumps(self.to_json(), separators=(",", ":")))

    def string_bits(self, accepted: Sample, copies: np.ndarray) -> float:
        """The bits to spell out these strings, each so many times, to one who knows that the machine accepts them.

        Without rejected strings, only a machine that shortens this can win.
        """
        return float((accepted.lengths + 1) @ copies) * math.log2(len(accepted.alphabet) + 1)

    def canonical(self, alphabet: tuple[str, ...]) -> Self:
        """The same machine in the one form, if it has one, by which two finds over `alphabet` are known to be alike."""
        return self

    def key(self) -> Hashable:
        """A value that two machines share if they are the same."""
        return self.kind, json.dumps(self.to_json(), sort_keys=True)

    def sizes(self) -> dict[str, int]:
        """How large it is, as metrics such as `states`."""
        return {}

    def control_states(self, sample: Sample) -> np.ndarray | None:
        """If it has a finite control: the number of its state after each symbol, for a sample over its alphabet."""
        return None

    def contexts(self, sample: Sample) -> np.ndarray | None:
        """If it reads a string in one way only: a number for all that it looks at before each symbol and each end.

        String i starts at `bounds[i] + i`. The numbers are the same for every sample, and -1 once it has rejected.
        """
        return None

    def surprises(self, sample: Sample) -> np.ndarray | None:
        """If it `weighs`: −log₂ of the probability of each symbol and each end, given all before it in its string.

        They are laid out as `contexts`, and are finite whatever the symbols.
        """
        return None

    def comparable(self, other: "Machine") -> bool:
        """Whether `counterexample` can decide if the two accept the same language."""
        return False

    def counterexample(self, other: Any) -> tuple[str, ...] | None:
        """A shortest string that just one of two comparable machines accepts, or None if there is none."""
        raise InputError(f"A {self.kind} cannot be compared with a {other.kind} on all strings.")

    def picture(self) -> drawing.Picture:
        """What a person is shown. Override it if that should be tidier than `dot`."""
        return drawing.Picture(self.dot())

    def svg(self) -> bytes:
        return drawing.render(*self.picture())

    def _repr_svg_(self) -> str:
        """What a notebook shows. It sets an SVG apart as an image, in which nothing runs."""
        return self.svg().decode()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(printable(self.describe()))

    def files(self) -> dict[str, bytes]:
        """The contents of automaton.json, automaton.dot and automaton.svg, by name."""
        return {f"{STEM}.json": json_file(tagged(self)), f"{STEM}.dot": dot_file(self), f"{STEM}.svg": self.svg()}


def source_of(module: ModuleType) -> str:
    """For a machine's `python`: a module's source, without its docstring."""
    return inspect.getsource(module).split('"""', 2)[2].strip()


def dot_file(machine: Machine) -> bytes:
    mark = "" if machine.dot_reads_back else f"{PICTURE_ONLY}\n"
    return (machine.dot() + mark).encode(errors="backslashreplace")


def tagged(machine: Machine) -> dict[str, Any]:
    """Its JSON, headed by what all kinds share."""
    return {"format": FORMAT, "kind": machine.kind, "alphabet": list(machine.alphabet), **machine.to_json()}


def json_file(saved: Mapping[str, Any]) -> bytes:
    """One field a line."""
    lines = (f"  {json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}" for name, value in saved.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(errors="backslashreplace")
