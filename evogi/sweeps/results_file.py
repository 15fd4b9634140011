"""results.csv: a row for each run."""

import csv
import io
import json
import tempfile
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path
from typing import Any

from evogi.errors import inert
from evogi.store.files import replacing
from evogi.sweeps.deadline import Deadline
from evogi.sweeps.grid import label
from evogi.sweeps.rates import Row

RESULTS, SPARE_RESULTS = "results.csv", "results-new.csv"

_RESULT_COLUMNS = ("steps", "seconds", "stage", "restarts")
_CLOSING_COLUMNS = ("evidence", "error")
_SPOOLED_BYTES = 2**22


def write_rows(path: Path, keys: Iterable[str], rows: Iterable[Row], deadline: Deadline) -> None:
    """Replace the table at `path`, whose runs vary these `keys`. If the deadline passes, the old one stays."""
    metrics: dict[str, None] = {}
    # The header is known only after the last row. Spooling them reads each run once, and keeps memory flat.
    with tempfile.SpooledTemporaryFile(_SPOOLED_BYTES, "w+", encoding="ascii", dir=str(path.parent)) as spool:
        for row in deadline.limit(rows):
            metrics.update(dict.fromkeys(row.result.metrics if row.result else ()))
            spool.write(json.dumps(list(map(_cell, [*_closing(row).values(), *_values(row, metrics)]))) + "\n")
        header = _header(keys, metrics)
        spool.seek(0)
        with replacing(path) as file:
            text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
            writer = csv.writer(text)
            writer.writerow(map(_cell, [*header, *_CLOSING_COLUMNS]))
            for evidence, error, *cells in map(json.loads, deadline.limit(spool)):
                writer.writerow([*cells, *[""] * (len(header) - len(cells)), evidence, error])
            text.detach()


def record(row: Row, metrics: Iterable[str]) -> dict[str, Any]:
    """A row by the names of its columns. A varied value stays a number if it is one."""
    point = {key: label(value) if isinstance(value, dict | list) else value for key, value in row.point.items()}
    return dict(zip_longest(_header(point, metrics), _values(row, metrics))) | point | _closing(row)


def _header(keys: Iterable[str], metrics: Iterable[str]) -> list[str]:
    header = ["run", *keys, "solved", "stop", *_RESULT_COLUMNS]
    return header + [f"metrics.{name}" if name in (*header, *_CLOSING_COLUMNS) else name for name in metrics]


def _values(row: Row, metrics: Iterable[str]) -> list[Any]:
    if result := row.result:
        figures = [*(getattr(result, name) for name in _RESULT_COLUMNS), *map(result.metrics.get, metrics)]
        outcome = [result.solved, result.stop, *figures]
    else:
        outcome = [None, "pending"] if row.error is None else [False, "failed"]
    return [row.folder.name, *map(label, row.point.values()), *outcome]


def _closing(row: Row) -> dict[str, str | None]:
    return {"evidence": row.result.evidence if row.result else None, "error": row.error}


def _cell(value: Any) -> str:
    return inert("" if value is None else value if isinstance(value, str) else json.dumps(value))
