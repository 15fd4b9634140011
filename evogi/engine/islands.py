"""The search of `evogi run`: islands of one learner, which advance between meetings.

Meetings fall at step counts that depend on neither the budget, the clock nor the threads, and between them islands
share nothing. So the search may pause after any turn, and goes on exactly as it would have.
"""

import importlib
import logging
import math
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from operator import attrgetter
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evogi.config import Config
from evogi.engine.certifying import Certifier
from evogi.engine.extraction import METRIC_PREFIX, extract
from evogi.engine.identity import identity_of
from evogi.engine.island import Island, Tally
from evogi.engine.search import GROWTH_BETWEEN_ROWS, Conclusion, Search
from evogi.errors import InputError
from evogi.kernels.threads import spread
from evogi.learners.base import Learner
from evogi.machines import Machine
from evogi.machines.base import dot_file
from evogi.models.network import Network
from evogi.progress import Progress
from evogi.registry import Registry
from evogi.store.checkpoint import Snapshot, island_arrays, island_state
from evogi.store.commit import Files
from evogi.store.machine_files import machine_files
from evogi.store.model_file import model_file
from evogi.store.proof_file import PROOF, Proof
from evogi.store.result import Proved, Stop, baseline_fields, plain

_WORK_PER_TURN = 2**27
"""Multiply-adds: about 10 ms."""
_TURNS_PER_MEETING = 8
_SHORTEST_ROUND = 2**14
_ROUNDS_PER_DOUBLING = 32
"""Early rounds are short, so that even a small budget is overshot by only a few percent."""
_STRINGS_TO_WARM_UP = 32
_PICTURES = ("model.dot", "model.svg")

MAX_CHECKPOINT_BYTES = 2**30
"""For several islands together. One alone is bound by the limits on its model and its learner."""
_SURELY_SMALL = 4096
"""Weights in all islands, below which no learner comes near that, and none need be started to find out."""

logger = logging.getLogger(__name__)


class Islands(Search):
    def __init__(self, config: Config, registry: Registry, weights: np.ndarray | None) -> None:
        self._config, self._registry = config, registry
        self.problem, self.learner = config.problem(), config.learner
        self.identity = identity_of(config, self.problem.lesson(self.problem.stages[0]).tape)
        self._certifier = None
        if config.settings.proof and config.extractor:
            training = config.task.training(self.problem.stages[-1], self.problem.seed)
            self._certifier = Certifier(config.extractor, training, registry, self.problem.seed)
        self.islands = [
            Island(index, self.problem, self.learner, weights, self._certifier) for index in range(self.learner.islands)
        ]
        self.meeting = 0
        """The number of steps at which each island next waits for the others."""
        self.history = []
        self._under_way = False

    @property
    def under_way(self) -> bool:
        return self._under_way

    @property
    def steps(self) -> int:
        return sum(island.tally.steps for island in self.islands)

    @property
    def leader(self) -> Island:
        """The island with the best network. A tie goes to the lowest index."""
        return max(self.islands, key=attrgetter("merit"))

    @property
    def solved(self) -> bool:
        return any(island.solved for island in self.islands)

    @property
    def stalled(self) -> bool:
        return all(island.tally.stalled for island in self.islands)

    def best(self) -> Network:
        return self.problem.network(self.leader.best)

    def progress(self, seconds: float) -> Progress:
        best, restarts = self.leader.tally, sum(island.tally.restarts for island in self.islands)
        return Progress(self.steps, seconds, best.best_passed, self.problem.stages[-1], best.best_loss, restarts)

    def running(self) -> AbstractContextManager[object]:
        """BLAS's results vary with its threads. The limit holds only for one that is loaded, and SciPy has its own."""
        if self._certifier:
            importlib.import_module("scipy.linalg")
        return nullcontext() if self.learner.compiled and not self._certifier else threadpool_limits(1)

    def advance(self, pause: Callable[[], bool], halt: Callable[[], bool]) -> bool:
        """Bring every island to the next meeting, unless `pause()` or `halt()` holds first."""
        allowance = max(1, _WORK_PER_TURN // self.problem.size)
        if not self._under_way:
            reached = max(self.meeting, min(island.tally.steps for island in self.islands if island.active))
            stride = max(reached // _ROUNDS_PER_DOUBLING, _SHORTEST_ROUND)
            self.meeting, self._under_way = reached + min(stride, _TURNS_PER_MEETING * allowance), True

        def behind(island: Island) -> bool:
            return island.active and island.tally.steps < self.meeting

        waiting = deque(filter(behind, self.islands))

        def take_turns(_: object) -> None:
            """In rotation, so that the islands arrive together and no thread waits long for the last."""
            while True:
                try:
                    island = waiting.popleft()
                except IndexError:
                    return
                island.take_turn(self.meeting, allowance)
                if behind(island):
                    waiting.append(island)
                if pause() or halt():
                    return

        threads = min(self.problem.threads, len(waiting)) if self.learner.compiled else 1
        spread(take_turns, range(threads), threads)
        if not any(map(behind, self.islands)):
            self._under_way = False
            self._record()
        return False

    def _record(self) -> None:
        """Add a row for each new stage, and otherwise whenever the steps have grown by a tenth."""
        last = self.history[-1] if self.history else None
        if (
            last is None
            or self.steps >= GROWTH_BETWEEN_ROWS * last["steps"]
            or self.leader.tally.best_passed > last["stage"]
        ):
            now = self.progress(0.0)
            loss = now.loss if math.isfinite(now.loss) else None
            self.history.append({"steps": now.steps, "stage": now.stage, "loss": loss, "restarts": now.restarts})

    def snapshot(self) -> Snapshot:
        arrays = {f"{island.index}/best": island.best for island in self.islands}
        for island in self.islands:
            arrays |= island_arrays(island.index, island.state)
        facts = {
            "meeting": self.meeting,
            "under_way": self._under_way,
            "final_stage": self.problem.stages[-1],
            "history": self.history,
            "islands": [asdict(island.tally) for island in self.islands],
        }
        return Snapshot(facts, arrays)

    def restore(self, snapshot: Snapshot) -> None:
        facts, arrays = snapshot
        restored = []
        for island, tally in zip(self.islands, facts["islands"], strict=True):
            state = island_state(island.index, arrays)
            if self.learner.compiled and _layout(state, self.learner) != _layout(island.state, self.learner):
                raise ValueError(f"its arrays are not those of learner={self.learner.name}")
            restored.append((Tally(**tally), state, self.problem.architecture.rows(arrays[f"{island.index}/best"], 1)))
        self.meeting, self._under_way, self.history = int(facts["meeting"]), facts["under_way"], list(facts["history"])
        for island, parts in zip(self.islands, restored, strict=True):
            island.tally, island.state, island.best = parts
            if facts["final_stage"] <= island.tally.best_passed < self.problem.stages[-1]:
                island.extend()

    def files(self) -> Files:
        """What was extracted is of an earlier network, and is extracted anew at the end."""
        outdated = machine_files(self._registry.all(Machine).values(), None) if self._config.extractor else {}
        return model_file(self.best()) | outdated | dict.fromkeys((PROOF, *_PICTURES))

    def conclude(self, stop: Stop) -> Conclusion:
        task, extractor, seed = self._config.task, self._config.extractor, self.problem.seed
        network = self.best()
        metrics = task.metrics(network, seed)
        files: Files = {}
        proof = None
        if extractor and stop != "interrupted":
            try:
                automaton, figures = extract(extractor, network, task, seed)
                files, metrics = machine_files(self._registry.all(Machine).values(), automaton), metrics | figures
                if self._certifier:
                    proof = self._certifier.proof(network, automaton)
                    files |= proof.file()
            except InputError as error:
                logger.warning("Nothing was extracted, but the network is saved for `evogi extract`. %s", error)
        if network.model.dot(network):
            files |= dict(zip(_PICTURES, (dot_file(network), network.svg()), strict=True))
        test = task.test(seed)
        fields = {"metrics": plain(metrics), "description": network.model.describe(network)}
        if stop != "interrupted" and self.leader.best_passes():
            fields |= {"solved": True, "stage": self.problem.stages[-1]}
        passed = fields.get("stage", self.leader.tally.best_passed)
        tried = test or (task.training(passed, seed) if passed else None)
        fields |= {"tested_length": int(tried.lengths.max()) if tried else None, "proved": _proved(proof, metrics)}
        fields["unproved"] = bool(self._certifier) and not fields["proved"]
        labelled = network.presentation.classifies or network.presentation.translates
        return Conclusion(files, fields | baseline_fields(test if labelled else None))

    def warm_up(self) -> None:
        island, task, seed = self.islands[0], self._config.task, self.problem.seed
        while not island.tally.turns:
            island.take_turn(island.tally.steps + 1, 1)
        network = self.problem.network(island.best)
        task.metrics(network, seed)
        if self._config.extractor:
            sample = task.training(task.stages()[0], seed)
            sample = sample.take(np.arange(0, len(sample), 1 + len(sample) // _STRINGS_TO_WARM_UP))
            automaton = self._config.extractor.extract(network, sample, seed)
            automaton.classify(sample)
            automaton.files()


def check_size(config: Config) -> None:
    """Refuse a new run whose islands each pass every limit, but are too large together."""
    if (
        config.inference
        or config.learner.islands == 1
        or config.learner.islands * config.architecture.size < _SURELY_SMALL
    ):
        return
    island = Island(0, config.problem(), config.learner)
    each = island.best.nbytes + sum(np.asarray(array).nbytes for array in island.state.values())
    if (total := each * config.learner.islands) > MAX_CHECKPOINT_BYTES:
        raise InputError(
            f"learner.islands={config.learner.islands} with networks of {config.architecture.size:,} weights would "
            f"need {total / 2**30:,.1f} GiB for each checkpoint, and the limit is {MAX_CHECKPOINT_BYTES >> 30} GiB. "
            f"Lower learner.islands to {max(1, MAX_CHECKPOINT_BYTES // each):,}, or make the model smaller."
        )


def _proved(proof: Proof | None, metrics: dict[str, Any]) -> Proved | None:
    """Equal to an automaton that is equal to the target, a network is equal to the target."""
    if not proof or proof.status != "proved":
        return None
    return "language" if metrics.get(f"{METRIC_PREFIX}exact") else "automaton"


def _layout(state: dict[str, np.ndarray], learner: Learner) -> dict[str, Any]:
    return {
        name: (name in learner.elastic or np.shape(array), np.asarray(array).dtype) for name, array in state.items()
    }
