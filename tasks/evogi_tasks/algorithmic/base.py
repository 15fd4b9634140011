"""What the tasks that a program defines have in common."""

import functools
from abc import abstractmethod

import numpy as np
from pydantic import Field

from evogi.automata.samplers import Sampler
from evogi.kernels.random import generator
from evogi.options import Choice, Table
from evogi.samples import Sample
from evogi.samples.text import join_string
from evogi_tasks import strings
from evogi_tasks.algorithmic.membership import Membership
from evogi_tasks.classification import Growing

_TEST_STRINGS, _MOST_EDITS, _SWAPPED = 1000, 30, 0.25


class Algorithmic(Growing):
    """Members and near misses, to classify. Supply `symbols`, `member` and `has`."""

    size: int = Field(2000, ge=4, le=1_000_000, description="How many training strings to draw. Some will be alike.")
    max_length: int = Field(20, ge=6, le=1000, description="About the length of the longest training string.")
    test_length: int | None = Field(
        None, ge=8, le=10_000, description="About the longest test string. Default: four times max_length."
    )

    @property
    @abstractmethod
    def symbols(self) -> str:
        """The alphabet."""

    @abstractmethod
    def member(self, length: int, rng: np.random.Generator) -> str:
        """A random one of about this length."""

    @abstractmethod
    def has(self, text: str) -> bool: ...

    def exact_member(self, length: int, rng: np.random.Generator) -> str | None:
        """A random one of just this length, if there is any. Override it if `member` may then give another length."""
        return text if len(text := self.member(length, rng)) == length else None

    def language(self, seed: int) -> Membership:
        return Membership(self.name, tuple(sorted(self.symbols)), self.has)

    def sampler(self, seed: int) -> Sampler:
        def members(length: int, count: int, rng: np.random.Generator) -> Sample:
            texts = (self.exact_member(length, rng) for _ in range(count))
            return Sample.of((text for text in texts if text is not None), alphabet=sorted(self.symbols))

        return members

    def training(self, stage: int, seed: int) -> Sample:
        return _drawn(self, self.size, range(self.max_length + 1), (seed, "training strings"))

    def test(self, seed: int) -> Sample:
        """Strings longer than any of training."""
        shortest = int(self.training(1, seed).lengths.max()) + 1
        lengths = range(shortest + 2, max(self.test_length or 4 * self.max_length, shortest + 2) + 1)
        sample = _drawn(self, _TEST_STRINGS, lengths, (seed, "test strings"))
        return sample.take(sample.lengths >= shortest)

    def defaults(self, choice: Choice) -> Table:
        learner = choice.learner or "bptt"
        return {"model": {"name": "lstm", "hidden": 12}, "learner": learner, "loss": "cross-entropy"}


@functools.lru_cache(4)
def _drawn(task: Algorithmic, size: int, lengths: range, stream: tuple[int, str]) -> Sample:
    """Half are members. Each of the others was one, and has been edited until it is not."""
    strings.check_size(size * lengths[-1] / 2)
    rng = generator(*stream)
    texts = [task.member(length, rng) for length in rng.integers(lengths.start, lengths.stop, size).tolist()]
    members, pending = (Sample.of(texts[half::2], alphabet=sorted(task.symbols)) for half in range(2))
    parts = [members]
    for _ in range(_MOST_EDITS):
        swaps = rng.random(len(pending)) < _SWAPPED
        edited = strings.joined(
            strings.near_misses(pending.take(~swaps), rng), strings.swapped(pending.take(swaps), rng)
        )
        inside = np.array([task.has(join_string(string, edited.alphabet)) for string in edited], np.bool_)
        parts.append(strings.labelled(edited, inside).take(~inside))
        pending = edited.take(inside)
    sample = strings.joined(*parts)
    return sample.take(rng.permutation(len(sample)))
