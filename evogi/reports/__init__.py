"""Reports: one self-contained HTML page for a run or a sweep, with each figure also as a file."""

from collections.abc import Iterable
from pathlib import Path

from evogi import api
from evogi.errors import InputError
from evogi.reports.drawing import house_style
from evogi.reports.run_page import run_page
from evogi.reports.sweep_page import sweep_page
from evogi.store.folder import SWEEP
from evogi.sweeps.saved import Sweep

REPORT = "report.html"


def report(folder: str | Path, /, *, out: str | Path | None = None, plugins: Iterable[object] = ()) -> Path:
    """Write the report of a run or a sweep, and return its path.

    `out` is an .html file or a folder; by default, the page goes into `folder`. Its figures go beside it.
    """
    folder = Path(folder)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name the folder of a run or of a sweep.")
    target = Path(out or folder)
    target = target if out and target.suffix.lower() in (".html", ".htm") else target / REPORT
    with house_style():
        is_sweep = (folder / SWEEP).is_file()
        page = sweep_page(Sweep.open(folder)) if is_sweep else run_page(api.load(folder, plugins=plugins))
        page.save(target)
    return target
