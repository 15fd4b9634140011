"""A sweep's runs on a Dask cluster."""

import copy
import importlib.metadata
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from evogi import api
from evogi.cluster import KilledWorker, connect, hang_up, submit
from evogi.errors import EvogiError, InputError
from evogi.registry import Registry
from evogi.store.folder import CONFIG, read_config
from evogi.sweeps import remote
from evogi.sweeps.deadline import OutOfTimeError
from evogi.sweeps.executor import POLL_SECONDS, Monitor
from evogi.sweeps.grid import file_options
from evogi.sweeps.inputs import InputChangedError, InputFile, input_files, verify
from evogi.sweeps.jobs import Job, Outcomes
from evogi.sweeps.transfer import FileBundle, pack_run, unpack_run

_SECONDS_BETWEEN_COUNTS = 1.0
_RUNS_AHEAD = 64
"""Runs that wait at the scheduler, beyond two for each thread. A cluster that adapts grows by their number."""

Value = TypeVar("Value")


class ClusterExecutor:
    """A connection to a scheduler whose machines all have this version of evogi."""

    def __init__(self, address: str, workers: int | None, plugins: list[str], registry: Registry) -> None:
        self._address, self._most, self._plugins, self._registry = address, workers, plugins, registry
        self._version = importlib.metadata.version("evogi")
        self._bundles: dict[InputFile, Any] = {}
        self._threads, self._waiting = 0, False
        self._client = connect(address)

    def close(self) -> None:
        """Hang up, which cancels the runs under way."""
        hang_up(self._client)

    def run(self, jobs: Iterator[Job], warm_ups: list[Job], monitor: Monitor) -> Outcomes:
        """Yield each job once its folder is back. With no cache that all machines share, nothing is warmed up."""
        submitted: dict[Any, Job] = {}
        completed: SimpleQueue[Any] = SimpleQueue()
        count_due = 0.0
        with suppress(OutOfTimeError):
            while not monitor.interrupted():
                if self._client.status != "running":
                    raise self._lost()
                if time.monotonic() >= count_due:
                    self._count_workers(monitor)
                    count_due = time.monotonic() + _SECONDS_BETWEEN_COUNTS
                while len(submitted) < (self._most or _RUNS_AHEAD + 2 * self._threads) and (job := next(jobs, None)):
                    try:
                        future = _unless_interrupted(partial(self._submit, job), monitor)
                    except InputChangedError:
                        raise
                    except (InputError, OSError) as error:
                        yield job, str(error)
                        continue
                    submitted[future] = job
                    future.add_done_callback(completed.put)
                if not submitted:
                    return
                try:
                    future = completed.get(timeout=POLL_SECONDS)
                except Empty:
                    continue
                job = submitted.pop(future)
                yield job, self._receive(future, job, monitor)

    def _count_workers(self, monitor: Monitor) -> None:
        try:
            self._threads = sum(_unless_interrupted(self._client.nthreads, monitor).values())
        except (OSError, RuntimeError):  # The client's status will tell whether the scheduler is gone.
            return
        if self._waiting != (waiting := not self._threads):
            self._waiting = waiting
            if waiting:
                message = f"The cluster at {self._address} has no workers. Waiting for some."
                monitor.log.announce(logging.WARNING, message)
            monitor.set_waiting(waiting)

    def _submit(self, job: Job) -> Any:
        options = job.options
        try:
            # Resolved here, the options name every file that the run reads, those inherited through `init` included.
            begun = (job.folder / CONFIG).exists()
            options = read_config(job.folder) if begun else api.configure(options, self._registry).table()
            files = [*input_files(options), *(InputFile(Path(plugin), "plugin") for plugin in self._plugins)]
            names = [*(holder[key] for holder, key in file_options(options)), *self._plugins]
            bundles = dict(zip(names, map(self._bundle, files), strict=True))
        finally:
            verify(options, job.digests or {}, job.folder.parent)
        # A worker reads the copies that were sent, which cannot change.
        request = remote.Request(replace(job, options=options, digests=None), pack_run(job.folder), self._plugins)
        return submit(self._client, remote.run_job, job.folder.name, self._version, request, bundles)

    def _bundle(self, file: InputFile) -> Any:
        """A file is sent once, as a task: unlike scattered data, that outlives the workers that hold it."""
        if file not in self._bundles:
            self._bundles[file] = submit(self._client, copy.copy, "file", FileBundle.of(file))
        return self._bundles[file]

    def _receive(self, future: Any, job: Job, monitor: Monitor) -> str | None:
        try:
            response: remote.Response = _unless_interrupted(future.result, monitor)
        except KilledWorker as error:
            return f"Its worker died {error.allowed_failures + 1} times."
        except CancelledError:
            raise self._lost() from None
        except (EvogiError, OutOfTimeError):
            raise
        except Exception as error:
            raise EvogiError(f"The cluster could not do {job.folder}: {type(error).__name__}: {error}") from None
        finally:
            future.release()
        for record in response.records:
            monitor.log.emit(logging.makeLogRecord(record))
        unpack_run(job.folder, response.files)
        return response.failure

    def _lost(self) -> EvogiError:
        return EvogiError(f"The scheduler at {self._address} is gone. Finished runs are saved: use `evogi resume`.")


def _unless_interrupted(call: Callable[[], Value], monitor: Monitor) -> Value:
    """What `call` returns. It may wait on the network or read a large file, so a signal leaves it behind."""
    outcome: Future[Value] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    while not monitor.interrupted():
        if wait([outcome], POLL_SECONDS).done:
            return outcome.result()
    raise OutOfTimeError
