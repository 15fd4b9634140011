"""The figure of accuracy against length."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evogi.reports.curves import Curve, draw_curves, mark_training
from evogi.reports.drawing import WIDTH, canvas, colour, house_style, logarithmic, short
from evogi.reports.figures import Chart
from evogi.reports.lengths.settings import Setting, rows_of

CURVES_IN_A_PANEL, MOST_PANELS = 6, 8
_MOST_POINTS = 100
_TEXT_WIDTH = 6.4
"""Inches: about that of a paper's page, so that one panel can go there as it is."""
_BASELINE: dict[str, Any] = {"color": "#cdd2d8", "linewidth": 4.5, "zorder": 1, "label": "baseline"}
"""Broad, since curves that fail come to lie on it."""
_OF_ONE_RUN = {"accuracy": "all strings", "member_accuracy": "members", "near_miss_accuracy": "near misses"}


def length_chart(settings: list[Setting], over_seeds: bool) -> Chart | None:
    """None if no length has a member. Its data are the points that it shows."""
    pooled = (setting.pooled(_MOST_POINTS) for setting in settings[: CURVES_IN_A_PANEL * MOST_PANELS])
    if not (shown := [setting for setting in pooled if len(setting.lengths)]):
        return None
    size = _panel_size(shown)
    groups = [shown[first : first + size] for first in range(0, len(shown), size)]
    across = min(len(groups), 2)
    down = -(-len(groups) // across)
    with house_style():
        figure = canvas(3.9 * down, _TEXT_WIDTH if across == 1 else WIDTH)
        for place, group in enumerate(groups):
            _draw(figure.add_subplot(down, across, place + 1), group, over_seeds, room=90 if across == 1 else 66)
    rows = rows_of(shown, over_seeds)
    return Chart(figure, list(rows[0]), (list(row.values()) for row in rows))


def _panel_size(settings: list[Setting]) -> int:
    """Where one panel is not enough, each has all the values of the last varied key, if they fit."""
    last = len({value for setting in settings for value in list(setting.values.values())[-1:]})
    fits = 1 < last <= CURVES_IN_A_PANEL < len(settings) <= last * MOST_PANELS
    return last if fits else CURVES_IN_A_PANEL


def _draw(panel: Axes, settings: list[Setting], over_seeds: bool, room: int) -> None:
    """`room` is how many characters fit into a row of its legend."""
    tables = [setting.columns(over_seeds) for setting in settings]
    varied = [key for key in settings[0].values if len({setting.values[key] for setting in settings}) > 1]
    if over_seeds:
        names = [_name(setting, varied) or "mean over seeds" for setting in settings]
        curves = [Curve(name, table["length"], table["accuracy"]) for name, table in zip(names, tables, strict=True)]
        for index, table in enumerate(tables):
            _interval(panel, table, colour(index))
    else:
        curves = [Curve(name, tables[0]["length"], tables[0][column]) for column, name in _OF_ONE_RUN.items()]
    handles: list[Artist] = [*draw_curves(panel, curves)]
    handles += [panel.plot(table["length"], table["baseline"], **_BASELINE)[0] for table in tables][:1]

    lengths = np.unique(np.concatenate([table["length"] for table in tables]))
    handles += _mark_training(panel, settings)
    if lengths[0] > 0 and np.median(lengths) < lengths[-1] / 8:  # They were asked for by powers.
        logarithmic(panel.xaxis)
        panel.set_xlim(min(10 ** np.floor(np.log10(lengths[0])), lengths[0] / 1.2), 1.2 * lengths[-1])
    else:
        panel.set_xlim(max(panel.dataLim.x0 - 0.01 * lengths[-1], -0.5), 1.02 * panel.dataLim.x1 + 0.5)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    title = _name(settings[0], [key for key in settings[0].values if key not in varied])
    panel.set(xlabel="string length", ylabel="accuracy", title=title, yticks=np.linspace(0, 1, 5))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    panel.grid(axis="y")
    panel.set_axisbelow(True)
    widest = max(len(str(handle.get_label())) for handle in handles)
    rows = -(-len(handles) // max(1, room // (widest + 8)))
    columns = -(-len(handles) // rows)
    panel.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=columns, handlelength=3)


def _name(setting: Setting, keys: list[str]) -> str:
    return ", ".join(f"{short(key)}={short(setting.values[key], keep_end=True)}" for key in keys)


def _interval(panel: Axes, table: dict[str, np.ndarray], hue: str) -> None:
    if len(table["length"]) == 1:
        panel.vlines(table["length"], table["low"], table["high"], color=hue, alpha=0.4)
    else:
        panel.fill_between(table["length"], table["low"], table["high"], color=hue, alpha=0.13, linewidth=0)


def _mark_training(panel: Axes, settings: list[Setting]) -> list[Artist]:
    """The shade is what all were trained on. Where they differ, a bar above the curves gives each one's range."""
    ranges = {index: setting.trained for index, setting in enumerate(settings) if setting.trained}
    differ = len(set(ranges.values())) > 1
    for index, span in ranges.items() if differ else ():
        panel.plot(span, [1.06 + 0.025 * index] * 2, color=colour(index), linewidth=2.5, solid_capstyle="butt")
    panel.set_ylim(-0.05, 1.06 + 0.025 * len(settings) * differ)
    if not ranges:
        return []
    lows, highs = zip(*ranges.values(), strict=True)
    shade = mark_training(panel, max(lows), max(min(highs), max(lows) - 1))
    shade.set_label("training range (bars: of each)" if differ else "training range")
    return [shade]
