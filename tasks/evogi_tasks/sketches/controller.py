"""Learning to be the controller of a Turing machine, by watching it (Williams and Zipser, 1989)."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from evogi.automata.grammar import Grammar
from evogi.kernels.random import generator
from evogi.options import Choice, Table
from evogi.samples import Sample
from evogi.samples.presentation import Presentation
from evogi.tasks import Task
from evogi_tasks import strings
from evogi_tasks.context_free import examples
from evogi_tasks.context_free.languages import Parentheses
from evogi_tasks.sketches.turing import Controller

_TEST_STRINGS, _TEST_REACH = 1000, 4


class TapeParentheses(Task):
    """Copy each action of a Turing machine that checks parentheses, then work its tape alone.

    The actions are given in training, so this is imitation rather than grammatical inference.
    """

    name = "tape-parentheses"
    max_length: int = Field(32, ge=4, le=64, description="Of a training string. Stages double the length from 4.")
    count: int = Field(64, ge=8, le=2000, description="Strings drawn for each stage; repeats are dropped.")

    def presentation(self) -> Presentation:
        return Controller()

    def stages(self) -> Sequence[int]:
        return (*(length for length in (4, 8, 16, 32) if length < self.max_length), self.max_length)

    def training(self, stage: int, seed: int) -> Sample:
        """Balanced strings and near misses. Each stage keeps those of the stages before."""
        drawn = [self._draw(self.count, 0, length, seed) for length in self.stages() if length <= stage]
        sample = strings.distinct(strings.joined(*drawn))
        return sample.take(np.flatnonzero(sample.lengths))  # The machine accepts the empty string; the grammar not.

    def test(self, seed: int) -> Sample:
        """Strings longer than those of training, by up to four times."""
        sample = self._draw(_TEST_STRINGS, self.max_length + 1, _TEST_REACH * self.max_length, seed)
        return sample.take(sample.lengths > self.max_length)

    def target(self, seed: int) -> Grammar:
        return Parentheses().grammar

    def defaults(self, choice: Choice) -> Table:
        return {"model": {"name": "srn", "hidden": 6}, "learner": "bptt", "loss": "cross-entropy"}

    def _draw(self, count: int, shortest: int, longest: int, seed: int) -> Sample:
        return examples.long_strings(self.target(seed), count, shortest, longest, generator(seed, "tapes", longest))
