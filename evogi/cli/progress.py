"""Progress on standard error: a live bar on a terminal, and plain lines elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import progress as bars
from rich.console import Console

from evogi.errors import printable
from evogi.hookspecs import hookimpl
from evogi.progress import Progress, Setup, parts_of

_SECONDS_BETWEEN_LINES = 2.0


def _opening(config: Setup, folder: Path) -> str:
    parts = parts_of(config)
    if "inference" in config.table():
        parts = "Looking for a machine (the first search compiles, for half a minute or so)"
    return printable(f"{parts} in {folder}")


def _status(now: Progress) -> str:
    counts = "".join(f"{count:,} {name}, " for name, count in now.counts.items())
    if best := now.best:
        sizes = "".join(f"{name} {size}, " for name, size in best.machine.sizes().items())
        fit = f"{best.machine.kind}, {sizes}exceptions {best.errors}, {best.bits:.0f} bits"
        return f"best so far: {fit}, by {best.methods[0]}; {counts}{now.seconds:.1f} s"
    stage = f"stage {now.stage} of {now.final_stage}, " if now.final_stage > 1 else ""
    work = counts or f"{now.steps:.2g} steps, "
    return f"{stage}loss {now.loss:.3g}, {work}{now.restarts} restarts, {now.seconds:.1f} s"


class Lines:
    def __init__(self) -> None:
        self._due = 0.0

    @hookimpl
    def evogi_started(self, config: Setup, folder: Path) -> None:
        print(_opening(config, folder), file=sys.stderr, flush=True)

    @hookimpl
    def evogi_progress(self, progress: Progress) -> None:
        if progress.seconds >= self._due:
            self._due = progress.seconds + max(_SECONDS_BETWEEN_LINES, progress.seconds / 20)
            print(_status(progress), file=sys.stderr, flush=True)


def live_bar() -> bars.Progress:
    columns = (bars.SpinnerColumn(), bars.BarColumn(20), bars.TextColumn("{task.description}", markup=False))
    return bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


class Bar:
    """It fills as the stages are passed or as the budget is spent, whichever is further along."""

    def __init__(self) -> None:
        self.live = live_bar()
        self._row = self.live.add_task("compiling, which is needed once for each model and learner", total=1)

    @hookimpl
    def evogi_started(self, config: Setup, folder: Path) -> None:
        print(_opening(config, folder), file=sys.stderr)
        self._budget = config.budget.table()
        self.live.start()

    @hookimpl
    def evogi_progress(self, progress: Progress) -> None:
        pairs = [(part, self._budget.get(name)) for name, part in progress.spent.items()]
        done = max(part / whole for part, whole in [*pairs, (progress.stage, progress.final_stage)] if whole)
        self.live.update(self._row, completed=min(done, 0.999), description=_status(progress))


@contextmanager
def display() -> Iterator[object]:
    if not sys.stderr.isatty():
        yield Lines()
        return
    bar = Bar()
    try:
        yield bar
    finally:
        bar.live.stop()
