"""Where the fitness is called: in this process, in worker processes, or on a Dask cluster."""

import copy
import logging
import os
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Protocol, TypeAlias

import cloudpickle
import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from evogi.engine.interruption import StopRequest
from evogi.errors import InputError
from evogi.fitness.calling import Fault, Fitness, losses_in_worker, losses_of, start_worker
from evogi.options import Options

Answers: TypeAlias = Iterator[tuple[np.ndarray, np.ndarray | Fault]]
"""The numbers of some rows, and their losses."""

_SECONDS_BETWEEN_LOOKS = 0.05
_PARTS_FOR_EACH_WORKER = 4
"""More than one, so that a worker with slow rows does not keep the others waiting."""
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

logger = logging.getLogger(__name__)


class Placement(Options):
    """None of this changes the result."""

    workers: int | None = Field(None, ge=1, le=4096, description="Processes that call the fitness. 1 is this one.")
    cluster: str | None = Field(None, description="The address of a Dask scheduler: tcp://HOST:PORT.")
    threads: int | None = Field(None, ge=1, le=1024, description="The most that BLAS and OpenMP use in the fitness.")


class Evaluator(Protocol):
    def evaluate(self, points: np.ndarray, rows: np.ndarray, pause: Callable[[], bool]) -> Answers:
        """Answers for these `rows`, as they come. If it ends early, the next call should ask for the rest."""


class Here:
    def __init__(self, fitness: Fitness, request: StopRequest) -> None:
        self._fitness, self._request = fitness, request

    def evaluate(self, points: np.ndarray, rows: np.ndarray, pause: Callable[[], bool]) -> Answers:
        if (answer := self._request.unless_set(partial(losses_of, self._fitness, points[rows]))) is not None:
            yield rows, answer


class Elsewhere:
    """Parts of a generation stay under way through a pause, so a checkpoint costs the workers nothing."""

    def __init__(self, send: Callable[[np.ndarray], Future], workers: Callable[[], int], request: StopRequest) -> None:
        self._send, self._workers, self._request = send, workers, request
        self._flying: dict[Future, np.ndarray] = {}
        self._points = np.empty(0)

    def evaluate(self, points: np.ndarray, rows: np.ndarray, pause: Callable[[], bool]) -> Answers:
        try:
            if not (self._flying and np.array_equal(points, self._points)):
                parts = np.array_split(rows, min(len(rows), _PARTS_FOR_EACH_WORKER * self._workers()))
                self._points, self._flying = points, {self._send(points[part]): part for part in parts}
            while self._flying:
                done = wait(self._flying, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done
                for future in sorted(done, key=_has_failed):  # The others' answers are kept.
                    yield self._flying.pop(future), future.result()
                if pause():
                    return
        except (Exception, CancelledError) as error:
            if not self._request.is_set():  # A signal to the whole group of processes also ends the workers.
                cause = f"{type(error).__name__}: {error}".partition("\n")[0].rstrip(": .")
                yield rows, Fault(f"gave no answer, as a worker has died or cannot be reached ({cause})", error)


def _has_failed(future: Future) -> bool:
    return future.cancelled() or future.exception() is not None or isinstance(future.result(), Fault)


@contextmanager
def evaluator(fitness: Fitness, where: Placement, request: StopRequest) -> Iterator[Evaluator]:
    """A cluster is reached, and the function is pickled, before anything is written. No worker outlives this."""
    if where.cluster is None and (where.workers or 1) == 1:
        with threadpool_limits(where.threads) if where.threads else nullcontext():
            yield Here(fitness, request)
        return
    try:
        pickled = cloudpickle.dumps(fitness)
    except Exception as error:
        raise InputError(
            f"The fitness cannot be sent to other processes: {error}. Let it open files, locks and connections when it "
            "is called, or leave out workers= and cluster=."
        ) from None
    place = _on_this_machine if where.cluster is None else _on_cluster
    with place(secrets.token_hex(16), pickled, where) as (send, workers):
        yield Elsewhere(send, workers, request)


_Place: TypeAlias = Iterator[tuple[Callable[[np.ndarray], Future], Callable[[], int]]]


@contextmanager
def _on_this_machine(token: str, pickled: bytes, where: Placement) -> _Place:
    """Unlike the standard library's, these processes do not run the user's script again."""
    import loky

    start, threads = (token, pickled, os.getpid()), dict.fromkeys(_THREAD_COUNTS, str(where.threads or 1))
    pool = loky.ProcessPoolExecutor(where.workers, initializer=start_worker, initargs=start, env=threads)
    try:
        yield partial(pool.submit, losses_in_worker, token, None), lambda: where.workers or 1
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _on_cluster(token: str, pickled: bytes, where: Placement) -> _Place:
    from evogi.cluster import connect, hang_up, submit

    client = connect(str(where.cluster))

    def workers() -> int:
        if not (threads := sum(client.nthreads().values())):
            logger.warning("The cluster at %s has no workers. Waiting for some.", where.cluster)
        return where.workers or max(1, threads)

    try:
        # It is sent once, as a task: unlike scattered data, that outlives the workers that hold it.
        sent = submit(client, copy.copy, "fitness", pickled)
        executor = client.get_executor(pure=False)
        yield partial(executor.submit, losses_in_worker, token, sent), workers
    finally:
        hang_up(client)
