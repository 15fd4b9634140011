"""One call of the user's function, here or in a worker, and what is wrong with it if anything is."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import cloudpickle
import numpy as np

Fitness: TypeAlias = Callable[[np.ndarray], Any]

_LONGEST_MESSAGE = 500
_loaded: dict[str, Fitness] = {}
"""In a worker, the fitness of the run that it last worked for, under that run's token."""
_sent: dict[str, bytes] = {}
"""In a worker on this machine, the pickle that it was started with."""


class Fault(NamedTuple):
    reason: str
    """What the fitness did, to follow the words "The fitness"."""
    error: BaseException | None = None
    trace: str = ""
    """From a worker, in place of an exception that might not travel."""


def losses_of(fitness: Fitness, points: np.ndarray) -> np.ndarray | Fault:
    """A float64 for each row, which is infinity wherever the answer is not finite."""
    try:
        answer = fitness(points.copy())
    except (Exception, SystemExit) as error:
        return Fault(f"raised {_described(error)}", error)
    try:
        losses = np.asarray(np.ma.filled(answer * 1.0, np.nan) if np.ma.isMaskedArray(answer) else answer)
    except Exception as error:  # A ragged list, or a tensor that will not be converted.
        return Fault(
            f"returned a {type(answer).__name__} that is no array of numbers ({error}). {_wanted(points)}", error
        )
    if losses.dtype.kind not in "biuf":
        return Fault(f"returned {answer!r:.60}, which is no array of real numbers. {_wanted(points)}")
    if losses.shape != (len(points),):
        return Fault(f"returned {f'the shape {losses.shape}' if losses.ndim else 'a single number'}. {_wanted(points)}")
    losses = losses.astype(np.float64)
    losses[~np.isfinite(losses)] = np.inf
    return losses


def losses_in_worker(token: str, pickled: bytes | None, points: np.ndarray) -> np.ndarray | Fault:
    """Likewise for a function that this run's own process has pickled."""
    if (fitness := _loaded.get(token)) is None:
        try:
            fitness = cloudpickle.loads(pickled or _sent[token])
        except Exception as error:
            return Fault(f"cannot be loaded in a worker: {_described(error)}", None, traceback.format_exc())
        _loaded.clear()
        _loaded[token] = fitness
    answer = losses_of(fitness, points)
    if isinstance(answer, Fault) and answer.error:
        return Fault(answer.reason, None, "".join(traceback.format_exception(answer.error)))
    return answer


def start_worker(token: str, pickled: bytes, parent: int) -> None:
    """Ctrl-C is left to the run's own process, and a worker does not outlive that."""
    _sent[token] = pickled
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, args=(parent,), daemon=True).start()


def _die_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _wanted(points: np.ndarray) -> str:
    return f"Given the shape {points.shape}, it should return a loss for each row, in the shape ({len(points)},)"


def _described(error: BaseException) -> str:
    place = traceback.extract_tb(error.__traceback__)[1:][-1:]
    where = "".join(f", at line {frame.lineno} of {frame.filename}" for frame in place)
    return f"{type(error).__name__}: {str(error)[:_LONGEST_MESSAGE]}".rstrip(": .") + where
