"""Training on a part of the strings, which grows by those that the network gets wrong (Giles et al., 1992)."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from evogi.learners.base import State, Turn
from evogi.learners.lesson import Lesson
from evogi.tasks import Growth


class Cycle(Enum):
    UNDER_WAY = auto()
    LEARNED = auto()
    FAILED = auto()
    LAST_FAILED = auto()


@dataclass(frozen=True)
class WorkingSet:
    """Its arrays lie among the learner's, so that they are saved with them and dropped with them at a restart."""

    growth: Growth
    whole: Lesson

    @property
    def steps(self) -> int:
        """What a review costs."""
        return self.whole.tape.steps

    def start(self) -> State:
        members = np.arange(self.whole.tape.strings) < self.growth.first
        return {"working_set": members, "working_cycles": np.array(0), "working_epochs": np.array(0)}

    def lesson(self, state: State) -> Lesson:
        """Only the members. To a learner, each growth is a later stage."""
        rows = np.flatnonzero(state["working_set"][: self.whole.tape.strings])
        return replace(self.whole, tape=self.whole.tape.take(rows), stage=len(rows))

    def count(self, state: State, turn: Turn) -> None:
        state["working_epochs"] += int(turn.generations)

    def review(self, state: State, weights: np.ndarray) -> Cycle:
        """If the cycle is over, add the first of the other strings that `weights` get wrong in float64."""
        network, members = self.whole.network(weights), state["working_set"]
        wrong = ~network.presentation.learned(network.respond(self.whole.tape))
        learned = not (wrong & members).any()
        if not (learned or 0 < self.growth.epochs <= state["working_epochs"]):
            return Cycle.UNDER_WAY
        joining = np.flatnonzero(wrong & ~members)[: self.growth.added]
        if learned and not len(joining):  # Every string is right, and the task wants more of the network than that.
            return Cycle.UNDER_WAY
        members[joining] = True
        state["working_epochs"][...] = 0
        state["working_cycles"] += 1
        if 0 < self.growth.cycles <= state["working_cycles"]:
            return Cycle.LAST_FAILED
        return Cycle.LEARNED if learned else Cycle.FAILED
