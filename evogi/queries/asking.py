"""One step's questions to a black box, none of which is ever put twice."""

import math
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from itertools import islice

import numpy as np

from evogi.queries.answers import Answers
from evogi.queries.box import Box
from evogi.queries.spelling import Word


class Purpose(IntEnum):
    """Why a string was asked. The numbers go into checkpoints."""

    SURVEY = 0
    """An example, one of the shortest strings, or one of a simple shape."""
    VARIANT = 1
    RANDOM = 2
    MEMBER = 3
    NEAR_MISS = 4
    LONGER = 5
    ARC = 6
    RIVALRY = 7
    FOLLOW_UP = 8
    TABLE = 9
    SKEWED = 10
    UNKNOWN = 11
    """It was asked in a step that was cut short."""


class Halted(Exception):
    """The run is to stop now. The step will be made again, from the answers that it has stored."""


class Refused(Exception):
    """These questions are more than the step has room for, or one is too long."""


class Asker:
    """A step knows the first `settled` answers, and those that it asks for.

    Any others are from an attempt at it, or at later steps, that no checkpoint has kept. They only save calls, so the
    step takes the same course.
    """

    def __init__(self, box: Box, answers: Answers, settled: int, budget: float, halt: Callable[[], bool]) -> None:
        self.spelling, self.lengths = answers.spelling, range(box.task.min_length, box.task.max_length + 1)
        self._box, self._answers, self._settled, self._budget, self._halt = box, answers, settled, budget, halt
        self._purposes: dict[Word, Purpose] = {}
        self._overspent = False
        self.allowance = 0
        """How many new strings the step may ask in all."""

    @property
    def room(self) -> int:
        return max(self.allowance - len(self._purposes), 0)

    def is_new(self, word: Word) -> bool:
        return self._answers.rows.get(word, math.inf) >= self._settled and word not in self._purposes

    def ask(self, words: Sequence[Word], purpose: Purpose) -> list[bool]:
        """The answer to each. One that is too short to be asked counts as rejected."""
        if self._halt():
            raise Halted
        new = [word for word in dict.fromkeys(words) if len(word) >= self.lengths.start and self.is_new(word)]
        if len(new) > self.room or any(len(word) not in self.lengths for word in new) or self._affordable(new) != new:
            raise Refused
        self._put(new, purpose)
        return [len(word) in self.lengths and self._answers[word] for word in words]

    def offer(self, words: Iterable[Word], purpose: Purpose, count: float) -> dict[Word, bool]:
        """Ask the first `count` that are new and of a lawful length, as far as there is room, and return those."""
        wanted, new = min(math.ceil(count), self.room), dict[Word, None]()
        unasked = (word for word in words if len(word) in self.lengths and word not in new and self.is_new(word))
        for word in islice(unasked, wanted):
            new[word] = None
        self._put(chosen := self._affordable(sorted(new, key=len)), purpose)
        return {word: self._answers[word] for word in chosen}

    def purposes(self) -> np.ndarray:
        """One for each stored answer from the settled ones to the step's last; or to the end, if the budget ran out."""
        last = max((self._answers.rows[word] for word in self._purposes), default=-1)
        words = self._answers.words[self._settled : None if self._overspent else last + 1]
        return np.array([self._purposes.get(word, Purpose.UNKNOWN) for word in words], np.int8)

    def _affordable(self, new: list[Word]) -> list[Word]:
        """All, unless an attempt under another budget has spent queries on other strings."""
        missing = [word for word in new if word not in self._answers.rows]
        beyond = set(missing[int(max(min(self._budget - len(self._answers), len(missing)), 0)) :])
        self._overspent |= bool(beyond)
        return [word for word in new if word not in beyond]

    def _put(self, new: list[Word], purpose: Purpose) -> None:
        missing, size = [word for word in new if word not in self._answers.rows], max(self._box.task.batch, 1)
        for first in range(0, len(missing), size):
            if self._halt():
                raise Halted
            for word, accepted in self._box.answers(missing[first : first + size]):
                self._answers.add(word, accepted)
        self._purposes |= dict.fromkeys(new, purpose)
