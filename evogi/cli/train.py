"""`evogi run` and `evogi resume`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from evogi.cli.arguments import Folder, Plugins, Words, leading_file
from evogi.errors import InputError
from evogi.tables import from_words

if TYPE_CHECKING:
    from evogi.store.result import Result


def run(words: Words = None, plugins: Plugins = None) -> None:
    """Train a network in a new run folder.

    The first argument may be a TOML file or a recipe's name. The others are options, which `evogi list` describes:

    evogi run task=anbncn task.depth=20 learner=cmaes budget.seconds=30
    """
    from evogi import api

    recipe, words = leading_file(words or [])
    options = _options(words)
    watch(lambda watchers: api.run(recipe, plugins=watchers, **options), plugins or [])


def resume(folder: Folder, words: Words = None, plugins: Plugins = None) -> None:
    """Go on from a run's last checkpoint.

    It takes budget.seconds and budget.steps (totals for the run), task.depth and threads.
    """
    from evogi import api

    changes = _options(words or [])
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
        raise typer.Exit(130) from None
    print_summary(result, plugins)


def _options(words: list[str]) -> dict[str, str]:
    options = from_words(words)
    if "plugins" in options or "plugin" in options:
        raise InputError("A plugin is no option. Did you mean --plugin FILE.py?")
    return options
