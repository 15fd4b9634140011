"""The method protocol: one way in which `evogi infer` looks for a machine."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.firmness import firm
from evogi.extractors import Extractor
from evogi.inference import Candidate, Inference, Work
from evogi.learners import Learner
from evogi.learners.losses import Loss
from evogi.machines import Machine
from evogi.models import Model, Network
from evogi.samples.presentation import Presentation
from evogi.samples.sample import Question, Sample


class Finding(NamedTuple):
    machine: Machine
    smallest: int = 0
    """If no smaller machine of its kind fits every label, as is proved: how many of this size were found to fit."""
    credit: str | None = None
    """The name of the method to credit, if that is another."""


class Hypothesis(NamedTuple):
    """A machine as the judge has scored it."""

    machine: Machine
    smallest: int
    bits: float
    errors: int
    """The different strings whose label it does not give. Of a string's copies, the majority counts."""
    methods: tuple[str, ...]
    """One entry for each search that has found it, in order."""


class Weigher(NamedTuple):
    """A machine that gives probabilities. Such machines are ranked by how well they predict held-out strings."""

    trial: Machine
    """As it was found, without those strings."""
    held_out_bits: np.ndarray
    """What that spends on each of them."""
    extended: Hypothesis
    """Brought up to date with them."""


class NetworkParts(NamedTuple):
    """What the run's options say about networks, for a method that trains any."""

    presentation: Presentation
    model: Model
    learner: Learner
    extractor: Extractor | None
    loss: Loss
    seed: int
    """The run's, for draws that are to be the same in every round."""
    weights: np.ndarray | None
    """Those of `init=`."""


class Plan(NamedTuple):
    """What a method asks for in a round."""

    shares: tuple[float, ...]
    """For each search, a factor on the work that a method usually gets. They run side by side."""
    hopeful: bool = False
    """Whether the run should go on for its sake, however long the leader has stood."""


@dataclass(frozen=True, kw_only=True)
class Outlook:
    """How things stand at the start of a round."""

    sample: Sample
    best: Sequence[Hypothesis]
    """The best machines from the rounds before, the fewest bits first."""
    round: int
    """From 0."""
    inference: Inference
    """The judge, which also repairs DFAs."""
    memos: Sequence[Any] = ()
    """What this method's searches kept, in the last round in which they kept anything."""
    resampled: bool = False
    """Whether the sample has changed since the memos were kept, as a black box's does. Bits in them are then stale."""
    conclusive: bool = False
    """Whether a machine gives every label on such evidence that only hopeful methods go on."""
    held_out: Sample | None = None
    """For a method that `weighs`: the strings that `sample` lacks. It may choose by them, but not learn them."""
    weighers: Sequence[Weigher] = ()
    """For a method that `weighs`: the best from the rounds before, the fewest held-out bits first."""
    acceptor_bits: float = math.inf
    """For a method that `weighs`: the held-out bits of the best acceptor, with its choices counted."""
    settled: bool = False
    """For a method that `weighs`: whether both searches for acceptors have found the same, and it beats a guess."""

    @property
    def loosely_fitted(self) -> bool:
        """Whether the best DFA gives every label, but has parts that few labels bear out."""
        dfas = [Candidate(each.machine, *each[1:]) for each in self.best if isinstance(each.machine, Dfa)]
        best = self.inference.choose(dfas, self.sample)
        return self.sample.question == "labels" and not best.errors and not firm(best.dfa, self.sample)


@dataclass(frozen=True, kw_only=True)
class Attempt(Outlook):
    """All that a search may depend on."""

    work: Work
    seed: int
    parts: NetworkParts
    number: int = 0
    """Its place among the searches of the method's `Plan`."""
    kept: list[Any] = field(default_factory=list)
    """Append, as plain data for JSON, whatever the next round should find in `memos`."""
    trained: list[tuple[float, Network]] = field(default_factory=list)
    """Append each network that is trained on the way, after its loss. The run keeps the best as model.json."""


class Method(ABC):
    """Supply `name` and `search`, and return the class from the hook `evogi_methods`.

    A method keeps nothing between calls but its memos, and may be called from several threads at once.
    """

    name: ClassVar[str]
    title: ClassVar[str | None] = None
    """What a summary says after "Found by", if not the name."""
    questions: ClassVar[tuple[Question, ...]] = ("labels", "strings")
    """The samples that it can take."""
    switch: ClassVar[str | None] = None
    """The option of the inference that turns it off."""
    costly: ClassVar[bool] = False
    """Whether it runs only without the held-out strings, rather than also with them."""
    wave: ClassVar[int] = 0
    """On labelled strings the first round runs in waves, from 0. Once the answer is plain, only hopeful methods follow.

    So a method that takes long to compile or to run should have a later one.
    """
    auxiliary: ClassVar[bool] = False
    """Whether it finds only what the inference's own `repair` gives, and so suits any inference."""

    weighs: ClassVar[bool] = False
    """Whether its machines give probabilities. It then runs once a round, and only if strings can be held out."""
    places: ClassVar[int] = 1
    """If it weighs: how many of its best machines stay in `Outlook.weighers`."""

    def share(self, sample: Sample, round: int) -> float:
        """A factor on the work that a method usually gets in this round. 0 if it does not suit the sample."""
        return 1.0

    def plan(self, outlook: Outlook) -> Plan:
        """Override this in place of `share`, to search on several cores or to go by what has been found."""
        return Plan((self.share(outlook.sample, outlook.round),))

    @abstractmethod
    def search(self, attempt: Attempt) -> Iterable[Finding]:
        """Find machines. Add to `attempt.work.spent`, and stop soon after none is left."""

    def extend(self, machine: Machine, attempt: Attempt) -> Machine:
        """What it found without the held-out strings, brought up to date with a sample that has them."""
        if not isinstance(machine, Dfa):
            return machine
        return attempt.inference.repair(machine, attempt.sample, attempt.work, attempt.seed, thorough=False)
