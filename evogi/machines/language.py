"""A task's language that is no automaton."""

from collections.abc import Mapping
from typing import Any, Self

from evogi.errors import InputError
from evogi.machines.base import Machine
from evogi.machines.drawing import escaped


class Language(Machine):
    """Supply `kind`, `alphabet`, `describe` and `classify`. Machines are compared with it, and no file holds it."""

    def to_json(self) -> dict[str, Any]:
        return {"description": self.describe()}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        raise InputError("A task's language is not read from a file. Name the task.")

    def dot(self) -> str:
        return f'digraph language {{\nlanguage [shape=box, label="{escaped(self.describe())}"];\n}}\n'
