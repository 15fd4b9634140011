"""Classification tasks whose strings are labelled by a DFA."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evogi.automata.dfa import Dfa
from evogi.errors import InputError
from evogi.kernels.random import generator
from evogi.models import Network
from evogi.options import Choice, Table
from evogi.samples import Sample
from evogi.samples.response import Response
from evogi_tasks import strings
from evogi_tasks.classification import Classifying
from evogi_tasks.regular.members import depth, members, splices

MAX_LENGTH = 1000
MAX_SIZE = 1_000_000
MAX_COMPLETE_TEST = 100_000
_EXTRA_TEST_LENGTH = 6
_DRAWS = 8
_MOST_REPEATS = 12

Size = Annotated[int, Field(ge=1, le=MAX_SIZE)] | Literal["all"]
SIZE = "How many different training strings to draw, or `all` for every string up to max_length."
BALANCED = "Draw members and near misses from the target, rather than strings of uniformly random symbols."


class Regular(Classifying):
    """Supply `target`. The sample, its noise and the test follow from it."""

    size: Size = Field("all", description=SIZE)
    max_length: int | None = Field(
        None, ge=1, le=MAX_LENGTH, description="The longest training string. Default: enough to reach every state."
    )
    balanced: bool = Field(False, description=BALANCED)
    noise: float = Field(0.0, ge=0, lt=0.5, description="The share of training labels that are flipped.")
    curriculum: int = Field(
        1, ge=1, le=8, description="Stages. Each has the shortest quarter of the strings of the next. Off with noise."
    )
    probes: int = Field(
        0, ge=0, le=100_000, description="Long unlabelled strings of which the network must be sure, right or wrong."
    )
    test_length: int | None = Field(
        None, ge=2, le=2 * MAX_LENGTH, description="The longest test string. Default: max_length + 6."
    )
    test_size: int = Field(
        5000, ge=1, le=MAX_SIZE, description="How many test strings to draw, where they are too many to try them all."
    )

    @model_validator(mode="after")
    def _test_is_longer(self) -> Self:
        if self.test_length and self.max_length and self.test_length <= self.max_length:
            raise ValueError(f"task.test_length must be above task.max_length, which is {self.max_length}")
        return self

    @abstractmethod
    def target(self, seed: int) -> Dfa: ...

    def stages(self) -> Sequence[int]:
        return (1,) if self.noise else range(1, self.curriculum + 1)

    def training(self, stage: int, seed: int) -> Sample:
        sample, stages_left = _training(self, seed), self.stages()[-1] - stage
        return sample.take(np.arange(-(-len(sample) // 4**stages_left))) if stages_left > 0 else sample

    def test(self, seed: int) -> Sample:
        """Longer strings, with true labels. A balanced test has short ones too, as a language may have no long one."""
        target, longest, rng = self.target(seed), self.longest(seed), generator(seed, "test strings")
        lengths = range(longest + 1, max(self.test_length or longest + _EXTRA_TEST_LENGTH, longest + 1) + 1)
        if self.balanced and self.size != "all":
            seen = _training(self, seed)
            sample = _collect(lambda count: _around(target, count, lengths[-1], rng), self.test_size, seen)
        elif strings.count_strings(len(target.alphabet), lengths) <= MAX_COMPLETE_TEST:
            sample = strings.all_strings(target.alphabet, lengths)
        else:
            sample = _collect(lambda count: _uniform(target, count, lengths, rng), self.test_size)
        return strings.labelled(sample, target.classify(sample))

    def longest(self, seed: int) -> int:
        """The length of the longest training string: by default, room to reach any state and tell it from the rest."""
        return self.max_length or min(2 * depth(self.target(seed)) + 6, MAX_LENGTH)

    def flips(self, size: int) -> int:
        return round(self.noise * size)

    def passed(self, network: Network, response: Response, seed: int) -> bool:
        """With noise, a network may miss as many labels as were flipped, and has no reason to be sure of the rest."""
        if not (flips := self.flips(response.tape.strings)):
            final = response.tape.strings == len(_training(self, seed))
            return super().passed(network, response, seed) and not (final and self._doubts(network, seed))
        lenient = self.presentation().model_copy(update={"tolerance": 0.5})
        return np.count_nonzero(~lenient.learned(response)) <= flips

    def defaults(self, choice: Choice) -> Table:
        if choice.learner not in (None, "bptt") or choice.model not in (None, "aslrnn"):
            return {"model": {"name": "aslrnn"}, "loss": "cross-entropy"}
        return {"model": {"name": "aslrnn", "hidden": 4}, "learner": {"name": "bptt", "rate": 0.1}}

    def _doubts(self, network: Network, seed: int) -> bool:
        """A state that drifts, rather than settling, gives middling outputs on some long strings."""
        response = network.respond(_probes(self, seed))
        outputs = response.outputs[response.tape.bounds[1:] - 1, 0]
        return bool((np.minimum(outputs, 1 - outputs) > self.tolerance).any())


@functools.lru_cache(4)
def _training(task: Regular, seed: int) -> Sample:
    target, lengths, rng = task.target(seed), range(task.longest(seed) + 1), generator(seed, "training strings")
    if not len(members(target, 1, lengths[-1], generator(seed, "any member"))):
        raise InputError(f"The language has no string as short as task.max_length={lengths[-1]}. Raise it.")
    if task.size == "all" or task.size >= strings.count_strings(len(target.alphabet), lengths):
        sample = strings.all_strings(target.alphabet, lengths)
    elif task.balanced:
        sample = _collect(lambda count: _around(target, count, lengths[-1], rng), task.size)
    else:
        sample = _collect(lambda count: _uniform(target, count, lengths, rng), task.size)
    flipped = rng.permutation(len(sample)) < task.flips(len(sample))
    return strings.labelled(sample, target.classify(sample) ^ flipped)


@functools.lru_cache(2)
def _probes(task: Regular, seed: int) -> Sample:
    training, rng = _training(task, seed), generator(seed, "probes")
    return strings.pumped(training.take(rng.integers(len(training), size=task.probes)), _MOST_REPEATS, rng)


def _collect(draw: Callable[[int], Sample], size: int, excluded: Sample | None = None) -> Sample:
    """`size` different strings, shortest first; fewer only if drawing keeps finding the same ones."""
    sample = strings.distinct(draw(size), excluded)
    for _ in range(_DRAWS):
        if len(sample) < size:
            sample = strings.distinct(strings.joined(sample, draw(size)), excluded)
    return strings.shortest_first(sample.take(np.arange(len(sample)) < size))


def _uniform(target: Dfa, count: int, lengths: range, rng: np.random.Generator) -> Sample:
    return strings.random_strings(target.alphabet, rng.integers(lengths.start, lengths.stop, count), rng)


def _around(target: Dfa, count: int, longest: int, rng: np.random.Generator) -> Sample:
    """Members, their near misses and splices, and a few random strings, shuffled together."""
    inside = members(target, -(-count // 2), longest, rng)
    some, others = inside.take(np.arange(0, len(inside), 2)), inside.take(np.arange(1, len(inside), 3))
    anything = _uniform(target, count - len(inside) - len(some) - len(others) // 2, range(longest + 1), rng)
    mixed = strings.joined(inside, strings.near_misses(some, rng), splices(others, rng), anything)
    return mixed.take(rng.permutation(np.flatnonzero(mixed.lengths <= longest)))
