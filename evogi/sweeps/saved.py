"""A sweep's folder: its grid in sweep.json, a folder for each run, and results.csv."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

from evogi.engine.notebook import card
from evogi.errors import InputError
from evogi.options import Options
from evogi.store.files import read_json, write_bytes, write_json
from evogi.store.folder import SWEEP, read_config
from evogi.store.result import Result, read_result
from evogi.sweeps.alignment import aligned
from evogi.sweeps.deadline import Deadline
from evogi.sweeps.grid import MAX_RUNS, Grid
from evogi.sweeps.inputs import Digests
from evogi.sweeps.rates import Rate, Row, headline, rate, table
from evogi.sweeps.results_file import RESULTS, record, write_rows

SWEEP_FORMAT = 2
FAILURE = "error.txt"
MAX_LISTED_WITHOUT_FOLDERS = 10_000
"""If more runs than this have not begun, results.csv leaves them out."""

_RUN_PREFIX = "run-"
_MOST_SETTINGS_IN_A_NOTEBOOK = 100


class _Saved(Options):
    format: int
    recipe: dict[str, Any]
    fixed: dict[str, Any]
    axes: dict[str, list[Any]]
    directory: str
    budget: dict[str, Any] | None = None
    digests: dict[str, str | None] | None = None


@dataclass(frozen=True)
class Sweep:
    """A sweep on disk. It keeps nothing of its runs in memory, and reads their folders afresh at each call."""

    folder: Path
    grid: Grid
    budget: dict[str, Any] | None = None
    """The budget that `resume` has given every run, in place of the grid's."""
    digests: Digests | None = None
    """Those of the files that its runs read. Format 1 has none."""
    results_file: Path | None = field(default=None, compare=False)
    """Where the call that returned this sweep left an up-to-date table of its runs, if it could."""

    def __fspath__(self) -> str:
        """So that whatever takes a sweep's folder takes the sweep."""
        return str(self.folder)

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not (folder / SWEEP).is_file():
            raise InputError(f"{folder} is not a sweep's folder: it has no {SWEEP}.")
        content = read_json(folder / SWEEP, SWEEP_FORMAT)
        try:
            saved = _Saved.parse(content)
            grid = Grid(saved.recipe, saved.fixed, saved.axes, saved.directory)
            if not 1 <= grid.__len__() <= MAX_RUNS:  # len() overflows on a large enough number.
                raise InputError(f"A sweep has from 1 to {MAX_RUNS:,} runs.")
        except InputError as error:
            raise InputError(f"{folder / SWEEP} is damaged: {error}") from None
        return cls(folder, grid, saved.budget, saved.digests)

    def save(self) -> None:
        content = {"format": SWEEP_FORMAT, **vars(self.grid), "budget": self.budget, "digests": self.digests}
        write_json(self.folder / SWEEP, content)

    def run_folder(self, index: int) -> Path:
        return self.folder / self._name(index)

    def _name(self, index: int) -> str:
        return f"{_RUN_PREFIX}{index + 1:0{self._digits}}"

    @cached_property
    def _digits(self) -> int:
        return max(3, len(str(len(self.grid))))

    def begun(self, deadline: Deadline | None = None) -> list[int]:
        """The runs that have folders, in order. It takes one listing of the sweep's folder."""
        size, found = len(self.grid), []
        with os.scandir(self.folder) as entries:
            for entry in (deadline or Deadline()).limit(entries):
                number = entry.name.removeprefix(_RUN_PREFIX)
                if number.isdecimal() and 0 <= (index := int(number) - 1) < size and entry.name == self._name(index):
                    found.append(index)
        return sorted(found)

    def row(self, index: int) -> Row:
        folder, point = self.run_folder(index), self.grid.point(index)
        if result := self._finished(folder):
            return Row(folder, point, result)
        if (folder / FAILURE).is_file():
            return Row(folder, point, error=(folder / FAILURE).read_text("utf-8", "replace").strip())
        return Row(folder, point)

    def _finished(self, folder: Path) -> Result | None:
        try:
            result = read_result(folder)
            if not result or (self.budget and read_config(folder).get("budget") != self.budget):
                return None
        except InputError:  # A damaged result is no failure of the run: `resume` rebuilds it from the checkpoint.
            return None
        return None if result.stop == "interrupted" else result

    def rows(self) -> Iterator[Row]:
        """Every run, in the order of results.csv."""
        return self._rows(range(len(self.grid)), set(self.begun()))

    def _rows(self, indices: Iterable[int], begun: set[int]) -> Iterator[Row]:
        for index in indices:
            yield self.row(index) if index in begun else Row(self.run_folder(index), self.grid.point(index))

    def records(self) -> list[dict[str, Any]]:
        """The rows of results.csv with their types, for `pandas.DataFrame`. What a run lacks is None."""
        rows = list(self.rows())
        metrics = dict.fromkeys(name for row in rows if row.result for name in row.result.metrics)
        return [record(row, metrics) for row in rows]

    def rates(self) -> Iterator[Rate]:
        """The success rate and cost of each setting, over its seeds."""
        begun = self.grid.by_setting(self.begun())
        for first in range(0, len(self.grid), self.grid.seeds):
            yield rate(self.grid.setting(first), map(self.row, begun.get(first, ())))

    def _repr_html_(self) -> str:
        rates = list(islice(self.rates(), _MOST_SETTINGS_IN_A_NOTEBOOK))
        lines, settings = aligned(table(rates), len(rates[0].setting)), len(self.grid) // self.grid.seeds
        whole = len(rates) == settings
        lines.append(headline(rates, len(self.grid)) if whole else f"These are {len(rates)} of {settings:,} settings.")
        return card("\n".join([*lines, f"Saved in {self.folder}"]))

    def write_results(self, name: str = RESULTS, deadline: Deadline | None = None) -> None:
        begun = self.begun(deadline)
        listed = range(len(self.grid)) if len(self.grid) - len(begun) <= MAX_LISTED_WITHOUT_FOLDERS else begun
        write_rows(self.folder / name, self.grid.axes, self._rows(listed, set(begun)), deadline or Deadline())


def record_failure(folder: Path, reason: str) -> None:
    folder.mkdir(exist_ok=True)
    write_bytes(folder / FAILURE, f"{reason}\n".encode(errors="backslashreplace"))
