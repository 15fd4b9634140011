"""Progress on standard error: a live bar on a terminal, and plain lines elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from evogi.hookspecs import hookimpl
from evogi.progress import Progress, Setup, opening, share_done, status

if TYPE_CHECKING:
    import rich.progress

_SECONDS_BETWEEN_LINES = 2.0


class Lines:
    def __init__(self) -> None:
        self._due = 0.0

    @hookimpl
    def evogi_started(self, config: Setup, folder: Path) -> None:
        print(opening(config, folder), file=sys.stderr, flush=True)

    @hookimpl
    def evogi_progress(self, progress: Progress) -> None:
        if progress.seconds >= self._due:
            self._due = progress.seconds + max(_SECONDS_BETWEEN_LINES, progress.seconds / 20)
            print(status(progress), file=sys.stderr, flush=True)


def live_bar() -> "rich.progress.Progress":
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.SpinnerColumn(), bars.BarColumn(20), bars.TextColumn("{task.description}", markup=False))
    return bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


class Bar:
    def __init__(self) -> None:
        self.live = live_bar()
        self._row = self.live.add_task("starting; kernels compile once for each model and learner", total=1)

    @hookimpl
    def evogi_started(self, config: Setup, folder: Path) -> None:
        print(opening(config, folder), file=sys.stderr)
        self._setup = config
        self.live.start()

    @hookimpl
    def evogi_progress(self, progress: Progress) -> None:
        self.live.update(self._row, completed=share_done(self._setup, progress), description=status(progress))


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
