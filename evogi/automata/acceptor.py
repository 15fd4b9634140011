"""What every extracted result can do, be it an automaton or a grammar."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from evogi.errors import InputError
from evogi.samples.sample import Sample
from evogi.samples.writing import one_string

FORMAT = 1

Schema = TypeVar("Schema", bound=BaseModel)


class Acceptor(ABC):
    """A description of a language that decides which strings belong to it."""

    kind: ClassVar[str]
    """Its name in automaton.json."""
    alphabet: tuple[str, ...]

    @abstractmethod
    def classify(self, sample: Sample) -> np.ndarray:
        """Whether each string is accepted. One that holds a symbol outside the alphabet is not."""

    @abstractmethod
    def describe(self) -> str:
        """A line or a few for a person to read."""

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """The contents of automaton.json, automaton.dot and automaton.svg, by name."""

    @classmethod
    @abstractmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        """Rebuild it from a parsed automaton.json. Anything amiss raises InputError."""

    def accepts(self, string: str | Sequence[str]) -> bool:
        """Whether one string, given as text or as a sequence of symbols, is accepted."""
        return bool(self.classify(one_string(string, self.alphabet))[0])

    def _json(self, **fields: Any) -> bytes:
        """An automaton.json that holds `fields` after those that all kinds share, one field a line."""
        saved = {"format": FORMAT, "kind": self.kind, "alphabet": self.alphabet, **fields}
        lines = (f'  "{name}": {json.dumps(value, ensure_ascii=False)}' for name, value in saved.items())
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode(errors="backslashreplace")


def validated(schema: type[Schema], saved: Mapping[str, Any]) -> Schema:
    """The fields of a parsed automaton.json, with their types checked strictly."""
    try:
        return schema.model_validate(saved, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}.") from None
