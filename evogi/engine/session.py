"""The run loop: it advances a search within a budget, and keeps the run folder up to date."""

import math
from pathlib import Path
from threading import Event
from typing import Generic, TypeVar

from evogi.adoption import remember
from evogi.engine.journal import Journal
from evogi.engine.notebook import RunGauge, in_notebook
from evogi.engine.search import CallFailed, Search
from evogi.errors import InputError
from evogi.kernels.compile import working_time
from evogi.progress import Progress, Setup
from evogi.registry import Registry
from evogi.store.checkpoint import Snapshot, checkpoint_file, load_checkpoint
from evogi.store.commit import Files, commit
from evogi.store.result import RESULT, Result, Stop

SetupKind = TypeVar("SetupKind", bound=Setup)


class Session(Generic[SetupKind]):
    """One process's spell of work on a run, in a folder that the caller has locked."""

    def __init__(
        self, search: Search, config: SetupKind, registry: Registry, folder: Path, *, quiet: bool = False
    ) -> None:
        """Unless `quiet`, it shows its progress in a notebook."""
        self.search, self.config, self.registry, self.folder = search, config, registry, folder
        self._seconds_before, self._quiet = 0.0, quiet

    def restore(self) -> None:
        def from_snapshot(snapshot: Snapshot) -> None:
            # Only the saved keys count, so that a checkpoint outlives the addition of an option.
            saved, identity = snapshot.facts["identity"], self.search.identity
            if changed := [key for key, was in saved.items() if identity.get(key) != was]:
                raise InputError(
                    f"The checkpoint in {self.folder} was made with other options or data: {', '.join(changed)}. "
                    "Undo the change to config.toml, to the data file or to the plugins, or start a new run. If a data "
                    "file is unchanged but now read differently, set task.format and task.separator in config.toml."
                )
            self._seconds_before = float(snapshot.facts["seconds"])
            self.search.restore(snapshot)

        load_checkpoint(self.folder, from_snapshot)

    def run(self, interrupted: Event, opening: Files) -> Result:
        """Search until there is a reason to stop. The `opening` files are written with the first checkpoint."""
        self.registry.attach(Journal(self.folder))
        remember(self.folder, self.registry.adopted)
        if in_notebook() and not self._quiet:
            self.registry.attach(RunGauge())
        self._save(self._seconds_before, opening | {RESULT: None})
        history = list(self.search.history)
        self.registry.tell("evogi_started", config=self.config, folder=self.folder, history=history)
        with self.search.running():
            stop, seconds = self._search(interrupted)
        self._save(seconds, {})
        result = self._conclude(stop, seconds)
        self.registry.tell("evogi_finished", result=result)
        return result

    def _search(self, interrupted: Event) -> tuple[Stop, float]:
        search, limits = self.search, self.config.budget.table()
        time_limit, save_every = limits.pop("seconds", math.inf), self.config.checkpoint.table()["seconds"]
        origin, saved_at = working_time() - self._seconds_before, self._seconds_before
        progress = search.progress(self._seconds_before)

        def seconds() -> float:
            return working_time() - origin

        def out_of_time() -> bool:
            return seconds() >= time_limit and not search.solved

        def checkpoint_due() -> bool:
            return seconds() - saved_at >= save_every

        def reason_to_stop() -> Stop | None:
            """Reasons that must not depend on timing are looked at only between rounds."""
            if not search.under_way and (search.solved or search.stalled):
                return "solved" if search.solved else "stalled"
            timely: Stop | None = "interrupted" if interrupted.is_set() else "seconds" if out_of_time() else None
            return search.exhausted(limits, progress) or timely

        while not (stop := reason_to_stop()):
            rows = len(search.history)
            try:
                improved = search.advance(pause=checkpoint_due, halt=lambda: interrupted.is_set() or out_of_time())
            except CallFailed:
                self._save(seconds(), {})
                self._announce(rows, search.progress(seconds()))
                raise
            if improved or checkpoint_due():
                self._save(seconds(), {})
                saved_at = seconds()
            self._announce(rows, progress := search.progress(seconds()))
        return stop, seconds()

    def _announce(self, known_rows: int, progress: Progress) -> None:
        history = self.search.history
        for row in history[known_rows:]:
            self.registry.tell("evogi_measured", row=dict(row))
            if row["stage"] > (history[known_rows - 1]["stage"] if known_rows else 0):
                self.registry.tell("evogi_stage_passed", progress=progress)
        self.registry.tell("evogi_progress", progress=progress)

    def _save(self, seconds: float, others: Files) -> None:
        facts, arrays = self.search.snapshot()
        snapshot = Snapshot({"identity": self.search.identity, "seconds": seconds, **facts}, arrays)
        commit(self.folder, others | checkpoint_file(snapshot) | self.search.files())

    def _conclude(self, stop: Stop, seconds: float) -> Result:
        progress, (files, fields) = self.search.progress(seconds), self.search.conclude(stop)
        counts = {name: getattr(progress, name) for name in ("steps", "seconds", "stage", "final_stage", "restarts")}
        result = Result(folder=self.folder, stop=stop, **counts | {"solved": self.search.solved} | fields)
        commit(self.folder, files | result.file())
        return result
