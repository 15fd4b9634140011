"""A network's weights, and the depth of its stack."""

from itertools import zip_longest
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from evogi.models import Network
from evogi.reports.drawing import INK, canvas, short
from evogi.reports.figures import Chart, MachineFigure
from evogi.reports.page import Section
from evogi.samples import NEGATIVE, Sample

_COLUMNS, _MOST_BLOCKS = 3, 12
_MOST_NUMBERED = 8
"""Rows or columns."""
_LONGEST_EXAMPLE = 40


def graph_section(network: Network) -> Section | None:
    """For a model that draws its own wiring."""
    if not network.model.dot(network):
        return None
    return Section("graph", "The network's graph", figure=MachineFigure(network))


def weights_section(network: Network) -> Section:
    blocks = [(name, block) for name, block in network.weights.items() if block.size]
    shown = blocks[:_MOST_BLOCKS]
    rows, sizes = -(-len(shown) // _COLUMNS), np.abs(network.flat)
    # Mutation leaves a few huge weights, beside which all others would be white.
    limit = float(np.quantile(sizes[sizes > 0], 0.95)) if sizes.any() else 1.0
    figure = canvas(2.3 * rows)
    panels = [figure.add_subplot(rows, _COLUMNS, i + 1) for i in range(len(shown))]
    for panel, (name, block) in zip(panels, shown, strict=True):
        matrix = _matrix(block)
        aspect: Any = "equal" if max(matrix.shape) <= _MOST_NUMBERED else "auto"
        image = panel.imshow(matrix, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect=aspect, interpolation="nearest")
        panel.set(title=f"{short(name)} ({' × '.join(map(str, block.shape))})", xticks=[], yticks=[], frame_on=False)
        if aspect == "equal":
            _number(panel, matrix, limit, 0 if network.model.integer else 2 if max(matrix.shape) < 6 else 1)
            spare = max(0, 3 - matrix.shape[1]) / 2  # A lone weight should not fill its panel.
            panel.set_xlim(-0.5 - spare, matrix.shape[1] - 0.5 + spare)
        elif len(matrix) == 1:
            panel.set_box_aspect(0.15)
    figure.colorbar(image, ax=panels, shrink=0.7, aspect=15 * rows, extend="both" if sizes.max() > limit else "neither")
    caption = f"{network.architecture.size:,} in all. A block of three axes or more has a row for each first index."
    caption += f" The first {len(shown)} of {len(blocks)} blocks are shown." if len(shown) < len(blocks) else ""
    weights = ((name, *at, value) for name, block in blocks for at, value in np.ndenumerate(_matrix(block)))
    chart = Chart(figure, ["block", "row", "column", "weight"], weights)
    return Section("weights", "Weights", caption, chart, code=network.model.describe(network) or "")


def _matrix(block: np.ndarray) -> np.ndarray:
    return block.reshape(len(block), -1) if block.ndim > 1 else block[None]


def _number(panel: Axes, matrix: np.ndarray, limit: float, decimals: int) -> None:
    for (row, column), weight in np.ndenumerate(matrix):
        text = f"{weight:z.{decimals}f}" if abs(weight) < 1000 else f"{weight:.0e}"
        ink = "white" if abs(weight) > 0.6 * limit else INK
        panel.text(column, row, text, ha="center", va="center", fontsize=7, color=ink, in_layout=False)


def stack_section(network: Network, sample: Sample) -> Section | None:
    """Along the longest positive string that can be spelt out under the axis."""
    stack_depth = getattr(network.model, "stack_depth", None)
    lengths = np.where((sample.labels != NEGATIVE) & (sample.lengths <= _LONGEST_EXAMPLE), sample.lengths, 0)
    if stack_depth is None or not lengths.any():
        return None
    symbols = sample.string(int(lengths.argmax()))
    depths = np.append(0, stack_depth(network, symbols))
    names = ["", *map(short, symbols)]
    figure = canvas(2.6)
    panel = figure.subplots()
    panel.plot(depths, marker="o", markersize=4)
    panel.fill_between(range(len(depths)), depths, alpha=0.12)
    # A model may take further steps once the string has ended.
    panel.set_xticks(range(len(names)), names, rotation=90 if max(map(len, names)) > 3 else 0)
    panel.yaxis.set_major_locator(MaxNLocator(integer=True))
    panel.set(xlabel="symbol read", ylabel="depth")
    panel.grid(axis="y")
    chart = Chart(figure, ["step", "symbol", "depth"], zip_longest(range(len(depths)), ["", *symbols], depths))
    return Section("stack", "Stack", "The stack's depth after each step on one training string.", chart)
