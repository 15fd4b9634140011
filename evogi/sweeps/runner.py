"""Starting a sweep, and going on with one."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from evogi.adoption import remember
from evogi.engine.config import Budget, Settings
from evogi.engine.interruption import SavedAndStopped, catching_signals
from evogi.engine.notebook import Gauge, in_notebook
from evogi.errors import InputError, printable, suggestion
from evogi.kernels.threads import usable_cores
from evogi.options import Options
from evogi.registry import Registry
from evogi.store.folder import check_unused, locked, make_folder
from evogi.store.recipes import read_options
from evogi.sweeps.checking import check
from evogi.sweeps.classes import by_name, opened_plugins, pickled_classes
from evogi.sweeps.deadline import Deadline
from evogi.sweeps.executor import Executor, Monitor
from evogi.sweeps.grid import Grid
from evogi.sweeps.jobs import Job, WarmUp
from evogi.sweeps.logs import SweepLog
from evogi.sweeps.pool import SECONDS_TO_SAVE, LocalExecutor
from evogi.sweeps.results_writer import ResultsWriter
from evogi.sweeps.resuming import refuse_changed_files, refuse_changed_training_data, refuse_other_files
from evogi.sweeps.saved import FAILURE, Sweep, record_failure
from evogi.sweeps.words import Varied
from evogi.tables import nest

_SECONDS_TO_WRITE_RESULTS = 0.3
"""What is left for results.csv after a signal, should the workers take all the time that they have."""


class ExecutorOptions(Options):
    """Where the runs take place. None of this changes their results."""

    workers: int | None = Field(None, ge=1, le=4096, description="Runs at a time. Default: one for each core.")
    cluster: str | None = Field(None, description="The address of a Dask scheduler: tcp://HOST:PORT.")


class _StartOptions(ExecutorOptions):
    out: str | None = Field(None, min_length=1, description="The sweep's folder. Default: a new one under runs/.")
    threads: int = Field(1, ge=1, le=1024, description="Threads for each run.")


class SweepProgress(NamedTuple):
    """How far a sweep has come."""

    folder: Path
    ended: int
    """Runs that have finished or failed."""
    failed: int
    total: int
    seconds_left: float | None

    @property
    def waiting(self) -> bool:
        """Whether it stands still because its cluster has no workers."""
        return isinstance(self, _Waiting)

    def status(self) -> str:
        failed = f", {self.failed:,} failed" if self.failed else ""
        left = f", {timedelta(seconds=round(self.seconds_left))} left" if self.seconds_left else ""
        waiting = ", waiting for the cluster to have workers" if self.waiting else ""
        return printable(f"{self.folder}: {self.ended:,} of {self.total:,} runs{failed}{left}{waiting}")


class _Waiting(SweepProgress):
    """A sixth field would break the programs that unpack five."""


class SweepInterrupted(SavedAndStopped):
    """Raised once an interrupted sweep is saved and its workers are gone."""

    def __init__(self, sweep: Sweep, seconds_to_stop: float = 0.0) -> None:
        super().__init__(f"The sweep in {sweep.folder} was interrupted and saved. evogi.resume_sweep finishes it.")
        self.sweep, self.seconds_to_stop = sweep, seconds_to_stop


ProgressCallback = Callable[[SweepProgress], object]
PluginFiles = Iterable[str | Path | type]


def sweep(
    recipe: str | Path | None = None,
    /,
    *,
    plugins: PluginFiles = (),
    progress: ProgressCallback | None = None,
    **options: Any,
) -> Sweep:
    """Make a run for every combination of the options that are given as lists or ranges.

    `recipe` is a TOML file or a recipe's name, which `options` override. They are those of `run`, with `workers` and
    `cluster`. `progress` is called at the start, whenever a run ends, and when a cluster runs out of workers or
    gains one again.
    """
    files, registry = opened_plugins(plugins)
    options = by_name(options, registry)
    # The threads of a config.toml are those of one run that had the machine to itself.
    below = {key: value for key, value in (read_options(recipe) if recipe else {}).items() if key != "threads"}
    own = {key: table.pop(key) for table in (below, options) for key in _StartOptions.model_fields if key in table}
    if varied := [key for key, value in own.items() if isinstance(value, list | Varied | range)]:
        raise InputError(f"{varied[0]} takes one value for the whole sweep.")
    start = _StartOptions.parse(nest(own))
    grid = Grid.of(below, {**options, "threads": start.threads}, registry)
    if start.out is not None:
        check_unused(Path(start.out))
    needs, classes = check(grid, registry), pickled_classes(registry)
    with _executor(start, grid, len(grid), files, registry) as executor:
        started = Sweep(make_folder(start.out, "sweep"), grid, digests=needs.digests)
        with locked(started.folder):
            check_unused(started.folder)  # Another process may have got there first.
            remember(started.folder, registry.adopted)
            return _Execution(started, needs.warm_ups, set(), progress, classes).run(executor)


def resume_sweep(
    folder: str | os.PathLike[str],
    /,
    *,
    plugins: PluginFiles = (),
    progress: ProgressCallback | None = None,
    **changes: Any,
) -> Sweep:
    """Finish a sweep's unfinished and failed runs. It takes `workers`, `cluster` and a new `budget` for every run."""
    opened, (files, registry), changes = Sweep.open(Path(folder)), opened_plugins(plugins), nest(changes)
    registry.recall(opened.folder)
    for key in changes.keys() - {"budget", *ExecutorOptions.model_fields}:
        hint = suggestion(key, [*ExecutorOptions.model_fields, "budget.seconds", "budget.steps"])
        raise InputError(f"resume cannot change {key!r} in a sweep. {hint}")
    if (budget := changes.pop("budget", None)) is not None:
        if not isinstance(budget, dict):
            raise InputError("budget is a group of options. Give budget.seconds, budget.steps or both.")
        if any(key.startswith("budget.") for key in opened.grid.axes):
            raise InputError("This sweep varies its budget, so resume cannot change it.")
        opened = replace(opened, budget=Budget.parse(budget, "budget.").table())
    where = ExecutorOptions.parse(changes)
    with locked(opened.folder):
        finished = {index for index in opened.begun() if opened.row(index).result}
        if not (runs := len(opened.grid) - len(finished)):
            return replace(opened, results_file=ResultsWriter(opened, SweepLog(opened.folder)).finish(Deadline()))
        refuse_changed_files(opened)
        needs, classes = check(opened.grid, registry), pickled_classes(registry)
        refuse_other_files(opened, needs.digests)
        if opened.digests is None:
            refuse_changed_training_data(opened, registry)
        with _executor(where, opened.grid, runs, files, registry) as executor:
            resumed = replace(opened, digests=needs.digests)
            return _Execution(resumed, needs.warm_ups, finished, progress, classes).run(executor)


@contextmanager
def _executor(
    where: ExecutorOptions, grid: Grid, runs: int, plugins: list[str], registry: Registry
) -> Iterator[Executor]:
    """Who is to do so many runs. A cluster is reached and checked here, before anything is written."""
    if where.cluster is None:
        threads = Settings.parse({"threads": grid.fixed.get("threads", 1)}).threads
        yield LocalExecutor(min(runs, where.workers or max(1, usable_cores() // threads)), threads, plugins)
        return
    from evogi.sweeps.cluster import ClusterExecutor

    with closing(ClusterExecutor(where.cluster, where.workers, plugins, registry)) as cluster:
        yield cluster


@dataclass
class _Execution:
    """One process's work on a sweep, in a folder that it has locked."""

    sweep: Sweep
    warm_ups: list[int]
    finished: set[int]
    """The runs that were finished before."""
    progress: ProgressCallback | None
    classes: bytes
    ended: int = 0
    failed: int = 0
    first_end: float = 0.0

    @property
    def left(self) -> int:
        return len(self.sweep.grid) - len(self.finished) - self.ended

    def run(self, executor: Executor) -> Sweep:
        sweep, log = self.sweep, SweepLog(self.sweep.folder)
        writer = ResultsWriter(sweep, log)
        if self.progress is None and in_notebook():
            self.progress = partial(_show, Gauge())
        warm_ups: list[Job] = [
            WarmUp(sweep.run_folder(index), self._options(index), None, None, self.classes) for index in self.warm_ups
        ]
        with catching_signals() as interrupted:
            deadline = Deadline(interrupted, SECONDS_TO_SAVE + _SECONDS_TO_WRITE_RESULTS)
            monitor = Monitor(log, deadline.counting, lambda waiting: self._announce(waiting=waiting))
            sweep.save()
            log.note(logging.INFO, f"{sweep.folder}: {self.left} of {len(sweep.grid)} runs to do")
            try:
                self._announce()
                with closing(executor.run(self._jobs(), warm_ups, monitor)) as outcomes:
                    for job, failure in outcomes:
                        self._record(job, failure, log)
                        writer.refresh(interrupted)
            finally:
                sweep = replace(sweep, results_file=writer.finish(deadline))
        if self.left or interrupted.is_set():
            raise SweepInterrupted(sweep, deadline.elapsed())
        return sweep

    def _options(self, index: int) -> dict[str, Any]:
        return self.sweep.grid.options(index) | ({"budget": self.sweep.budget} if self.sweep.budget else {})

    def _jobs(self) -> Iterator[Job]:
        for index in filterfalse(self.finished.__contains__, self.sweep.grid.by_seed()):
            (self.sweep.run_folder(index) / FAILURE).unlink(missing_ok=True)
            folder, options = self.sweep.run_folder(index), self._options(index)
            yield Job(folder, options, self.sweep.budget, self.sweep.digests, self.classes)

    def _record(self, job: Job, failure: str | None, log: SweepLog) -> None:
        self.ended, now = self.ended + 1, time.monotonic()
        if failure is not None:
            self.failed += 1
            record_failure(job.folder, failure)
            log.note(logging.WARNING, f"{job.folder} failed: {failure}")
        # The pace is taken from the first run's end, since until then workers start and kernels compile.
        self.first_end = self.first_end or now
        self._announce((now - self.first_end) / (self.ended - 1) * self.left if self.ended > 1 else None)

    def _announce(self, seconds_left: float | None = None, *, waiting: bool = False) -> None:
        if self.progress:
            total, kind = len(self.sweep.grid), _Waiting if waiting else SweepProgress
            self.progress(kind(self.sweep.folder, total - self.left, self.failed, total, seconds_left))


def _show(gauge: Gauge, now: SweepProgress) -> None:
    gauge.show(now.status(), now.ended / now.total, surely=now.waiting or now.ended == now.total)
