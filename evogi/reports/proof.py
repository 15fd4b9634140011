"""What `verify` found, with a proof's boxes drawn over the network's states."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from pydantic import BaseModel, FiniteFloat

from evogi.engine.saved import Run
from evogi.errors import InputError
from evogi.machines.loading import validated
from evogi.reports.drawing import INK, canvas, colour
from evogi.reports.figures import Chart
from evogi.reports.page import Section
from evogi.reports.states import Walk
from evogi.store.proof_file import PROOF

_MOST_PANELS, _MOST_BOXES, _MOST_IN_LEGEND = 3, 2000, 10
_LARGEST = 1e100


class _Box(BaseModel):
    state: int
    low: list[FiniteFloat]
    high: list[FiniteFloat]


class _Boxes(BaseModel):
    boxes: list[_Box]


def proof_section(run: Run, walk: Walk | None) -> Section | None:
    if not (proof := run.proof):
        return None
    title, caption = "Proof" if proof.status == "proved" else "Verification", f"As {PROOF} has it."
    if not (walk and proof.certificate.get("boxes")):
        return Section("proof", title, caption, code=str(proof))
    states = walk.response.states
    boxes = _checked(run, proof.certificate, states.shape[1])
    pairs = _widest_pairs(states)
    figure = canvas(3.4, 3.4 * len(pairs) + 1)
    for panel, pair in zip(figure.subplots(1, len(pairs), squeeze=False)[0], pairs, strict=True):
        _draw(panel, boxes[:_MOST_BOXES], states, pair)
    named = sorted({box.state for box in boxes})[:_MOST_IN_LEGEND]
    keys = [Patch(color=colour(state), alpha=0.6, label=f"state {state}") for state in named]
    figure.legend(handles=keys, loc="outside right center")
    caption += (
        " The dots are states on training strings. Every string of any length leads into a box, which has the colour "
        "of the DFA's state. Boxes that overlap in two units may be apart in the others."
    )
    chart = Chart(figure, ["box", "state", "entry", "low", "high"], _rows(boxes))
    return Section("proof", title, caption, chart, code=str(proof))


def _checked(run: Run, certificate: dict, units: int) -> list[_Box]:
    try:
        boxes = validated(_Boxes, certificate).boxes
        if not all(
            len(box.low) == len(box.high) >= units and np.abs([box.low, box.high]).max() < _LARGEST for box in boxes
        ):
            raise InputError("Its boxes are not of this network's states.")
    except InputError as error:
        raise InputError(f"{run.folder / PROOF} is damaged: {error}") from None
    return boxes


def _widest_pairs(states: np.ndarray) -> list[tuple[int, int]]:
    """The sides of a box run along the units, so it is drawn in those, and not in principal components."""
    units = np.argsort(-states.var(axis=0), kind="stable").tolist()[: 2 * _MOST_PANELS]
    return list(zip(units[::2], (units + units)[1::2], strict=False))


def _draw(panel: Axes, boxes: list[_Box], states: np.ndarray, pair: tuple[int, int]) -> None:
    x, y = pair
    corners = [
        [(b.low[x], b.low[y]), (b.high[x], b.low[y]), (b.high[x], b.high[y]), (b.low[x], b.high[y])] for b in boxes
    ]
    colours = [colour(box.state) for box in boxes]
    panel.add_collection(PolyCollection(corners, facecolors=colours, alpha=0.2))
    panel.add_collection(PolyCollection(corners, facecolors="none", edgecolors=colours, linewidths=1.4, zorder=3))
    # A box that holds one state has no width, and would not show.
    centres = np.mean(corners, axis=1)
    panel.scatter(centres[:, 0], centres[:, 1], s=22, marker="s", facecolors="none", edgecolors=colours)
    dots = np.unique(states[:, pair].round(3), axis=0)
    panel.scatter(dots[:, 0], dots[:, 1], s=3, color=INK, linewidths=0)
    panel.set(xlabel=f"unit {x + 1}", ylabel=f"unit {y + 1}")


def _rows(boxes: list[_Box]) -> Iterator[tuple]:
    for number, box in enumerate(boxes):
        for entry, bounds in enumerate(zip(box.low, box.high, strict=True), 1):
            yield number, box.state, entry, *bounds
