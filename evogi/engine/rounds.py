"""The search of `evogi infer`: rounds in which methods compete.

It goes on twice over. The search on the *full* sample gives the answer. That on the *training* split goes without the
held-out strings, so that its leader can be scored on them. What it finds is passed on, and nothing comes back.

Where all strings are accepted, methods that weigh search beside these, for a machine that gives probabilities.

A job depends only on the leaderboards at the start of its round, and its finds are added in the order of the jobs. So
the search is the same on any threads, and a job that is cut short can be done again.
"""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evogi.config import Config
from evogi.engine import released
from evogi.engine.agenda import Agenda
from evogi.engine.answers import answered
from evogi.engine.companion import Companion
from evogi.engine.findings import MISLABELLED, FinalState, conclude
from evogi.engine.holding import hold_out, longest_of
from evogi.engine.identity import identity_of
from evogi.engine.jobs import (
    FULL,
    SECONDS_BETWEEN_LOOKS,
    TRAINING,
    Job,
    JobPool,
    Outcome,
    check_loadable,
    packed,
    packed_weigher,
    unpacked,
    unpacked_weigher,
)
from evogi.engine.leaderboard import Leaderboard
from evogi.engine.merit import Merits
from evogi.engine.odds_findings import with_odds
from evogi.engine.search import Conclusion, Search
from evogi.engine.weighing import Weighing
from evogi.errors import InputError
from evogi.inference import Inference
from evogi.kernels.random import generator
from evogi.machines import Machine
from evogi.methods import Hypothesis, Method, NetworkParts, Weigher
from evogi.progress import Progress
from evogi.registry import Registry
from evogi.store.checkpoint import Snapshot
from evogi.store.commit import Files
from evogi.store.machine_files import AnswerFiles
from evogi.store.model_file import model_file
from evogi.store.result import Stop


class Rounds(Search):
    def __init__(self, config: Config, inference: Inference, registry: Registry, weights: np.ndarray | None) -> None:
        task, settings = config.task, config.settings
        self._config, self._inference, self._registry = config, inference, registry
        self._parts, self._methods = network_parts(config, weights), methods_of(inference, registry)
        self.identity = identity_of(config, task.tape(task.stages()[0], settings.seed))
        self.identity |= {f"the method {method.name}": True for method in self._methods}

        self._sample = task.training(task.stages()[-1], settings.seed)
        self._methods = [method for method in self._methods if self._sample.question in method.questions]
        self._known_companion: Companion | None = None
        self._split(with_longest=True)
        self._memos: dict[str, list[Any]] = {}
        """By `Job.owner`."""
        self._merits = Merits()
        self._agenda: Agenda | None = None
        self._past = Outcome()
        self._done: dict[str, Outcome] = {}
        """The finished jobs of the open round, in the order of its jobs."""
        self._flying: dict[Future[Outcome], Job] = {}
        self._machine_files = AnswerFiles()
        self.history = []

    def _split(self, *, with_longest: bool) -> None:
        sample, rng = self._sample, generator(self._config.settings.seed, "held-out strings")
        held = hold_out(sample, self._inference.holdout, rng)
        longest = longest_of(sample) & held.any() & with_longest
        self._held_out, self._longest = sample.take(held), sample.take(longest)
        splits = {FULL: sample} | ({TRAINING: sample.take(~held & ~longest)} if held.any() else {})
        self._boards = {split: Leaderboard.opened(self._inference, strings) for split, strings in splits.items()}
        self._weighing = Weighing.opened(sample, held & (sample.question == "strings"), self._methods, rng)

    @property
    def under_way(self) -> bool:
        return bool(self._done or self._flying)

    @property
    def solved(self) -> bool:
        return self._planned().over and self._answer().leader.errors == 0

    @property
    def stalled(self) -> bool:
        return self._planned().over and not self.solved

    def progress(self, seconds: float) -> Progress:
        board, steps = self._answer(), self._total().work
        best, stage = board.leader, int(self.solved)
        return Progress(steps, seconds, stage, 1, best.bits, self._past.trained, board.best_dfa, best)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._pool = JobPool(self._config.settings.threads)
        try:
            with threadpool_limits(1):  # What BLAS computes depends on how many threads it uses.
                yield
        finally:
            self._pool.close()
            self._flying = {}

    def advance(self, pause: Callable[[], bool], halt: Callable[[], bool]) -> bool:
        """Wait for the next job to finish. Until then nothing changes, so there is no reason to pause."""
        agenda, before = self._planned(), self._board(FULL)
        self._flying = self._flying or {
            self._pool.submit(job, self._boards, self._weighing, self._parts): job for job in agenda.due(self._done)
        }
        finished: set[Future[Outcome]] = set()
        while self._flying and not finished and not halt():
            finished = wait(self._flying, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done
        outcomes = {
            self._flying.pop(future).key: check_loadable(future.result(), self._registry) for future in finished
        }
        done = self._done | outcomes
        self._done = {job.key: done[job.key] for job in agenda.jobs if job.key in done}
        improved = not self._board(FULL).agrees_with(before) or any(future.result().weighers for future in finished)
        if not (self._flying or agenda.due(self._done)):
            self._close_round()
        return improved

    def _planned(self) -> Agenda:
        if not self._agenda:
            weighs = self._sample.question == "strings"
            companion = self._companion_of(self._boards, self._weighing) if weighs else None
            self._agenda = Agenda(len(self.history), self._methods, self._boards, companion, self._memos, self._merits)
        return self._agenda

    def _board(self, split: str) -> Leaderboard:
        """With what the open round has found so far."""
        return self._boards[split].joined(self._found(split)) if self._done else self._boards[split]

    def _found(self, split: str) -> list[Hypothesis]:
        return [hypothesis for outcome in self._done.values() for hypothesis in outcome.found.get(split, ())]

    def _weighers(self) -> list[Weigher]:
        return [weigher for outcome in self._done.values() for weigher in outcome.weighers]

    def _companion(self) -> Companion | None:
        if self._sample.question != "strings":
            return None
        boards = {split: self._board(split) for split in self._boards}
        return self._companion_of(boards, self._weighing.joined(self._weighers()))

    def _companion_of(self, boards: Mapping[str, Leaderboard], weighing: Weighing) -> Companion:
        """The last one, if nothing that it depends on has changed: it takes several passes over the sample."""
        companion = Companion(boards[FULL], boards.get(TRAINING), weighing)
        if self._known_companion is None or self._known_companion.key != companion.key:
            self._known_companion = companion
        return self._known_companion

    def _answer(self) -> Leaderboard:
        """The full sample's, with the run's winner for its leader."""
        winner = companion.winner if (companion := self._companion()) else None
        return replace(self._board(FULL), overruled_by=winner) if winner else self._board(FULL)

    def _total(self) -> Outcome:
        """All the work so far, and the best network."""
        outcomes = [self._past, *self._done.values()]
        best = min(outcomes, key=lambda outcome: (outcome.network is None, outcome.loss))
        work, trained = sum(outcome.work for outcome in outcomes), sum(outcome.trained for outcome in outcomes)
        return Outcome(work, {}, trained, best.loss, best.network)

    def _close_round(self) -> None:
        kept: dict[str, list[Any]] = {}
        jobs = [job for job in self._planned().jobs if job.key in self._done]
        for job in jobs:
            kept.setdefault(job.owner, []).extend(self._done[job.key].memos)
        self._merits = self._merits.after_round(jobs, self._done, self._boards)
        self._memos, self._agenda = self._memos | {key: memos for key, memos in kept.items() if memos}, None
        self._boards = {split: board.after_round(self._found(split)) for split, board in self._boards.items()}
        self._weighing, self._past, self._done = self._weighing.joined(self._weighers()), self._total(), {}
        leader = self._answer().leader
        row = {"steps": self._past.work, "stage": 0, "loss": leader.bits, "restarts": self._past.trained}
        self.history.append(row | leader.machine.sizes() | {"errors": leader.errors, "method": leader.methods[0]})

    def snapshot(self) -> Snapshot:
        boards = {split: [board.idle, *map(packed, board.hypotheses)] for split, board in self._boards.items()}
        done = {key: outcome.to_json() for key, outcome in self._done.items()}
        facts = {"history": self.history, "leaderboards": boards, "past": self._past.to_json(), "done": done}
        facts["weighers"] = list(map(packed_weigher, self._weighing.weighers))
        return Snapshot(facts | {"memos": self._memos, "merits": self._merits.of, "longest": len(self._longest)}, {})

    def restore(self, snapshot: Snapshot) -> None:
        if len(self._longest) and not snapshot.facts.get("longest"):  # Its second search has seen those strings.
            self._split(with_longest=False)
        facts: dict[str, Any] = released.migrated(snapshot, self._config, self._boards)
        try:
            boards = {}
            for split, opened in self._boards.items():
                idle, *saved = facts["leaderboards"][split]
                hypotheses = tuple(unpacked(each, self._registry) for each in saved)
                boards[split] = replace(opened, hypotheses=hypotheses, idle=int(idle))
            weighers = tuple(unpacked_weigher(each, self._registry) for each in facts.get("weighers", ()))
            past = Outcome.from_json(facts["past"], self._registry)
            done = {key: Outcome.from_json(saved, self._registry) for key, saved in facts["done"].items()}
        except InputError as error:
            raise ValueError(error) from None
        self._boards, self._past, self._done, self.history = boards, past, done, list(facts["history"])
        self._weighing = replace(self._weighing, weighers=weighers)
        self._merits = Merits({key: float(merit) for key, merit in facts.get("merits", {}).items()})
        self._memos, self._agenda = {key: list(memos) for key, memos in facts.get("memos", {}).items()}, None

    def files(self) -> Files:
        board, companion = self._answer(), self._companion()
        dfa, winner = answered(board.leader.machine) or board.best_dfa.dfa, board.leader.machine
        files = self._machine_files.of(self._registry.all(Machine).values(), dfa, winner)
        return files | (companion.files if companion else {}) | model_file(self._total().network) | {MISLABELLED: None}

    def conclude(self, stop: Stop) -> Conclusion:
        training, total = self._board(TRAINING) if TRAINING in self._boards else None, self._total()
        final = FinalState(self._board(FULL), training, self._held_out, self._longest, total.network, total.work > 0)
        if not (companion := self._companion()):
            return conclude(final, stop, self._config)
        return with_odds(conclude(companion.applied_to(final), stop, self._config), companion, stop)

    def warm_up(self) -> None:
        with self.running():
            while not self.history:
                self.advance(pause=bool, halt=bool)
        self.files()
        self.conclude("steps")


def methods_of(inference: Inference, registry: Registry) -> list[Method]:
    """Those that are switched on."""
    switched_on = (kind() for kind in registry.all(Method).values() if getattr(inference, kind.switch or "", True))
    return released.methods_for(inference, sorted(switched_on, key=lambda method: method.auxiliary))


def network_parts(config: Config, weights: np.ndarray | None) -> NetworkParts:
    loss, seed = config.loss, config.settings.seed
    return NetworkParts(config.task.shown, config.model, config.learner, config.extractor, loss, seed, weights)
