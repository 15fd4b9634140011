"""The hidden-state trajectory, after Chalup and Blair (1999), figure 2."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from evogi.reports.drawing import COLOURS, FAINT, INK, canvas, colour, short, symbol_name
from evogi.reports.figures import Chart
from evogi.reports.fixed_points import FixedPoint, fixed_points
from evogi.reports.page import Section
from evogi.reports.states import Walk
from evogi.samples.text import join_string

_MARKS = "x+.1234"
_SHAPES = {"attracting": "o", "repelling": "^", "saddle": "D"}
_VIEWS = {"top view": (0, 1), "side view": (1, 2), "front view": (0, 2)}
_LONGEST_PATH = 300
_MOST_LISTED = 40


def trajectory_section(walk: Walk) -> Section:
    network, tape = walk.network, walk.response.tape
    points = fixed_points(network, tape)
    caption = f"The units after each of {tape.steps:,} steps on training strings. The line follows the longest of them."
    if network.presentation.reads_symbols:
        symbols = [network.alphabet[s] for s in tape.symbols[_path(walk)] if 0 <= s < len(network.alphabet)]
        caption = f"{caption[:-1]}, “{short(join_string(symbols, network.alphabet))}”."
    chart = Chart(trajectory_figure(walk, points), ["step", "input", "mark", *walk.axes], _rows(walk, points))
    if not points:
        return Section("trajectory", "Trajectory", caption, chart)
    caption += (
        " A fixed point is a state that one symbol leaves unchanged. It attracts along an eigenvalue of modulus below "
        "1 and repels along one above; a saddle does both. The search for them is numerical, and may miss some."
    )
    table = [["symbol", "fixed point", ", ".join(axis.partition(" (")[0] for axis in walk.axes), "largest moduli"]]
    for point in points[:_MOST_LISTED]:
        place = _numbers(walk.project(point.state[None])[0])
        table.append([symbol_name(network, point.symbol), point.kind, place, _numbers(point.moduli[:4])])
    return Section("trajectory", "Trajectory", caption, chart, table)


def _rows(walk: Walk, fixed: Sequence[FixedPoint]) -> Iterator[Sequence[object]]:
    """Each step with what the network says there, and then the fixed points, which have no step."""
    network, marks = walk.network, _marks(walk)
    for step, (symbol, place) in enumerate(zip(walk.response.tape.symbols, walk.points, strict=True)):
        said = next(name for name, steps, _ in marks if steps[step])
        yield step + 1, network.input_name(symbol) if symbol >= 0 else None, said, *place
    for point in fixed:
        yield None, network.input_name(point.symbol), point.kind, *walk.project(point.state[None])[0]


def trajectory_figure(walk: Walk, fixed: Sequence[FixedPoint]) -> Figure:
    """Space and its three projections, or the plane for two units. One unit is drawn against its last value."""
    points, names = walk.points, walk.axes
    places = walk.project(np.array([point.state for point in fixed])) if fixed else points[:0]
    if len(names) == 1:
        points, places = np.hstack([np.vstack([points[:1], points[:-1]]), points]), np.hstack([places, places])
        names = [f"{names[0]}, a step before", names[0]]
    # A point far from all that is visited would shrink the rest to a dot.
    near = np.abs(places - points.mean(axis=0)).max(axis=1) <= 3 * np.ptp(points, axis=0).max() + 2
    landmarks = [(point, place) for point, place, shown in zip(fixed, places, near, strict=True) if shown]

    figure = canvas(6.6 if len(names) == 3 else 4.8)
    panels: list[tuple[Any, Sequence[int]]]
    if len(names) == 3:
        grid = figure.add_gridspec(3, 2, width_ratios=(2.3, 1))
        space = figure.add_subplot(grid[:, 0], projection="3d", computed_zorder=False)
        space.view_init(elev=22, azim=-58)
        space.set_box_aspect((1, 1, 0.95), zoom=0.97)
        space.set(zlabel=names[2])
        for axis in (space.xaxis, space.yaxis, space.zaxis):
            axis.set_pane_color("#f8f9fb")
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        views = enumerate(_VIEWS.items())
        panels = [(space, (0, 1, 2)), *((figure.add_subplot(grid[i, 1], title=name), at) for i, (name, at) in views)]
    else:
        panels = [(figure.add_subplot(box_aspect=0.8), (0, 1))]

    marks = _marks(walk)
    for panel, at in panels:
        size = 6 if panel is panels[0][0] else 4
        panel.plot(*points[_path(walk)][:, at].T, color=FAINT, linewidth=0.7)
        for _, steps, style in marks:
            panel.plot(*_visible(points[steps][:, at], points).T, linestyle="", markersize=size, **style)
        for point, place in landmarks:
            panel.plot(*place[list(at), None], markersize=size + 3, **_landmark(point.kind, colour(point.symbol)))
        panel.set(xlabel=names[at[0]], ylabel=names[at[1]])

    legend = {name: {"linestyle": "", **style} for name, _, style in marks}
    for point, _ in landmarks:
        name = f"{point.kind} under {symbol_name(walk.network, point.symbol)}"
        legend[name] = _landmark(point.kind, colour(point.symbol))
    handles = [Line2D([], [], label=name, **style) for name, style in legend.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 4))
    return figure


def _marks(walk: Walk) -> list[tuple[str, np.ndarray, dict[str, Any]]]:
    """For each thing that the network may say: its name, the steps at which it does, and how they are drawn."""
    network, response = walk.network, walk.response
    if names := network.presentation.output_names():
        said = response.scores.argmax(axis=1)
        kinds = {i: (f"answers {short(names[i])}", colour(i)) for i in np.unique(said).tolist()}
    elif not network.presentation.classifies:
        said = response.scores.argmax(axis=1)
        kinds = {i: (f"predicts {symbol_name(network, i)}", colour(i)) for i in np.unique(said).tolist()}
    else:
        said = np.where(response.outputs[:, 0] > 0.5, 0, 1)
        kinds = {0: ("accepts", COLOURS[2]), 1: ("rejects", COLOURS[3])}
        if network.presentation.closes_with_marker:  # The output means nothing until that is read.
            said[response.tape.symbols != len(network.alphabet)] = 2
            kinds = {2: ("within a string", FAINT), **kinds}
    if len(kinds) > len(COLOURS):
        kept = np.sort(np.argsort(-np.bincount(said), kind="stable")[: len(COLOURS) - 1]).tolist()
        said[~np.isin(said, kept)] = -1
        kinds = {-1: ("predicts another", FAINT)} | {i: (kinds[i][0], colour(n)) for n, i in enumerate(kept)}
    styles = {i: {"marker": _MARKS[i % len(_MARKS)], "color": hue} for i, (_, hue) in kinds.items()}
    return [(name, said == i, styles[i]) for i, (name, _) in kinds.items() if (said == i).any()]


def _path(walk: Walk) -> slice:
    """The steps of the longest string, as far as a line can show them."""
    bounds = walk.response.tape.bounds
    longest = int(np.diff(bounds).argmax())
    return slice(bounds[longest], min(bounds[longest + 1], bounds[longest] + _LONGEST_PATH))


def _visible(chosen: np.ndarray, everything: np.ndarray) -> np.ndarray:
    """`chosen`, without points that would lie on top of others. Many steps end in much the same state."""
    grain = np.ptp(everything, axis=0).max() / 400 or 1
    return chosen[np.unique(np.rint(chosen / grain), axis=0, return_index=True)[1]]


def _landmark(kind: str, hue: str) -> dict[str, Any]:
    return {"marker": _SHAPES[kind], "linestyle": "", "color": hue, "markeredgecolor": INK, "alpha": 0.85}


def _numbers(values: np.ndarray) -> str:
    return ", ".join(f"{value:z.3f}" for value in values)
