"""The report of a sweep: its table, and how soon its runs were solved."""

from itertools import islice

import numpy as np
from matplotlib.ticker import PercentFormatter

from evogi.reports.curves import Curve, draw_curves
from evogi.reports.drawing import COLOURS, canvas, logarithmic, short
from evogi.reports.figures import Chart
from evogi.reports.page import Page, Section
from evogi.sweeps.defaults import Defaults
from evogi.sweeps.grid import Grid, label
from evogi.sweeps.rates import table
from evogi.sweeps.results_file import RESULTS
from evogi.sweeps.saved import Sweep
from evogi.sweeps.summary import summarise

_MOST_METRICS, _MOST_FAILURES, _MOST_VALUES = 12, 20, 30
_MOST_PANELS, _MOST_POINTS = 6, 400
_TEST_COLUMNS = {"test_accuracy": "test_accuracy", "majority_baseline": "baseline"}


def sweep_page(sweep: Sweep, lengths: Section | None = None) -> Page:
    summary = summarise(sweep)
    rates = summary.rates
    caption = (
        "A row for each setting, over its seeds. The interval is Clopper and Pearson's. Steps and seconds are medians "
        "over the solved runs; the metrics are medians over all."
    )
    if any(each.test_accuracy is not None for each in rates):
        caption += (
            " Solved means that the training strings were learned. The baseline is what always giving the commoner "
            "label scores on the test."
        )
    if summary.omission:
        caption += f" {summary.omission} {RESULTS} has every run that has begun."
    # A metric that only repeats the columns of the test is left out.
    metrics = [
        name
        for name in {name: None for each in rates for name in each.metrics}
        if name not in _TEST_COLUMNS
        or any(each.metrics.get(name) != getattr(each, _TEST_COLUMNS[name]) for each in rates)
    ]
    sections = [
        Section("table", "Success and cost", caption, table=table(rates, metrics[:_MOST_METRICS])),
        _defaults_section(summary.defaults),
        _solved_section(sweep),
        lengths,
        _failures_section(sweep) if summary.totals.failed else None,
        _options_section(sweep),
    ]
    title = f"A sweep over {', '.join(sweep.grid.axes)}" if sweep.grid.axes else "A sweep of one run"
    return Page(title, str(sweep.folder), summary.totals.headline(), [each for each in sections if each])


def _defaults_section(defaults: Defaults) -> Section | None:
    if not defaults.differences:
        return None
    caption = " ".join(["The grid does not set these, and they may tilt the comparison.", *defaults.advice()])
    rows = [[each.key, each.describe()] for each in defaults.differences]
    return Section("defaults", "Defaults that differ", caption, table=[["option", "values"], *rows])


def _solved_section(sweep: Sweep) -> Section | None:
    grid = sweep.grid
    # For each run, the steps that solved it: infinity if none did, and NaN while it has not ended.
    costs, spent = np.full(len(grid), np.nan), 1
    for index in sweep.begun():
        row = sweep.row(index)
        if row.result or row.error is not None:
            costs[index] = max(1, row.result.steps) if row.result and row.result.solved else np.inf
            spent = max(spent, row.result.steps if row.result else 1)
    if not np.isfinite(costs).any():
        return None
    costs = costs.reshape([len(values) for values in grid.axes.values()])
    keys = _compared(grid)
    columns = min(len(keys), 2) or 1
    rows = -(-len(keys) // columns) or 1
    figure, data = canvas(3.4 * rows), list[tuple[str, str, int, float]]()
    steps = np.geomspace(0.9 * costs[np.isfinite(costs)].min(), spent, _MOST_POINTS)
    for place, key in enumerate(keys or [""]):
        panel = figure.add_subplot(rows, columns, place + 1, title=f"by {short(key)}" if key else "all runs")
        groups = np.moveaxis(costs, list(grid.axes).index(key), 0) if key else costs[None]
        curves = []
        for name, group in zip(map(label, grid.axes[key]) if key else [""], groups, strict=True):
            curves.append(Curve(short(name, keep_end=True), steps, _shares(group, steps)))
            rises = np.unique(group[np.isfinite(group)]).astype(np.int64)
            data += [(key, name, *point) for point in zip(rises, _shares(group, rises), strict=True)]
        handles = draw_curves(panel, curves, drawstyle="steps-post")
        if key:
            panel.legend(handles=handles, loc="upper left")
        panel.set(xlabel="steps", ylabel="runs solved", ylim=(-0.03, 1.03))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.grid()
        logarithmic(panel.xaxis)
    caption = "The share of the ended runs that were solved within so many steps. Each curve pools all other options."
    return Section("solved", "Solved against steps", caption, Chart(figure, ["key", "value", "steps", "solved"], data))


def _compared(grid: Grid) -> list[str]:
    """The learner first, and then the other keys that have few enough values to tell apart."""
    few = [key for key, values in grid.axes.items() if key != "seed" and 1 < len(values) <= len(COLOURS)]
    return list(dict.fromkeys(["learner"] * ("learner" in grid.axes) + few))[:_MOST_PANELS]


def _shares(costs: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Of the runs that have ended, those that were solved within each of these steps."""
    ended, solved = np.count_nonzero(~np.isnan(costs)), np.sort(costs[np.isfinite(costs)])
    return np.searchsorted(solved, steps, "right") / (ended or np.nan)


def _failures_section(sweep: Sweep) -> Section:
    failures = ([row.folder.name, row.error[:500]] for row in map(sweep.row, sweep.begun()) if row.error is not None)
    caption = f"{RESULTS} lists them all, and `evogi resume` tries them again."
    return Section("failures", "Failed runs", caption, table=[["run", "error"], *islice(failures, _MOST_FAILURES)])


def _options_section(sweep: Sweep) -> Section:
    grid = sweep.grid
    fixed = grid.recipe | grid.fixed
    if sweep.budget:
        fixed = {key: value for key, value in fixed.items() if not key.startswith("budget.")}
        fixed |= {f"budget.{key}": value for key, value in sweep.budget.items()}
    rows = [[key, _listed(values)] for key, values in grid.axes.items()]
    rows += [[key, label(value)] for key, value in fixed.items() if key not in (*grid.axes, "format")]
    caption = "Options that are not listed have their defaults. Each run's config.toml has them all."
    return Section("options", "Options", caption, table=[["option", "values"], *rows])


def _listed(values: list[object]) -> str:
    if isinstance(first := values[0], int) and len(values) > 2 and values == list(range(first, first + len(values))):
        return f"{first}..{values[-1]}"
    more = f" and {len(values) - _MOST_VALUES:,} more" if len(values) > _MOST_VALUES else ""
    return ", ".join(map(label, values[:_MOST_VALUES])) + more
