"""The result of `evogi infer`, as a value."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

from evogi.engine.account import Findings, account, findings_of
from evogi.engine.answers import Answer, answers_of, check_accepts, failure_of
from evogi.engine.findings import MISLABELLED
from evogi.engine.saved import Run
from evogi.engine.trained import Trained
from evogi.machines import Machine
from evogi.registry import Registry
from evogi.samples.origin import Origin
from evogi.samples.strings import as_sample
from evogi.store.result import Result


class _Answer(NamedTuple):
    machine: Machine
    origin: Origin | None
    titles: dict[str, str]

    @classmethod
    def of(cls, run: Run) -> "_Answer":
        return cls(run.machine, run.origin, run.method_titles)


class Inferred(Trained):
    """A run that looked for a machine. Its `metrics` say how far to trust it, and printing it puts them in words."""

    @cached_property
    def automaton(self) -> Any:
        """The best DFA. With outputs or classes, that of the strings for which `machine` has every answer."""
        return self._run.automaton

    @property
    def machine(self) -> Machine:
        """The winner, which is the best DFA unless a machine of another kind is shorter."""
        return self._answer.machine

    @cached_property
    def mislabelled(self) -> list[int]:
        """The lines, from 1, whose labels it takes to be wrong. `strings[i]` is line i + 1."""
        return [json.loads(line)["line"] for line in (self.folder / MISLABELLED).read_bytes().splitlines()]

    def accepts(self, string: str | Sequence[str]) -> bool:
        """Whether a string of characters, or a sequence of tokens, is accepted."""
        check_accepts(self.machine)
        return bool(self.machine.classify(as_sample([string], self.machine.alphabet, self._answer.origin))[0])

    def translate(self, string: str | Sequence[str]) -> Answer:
        """A string's outputs, as a list, or its class. None stands where the machine has no answer."""
        return answers_of(self.machine, as_sample([string], self.machine.alphabet, self._answer.origin))[0]

    def why(self, string: str | Sequence[str]) -> str | None:
        """Where and why a string is rejected, or gets no answer. None if it is accepted, or answered."""
        return failure_of(self.machine, as_sample([string], self.machine.alphabet, self._answer.origin).string(0))

    def __str__(self) -> str:
        return "\n".join([self.machine.describe(), *self.machine.notes(), self.account()])

    def account(self) -> str:
        """How the machine was found, and how far to trust it."""
        return account(self, cast(Findings, findings_of(self)), self._answer.titles)

    @cached_property
    def _answer(self) -> _Answer:
        return _Answer.of(self._run)

    def _summary(self) -> str:
        return str(self)


def explained(result: Result, registry: Registry) -> Result:
    """`result`, with what it has found. That takes from `registry` what only the plugins know."""
    return (Inferred if findings_of(result) else Trained).of(result, registry)
