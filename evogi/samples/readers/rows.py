"""What every format's parser returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from evogi.samples.origin import Choices, Origin
from evogi.samples.readers.reading import Reading
from evogi.samples.readers.source import Source
from evogi.samples.sample import UNLABELLED
from evogi.samples.text import AUTO

LISTED = "\0"
"""Joins tokens that came as a list. No text holds it."""


@dataclass(frozen=True)
class Request:
    """A file, and all that is known of how to read it."""

    source: Source
    reading: Reading
    alphabet: tuple[str, ...] | None = None
    """That of the trained model for which the file is read."""
    like: Origin | None = None
    """How that model's training file was read."""

    @property
    def earlier(self) -> Choices:
        """What was chosen in reading the training file."""
        return self.like.choices if self.like else Choices()

    @property
    def has_own_labels(self) -> bool:
        """Whether the labels are expected to be other words than the usual ones."""
        return bool(self.reading.accept_label or self.reading.classes or self.earlier.accept or self.earlier.classes)


@dataclass(frozen=True)
class Rows:
    """Strings as text, not yet split into symbols."""

    texts: list[str]
    lines: Sequence[int]
    labels: np.ndarray
    separator: str = AUTO
    """What the format itself puts between symbols."""
    lengths: list[int] | None = None
    """The number of symbols that the file declares for each string."""
    notes: tuple[str, ...] = ()
    """Sentences on what was dropped or assumed."""
    outputs: list[str] | None = None
    """For each string its class or, if `choices.outputs`, all its outputs as one text."""
    outputs_listed: bool = False
    """Whether LISTED stands between a string's outputs. Otherwise their separator is still to be found."""
    cases: list[str] | None = None
    choices: Choices = field(default_factory=Choices)


def no_labels(texts: Sequence[str]) -> np.ndarray:
    return np.full(len(texts), UNLABELLED, np.int8)


def is_foreign(text: str, strings: Iterable[str]) -> bool:
    """Whether `text` reads as a title or a name rather than as one more of `strings`: it has several new letters."""
    return len(set(filter(str.isalpha, text)).difference(*strings)) > 1
