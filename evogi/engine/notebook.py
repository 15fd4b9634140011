"""What a Jupyter notebook is shown. IPython is never imported: where there is a kernel, it is there already."""

import base64
import html
import sys
import time
from pathlib import Path
from typing import Any

from evogi.errors import printable
from evogi.hookspecs import hookimpl
from evogi.progress import Progress, Setup, opening, share_done, status
from evogi.store.result import Result

_SECONDS_BETWEEN_UPDATES = 0.25


def in_notebook() -> bool:
    return hasattr(_shell(), "kernel")


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def card(text: str, svg: bytes | None = None) -> str:
    """HTML in which users' text stays text: a notebook typesets nothing in `pre`, and runs nothing in an image."""
    source = svg and f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    picture = f'<img src="{source}" alt="" style="max-width: 100%; background: white">' if svg else ""
    return f'<div><pre style="white-space: pre-wrap">{html.escape(printable(text))}</pre>{picture}</div>'


class Gauge:
    """A bar and a line of text. A cell has just one, however many runs it makes."""

    _shown: tuple[object, Any] = (None, None)
    """The count of the last cell to have one, and the handle of its output."""

    def __init__(self) -> None:
        self._due = 0.0

    def show(self, text: str, done: float, *, surely: bool = False) -> None:
        if not surely and time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        bundle = {"text/plain": printable(text), "text/html": f'<progress value="{done:.3f}"></progress>{card(text)}'}
        if Gauge._shown[0] == (cell := _shell().execution_count):
            Gauge._shown[1].update(bundle, raw=True)
        else:
            Gauge._shown = cell, sys.modules["IPython.display"].display(bundle, raw=True, display_id=True)


class RunGauge(Gauge):
    @hookimpl
    def evogi_started(self, config: Setup, folder: Path) -> None:
        self._setup, self._opening = config, opening(config, folder)
        self.show(self._opening, 0.0, surely=True)

    @hookimpl
    def evogi_progress(self, progress: Progress) -> None:
        self._done = share_done(self._setup, progress)
        self.show(f"{self._opening}\n{status(progress)}", self._done)

    @hookimpl
    def evogi_finished(self, result: Result) -> None:
        ending = "interrupted" if result.stop == "interrupted" else f"ended ({result.stop})"
        done = getattr(self, "_done", 0.0) if result.stop == "interrupted" else 1.0
        self.show(f"The run in {result.folder} is saved: {ending} after {result.seconds:.1f} s", done, surely=True)
