"""Accuracy by length in a report."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from evogi.automata.samplers import Sampler
from evogi.engine.saved import Run
from evogi.errors import InputError
from evogi.registry import Registry
from evogi.reports import strings
from evogi.reports.lengths.chart import CURVES_IN_A_PANEL, MOST_PANELS
from evogi.reports.lengths.measuring import LengthAccuracy, ended, measured, of_sweep
from evogi.reports.lengths.options import LengthOptions
from evogi.reports.page import Section
from evogi.sweeps.saved import Sweep

# What a sweep's report does unasked must take no more than seconds.
_REACH, _SEEDS, _STRINGS = 4, 10, 10
_FEWEST_LENGTHS, _MOST_LENGTHS, _SYMBOLS = 12, 60, 20_000_000
_LONGEST_GAP = 8
"""So far past a length, a member is looked for."""

logger = logging.getLogger(__name__)


def asked_section(folder: Path, asked: Mapping[str, Any], registry: Registry, is_sweep: bool) -> Section:
    options = LengthOptions.parse(asked)
    found = measured(folder, options, registry)
    return _section(found, options, "all its seeds" if is_sweep else "")


def usual_section(sweep: Sweep, registry: Registry) -> Section | None:
    """For a sweep's first seeds, up to four times the training's length. Without a language, there is none."""
    few = len(sweep.grid) <= CURVES_IN_A_PANEL * MOST_PANELS * sweep.grid.seeds
    groups = sweep.grid.by_setting(ended(sweep)) if few else {}
    runs, longest = [index for group in groups.values() for index in group[:_SEEDS]], 0
    samplers: dict[str, Sampler] = {}
    for index in runs:
        with suppress(InputError):
            run = Run(sweep.run_folder(index), registry)
            if sampler := samplers.get(repr(run.task)) or run.task.sampler(run.seed):
                samplers[repr(run.task)], longest = sampler, max(longest, int(strings.seen(run).lengths.max()))
    if not (last := _REACH * longest):
        return None
    points = max(_FEWEST_LENGTHS, min(_MOST_LENGTHS, _SYMBOLS // (len(runs) * _STRINGS * last)))
    spread = np.unique(np.linspace(1, last, points).round().astype(int)).tolist()
    try:
        lengths = {_with_members(sampler, length) for sampler in samplers.values() for length in spread}
        options = LengthOptions.parse({"lengths": lengths, "strings": _STRINGS})
        seeds = f"its first {_SEEDS} seeds" if sweep.grid.seeds > _SEEDS else "all its seeds"
        return _section(of_sweep(sweep, runs, options, registry), options, seeds)
    except InputError as error:
        logger.warning("The figure of accuracy by length is left out: %s", error)
        return None


def _with_members(sampler: Sampler, least: int) -> int:
    """The first length from `least` on that has any, if one is near."""
    rng = np.random.default_rng(0)
    return next((length for length in range(least, least + _LONGEST_GAP) if len(sampler(length, 1, rng))), least)


def _section(found: LengthAccuracy, options: LengthOptions, seeds: str) -> Section:
    caption = (
        f"At each length that has members, {options.strings:,} fresh ones and as many near misses. The baseline is "
        "what always giving the commoner label scores."
    )
    if seeds:
        caption += f" A curve is a setting's mean over {seeds}, solved or not, within Student's 95% interval."
    return Section("lengths", "Length generalisation", caption, found.chart())
