"""A test of membership as a language."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from evogi.machines.language import Language
from evogi.samples import Sample


@dataclass(frozen=True, eq=False)
class Membership(Language):
    """Its symbols are characters."""

    kind: ClassVar[str] = "membership"

    name: str
    alphabet: tuple[str, ...]
    has: Callable[[str], bool]

    def describe(self) -> str:
        return f"The strings that task={self.name} accepts"

    def classify(self, sample: Sample) -> np.ndarray:
        known, accepted = sample.over(self.alphabet)
        accepted[accepted] = [self.has("".join(string)) for string in known]
        return accepted
