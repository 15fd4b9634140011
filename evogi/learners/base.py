"""The learner protocol."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field

from evogi.learners.lesson import Lesson
from evogi.models.architecture import Architecture
from evogi.options import Choice, Plugin, Table
from evogi.traits import LearnerTraits

State: TypeAlias = dict[str, np.ndarray]
"""All that a learner remembers, as named numeric arrays. The engine saves and restores it."""

ISLANDS = "Independent searches. The result depends on their number, and never on the number of threads."
PATIENCE = "Give up an attempt after this many generations, times the stage, without a gain. 0 never does."
FRACTIONS = "it moves weights by fractions, and these are whole numbers"
GAIN = "The share by which the loss must fall to count as a gain."


class Turn(NamedTuple):
    """What a learner reports after advancing."""

    weights: np.ndarray
    """Its present best, as a flat vector."""
    steps: int
    """How many times a network read a symbol; at least 1."""
    generations: int
    """How many rounds of its own it made, which is what patience counts."""
    promising: bool = False
    """Asks for `weights` to be judged now, as they seem to pass. Otherwise the engine judges them now and then."""
    settled: bool = True
    """If false, the learner wants more time on this stage even if `weights` pass it."""
    ripe: bool = True
    """If false, too little was done since the last judgement to be worth a pass over the tape."""
    order: np.ndarray | None = None
    """A permutation of the lesson's strings, if this stage is to be judged in that order and not the task's."""


class Learner(LearnerTraits, Plugin):
    """A search for weights. The engine raises the stage, restarts, keeps the best network and saves the state.

    `start` and `advance` may depend on their arguments alone: that is what makes a resumed run exact.
    """

    kind: ClassVar[str] = "learner"
    elastic: ClassVar[tuple[str, ...]] = ()
    """The arrays of a compiled learner that do change shape with the lesson. It must check those shapes itself."""

    islands: int = Field(1, ge=1, le=1024, description=ISLANDS)
    patience: int = Field(200, ge=0, le=10**12, description=PATIENCE)
    gain: float = Field(0.03, ge=0, lt=1, description=GAIN)
    restarts: bool = Field(True, description="Start afresh on giving up. Without this, the run ends as stalled.")

    @abstractmethod
    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        """The state of a new attempt from `weights`, which are random or those of `init=`."""

    @abstractmethod
    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        """Update `state` in place for about `steps` steps, or fewer. `key` seeds this turn's random numbers.

        The lesson may be of a later stage than at the last call, so that remembered losses are out of date.
        """

    def penalty(self, lesson: Lesson, weights: np.ndarray) -> float:
        """What the engine should add to the mean loss of `weights` when it ranks networks and looks for a gain."""
        return 0.0

    def refusal(self, architecture: Architecture) -> str | None:
        """Why this learner cannot train that model, if it cannot."""
        return None

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        """Settings that suit this learner, laid out as in a recipe."""
        return {}

    @classmethod
    def fitness_defaults(cls, size: int) -> Table:
        """Likewise for `evogi.evolve`, where a loss may have any offset, so that no share of it marks a gain."""
        return {"learner": {"gain": 0.0, "islands": 1}}
