"""Accuracy by length for a run, or for each setting of a sweep."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evogi.engine.saved import Run
from evogi.errors import InputError
from evogi.registry import Registry
from evogi.reports.figures import Chart, csv_text, format_of, write_figure
from evogi.reports.lengths.chart import CURVES_IN_A_PANEL, MOST_PANELS, length_chart
from evogi.reports.lengths.options import LengthOptions
from evogi.reports.lengths.settings import Setting, rows_of
from evogi.reports.lengths.trials import Subject, Trial, Watch, check_work, examine, examiner_for
from evogi.store.folder import SWEEP
from evogi.sweeps.grid import label
from evogi.sweeps.saved import Sweep
from evogi.wording import counted

_EXTRACTED = (
    "The accuracy by length is that of what was extracted from the network. For the network's, add use=network."
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class LengthAccuracy:
    """What `accuracy_by_length` found."""

    _settings: list[Setting]
    _over_seeds: bool

    def rows(self) -> list[dict[str, Any]]:
        """One for each length, and in a sweep for each setting. `pandas.DataFrame` takes them."""
        return rows_of(self._settings, self._over_seeds)

    def csv(self) -> str:
        rows = self.rows()
        return csv_text([list(rows[0]), *(list(row.values()) for row in rows)])

    def save(self, path: str | Path) -> Path:
        """Write the figure to a .pdf, .svg or .png file, or the rows to a .csv file."""
        format = format_of(path, required=True)
        write_figure(Path(path), self.csv().encode() if format == "csv" else self.chart().content(format))
        return Path(path)

    def chart(self) -> Chart:
        if not (chart := length_chart(self._settings, self._over_seeds)):
            raise InputError("The language has no member of any of these lengths, so there is no curve to draw.")
        if len(self._settings) > (most := CURVES_IN_A_PANEL * MOST_PANELS):
            logger.warning("The figure has the first %d of %d settings.", most, len(self._settings))
        return chart

    def _repr_svg_(self) -> str | None:
        chart = length_chart(self._settings, self._over_seeds)
        return chart.svg.decode() if chart else None


def accuracy_by_length(
    folder: str | os.PathLike[str], /, lengths: str | Iterable[int], *, plugins: Iterable[object] = (), **options: Any
) -> LengthAccuracy:
    """Try a run, or every run of a sweep, on fresh members and near misses of each length.

    The options are `strings`, of each kind and length; `use`; and `target`, a machine's file to draw them from.
    """
    given = {key: str(value) if isinstance(value, Path) else value for key, value in options.items()}
    return measured(Path(folder), LengthOptions.parse(given | {"lengths": lengths}), Registry(plugins))


def measured(folder: Path, options: LengthOptions, registry: Registry, watch: Watch = iter) -> LengthAccuracy:
    if (folder / SWEEP).is_file():
        sweep = Sweep.open(folder)
        return of_sweep(sweep, ended(sweep), options, registry, watch)
    check_work(1, options)
    subject = Subject(Run(folder, registry), options)
    trials = examine([subject], examiner_for(subject, options, registry), options.lengths, watch)
    if subject.stands_in:
        logger.warning(_EXTRACTED)
    return LengthAccuracy([Setting({}, np.array(options.lengths), trials)], False)


def ended(sweep: Sweep) -> list[int]:
    """The runs that have a result, solved or not."""
    return [index for index in sweep.begun() if sweep.row(index).result]


def of_sweep(
    sweep: Sweep, runs: list[int], options: LengthOptions, registry: Registry, watch: Watch = iter
) -> LengthAccuracy:
    """A run that cannot be tried is left out, with a warning."""
    check_work(len(runs), options)
    peers: dict[str, list[int]] = defaultdict(list)  # Runs with one task and one seed share their strings.
    for index in runs:
        table = sweep.grid.options(index)
        peers[label([table.get("task"), table.get("seed"), table.get("init")])].append(index)
    trials: dict[int, Trial] = {}
    faults: list[InputError] = []
    groups, extracted = list(peers.values()), False
    for number in watch(range(len(groups))):
        subjects = {}
        for index in groups[number]:
            try:
                subject = Subject(Run(sweep.run_folder(index), registry), options)
                examiner, subjects[index] = examiner_for(subject, options, registry), subject
            except InputError as error:
                faults.append(error)
        extracted |= any(subject.stands_in for subject in subjects.values())
        if subjects:
            trials |= zip(subjects, examine([*subjects.values()], examiner, options.lengths, iter), strict=True)
    if not trials:
        raise faults[0] if faults else InputError(f"No run of {sweep.folder} has ended. Go on with `evogi resume`.")
    if faults:
        logger.warning("lengths= leaves out %s. The first: %s", counted(len(faults), "run"), faults[0])
    if extracted:
        logger.warning(_EXTRACTED)
    settings = [
        Setting(
            {key: label(value) for key, value in sweep.grid.setting(first).items()},
            np.array(options.lengths),
            [trials[index] for index in indices],
        )
        for first, indices in sweep.grid.by_setting(sorted(trials)).items()
    ]
    return LengthAccuracy(settings, True)
