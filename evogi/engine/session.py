"""The run loop: it advances a search within a budget, and keeps the run folder up to date."""

import hashlib
from contextlib import nullcontext
from pathlib import Path
from threading import Event

import numpy as np
from threadpoolctl import threadpool_limits

from evogi.engine.config import Config
from evogi.engine.contest import Contest
from evogi.engine.extraction import extract_into
from evogi.engine.findings import conclude
from evogi.engine.interruption import Interrupted
from evogi.engine.search import Search
from evogi.errors import InputError
from evogi.kernels.compile import working_time
from evogi.models.base import PRIOR_OPTIONS
from evogi.registry import Registry
from evogi.store.checkpoint import Snapshot, load_checkpoint, save_checkpoint
from evogi.store.files import write_json
from evogi.store.journal import Journal
from evogi.store.model_file import MODEL
from evogi.store.result import Result, Stop, plain
from evogi.tasks import FILE_OPTIONS


class Session:
    """One process's spell of work on a run."""

    def __init__(self, config: Config, registry: Registry, weights: np.ndarray | None = None) -> None:
        self.config, self.registry = config, registry
        self.search = (
            Contest(config, config.inference, weights)
            if config.inference
            else Search(config.problem(), config.learner, weights)
        )
        self._identity = self._identify()
        self._seconds_before = 0.0

    def restore(self, folder: Path) -> None:
        def from_snapshot(snapshot: Snapshot) -> None:
            # Only the saved keys count, so that a checkpoint outlives the addition of an option.
            if changed := [key for key, was in snapshot.facts["identity"].items() if self._identity.get(key) != was]:
                raise InputError(
                    f"The checkpoint in {folder} was made with other options or data: {', '.join(changed)}. "
                    "Undo the change to config.toml, to the data file or to the plugin, or start a new run."
                )
            self._seconds_before = float(snapshot.facts["seconds"])
            self.search.restore(snapshot)

        load_checkpoint(folder, from_snapshot)

    def conduct(self, folder: Path, interrupted: Event) -> Result:
        """Search until there is a reason to stop, in a folder that the caller has locked."""
        self.registry.attach(Journal(folder))
        self._save(folder, self._seconds_before)
        self.registry.tell("evogi_started", config=self.config, folder=folder, history=list(self.search.history))
        # What BLAS computes depends on how many threads it uses.
        with nullcontext() if self.config.learner.compiled and not self.config.inference else threadpool_limits(1):
            stop, seconds = self._search(folder, interrupted)
        self._save(folder, seconds)
        result = self._conclude(folder, stop, seconds)
        result.save()
        self.registry.tell("evogi_finished", result=result)
        if stop == "interrupted":
            raise Interrupted(result)
        return result

    def _search(self, folder: Path, interrupted: Event) -> tuple[Stop, float]:
        search, budget = self.search, self.config.budget
        origin, saved_at = working_time() - self._seconds_before, self._seconds_before

        def seconds() -> float:
            return working_time() - origin

        def out_of_time() -> bool:
            return budget.seconds is not None and seconds() >= budget.seconds and not search.solved

        def checkpoint_due() -> bool:
            return seconds() - saved_at >= self.config.checkpoint.seconds

        while True:
            # Reasons that must not depend on timing are looked at only where the islands have met.
            reasons: dict[Stop, bool] = {
                "solved": not search.under_way and search.solved,
                "stalled": not search.under_way and search.stalled,
                "steps": not search.under_way and budget.steps is not None and search.steps >= budget.steps,
                "interrupted": interrupted.is_set(),
                "seconds": out_of_time(),
            }
            for stop in filter(reasons.__getitem__, reasons):
                return stop, seconds()
            rows = len(search.history)
            search.advance(pause=checkpoint_due, halt=lambda: interrupted.is_set() or out_of_time())
            self._announce(rows, seconds())
            if checkpoint_due():
                self._save(folder, seconds())
                saved_at = seconds()

    def _announce(self, known_rows: int, seconds: float) -> None:
        history, progress = self.search.history, self.search.progress(seconds)
        for row in history[known_rows:]:
            self.registry.tell("evogi_measured", row=dict(row))
            if row["stage"] > (history[known_rows - 1]["stage"] if known_rows else 0):
                self.registry.tell("evogi_stage_passed", progress=progress)
        self.registry.tell("evogi_progress", progress=progress)

    def _save(self, folder: Path, seconds: float) -> None:
        facts, arrays = self.search.snapshot()
        save_checkpoint(folder, Snapshot({"identity": self._identity, "seconds": seconds, **facts}, arrays))
        write_json(folder / MODEL, self.search.best().to_json())

    def _conclude(self, folder: Path, stop: Stop, seconds: float) -> Result:
        task, extractor, seed = self.config.task, self.config.extractor, self.config.settings.seed
        network, progress = self.search.best(), self.search.progress(seconds)
        metrics = task.metrics(network, seed)
        if isinstance(self.search, Contest):
            metrics = conclude(folder, self.search) | metrics
        elif extractor and stop != "interrupted":
            metrics |= extract_into(folder, extractor, network, task, seed)
        return Result(
            folder=folder,
            solved=self.search.solved,
            stop=stop,
            steps=progress.steps,
            seconds=seconds,
            stage=progress.stage,
            final_stage=progress.final_stage,
            restarts=progress.restarts,
            metrics=plain(metrics),
            description=network.describe(),
        )

    def _identify(self) -> dict[str, object]:
        """What a checkpoint is good for: all that steers the search, but for what `resume` may change."""
        config, problem = self.config, self.search.problem
        free = (*FILE_OPTIONS, *PRIOR_OPTIONS)  # A file may move, as it does on a cluster.
        identity: dict[str, object] = {"seed": problem.seed, "loss": problem.loss_name}
        for part in filter(None, (config.task, config.model, config.learner, config.inference)):
            changeable = (*free, *getattr(part, "raisable", ()))
            options = {key: value for key, value in part.model_dump(mode="json").items() if key not in changeable}
            identity |= {part.kind: part.name} | {f"{part.kind}.{key}": value for key, value in options.items()}
        if not config.task.raisable:  # Such a task may read its strings from a file, which may have changed.
            tape = problem.lesson(problem.stages[0]).tape
            identity["training data"] = hashlib.sha256(tape.symbols.tobytes() + tape.targets.tobytes()).hexdigest()
        return identity
