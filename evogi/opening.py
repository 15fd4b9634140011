"""The part of the Python interface that uses a run. It is quick to import, since it leaves the searches out."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evogi.engine.saved import Run
from evogi.fitness.result import open_run
from evogi.registry import Registry
from evogi.samples.strings import read_as_trained
from evogi.store.result import Result

if TYPE_CHECKING:
    from evogi.scoring.scorer import Scores


def load(path: str | os.PathLike[str], /, *, plugins: Iterable[object] = ()) -> Run:
    """Open a run folder, or the file of a machine: a model.json, an automaton.json, or a DFA in DOT or OpenFst text."""
    return open_run(Path(path), Registry(plugins))


def score(run: str | Path | Result, data: Any, /, *, plugins: Iterable[object] = (), **options: Any) -> "Scores":
    """How likely each case of a file, a table of events or a list of strings is, and which are odd.

    The options are `false_alarms`, `use`, and those for reading a file.
    """
    from evogi.engine.saved_scorer import ScoreOptions, scorer_of

    query, opened = ScoreOptions.parse(options), load(run.folder if isinstance(run, Result) else run, plugins=plugins)
    scorer = scorer_of(opened, query.use)
    return scorer(read_as_trained(data, scorer.predictor.alphabet, opened.origin, query), query.false_alarms)
