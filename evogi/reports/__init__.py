"""Reports: one self-contained HTML page for a run or a sweep, with each figure also as a file."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evogi.engine.saved import Run
from evogi.errors import InputError, suggestion
from evogi.fitness.result import EvolvedRun
from evogi.registry import Registry
from evogi.reports.drawing import house_style
from evogi.reports.figures import FORMATS, format_of, write_figure
from evogi.reports.fitness_page import fitness_page
from evogi.reports.lengths.measuring import accuracy_by_length
from evogi.reports.lengths.options import LengthOptions
from evogi.reports.lengths.section import asked_section, usual_section
from evogi.reports.page import Page, Section
from evogi.reports.run_page import run_page
from evogi.reports.sweep_page import sweep_page
from evogi.store.evolved import evolved_folder
from evogi.store.folder import SWEEP
from evogi.sweeps.saved import Sweep

__all__ = ["accuracy_by_length", "report"]

REPORT = "report.html"
_MAIN_FIGURES = ("lengths", "solved", "machine", "automaton", "accuracy")
"""The first of these that a page has is the one to write if none is named."""

logger = logging.getLogger(__name__)


def report(
    folder: str | os.PathLike[str],
    /,
    *,
    out: str | Path | None = None,
    figure: str | None = None,
    formats: str | Iterable[str] = (),
    plugins: Iterable[object] = (),
    **by_length: Any,
) -> Path:
    """Write the report of a run or a sweep, and return its path.

    `out` is an .html file or a folder; by default, the page goes into `folder`. Its figures go beside it, as SVG and in
    any other `formats`. If `out` ends in .pdf, .svg, .png or .csv, it gets just one `figure`, or that one's data.
    `lengths`, and the other options of `accuracy_by_length`, ask for the figure of that.
    """
    folder, others = Path(folder), _formats(formats)
    if unknown := by_length.keys() - LengthOptions.model_fields.keys():
        known = ["out", "figure", "formats", *LengthOptions.model_fields]
        raise InputError(f"Unknown option {min(unknown)!r}. {suggestion(min(unknown), known)}")
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name the folder of a run or of a sweep.")
    format = format_of(out) if out else ""
    if figure is not None and not format:
        raise InputError("figure= needs a file to write: out=FILE.pdf, .svg, .png or .csv.")
    target = Path(out or folder)
    with house_style():
        page = _page(folder, by_length, Registry(plugins))
    if format:
        chosen = page.figures[_chosen(page, figure, target)]
        for each in dict.fromkeys([format, *others]):
            write_figure(target if each == format else target.with_suffix(f".{each}"), chosen.content(each))
        return target
    target = target if out and target.suffix.lower() in (".html", ".htm") else target / REPORT
    page.save(target, others)
    return target


def _formats(given: str | Iterable[str]) -> list[str]:
    formats = [str(word).strip(" .").lower() for word in (given.split(",") if isinstance(given, str) else given)]
    if unknown := [format for format in formats if format not in FORMATS]:
        raise InputError(f"formats= has {unknown[0]!r}. Choose from: {', '.join(FORMATS)}.")
    return formats


def _page(folder: Path, by_length: dict[str, Any], registry: Registry) -> Page:
    if evolved_folder(folder) and not by_length:
        return fitness_page(EvolvedRun(folder, registry))
    sweep = Sweep.open(folder) if (folder / SWEEP).is_file() else None
    lengths: Section | None
    if by_length:
        lengths = asked_section(folder, by_length, registry, sweep is not None)
    else:
        lengths = None if sweep is None else usual_section(sweep, registry)
    return run_page(Run(folder, registry), lengths) if sweep is None else sweep_page(sweep, lengths)


def _chosen(page: Page, figure: str | None, target: Path) -> str:
    """The figure that is named, or else the one that the file is named after, or else the main one."""
    if not (names := list(page.figures)):
        raise InputError("This report has no figures yet.")
    if (name := (target.stem if figure is None else figure).lower()) in names:
        return name
    if figure is not None:
        hint = " It takes lengths=, as in lengths=1..1000." if name == "lengths" else ""
        raise InputError(f"This report has no figure {figure!r}.{hint} It has: {', '.join(names)}.")
    name = next(name for name in (*_MAIN_FIGURES, *names) if name in names)
    if others := [other for other in names if other != name]:
        logger.warning("No figure is named, so this is figure=%s. The others are %s.", name, ", ".join(others))
    return name
