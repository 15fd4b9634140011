"""Curves that can be told apart where they coincide, as they do wherever several are at 0 or at 100%."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evogi.reports.drawing import colour

_DASHES = ((), (5, 2.5), (1.2, 2), (6, 2, 1.2, 2), (2.5, 3.5))
_SHAPES = "os^Dv<>ph*"
_MARKS_ON_A_CURVE = 6
_MARK, _RING = 4.5, 3.0
"""Points: the size of a mark, and how much larger one is that must show around another."""


class Curve(NamedTuple):
    label: str
    x: np.ndarray
    y: np.ndarray


def draw_curves(panel: Axes, curves: Sequence[Curve], **line: Any) -> list[Line2D]:
    """Each has its own colour, dashes and marks, which lie above every line. It returns the handles for a legend.

    Long curves take turns to put a mark on a point. Short ones mark every point, the earlier around the later.
    """
    handles = []
    for index, (label, x, y) in enumerate(curves):
        hue, dashes, shape = colour(index), _DASHES[index % len(_DASHES)], _SHAPES[index % len(_SHAPES)]
        stroke: dict[str, Any] = {"color": hue, "linestyle": (0, dashes) if dashes else "-", "linewidth": 1.4}
        mark: dict[str, Any] = {"marker": shape, "markersize": _MARK, "markerfacecolor": hue}
        handles.append(Line2D([], [], label=label, **stroke, **mark))
        marked = np.flatnonzero(np.isfinite(y))
        if len(marked) >= 2 * len(curves):
            stride = max(len(curves), len(marked) // _MARKS_ON_A_CURVE)
            marked = marked[index * stride // len(curves) :: stride]
        else:
            covering = sum(bool(np.isin(x, later.x).any()) for later in curves[index + 1 :])
            mark |= {"markersize": _MARK + _RING * covering, "markerfacecolor": "none" if covering else hue}
        panel.plot(x, y, zorder=2, **stroke, **line)
        panel.plot(x[marked], y[marked], zorder=3, linestyle="", color=hue, **mark)
    return handles


def mark_training(panel: Axes, shortest: int, longest: int) -> Artist:
    """Shade the lengths of the training strings."""
    return panel.axvspan(shortest - 0.5, longest + 0.5, color="#e4eaf1", linewidth=0, zorder=0, label="training range")
