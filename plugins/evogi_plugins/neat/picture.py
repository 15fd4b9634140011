"""A graph of units, for people."""

import numpy as np

from evogi.machines.drawing import MAX_DRAWN_EDGES, MAX_LAYERED_EDGES, escaped, listed
from evogi.models import Network
from evogi.wording import counted
from evogi_plugins.neat.wiring import Layout, bias_column, matrix_of, start_column, unit_column, units_in_use

_EXCITING, _INHIBITING = "#d55e00", "#0072b2"
_LEGEND = "A dashed link carries the value of the step before. Orange excites, and blue inhibits."
_HEAVY = 4.0
"""A weight of this size saturates a unit, and is drawn at the greatest width."""


def summary(matrix: np.ndarray, layout: Layout) -> str:
    used = units_in_use(matrix, layout)
    hidden, links = int(used.sum()) - layout.outputs, int(np.count_nonzero(matrix[used]))
    return (
        f"Graph of {counted(hidden, 'hidden unit')}, {counted(layout.outputs, 'output')} and {counted(links, 'link')}."
    )


def dot(network: Network, layout: Layout) -> str:
    """A unit's bias and its initial value are written in it. Units that no output depends on are left out."""
    matrix, first = matrix_of(network.weights), unit_column(layout, 0)
    used = np.flatnonzero(units_in_use(matrix, layout))
    sources = [*range(layout.inputs), *(first + used)]
    links = [(sources[source], used[target]) for target, source in np.argwhere(matrix[np.ix_(used, sources)])]
    if len(links) > MAX_DRAWN_EDGES:
        return f'digraph network {{\nlabel="Too large to draw. {summary(matrix, layout)}";\n}}\n'

    lines = ["rankdir=LR;", *(f'{part} [fontname="Helvetica", fontsize=11];' for part in ("graph", "node", "edge"))]
    lines += [f'label="{_LEGEND}";', *(["layout=neato;", "edge [len=4];"] if len(links) > MAX_LAYERED_EDGES else [])]
    for x in sorted({source for source, _ in links if source < first}):
        lines.append(f'n{x} [label="{escaped(listed([network.input_name(x)]))}", shape=box];')
    for unit in used.tolist():
        bias, start = matrix[unit, bias_column(layout)], matrix[unit, start_column(layout)]
        name = f"h{unit}" if unit < layout.hidden else escaped(listed([_output_name(network, unit - layout.hidden)]))
        label = name + (f"\\nbias {bias:.3g}" if bias else "") + (f"\\nstarts at {np.tanh(start):.2g}" if start else "")
        lines.append(f'n{first + unit} [label="{label}", peripheries={1 + (unit >= layout.hidden)}];')
    for source, unit in links:
        lines.append(f"n{source} -> n{first + unit} [{_style(matrix[unit, source], delayed=source >= first + unit)}];")
    return "\n".join(["digraph network {", *lines, "}\n"])


def _style(weight: float, *, delayed: bool) -> str:
    colour, width = _EXCITING if weight > 0 else _INHIBITING, 0.6 + 1.6 * min(abs(weight) / _HEAVY, 1)
    look = f'label="{weight:.3g}", color="{colour}", fontcolor="{colour}", penwidth={width:.1f}'
    return look + (", style=dashed" if delayed else "")


def _output_name(network: Network, index: int) -> str:
    presentation = network.presentation
    if presentation.classifies:
        return "accept"
    if presentation.translates:
        return presentation.output_names()[index]
    return f"next {network.input_name(index)}" if presentation.reads_symbols else f"output {index}"
