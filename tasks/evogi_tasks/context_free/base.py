"""What the tasks that a grammar defines have in common."""

import functools
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from evogi.automata.grammar import Grammar
from evogi.errors import InputError
from evogi.kernels.random import generator
from evogi.options import Choice, Table
from evogi.samples import NEGATIVE, POSITIVE, Sample
from evogi.samples.tape import Tape
from evogi_tasks.classification import Classifying
from evogi_tasks.context_free import examples

MAX_LENGTH = 100
_FIRST_STAGE, _ROOM = 4, 8
_TEST_STRINGS, _TEST_REACH = 2000, 4


class ContextFree(Classifying):
    """Members and near misses of a grammar's language, to classify. Stage n has strings of up to n symbols."""

    default_model: ClassVar[str] = "nnpda"

    max_length: int | None = Field(
        None, ge=1, le=MAX_LENGTH, description="Of a training string. Default: 12, or more if every member is long."
    )
    per_length: int = Field(48, ge=4, le=512, description="The most members, and the most others, of each length.")
    trap_hint: bool = Field(
        False, description="Prior knowledge: also ask for a rejection where a prefix can no longer be completed."
    )

    @property
    @abstractmethod
    def grammar(self) -> Grammar:
        """The language. Its `classify` tests membership."""

    def stages(self) -> Sequence[int]:
        shortest = int(self.grammar.shortest[self.grammar.start])
        first = max(_FIRST_STAGE, shortest)
        last = self.max_length or min(first + _ROOM, MAX_LENGTH)
        if shortest > last:
            raise InputError(f"task.max_length is {last}, but the language's shortest string has {shortest:,} symbols.")
        return (*range(first, last, 2), last)

    def training(self, stage: int, seed: int) -> Sample:
        """Later stages add strings of the earlier lengths too. Members are repeated until they are about half."""
        last = self.stages()[-1]
        pool = _pool(self.grammar, last, self.per_length, seed)
        quota, lengths = -(-self.per_length * stage // last), pool.lengths
        members, others = (
            np.concatenate([np.flatnonzero((pool.labels == label) & (lengths == n))[:quota] for n in range(stage + 1)])
            for label in (POSITIVE, NEGATIVE)
        )
        rows = np.concatenate([np.tile(members, max(1, len(others) // len(members))), others])
        return pool.take(generator(seed, "order", stage).permutation(rows))

    def tape(self, stage: int, seed: int) -> Tape:
        sample = self.training(stage, seed)
        tape = self.presentation().tape(sample)
        if not self.trap_hint:
            return tape
        viable = self.grammar.viable(sample)
        tape.targets[(tape.bounds[:-1] + viable)[viable < sample.lengths]] = 1
        return Tape.of(tape.symbols, tape.targets, tape.bounds, True, tape.low, tape.high)

    def test(self, seed: int) -> Sample | None:
        """Strings up to four times as long as those of training, and none of those."""
        last = self.stages()[-1]
        sample = examples.long_strings(
            self.grammar, _TEST_STRINGS, last + 1, _TEST_REACH * last, generator(seed, "test")
        )
        trained = set(self.training(last, seed))
        fresh = sample.take([string not in trained for string in sample])
        return fresh if len(fresh) else None

    def long_strings(self, count: int, seed: int, longest: int = 1001) -> Sample:
        """Labelled members and near misses of up to `longest` symbols, for scoring only."""
        return examples.long_strings(self.grammar, count, 0, longest, generator(seed, "long strings"))

    def target(self, seed: int) -> Grammar:
        return self.grammar

    def defaults(self, choice: Choice) -> Table:
        return {"model": self.default_model}


@functools.lru_cache(4)
def _pool(grammar: Grammar, longest: int, count: int, seed: int) -> Sample:
    return examples.by_length(grammar, longest, count, generator(seed, "training"))
