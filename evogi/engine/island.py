"""One independent search. Raising the stage, restarting and keeping the best network happen here, for all learners."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evogi.engine.certifying import Certifier
from evogi.engine.working_set import Cycle, WorkingSet
from evogi.kernels.random import derive_key, generator
from evogi.learners.base import Learner, State, Turn
from evogi.learners.lesson import Lesson
from evogi.problems import Problem
from evogi.samples.criterion import Criterion

# A float64 pass costs about what 64 lanes do, so this keeps judging to a few percent of the time.
_READINGS_BETWEEN_JUDGEMENTS = 2048


@dataclass
class Tally:
    """An island's counters, which with its arrays are all that a checkpoint needs."""

    steps: int = 0
    turns: int = 0
    restarts: int = 0
    stalled: bool = False
    passed: int = 0
    """The last stage that this attempt has passed."""
    mark: float = math.inf
    """The loss at the last gain."""
    idle: int = 0
    """Generations since the last gain."""
    judged_at: int = 0
    ripe: bool = False
    """Whether any turn since the last judgement was ripe."""
    best_passed: int = 0
    """The last stage that the best network passes."""
    best_loss: float = math.inf
    """Its loss on the stage after that."""


class Verdict(NamedTuple):
    passed: bool
    loss: float
    faultless: bool = False
    """With `proof=true`: whether it labels each training string rightly, however unsure of them it is."""


class Island:
    def __init__(
        self,
        index: int,
        problem: Problem,
        learner: Learner,
        weights: np.ndarray | None = None,
        certifier: Certifier | None = None,
    ) -> None:
        self.index, self.problem, self.learner, self.certifier = index, problem, learner, certifier
        self.tally = Tally()
        growth = problem.task.growth()
        self.working_set = growth and WorkingSet(growth, problem.lesson(problem.stages[-1]))
        self.best = self._random_weights() if weights is None else weights
        self.state = self._start(self.best)

    @property
    def solved(self) -> bool:
        return self.tally.best_passed >= self.problem.stages[-1]

    @property
    def active(self) -> bool:
        return not (self.solved or self.tally.stalled)

    @property
    def merit(self) -> tuple[int, float]:
        return self.tally.best_passed, -self.tally.best_loss

    def take_turn(self, meeting: int, allowance: int) -> None:
        """Let the learner advance by up to `allowance` steps, towards a total of `meeting`."""
        tally = self.tally
        if tally.steps == 0:  # A network given by `init=` may pass stages as it is, and must not be lost.
            self._judge(Turn(self.best, 0, 0, settled=not self.learner.polishes))
            return
        lesson = self._lesson(tally.passed, self.state)
        key = derive_key(self.problem.seed, "turn", self.index, tally.turns)
        turn = self.learner.advance(self.state, lesson, key, min(allowance, meeting - tally.steps))
        tally.steps += max(1, int(turn.steps))
        tally.turns += 1
        tally.idle += int(turn.generations)
        if self.working_set:
            self.working_set.count(self.state, turn)
        overdue = tally.steps - tally.judged_at >= _READINGS_BETWEEN_JUDGEMENTS * lesson.tape.steps
        tally.ripe |= bool(turn.ripe)
        if tally.ripe and (turn.promising or overdue or tally.steps >= meeting):
            self._judge(turn)
            patience = self.learner.patience * (1 if self.working_set else lesson.stage)
            unprovable = self.certifier and self.certifier.exhausted(self.state)
            if self._out_of_cycles(turn) or 0 < patience < tally.idle or unprovable:
                self._give_up()

    def best_passes(self) -> bool:
        """Whether the best network passes the final stage, even if the learner wants more time to improve it."""
        polishing = self.learner.polishes and not self.certifier
        return self.solved or (polishing and self._verdict(self.best, self.problem.stages[-1]).passed)

    def extend(self) -> None:
        """Take up the stages that were added after this island passed what was then the last."""
        self.tally.mark = self.tally.best_loss = math.inf
        self._judge(Turn(self.best, 0, 0))

    def _judge(self, turn: Turn) -> None:
        """Only this float64 pass raises the stage: a search in float32 also learns float32's rounding errors."""
        tally, before = self.tally, self.tally.passed
        turn, verdict = self._examine(turn)
        while verdict.passed and turn.settled and tally.passed < self.problem.stages[-1]:
            tally.passed, tally.mark = self.problem.stage_after(tally.passed), math.inf
            if tally.passed < self.problem.stages[-1]:
                turn, verdict = self._examine(turn._replace(order=None))
        if verdict.loss < tally.mark * (1 - self.learner.gain):
            tally.mark, tally.idle = verdict.loss, 0
        # In lowering its loss on this stage, a network may have lost the stage before.
        if (tally.passed, -verdict.loss) > self.merit and (
            tally.passed > before or not before or self._verdict(turn.weights, before).passed
        ):
            self.best = np.array(turn.weights, np.float64)
            tally.best_passed, tally.best_loss = tally.passed, verdict.loss
        tally.judged_at, tally.ripe = tally.steps, False

    def _examine(self, turn: Turn) -> tuple[Turn, Verdict]:
        """On the stage at hand. Where that takes a proof, the weights may be moved for it."""
        stage = self.problem.stage_after(self.tally.passed)
        verdict = self._verdict(turn.weights, stage, turn.order)
        if not (self.certifier and stage == self.problem.stages[-1]):
            return turn, verdict
        if turn.settled and (verdict.passed or verdict.faultless):
            network, passes = self.problem.network(turn.weights), lambda moved: self._verdict(moved.flat, stage).passed
            proved, steps = self.certifier.certify(network, self.state, self.tally.turns, passes)
            self.tally.steps += steps
            if proved is not None:
                return turn._replace(weights=proved), self._verdict(proved, stage)
        return turn, verdict._replace(passed=False)

    def _verdict(self, weights: np.ndarray, stage: int, order: np.ndarray | None = None) -> Verdict:
        lesson = self.problem.lesson(stage)
        network = lesson.network(weights)
        response, loss = (lesson if order is None else replace(lesson, tape=lesson.tape.take(order))).examine(network)
        self.tally.steps += lesson.tape.steps
        if not np.isfinite(network.flat).all():
            return Verdict(False, math.inf)
        loss = loss + lesson.penalty(network.flat) + self.learner.penalty(lesson, network.flat)
        passed, final = self.problem.task.passed(network, response, self.problem.seed), self.problem.stages[-1]
        way = network.presentation
        faultless = bool(self.certifier) and way.classifies and way.fits(response, Criterion(tolerance=0.5))
        return Verdict(passed and (stage < final or network.model.finished(network, lesson.tape)), loss, faultless)

    def _out_of_cycles(self, turn: Turn) -> bool:
        """Let the working set grow, if there is one and its cycle has ended."""
        if not self.working_set or self.solved:
            return False
        cycle = self.working_set.review(self.state, turn.weights)
        self.tally.steps += self.working_set.steps
        if cycle is Cycle.LEARNED:
            self.tally.mark, self.tally.idle = math.inf, 0
        return cycle is Cycle.LAST_FAILED

    def _give_up(self) -> None:
        tally = self.tally
        if not self.learner.restarts:
            tally.stalled = True
            return
        tally.restarts, tally.passed, tally.mark, tally.idle = tally.restarts + 1, 0, math.inf, 0
        self.state = self._start(self._random_weights())

    def _lesson(self, passed: int, state: State) -> Lesson:
        stage = self.problem.stage_after(passed)
        lesson = self.working_set.lesson(state) if self.working_set else self.problem.lesson(stage)
        lesson = self.certifier.lesson(lesson, state) if self.certifier else lesson
        return lesson.on_one_thread if self.learner.compiled else lesson

    def _random_weights(self) -> np.ndarray:
        return self.problem.architecture.initial(
            generator(self.problem.seed, "weights", self.index, self.tally.restarts)
        )

    def _start(self, weights: np.ndarray) -> State:
        key = derive_key(self.problem.seed, "start", self.index, self.tally.restarts)
        own = (self.working_set.start() if self.working_set else {}) | (
            self.certifier.start() if self.certifier else {}
        )
        return self.learner.start(self._lesson(0, own), weights.copy(), key) | own
