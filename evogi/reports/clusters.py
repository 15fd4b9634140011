"""How a network's states fall into groups, and how those match an extracted DFA's states."""

import numpy as np
from matplotlib.axes import Axes
from scipy.cluster import hierarchy

from evogi.machines import Machine
from evogi.reports.drawing import FAINT, INK, canvas, colour
from evogi.reports.figures import Chart
from evogi.reports.page import Section
from evogi.reports.states import Walk
from evogi.samples.sample import Sample, bounds_of

_MOST_STATES = 1000
_MOST_CLUSTERS = 10
_LEAVES = 30
_MOST_NUMBERED = 20


def clusters_section(walk: Walk, automaton: Machine | None) -> Section | None:
    states = walk.response.states
    steps = np.sort(np.random.default_rng(0).permutation(len(states))[:_MOST_STATES])
    if len(np.unique(states[steps], axis=0)) < 3:
        return None
    tree = hierarchy.ward(states[steps])
    clusters = hierarchy.fcluster(tree, cut := _widest_gap(tree), "distance") - 1
    caption = (
        f"Ward's hierarchical clustering of {len(steps):,} states. The tree is cut where its heights leave the widest "
        f"gap, which gives {clusters.max() + 1} clusters."
    )
    figure, control = canvas(3.3), None if automaton is None else _control_states(walk, automaton)
    panels = figure.subplots(1, 2 + (control is not None))
    hierarchy.dendrogram(tree, _LEAVES, "lastp", no_labels=True, link_color_func=lambda _: INK, ax=panels[0])
    panels[0].collections[0].set_linewidth(0.9)
    panels[0].axhline(cut, color=FAINT, linestyle="--", linewidth=1)
    panels[0].set(title="tree", ylabel="distance")
    _scatter(panels[1], walk, steps, clusters, "by cluster")
    columns = {"step": steps + 1, **dict(zip(walk.axes, walk.points[steps].T, strict=True)), "cluster": clusters}
    if control is not None:
        columns["state"] = control[steps]
        _scatter(panels[2], walk, steps, control[steps], "by the automaton's state")
    chart = Chart(figure, list(columns), zip(*columns.values(), strict=True))
    return Section("clusters", "State clusters", caption, chart)


def _widest_gap(tree: np.ndarray) -> float:
    """The height at which to cut: between the two late merges whose heights have the largest ratio."""
    heights = tree[-_MOST_CLUSTERS:, 2]
    heights = np.maximum(heights, heights[-1] / 100)
    below = int((heights[1:] / heights[:-1]).argmax())
    return float(heights[below : below + 2].mean())


def _control_states(walk: Walk, automaton: Machine) -> np.ndarray | None:
    """At each step of the walk. A marker leaves the state as it is, and state 0 stands for the start."""
    tape, alphabet = walk.response.tape, walk.network.alphabet
    letters = (tape.symbols >= 0) & (tape.symbols < len(alphabet))
    read = bounds_of(letters)
    strings = Sample(alphabet, tape.symbols[letters], read[tape.bounds], np.ones(tape.strings))
    if (states := automaton.control_states(strings)) is None:
        return None
    begun = read[1:] > np.repeat(strings.bounds[:-1], np.diff(tape.bounds))
    return np.append(0, states)[np.where(begun, read[1:], 0)]


def _scatter(panel: Axes, walk: Walk, steps: np.ndarray, groups: np.ndarray, title: str) -> None:
    flat = len(walk.axes) == 1
    points = np.column_stack([walk.points[steps, 0], groups]) if flat else walk.points[steps, :2]
    x, y = points.T
    panel.scatter(x, y, s=9, c=[colour(group) for group in groups], alpha=0.6, linewidths=0, rasterized=True)
    if len(present := np.unique(groups)) <= _MOST_NUMBERED:
        for group in present:
            members = points[groups == group]
            middle = members[np.linalg.norm(members - members.mean(axis=0), axis=1).argmin()]
            box = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour(group)}
            panel.annotate(str(group), middle, (6, 6), textcoords="offset points", bbox=box, fontsize=8)
    panel.margins(0.1)
    panel.set(title=title, xlabel=walk.axes[0], ylabel="" if flat else walk.axes[1])
