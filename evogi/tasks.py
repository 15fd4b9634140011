"""The task protocol."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from evogi.automata.samplers import Sampler, sampler_of
from evogi.machines import Machine
from evogi.models.network import Network
from evogi.options import Choice, Plugin, Table
from evogi.samples.answers import commonest_share, share_right
from evogi.samples.criterion import Criterion
from evogi.samples.presentation import Presentation
from evogi.samples.response import Response
from evogi.samples.sample import POSITIVE, Sample
from evogi.samples.tape import Tape
from evogi.traits import ModelTraits

FILE_OPTIONS = ("path", "negatives", "test_path")
"""What a task must call an option that names a data file, for a sweep to take that file to other machines."""
_FOR_ANSWERS = {"model": {"name": "aslrnn", "hidden": 8}, "learner": "bptt", "loss": "cross-entropy"}
"""The usual fallbacks are made for counting, and seldom learn several classes or outputs."""


class Growth(NamedTuple):
    """How a working set grows. A cycle ends when the set is learned, or after `epochs` generations."""

    first: int
    """How many of the leading training strings it starts with."""
    added: int
    """The most strings that join it after a cycle."""
    epochs: int = 0
    cycles: int = 0
    """After so many the attempt is given up. Here and for `epochs`, 0 is no limit."""


class Task(Plugin):
    """A language to learn. Supply `presentation` and `training`; the rest is optional.

    Every method must give the same answer for the same arguments: draw from `evogi.generator(seed, ...)`.
    """

    kind: ClassVar[str] = "task"
    raisable: ClassVar[tuple[str, ...]] = ()
    """Options that only add stages, and that `resume` may therefore raise."""

    @abstractmethod
    def presentation(self) -> Presentation:
        """How strings are shown to a network."""

    @abstractmethod
    def training(self, stage: int, seed: int) -> Sample:
        """The training strings of a stage. All stages share one alphabet."""

    @cached_property
    def shown(self) -> Presentation:
        """`presentation()`, made to suit training strings that have several classes or outputs."""
        return self.presentation().suiting(lambda: self.training(self.stages()[0], 0))

    def stages(self) -> Sequence[int]:
        """The curriculum: rising positive numbers, such as the depth of each stage."""
        return (1,)

    def growth(self) -> Growth | None:
        """For a task of one stage: train on a working set, which grows by the strings that the network misses."""
        return None

    def tape(self, stage: int, seed: int) -> Tape:
        """A stage as the network meets it."""
        return self.shown.tape(self.training(stage, seed))

    def criterion(self, tape: Tape, seed: int) -> Criterion:
        """What it takes to pass the stage that has this tape. Draw on training or validation data alone."""
        return Criterion()

    def passed(self, network: Network, response: Response, seed: int) -> bool:
        """Whether a stage is learned, given the response to its tape. Override it if no criterion can say that."""
        return self.shown.passed(network, response, self.criterion(response.tape, seed))

    def test(self, seed: int) -> Sample | None:
        """Held-out strings, for scoring only."""
        return None

    def target(self, seed: int) -> Machine | None:
        """The true automaton where there is one, for scoring only."""
        return None

    def language(self, seed: int) -> Machine | None:
        """What `evogi verify` holds a machine to. It need only `classify`, where the target must be an automaton."""
        return self.target(seed)

    def sampler(self, seed: int) -> Sampler | None:
        """How `eval lengths=` draws members of `language`. The default knows DFAs, grammars and counted runs."""
        return sampler_of(self.language(seed))

    def kept_in(self, folder: Path) -> Self:
        """The task of the run in `folder`, for one whose strings that run has gathered."""
        return self

    def metrics(self, network: Network, seed: int) -> dict[str, Any]:
        """The figures for result.json, as plain numbers, truth values or text."""
        test = self.test(seed)
        return {} if test is None else {"test_accuracy": accuracy(network, test)}

    @classmethod
    def framed_for(cls, model: type[ModelTraits] | None) -> Table:
        """Options of this task that suit the model which the user named. The user's own options override them."""
        return {}

    @classmethod
    def suiting(cls, model: str | None, extractor: str | None) -> Table:
        """Likewise, by the names of the parts. Prefer `framed_for`, which also knows a model under another name."""
        return {}

    def adapted(self, choice: Choice, loss: str) -> Table:
        """Likewise, once all the parts are settled. These options must change neither the alphabet nor the ports."""
        return {}

    def defaults(self, choice: Choice) -> Table:
        """The model, learner, loss, budget and options that suit this task, laid out as in a recipe."""
        return _FOR_ANSWERS if choice.presentation.translates else {}


def accuracy(judge: Machine, sample: Sample) -> float:
    """The share of strings whose label or class `judge` gives, or of the outputs that it gives."""
    if sample.outputs:
        return share_right(judge.translate(sample), sample.outputs)
    return float(np.mean(judge.classify(sample) == (sample.labels == POSITIVE)))


def majority_baseline(sample: Sample) -> float:
    """The accuracy of giving every string the commoner label, or of always giving the commonest answer."""
    if sample.outputs:
        return commonest_share(sample.outputs)
    accepted = float(np.mean(sample.labels == POSITIVE))
    return max(accepted, 1 - accepted)
