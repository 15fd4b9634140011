"""metrics.jsonl and run.log, which are written through the same hooks as a user's own logger would be."""

import json
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from evogi.errors import EvogiError
from evogi.hookspecs import hookimpl
from evogi.store.files import write_bytes
from evogi.store.result import Result

METRICS_FORMAT = 1
METRICS, LOG = "metrics.jsonl", "run.log"

logger = logging.getLogger("evogi.run")
logger.setLevel(logging.INFO)


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @hookimpl
    def evogi_started(self, config: Any, history: list[dict[str, Any]]) -> None:
        # Rows written after the checkpoint will come again, so the file goes back to what the checkpoint knows.
        write_bytes(self._folder / METRICS, b"".join(map(_line, history)))
        parts = f"task={config.task.name} model={config.model.name} learner={config.learner.name}"
        logger.info("%s: %s %s", self._folder, "resumed" if history else "started", parts)

    @hookimpl
    def evogi_measured(self, row: dict[str, Any]) -> None:
        try:
            with (self._folder / METRICS).open("ab") as file:
                file.write(_line(row))
        except OSError as error:
            raise EvogiError(
                f"Cannot write {self._folder / METRICS}: {error.strerror}. The checkpoint is intact."
            ) from None

    @hookimpl
    def evogi_stage_passed(self, progress: Any) -> None:
        logger.info("%s: passed stage %d after %d steps", self._folder, progress.stage, progress.steps)

    @hookimpl
    def evogi_finished(self, result: Result) -> None:
        logger.info("%s: stopped (%s) after %d steps, %.2f s", self._folder, result.stop, result.steps, result.seconds)


def _line(row: dict[str, Any]) -> bytes:
    return json.dumps({"format": METRICS_FORMAT, **row}).encode() + b"\n"


class _RunLog(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the checkpoint."""


@contextmanager
def logging_to(folder: Path) -> Iterator[None]:
    """Copy this thread's log records, warnings among them, to run.log."""
    handler = _RunLog(folder / LOG, encoding="utf-8", delay=True, errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    thread = threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread)
    root = logging.getLogger()
    # With a handler of ours in place, Python would stop showing warnings to a program that has set up none.
    added = [handler] if root.handlers or logging.lastResort is None else [handler, logging.lastResort]
    for each in added:
        root.addHandler(each)
    try:
        yield
    finally:
        for each in added:
            root.removeHandler(each)
        with suppress(OSError):
            handler.close()
