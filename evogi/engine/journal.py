"""metrics.jsonl and run.log are written through the same hooks as a user's own logger would be."""

import json
import logging
from pathlib import Path
from typing import Any

from evogi.errors import EvogiError
from evogi.hookspecs import hookimpl
from evogi.progress import Progress, Setup, parts_of
from evogi.store.files import write_bytes
from evogi.store.journal import METRICS, METRICS_FORMAT
from evogi.store.result import Result

logger = logging.getLogger("evogi.run")
logger.setLevel(logging.INFO)


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder, self._metrics = folder, folder / METRICS

    @hookimpl
    def evogi_started(self, config: Setup, history: list[dict[str, Any]]) -> None:
        # Rows written after the checkpoint will come again, so the file goes back to what the checkpoint knows.
        write_bytes(self._folder / METRICS, b"".join(map(_line, history)))
        logger.info("%s: %s %s", self._folder, "resumed" if history else "started", parts_of(config))

    @hookimpl
    def evogi_measured(self, row: dict[str, Any]) -> None:
        try:
            with self._metrics.open("ab") as file:
                file.write(_line(row))
        except OSError as error:
            raise EvogiError(
                f"Cannot write {self._folder / METRICS}: {error.strerror}. The checkpoint is intact."
            ) from None

    @hookimpl
    def evogi_stage_passed(self, progress: Progress) -> None:
        logger.info("%s: passed stage %d after %d steps", self._folder, progress.stage, progress.steps)

    @hookimpl
    def evogi_finished(self, result: Result) -> None:
        logger.info("%s: stopped (%s) after %d steps, %.2f s", self._folder, result.stop, result.steps, result.seconds)


def _line(row: dict[str, Any]) -> bytes:
    return json.dumps({"format": METRICS_FORMAT, **row}).encode() + b"\n"
