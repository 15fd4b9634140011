"""A run's two logs, which grow between checkpoints: metrics.jsonl and run.log."""

import json
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

METRICS_FORMAT = 1
METRICS, LOG = "metrics.jsonl", "run.log"


def read_history(folder: Path) -> list[dict[str, Any]]:
    """The rows of metrics.jsonl, but for any that a kill has cut short."""
    rows = []
    with suppress(FileNotFoundError), (folder / METRICS).open("rb") as file:
        for line in file:
            with suppress(ValueError, RecursionError):
                if isinstance(row := json.loads(line), dict):
                    rows.append({key: value for key, value in row.items() if key != "format"})
    return rows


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
