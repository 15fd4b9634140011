"""The best loss against evaluations, for a notebook and for the report."""

import io
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SMALLEST, _LARGEST = 1e-100, 1e100
"""Matplotlib's axes overflow not far beyond."""


def curve_of(rows: Iterable[Mapping[str, Any]]) -> dict[int, float]:
    """The loss by evaluations, where there is one that can be drawn."""
    drawable = (row for row in rows if isinstance(row.get("loss"), float) and abs(row["loss"]) < _LARGEST)
    return {row["steps"]: row["loss"] for row in drawable if type(row.get("steps")) is int and 0 < row["steps"] < 2**63}


def draw_curve(figure: "Figure", curve: dict[int, float]) -> None:
    panel, losses = figure.subplots(), list(curve.values())
    logarithmic = min(losses) >= 0 and max(losses) > 100 * max(min(losses), _SMALLEST)
    shown = [max(loss, _SMALLEST) for loss in losses] if logarithmic else losses
    panel.step(list(curve), shown, where="post", marker=".", markersize=4, linewidth=1.2)
    panel.set(xlabel="evaluations", ylabel="best loss", yscale="log" if logarithmic else "linear")
    panel.minorticks_off()
    panel.grid(alpha=0.5)
    if logarithmic:
        panel.yaxis.set_major_formatter("{x:g}")
    if logarithmic and min(losses) < _SMALLEST:
        panel.set(ylabel=f"best loss, or {_SMALLEST:g} if lower")


def curve_svg(rows: Iterable[Mapping[str, Any]]) -> bytes | None:
    from matplotlib.figure import Figure

    if not (curve := curve_of(rows)):
        return None
    figure, picture = Figure((6, 2.6), layout="constrained"), io.BytesIO()
    draw_curve(figure, curve)
    figure.savefig(picture, format="svg")
    return picture.getvalue()
