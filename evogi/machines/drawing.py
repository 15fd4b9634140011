"""State diagrams: DOT for other programs to load, and SVG for people to look at."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from evogi.errors import one_line

Arc = tuple[int, str, int]
"""Source state, label, target state."""

MAX_LAYERED_EDGES = 120
"""Graphviz's layered layout takes seconds beyond this; its force-directed layout takes over."""
MAX_DRAWN_STATES, MAX_DRAWN_EDGES = 300, 1500
MAX_LABEL = 48
FONTS = tuple(f'{part} [fontname="Helvetica"];' for part in ("graph", "node", "edge"))
START_MARKER = '__start0 [label="", shape=none, width=0, height=0];'
"""The hidden node from which an edge points at the start."""

_PNG = "-Gdpi=300 -Gsize=20,20"
"""Fit for print, and scaled down to 20 inches if it is larger."""
_QUOTED, _OVERLONG = re.compile(r'"(?:[^"\\]++|\\.)*+"'), re.compile(r'(?<=["\\])([^"\\]{1000})[^"\\]+')
_NAMED = {"\\\\": "\\", "&amp;": "&", "&quot;": '"'}


class Picture(NamedTuple):
    """DOT that is made to be looked at, and the Graphviz program that lays it out. `render` takes both."""

    source: str
    layout: str = "dot"


def dot(arcs: Sequence[Arc], start: int, accepting: Collection[int], style: Sequence[str] = ()) -> str:
    """DOT in the dialect of AALpy and LearnLib: a statement a line, and an edge from `__start0` to the start."""
    finals = set(accepting)
    states = sorted({start, *finals, *(arc[0] for arc in arcs), *(arc[2] for arc in arcs)})
    lines = [
        "digraph automaton {",
        "rankdir=LR;",
        *style,
        *(f's{state} [label="{state}", shape={"doublecircle" if state in finals else "circle"}];' for state in states),
        *(f's{source} -> s{target} [label="{escaped(label)}"];' for source, label, target in arcs),
        START_MARKER,
        f'__start0 -> s{start} [label=""];',
        "}",
    ]
    return "\n".join(lines) + "\n"


def graph_of(source: str) -> Any:
    """`AGraph(string=...)` would take an encoding from any `charset="` in the source, even where that ends a label."""
    import pygraphviz

    return pygraphviz.AGraph().from_string(source)


def shown_graph(source: str) -> Any:
    """With overlong lines of its labels cut short. Graphviz cannot read one of over 16 KiB."""
    return graph_of(_QUOTED.sub(lambda label: _OVERLONG.sub(r"\1…", label[0]), source))


def render(source: str, layout: str = "dot", format: str = "svg") -> bytes:
    """The Fontconfig in pygraphviz's wheel is muted, as it warns of each system setting newer than it."""
    saved, null = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(null, 2)
        return shown_graph(source).draw(format=format, prog=layout, args=_PNG if format == "png" else "")
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(null)


def picture(arcs: Sequence[Arc], start: int, accepting: Collection[int], caption: str = "") -> Picture:
    """A picture with parallel arcs joined into one edge; or, past the limits, a sentence that says so."""
    parallel = defaultdict(list)
    for source, label, target in arcs:
        parallel[source, target].append(label)
    states = len({start, *accepting}.union(*parallel))
    if states > MAX_DRAWN_STATES or len(parallel) > MAX_DRAWN_EDGES:
        notice = f"Too large to draw: {states:,} states and {len(parallel):,} edges. See automaton.dot."
        return Picture(f'graph {{ label="{notice}" }}')
    edges = [(source, listed(labels), target) for (source, target), labels in parallel.items()]
    style = list(FONTS)
    layered = len(edges) <= MAX_LAYERED_EDGES
    style += [f'label="{escaped(caption)}";', *(() if layered else ("edge [len=3];",))]
    return Picture(dot(edges, start, accepting, style), "dot" if layered else "neato")


def escaped(text: str) -> str:
    """`text` for use between DOT's quotes. A quote becomes an entity, as AALpy ends a label at any quote."""
    text = re.sub(r"&(?=#?\w*;)", "&amp;", text).replace("\\", "\\\\").replace('"', "&quot;")
    return text if text.isprintable() else "".join(c if c.isprintable() else f"&#{ord(c)};" for c in text)


def unescaped(label: str) -> str:
    """The inverse of `escaped`."""

    def character(match: re.Match[str]) -> str:
        if match[1] is None:
            return _NAMED[match[0]]
        return chr(int(match[1])) if int(match[1]) <= sys.maxunicode else match[0]

    return re.sub(r"\\\\|&amp;|&quot;|&#([0-9]{1,7});", character, label)


def listed(labels: list[str]) -> str:
    """The labels of parallel arcs as one, cut short if long. Those that could be misread are put in quotes."""
    shown = [one_line(label) for label in labels[:MAX_LABEL]]
    shown = [f"‘{text}’" if text == "," or text != text.strip() else text for text in shown]
    while len(shown) > 1 and len(", ".join(shown)) > MAX_LABEL:
        shown.pop()
    text = ", ".join(shown)
    text = text if len(text) <= MAX_LABEL else text[:MAX_LABEL] + "…"
    return text if len(shown) == len(labels) else f"{text} and {len(labels) - len(shown)} more"
