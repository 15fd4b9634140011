"""The strings on which a report tries a run's network."""

import bisect

import numpy as np

from evogi.engine.saved import Run
from evogi.errors import InputError
from evogi.samples import Sample
from evogi.tasks import Task


def training(run: Run) -> Sample:
    """The strings of the last stage that the network passes, or of the first."""
    return run.task.training(_reached(run), run.seed)


def seen(run: Run) -> Sample:
    """All that its machine can have been trained on: the strings of the stage after the last that it passes."""
    stages = run.task.stages()
    passed = stages[-1] if "inference" in run.options or not run.result else run.result.stage
    return run.task.training(stages[min(bisect.bisect(stages, passed), len(stages) - 1)], run.seed)


def further(run: Run) -> Sample | None:
    """The strings of a stage twice as far on, for a task whose curriculum can be extended."""
    task, reached = run.task, _reached(run)
    try:
        raised = task.parse(task.table() | {option: 2 * getattr(task, option) for option in task.raisable})
    except InputError:
        raised = task
    stage = _stage_up_to(raised, 2 * reached)
    return raised.training(stage, run.seed) if task.raisable and stage > reached else None


def thinned(run: Run, sample: Sample, symbols: int) -> Sample:
    """Part of `sample`, of about so many symbols at most: the start of a stream, or else strings from all over."""
    sizes = sample.lengths + 1
    rows = np.arange(len(sample))
    if not run.task.shown.is_stream:
        rows = np.random.default_rng(0).permutation(rows[sizes <= symbols])
    return sample.take(np.sort(rows[np.cumsum(sizes[rows]) <= symbols]))


def _reached(run: Run) -> int:
    return _stage_up_to(run.task, run.result.stage if run.result else 0)


def _stage_up_to(task: Task, limit: int) -> int:
    stages = task.stages()
    return stages[max(0, bisect.bisect(stages, limit) - 1)]
