"""Tomita's seven languages (Tomita, 1982; Alquézar, 1997, section 4.2.2)."""

import re
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from evogi.automata.dfa import Dfa
from evogi.errors import InputError
from evogi.options import Table
from evogi.samples import POSITIVE, UNLABELLED, Sample
from evogi.samples.readers import read_sample
from evogi_tasks import strings
from evogi_tasks.paths import DataFile
from evogi_tasks.regular.base import MAX_LENGTH, Regular

# For each state, where 0 and 1 lead; then the accepting states. The start is state 0.
_GRAMMARS: dict[int | str, tuple[list[tuple[int, int]], list[int]]] = {
    1: ([(1, 0), (1, 1)], [0]),
    2: ([(1, 2), (1, 1), (0, 1)], [0]),
    3: ([(0, 1), (2, 0), (3, 4), (2, 3), (4, 4)], [0, 1, 3]),
    4: ([(1, 0), (2, 0), (3, 0), (3, 3)], [0, 1, 2]),
    5: ([(1, 2), (0, 3), (3, 0), (2, 1)], [0]),
    6: ([(1, 2), (2, 0), (0, 1)], [0]),
    7: ([(0, 1), (2, 1), (2, 3), (4, 3), (4, 4)], [0, 1, 2, 3]),
    "5p": ([(1, 2), (3, 4), (4, 3), (3, 3), (5, 6), (3, 0), (0, 3)], [0]),
}


class Tomita(Regular):
    """Tomita's regular languages over 0 and 1.

    1   1*
    2   (10)*
    3   no odd run of 0s anywhere after an odd run of 1s
    4   no 000
    5   an even number of 0s and of 1s
    5p  ((01|10)(01|10))*, Miller and Giles's stand-in for 5
    6   the numbers of 0s and of 1s differ by a multiple of 3
    7   0*1*0*1*
    """

    name = "tomita"
    units = 5
    descent: ClassVar[Table] = {"rate": 0.05, "decay": 0.02}
    sure_within = 0.02
    incremental = True

    grammar: Literal[1, 2, 3, 4, 5, "5p", 6, 7] = Field(4, description="Which language.")
    max_length: int = Field(9, ge=1, le=MAX_LENGTH, description="The longest training string.")
    path: DataFile = Field(None, description="A file of training strings, such as Tomita's own. Default: drawn ones.")
    empty_string: bool = Field(True, description="Keep the empty string among the training strings.")

    @field_validator("grammar", mode="before")
    @classmethod
    def _spell_prime(cls, value: Any) -> Any:
        return re.sub("['\N{PRIME}\N{RIGHT SINGLE QUOTATION MARK}]$", "p", value) if isinstance(value, str) else value

    def target(self, seed: int) -> Dfa:
        rows, accepting = _GRAMMARS[self.grammar]
        return Dfa(("0", "1"), np.array(rows), np.isin(np.arange(len(rows)), accepting))

    def draw(self, seed: int, rng: np.random.Generator) -> Sample:
        sample = super().draw(seed, rng) if self.path is None else self._read(self.path)
        sample = sample if self.empty_string else sample.take(sample.lengths > 0)
        if not len(sample):
            raise InputError("With task.empty_string=false no training string is left.")
        return sample

    def _read(self, path: str) -> Sample:
        """The grammar labels the strings and the test, so the file must be of that grammar."""
        target = self.target(0)
        found = read_sample(path, alphabet=target.alphabet)
        sample, spelt = found.over(target.alphabet)
        wrong = ~spelt
        wrong[spelt] = (sample.labels != UNLABELLED) & ((sample.labels == POSITIVE) != target.classify(sample))
        if wrong.any():
            row = wrong.argmax()
            fault = f"the label is not that of task.grammar={self.grammar}" if spelt[row] else "a symbol is not 0 or 1"
            place = f"string {row + 1}" if found.lines is None else f"line {found.lines[row]}"
            raise InputError(f"{path}, {place}: {fault}. For strings of another language, use task=file.")
        return strings.shortest_first(sample)
