"""`evogi sweep`, and what `evogi resume` does for one."""

import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import typer

from evogi.cli.arguments import Plugins, Words, leading_file, own_keys_refused
from evogi.errors import EvogiError, printable
from evogi.sweeps.words import varied_words

if TYPE_CHECKING:
    from evogi.sweeps.runner import ProgressCallback, SweepProgress
    from evogi.sweeps.saved import Sweep
    from evogi.sweeps.summary import Summary

_SECONDS_BETWEEN_LINES = 2.0
_SECONDS_TO_SUMMARISE = 1.7
"""Counted from a signal. A sweep with more runs than can be read by then gets no table."""


def sweep(words: Words = None, plugins: Plugins = None) -> None:
    """Make a run for every combination of some options, and compare them.

    The first argument may be a TOML file or a recipe's name, whose lists are varied. The others are options as for
    `evogi run`, with lists and ranges. workers=N sets how many run at once; cluster=tcp://HOST:PORT uses Dask.

    evogi sweep task=anbncn learner=anneal,juggle seed=1..20 budget.steps=1e9
    """
    from evogi.sweeps import runner

    recipe, words = leading_file(words or [])
    options = own_keys_refused(varied_words(words))
    watch_sweep(partial(runner.sweep, recipe, **options), plugins or [])


def watch_sweep(start: "Callable[..., Sweep]", plugins: list[Path]) -> None:
    """Call `start` with the plugins and a progress display, then print the table."""
    import scipy.special  # noqa: F401 - the table needs it, and after a signal there is no time to load it.

    from evogi.sweeps.runner import SweepInterrupted
    from evogi.sweeps.summary import summarise

    try:
        with _bar() if sys.stderr.isatty() else _lines() as show:
            finished = start(plugins=plugins, progress=show)
    except SweepInterrupted as interruption:
        _print_interrupted(interruption.sweep, _SECONDS_TO_SUMMARISE - interruption.seconds_to_stop, plugins)
        raise typer.Exit(130) from None
    summary = summarise(finished)
    _print_summary(finished, summary, plugins)
    if summary.totals.failed == len(finished.grid):
        raise EvogiError(f"Every run failed. The first: {finished.row(0).error}")


@contextmanager
def _lines() -> "Iterator[ProgressCallback]":
    began, due, waiting = time.monotonic(), 0.0, False

    def show(now: "SweepProgress") -> None:
        nonlocal due, waiting
        if (seconds := time.monotonic() - began) >= due or now.ended == now.total or now.waiting != waiting:
            due, waiting = seconds + max(_SECONDS_BETWEEN_LINES, seconds / 20), now.waiting
            print(now.status(), file=sys.stderr, flush=True)

    yield show


@contextmanager
def _bar() -> "Iterator[ProgressCallback]":
    from evogi.engine.terminal import live_bar

    with live_bar() as live:
        row = live.add_task("checking the options", total=None)
        yield lambda now: live.update(row, completed=now.ended, total=now.total, description=now.status())


def _print_interrupted(swept: "Sweep", seconds: float, plugins: list[Path]) -> None:
    from evogi.sweeps.deadline import Deadline, OutOfTimeError
    from evogi.sweeps.summary import summarise

    (interrupted := Event()).set()
    try:
        _print_summary(swept, summarise(swept, Deadline(interrupted, seconds)), plugins)
    except OutOfTimeError:
        print("Interrupted, with too many runs to tabulate at once. The report has the table.")
        _print_next_steps(swept, plugins, unfinished=True)


def _print_summary(swept: "Sweep", summary: "Summary", plugins: list[Path]) -> None:
    from evogi.sweeps.alignment import aligned
    from evogi.sweeps.rates import table

    totals, defaults = summary.totals, summary.defaults
    lines = aligned(table(summary.rates), len(summary.rates[0].setting))
    lines += [summary.omission] if summary.omission else []
    if defaults.differences:
        rows = aligned([[each.key, each.describe()] for each in defaults.differences], 2)
        lines += ["", "Defaults that differ between the settings:", *(f"  {row}" for row in rows), *defaults.advice()]
    print(printable("\n".join([*lines, "", totals.headline()])))
    _print_next_steps(swept, plugins, unfinished=totals.runs - totals.failed < totals.size)


def _print_next_steps(swept: "Sweep", plugins: list[Path], *, unfinished: bool) -> None:
    folder = shlex.quote(str(swept.folder))
    loaded = "".join(f" --plugin {shlex.quote(str(plugin))}" for plugin in plugins)
    steps = [f"resume {folder}{loaded}"] * unfinished + [f"report {folder}"]
    lines = [f"Saved in {swept.results_file or swept.folder}", "Try next:", *(f"  evogi {step}" for step in steps)]
    print(printable("\n".join(lines)))
