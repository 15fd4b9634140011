"""The search of `evogi infer` on a black box: tests of the leading machine, and steps of learning from them.

A step depends only on the state before it and on the box's answers, and changes the state only when it is whole. So one
that is cut short is made again, and finds the answers that it had been given in the folder.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from random import Random

import numpy as np

from evogi.config import Config
from evogi.engine.findings import MISLABELLED
from evogi.engine.jobs import JobPool
from evogi.engine.query_findings import conclude
from evogi.engine.query_learning import Learning
from evogi.engine.query_state import Gathered, QueryState
from evogi.engine.rounds import methods_of, network_parts
from evogi.engine.search import CallFailed, Conclusion, Search
from evogi.errors import InputError
from evogi.inference import Candidate
from evogi.kernels.random import derive_key
from evogi.machines import Machine
from evogi.progress import Progress
from evogi.queries.answers import Answers
from evogi.queries.asking import Asker, Halted, Purpose
from evogi.queries.box import Box, Raised
from evogi.queries.examining import SCARCE, Examination
from evogi.queries.fuzzing import Fuzzer
from evogi.queries.spelling import Word
from evogi.queries.task import BlackBox
from evogi.registry import Registry
from evogi.samples.sample import POSITIVE
from evogi.store.checkpoint import Snapshot
from evogi.store.commit import Files
from evogi.store.machine_files import AnswerFiles
from evogi.store.result import Stop

_HORIZON, _UNARY_HORIZON = 32, 100
_FIRST_TEST, _SMALLEST_TEST, _LARGEST_TEST, _SMALLEST_LESSON = 200, 400, 20_000, 1500
_GROWTH = 3
"""A step may add the queries so far divided by this."""
_RESERVE, _MOST_RESERVED = 0.1, 2000
"""The share of the budget that is kept for the final test."""
_SPARE_ROUNDS, _RIVALS = 3, 3
_QUIET_TEST = 250
"""Answers in a row that a machine foresees, as it would once in 150 times if 2% were wrong."""
_CHANGEABLE = ("function", "batch")


class Queries(Search):
    def __init__(
        self, config: Config, registry: Registry, box: Box, answers: Answers, examples: Sequence[Word]
    ) -> None:
        assert config.inference
        self._config, self._inference, self._registry = config, config.inference, registry
        self._box, self._answers, self._examples = box, answers, examples
        self._methods = [
            each for each in methods_of(self._inference, registry) if "labels" in each.questions and not each.weighs
        ]
        self._budget = config.budget.queries or math.inf
        self.identity = {"seed": config.settings.seed, "inference": self._inference.name}
        for part, changeable in ((box.task, _CHANGEABLE), (self._inference, self._inference.raisable)):
            self.identity |= {f"{part.kind}.{key}": was for key, was in part.table().items() if key not in changeable}
        self.history = []
        self._state = QueryState.opened(answers.sample(0), _first_horizon(box.task, examples))
        self._machine_files = AnswerFiles()

    @property
    def under_way(self) -> bool:
        return False

    @property
    def solved(self) -> bool:
        return self._over and not self._state.answer.differences.wrong.any()

    @property
    def stalled(self) -> bool:
        return self._over and not self.solved

    @property
    def _over(self) -> bool:
        """Whether the leader has stood through enough tests. While an answer is scarce, more may turn up late."""
        state, patience = self._state, self._inference.patience
        rare = np.count_nonzero(state.gathered.rare_rows)
        if rare < SCARCE // 2:
            patience *= 2 if rare else 4
        elif not state.corroborated:
            patience += patience // 2
        elif state.tested and not (state.refuted or state.constant or state.differences.outgrown):
            patience -= patience // (4 if state.leader.errors else 2)  # Among stray answers, a rare rule shows late.
        return state.idle > patience and state.lessons > 0 and not state.due

    def exhausted(self, limits: Mapping[str, int], now: Progress) -> Stop | None:
        if max(self._state.spent_budget, len(self._state.gathered.answers)) >= self._budget and not self._state.due:
            return "queries"
        return super().exhausted({name: limit for name, limit in limits.items() if name != "queries"}, now)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The box is called on the caller's thread, and the methods run beside it."""
        self._pool = JobPool(self._config.settings.threads)
        try:
            with self._answers.writing():
                yield
        finally:
            self._pool.close()

    def advance(self, pause: Callable[[], bool], halt: Callable[[], bool]) -> bool:
        before = self._state
        asker = Asker(self._box, self._answers, len(before.gathered.answers), self._budget, halt)
        try:
            if self._examples and not len(before.gathered.answers):
                self._state = self._opened(asker)
            else:
                self._state = self._learned(asker, halt) if before.due else self._tested(asker)
        except Halted:
            return False
        except Raised as error:
            stored = f"The {len(self._answers):,} answers so far are kept in {self._answers.path.parent}, for a resume."
            raise CallFailed(f"{error} {stored}") from error.__cause__
        state = self._state
        if state.tests > before.tests:
            row = {"steps": self._steps, "stage": 0, "loss": state.leader.bits, "restarts": 0}
            row |= {"queries": len(state.gathered.answers), **state.leader.machine.sizes()}
            self.history.append(row | {"errors": state.leader.errors, "method": state.leader.methods[0]})
        return state.answer.leader.machine.key() != before.answer.leader.machine.key()

    @property
    def _left(self) -> float:
        """Queries, but for those that are kept for the final test."""
        return (
            self._budget - math.ceil(min(_RESERVE * self._budget, _MOST_RESERVED)) - len(self._state.gathered.answers)
        )

    def _opened(self, asker: Asker) -> QueryState:
        """With the examples answered, or as many as half the budget allows."""
        asker.allowance = math.ceil(min(len(self._examples), self._budget / 2))
        asker.offer(self._examples, Purpose.SURVEY, asker.allowance)
        return replace(self._state, gathered=self._gathered(asker, self._state))

    def _tested(self, asker: Asker) -> QueryState:
        state, left, asked = self._state, self._left, len(self._state.gathered.answers)
        last, size = left < 1, min(max(asked // _GROWTH, _SMALLEST_TEST if state.tests else _FIRST_TEST), _LARGEST_TEST)
        affordable = left if left <= max(_FIRST_TEST / 4, _RESERVE * self._budget) else left / 2
        asker.allowance = int(self._budget - asked if last else min(size, affordable))
        self._examination(state, asker).run(last=last)

        gathered = self._gathered(asker, state)
        bits, errors = (
            self._inference.score(state.leader.machine, gathered.learned) if len(gathered.learned) else (0, 0)
        )
        state = replace(
            state,
            gathered=gathered,
            leader=state.leader._replace(bits=float(bits), errors=int(errors), smallest=0),
            idle=state.idle + 1,
            tests=state.tests + 1,
            quiet=state.quiet or (not errors and len(gathered.learned) - len(state.gathered.learned) >= _QUIET_TEST),
            spare_rounds=0,
            spent_budget=int(self._budget) if last else 0,
        )
        due = len(gathered.learned) > 0 and (errors > 0 or state.differences.outgrown or not state.lessons)
        return replace(state, due=due and not (last and state.lessons))

    def _examination(self, state: QueryState, asker: Asker) -> Examination:
        gathered, words, machine = state.gathered, self._answers.words, state.leader.machine
        return Examination(
            asker=asker,
            fuzzer=Fuzzer(asker.spelling.letters, Random(derive_key(self._config.settings.seed, "test", state.tests))),
            machine=machine,
            rivals=[each.machine for each in state.hypotheses if each.machine.key() != machine.key()][:_RIVALS],
            accepted=list(compress(words, gathered.learned_rows & (gathered.answers.labels == POSITIVE))),
            rare=list(compress(words, gathered.learned_rows & gathered.rare_rows)),
            examples=[word for word in self._examples if not asker.is_new(word)],
            errors=list(compress(words, state.differences.wrong)),
            horizon=gathered.horizon,
            sparse=gathered.sparse,
            reach=int(gathered.learned.lengths.max(initial=0)),
        )

    def _learned(self, asker: Asker, halt: Callable[[], bool]) -> QueryState:
        state, left = self._widened(), max(self._left, 0)
        asker.allowance = int(min(max(len(state.gathered.answers) // _GROWTH, _SMALLEST_LESSON), 2 * left / 3))
        learning = Learning(
            inference=self._inference,
            methods=self._methods,
            parts=network_parts(self._config, None),
            registry=self._registry,
            pool=self._pool,
            halt=halt,
        )
        state = learning.step(state, asker, lambda: self._gathered(asker, state))
        again = left < 1 and state.spare_rounds + 1 < _SPARE_ROUNDS and state.refuted
        return replace(state, lessons=state.lessons + 1, due=again, spare_rounds=state.spare_rounds + 1)

    def _widened(self) -> QueryState:
        """With longer strings to learn from, if only they show the leader to be wrong. Some are left to test on."""
        state, longest = self._state, self._box.task.max_length
        gathered, differences = state.gathered, state.differences
        if state.refuted or not differences.outgrown:
            return state
        shortest = int(gathered.answers.lengths[differences.wrong & differences.longer].min())
        horizon = min(max(2 * gathered.horizon, shortest * 5 // 4), max(longest // 2, min(longest, 2 * _HORIZON)))
        return replace(state, gathered=replace(gathered, horizon=max(horizon, gathered.horizon)))

    def _gathered(self, asker: Asker, state: QueryState) -> Gathered:
        purposes = np.concatenate([self._state.gathered.purposes, asker.purposes()])
        return Gathered(self._answers.sample(len(purposes)), purposes, state.gathered.horizon)

    @property
    def _steps(self) -> int:
        answers = self._state.gathered.answers
        return self._state.work + len(answers.symbols) + len(answers)

    def progress(self, seconds: float) -> Progress:
        state, counts = self._state, {"queries": len(self._answers)}
        leader, dfa = state.leader, Candidate(*state.best_dfa)  # type: ignore[arg-type]
        return Progress(self._steps, seconds, int(self.solved), 1, leader.bits, 0, dfa, leader, counts)

    def snapshot(self) -> Snapshot:
        self._answers.sync()
        facts, arrays = self._state.snapshot()
        return Snapshot(facts | {"history": self.history}, arrays)

    def restore(self, snapshot: Snapshot) -> None:
        if (count := len(snapshot.arrays["purposes"])) > len(self._answers):
            raise InputError(
                f"{self._answers.path} has {len(self._answers):,} answers, but the run had {count:,}. Restore it."
            )
        try:
            self._state = QueryState.restored(snapshot, self._answers.sample(count), self._registry)
        except InputError as error:
            raise ValueError(error) from None
        self.history = list(snapshot.facts["history"])

    def files(self) -> Files:
        dfa, winner = self._state.answer.best_dfa.machine, self._state.answer.leader.machine
        return self._machine_files.of(self._registry.all(Machine).values(), dfa, winner) | {MISLABELLED: None}

    def conclude(self, stop: Stop) -> Conclusion:
        """Answers from a step that was cut short count too, as fresh ones that were asked for no known purpose."""
        state, answers = self._state.answer, self._answers.sample()
        purposes = np.pad(
            state.gathered.purposes, (0, len(answers) - len(state.gathered.purposes)), constant_values=Purpose.UNKNOWN
        )
        state = replace(state, gathered=Gathered(answers, purposes, state.gathered.horizon))
        return conclude(state, stop, self._config, self._box)

    def warm_up(self) -> None:
        """A sweep's run has no box to ask, and so never comes here."""


def _first_horizon(task: BlackBox, examples: Sequence[Word]) -> int:
    """It leaves a quarter of the lawful lengths for longer strings, unless the examples need them."""
    usual = task.min_length + (_HORIZON if len(task.alphabet) > 1 else _UNARY_HORIZON)
    needed = max(map(len, examples), default=1) * 5 // 4
    return min(max(min(usual, (task.min_length + 3 * task.max_length) // 4), needed, 1), task.max_length)
