"""`evogi run` and `evogi resume`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from evogi.cli.arguments import DryRun, Folder, Plugins, Words, leading_file, own_keys_refused
from evogi.cli.sweep import watch_sweep
from evogi.errors import InputError
from evogi.tables import from_words, overlay

if TYPE_CHECKING:
    from evogi.store.result import Result


def run(words: Words = None, plugins: Plugins = None, dry_run: DryRun = False) -> None:
    """Train a network in a new run folder.

    The first argument may be a TOML file or a recipe's name. The others are options, which `evogi list` describes:

    evogi run task=anbncn task.depth=20 learner=cmaes budget.seconds=30
    """
    from evogi import api

    recipe, words = leading_file(words or [])
    options = own_keys_refused(from_words(words))
    if dry_run:
        from evogi.cli.dry_run import print_options
        from evogi.store.recipes import read_options

        below = read_options(recipe) if recipe else {}
        print_options(overlay(below, options), {"command line": options, str(recipe): below}, plugins or [])
    else:
        watch(lambda watchers: api.run(recipe, plugins=watchers, **options), plugins or [])


def resume(folder: Folder, words: Words = None, plugins: Plugins = None) -> None:
    """Go on from a run's last checkpoint, or finish a sweep.

    It takes budget.seconds and budget.steps (totals for a run); for a run, task.depth, inference.patience and
    threads; and for a sweep, workers and cluster. A run on a black box needs function=MODULE:FUNCTION or
    function=FILE.onnx, and takes budget.queries.
    """
    from evogi import api
    from evogi.store.folder import SWEEP

    changes = own_keys_refused(from_words(words or []))
    if (folder / SWEEP).is_file():
        from evogi.sweeps.runner import resume_sweep

        watch_sweep(partial(resume_sweep, folder, **changes), plugins or [])
    else:
        if "function" in changes:
            from evogi.queries.importing import box_named

            if (box := box_named(changes["function"])) is None:
                raise InputError(f"function={changes['function']}: it should be MODULE:FUNCTION or FILE.onnx.")
            changes["function"] = box
        watch(lambda watchers: api.resume(folder, plugins=watchers, **changes), plugins or [])


def watch(train: "Callable[[list[object]], Result]", plugins: list[Path]) -> None:
    """Call `train` with the plugins and a progress display, then print the summary."""
    from evogi.cli.progress import display
    from evogi.cli.summary import print_summary
    from evogi.engine.interruption import Interrupted

    try:
        with display() as watcher:
            result = train([*plugins, watcher])
    except Interrupted as interruption:
        print_summary(interruption.result, plugins)
        raise typer.Exit(130 if interruption.result.stop == "interrupted" else 0) from None
    print_summary(result, plugins)
