"""Classification tasks whose strings are labelled by a DFA."""

import functools
import logging
from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evogi.automata.dfa import Dfa
from evogi.errors import InputError
from evogi.kernels.random import generator
from evogi.models import Network
from evogi.options import Choice, Table
from evogi.samples import POSITIVE, Sample
from evogi.samples.criterion import Criterion
from evogi.samples.tape import Tape
from evogi_tasks import strings
from evogi_tasks.classification import Growing, scores
from evogi_tasks.regular.members import depth, members, splices
from evogi_tasks.regular.probes import probe_tapes

MAX_LENGTH = 1000
MAX_SIZE = 1_000_000
MAX_COMPLETE_TEST = 100_000
_EXTRA_TEST_LENGTH = 6
_DRAWS = 8
_WORKING_SET = {"working_set": 32, "working_growth": 32, "cycle_epochs": 50}

Size = Annotated[int, Field(ge=1, le=MAX_SIZE)] | Literal["all"]
SIZE = "How many different training strings to draw, or `all` for every string up to max_length."
BALANCED = "Draw members and near misses from the target, rather than strings of uniformly random symbols."

logger = logging.getLogger(__name__)


class Regular(Growing):
    """Supply `target`. The sample, its noise and the test follow from it."""

    units: ClassVar[int] = 12
    """The default size of the default model."""
    descent: ClassVar[Table] = {"rate": 0.03, "decay": 0.04}
    sure_within: ClassVar[float] = 0.1
    """The default tolerance, where the model and the loss can meet it."""
    incremental: ClassVar[bool] = False
    """Whether even a gradient learner gains from a working set."""

    size: Size = Field("all", description=SIZE)
    max_length: int | None = Field(
        None, ge=1, le=MAX_LENGTH, description="The longest training string. Default: enough to reach every state."
    )
    balanced: bool = Field(False, description=BALANCED)
    even_lengths: bool = Field(
        True, description="Draw each length equally often. If false, each string: most are then of the greatest length."
    )
    noise: float = Field(0.0, ge=0, lt=0.5, description="The share of training labels that are flipped.")
    noise_hint: bool = Field(
        True,
        description="Prior knowledge: training stops when no more labels are missed than were flipped. "
        "If false, the sample is taken to be clean.",
    )
    probes: int = Field(
        0, ge=0, le=100_000, description="Long unlabelled strings of which the network must be sure, right or wrong."
    )
    test_from: int | None = Field(
        None, ge=0, le=2 * MAX_LENGTH, description="The shortest test string. Default: max_length + 1."
    )
    test_length: int | None = Field(
        None, ge=2, le=2 * MAX_LENGTH, description="The longest test string. Default: max_length + 6."
    )
    test_size: int = Field(
        5000, ge=1, le=MAX_SIZE, description="How many test strings to draw, where they are too many to try them all."
    )
    test_tolerance: float | None = Field(
        None, gt=0, le=0.5, description="The tolerance of test_strict_errors. Default: that of training."
    )

    @model_validator(mode="after")
    def _test_is_longer(self) -> Self:
        if self.test_length and self.test_from is not None:
            if self.test_length < self.test_from:
                raise ValueError(f"task.test_length must be at least task.test_from, which is {self.test_from}")
        elif self.test_length and self.max_length and self.test_length <= self.max_length:
            raise ValueError(f"task.test_length must be above task.max_length, which is {self.max_length}")
        return self

    @abstractmethod
    def target(self, seed: int) -> Dfa: ...

    def training(self, stage: int, seed: int) -> Sample:
        return _training(self, seed)

    def draw(self, seed: int, rng: np.random.Generator) -> Sample:
        """The training strings, shortest first, before any is labelled."""
        target, lengths = self.target(seed), range(self.longest(seed) + 1)
        if not len(members(target, 1, lengths[-1], generator(seed, "any member"))):
            raise InputError(f"The language has no string as short as task.max_length={lengths[-1]}. Raise it.")
        if self.size == "all" or self.size >= strings.count_strings(len(target.alphabet), lengths):
            return strings.all_strings(target.alphabet, lengths)
        if self.balanced:
            return _collect(lambda count: _around(target, count, lengths[-1], rng), self.size)
        return _collect(lambda count: _uniform(target, count, lengths, rng, self.even_lengths), self.size)

    def test(self, seed: int) -> Sample | None:
        """Longer strings, with true labels, and none of those of training.

        A balanced test has short ones too, as a language may have no long one.
        """
        target, longest, rng = self.target(seed), self.longest(seed), generator(seed, "test strings")
        shortest = longest + 1 if self.test_from is None else self.test_from
        lengths = range(shortest, max(self.test_length or longest + _EXTRA_TEST_LENGTH, shortest) + 1)
        seen = _training(self, seed)
        if self.balanced and self.size != "all":
            sample = _collect(lambda count: _around(target, count, lengths[-1], rng), self.test_size, seen)
        elif strings.count_strings(len(target.alphabet), lengths) <= MAX_COMPLETE_TEST:
            sample = strings.without(strings.all_strings(target.alphabet, lengths), seen)
        else:
            sample = _collect(lambda count: _uniform(target, count, lengths, rng), self.test_size, seen)
        return strings.labelled(sample, target.classify(sample)) if len(sample) else None

    def longest(self, seed: int) -> int:
        """The length of the longest training string: by default, room to reach any state and tell it from the rest."""
        return self.max_length or min(2 * depth(self.target(seed)) + 6, MAX_LENGTH)

    def flips(self, size: int) -> int:
        return round(self.noise * size)

    def criterion(self, tape: Tape, seed: int) -> Criterion:
        """Told of noise, a network may miss as many labels as were flipped, and need not be sure of the rest."""
        if self.noise_hint and (flips := self.flips(tape.strings)):
            return Criterion(misses=flips, tolerance=0.5)
        return Criterion(probes=lambda: probe_tapes(_training(self, seed), self.probes, seed, self.presentation()))

    def metrics(self, network: Network, seed: int) -> dict[str, Any]:
        figures = scores("train", network, _training(self, seed))
        if (test := self.test(seed)) is None:
            logger.warning("There are no test figures: every string of the test's lengths is a training string.")
            return figures | dict.fromkeys(("test_accuracy", "test_errors", "test_strict_errors"))
        response, positive = network.respond(test), test.labels == POSITIVE
        errors = int(np.count_nonzero(self.presentation().accepted(response, test) != positive))
        strict = self.presentation().within(self.test_tolerance)
        return figures | {
            "test_accuracy": 1 - errors / len(test),
            "test_errors": errors,
            "test_strict_errors": int(np.count_nonzero(~strict.learned(response))),
        }

    def adapted(self, choice: Choice, loss: str) -> Table:
        if (self.noise and self.noise_hint) or not choice.model_traits.drifts:
            return {}
        # Only the cross-entropy drives outputs on towards 0 and 1. The margin loss is content with 0.73.
        reachable = min(0.5, max(0.3, 1.1 - self.accept, 0.1 + self.reject))
        options = {"tolerance": self.sure_within if choice.loss_traits.insists else reachable, "probes": 2000}
        return options | (_WORKING_SET if self.incremental or choice.learner_traits.reads_whole_sample else {})

    def defaults(self, choice: Choice) -> Table:
        """Weight decay wears away what the training strings do not need, and what would fail on longer ones."""
        model = {"name": "aslrnn", "hidden": self.units, "init_scale": 0.3}
        decayed = choice.model_traits.thrives_on_decay and choice.learner_traits.descends
        learner = {"name": choice.learner or "bptt", **(self.descent if decayed else {})}
        return {"model": model, "learner": learner, "loss": "cross-entropy"}


@functools.lru_cache(4)
def _training(task: Regular, seed: int) -> Sample:
    rng = generator(seed, "training strings")
    sample = task.draw(seed, rng)
    flipped = rng.permutation(len(sample)) < task.flips(len(sample))
    return strings.labelled(sample, task.target(seed).classify(sample) ^ flipped)


def _collect(draw: Callable[[int], Sample], size: int, excluded: Sample | None = None) -> Sample:
    """`size` different strings, shortest first; fewer only if drawing keeps finding the same ones."""
    sample = strings.distinct(draw(size), excluded)
    for _ in range(_DRAWS):
        if len(sample) < size:
            sample = strings.distinct(strings.joined(sample, draw(size)), excluded)
    return strings.shortest_first(sample.take(np.arange(len(sample)) < size))


def _uniform(target: Dfa, count: int, lengths: range, rng: np.random.Generator, even_lengths: bool = True) -> Sample:
    if even_lengths:
        return strings.random_strings(target.alphabet, rng.integers(lengths.start, lengths.stop, count), rng)
    shares = float(len(target.alphabet)) ** (np.array(lengths) - lengths[-1])
    return strings.random_strings(target.alphabet, rng.choice(lengths, count, p=shares / shares.sum()), rng)


def _around(target: Dfa, count: int, longest: int, rng: np.random.Generator) -> Sample:
    """Members, their near misses and splices, and a few random strings, shuffled together."""
    inside = members(target, -(-count // 2), longest, rng)
    some, others = inside.take(np.arange(0, len(inside), 2)), inside.take(np.arange(1, len(inside), 3))
    anything = _uniform(target, count - len(inside) - len(some) - len(others) // 2, range(longest + 1), rng)
    mixed = strings.joined(inside, strings.near_misses(some, rng), splices(others, rng), anything)
    return mixed.take(rng.permutation(np.flatnonzero(mixed.lengths <= longest)))
