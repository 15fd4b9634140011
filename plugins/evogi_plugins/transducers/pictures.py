"""Mealy and Moore machines as DOT for other programs, and as pictures and tables for people."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from evogi.errors import printable
from evogi.machines import drawing
from evogi.machines.diagram import Diagram

Dashed = Collection[tuple[int, str]]
"""Arcs, by state and symbol."""

_MEANINGFUL = re.compile(r"[/|{]|(?<=-)>|_(?=_start0)|^ | $")
"""What AALpy or LearnLib would take for part of the label's form, or of the file's."""
_LINES_ON_AN_EDGE, _LISTED_ARCS, _LISTED_STATES, _WIDTH = 6, 60, 16, 120


def dot(diagram: Diagram, dashed: Dashed, mark: str = "|") -> str:
    """An edge for each arc. `mark` stands between a state's name and its output."""

    def text(word: str) -> str:
        return _MEANINGFUL.sub(lambda match: f"&#{ord(match[0])};", drawing.escaped(word))

    names = [f"s{state}{mark}{text(word)}" for state, word in enumerate(diagram.outputs)]
    edges = []
    for arc in diagram.transitions:
        label = text(arc.read) + (f"/{text(arc.output)}" if diagram.type == "mealy" else "")
        edges.append((arc.source, arc.target, label, (arc.source, arc.read) in dashed))
    return _graph(diagram, names or [f"s{state}" for state in range(diagram.states)], edges)


def picture(diagram: Diagram, dashed: Dashed) -> drawing.Picture:
    """Parallel arcs share an edge, with a line for each output."""
    parallel: dict[tuple[int, int, bool], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for arc in diagram.transitions:
        parallel[arc.source, arc.target, (arc.source, arc.read) in dashed][arc.output].append(arc.read)
    if diagram.states > drawing.MAX_DRAWN_STATES or len(parallel) > drawing.MAX_DRAWN_EDGES:
        notice = f"Too large to draw: {diagram.states:,} states and {len(parallel):,} edges. See machine.dot."
        return drawing.Picture(f'graph {{ label="{notice}" }}')
    edges = []
    for (source, target, guessed), groups in parallel.items():
        lines = [
            drawing.listed(inputs) + (f" / {_shown(output)}" * (diagram.type == "mealy"))
            for output, inputs in groups.items()
        ]
        if (more := len(lines) - _LINES_ON_AN_EDGE) > 0:
            lines[_LINES_ON_AN_EDGE:] = [f"and {more:,} more"]
        edges.append((source, target, "\\n".join(map(drawing.escaped, lines)), guessed))
    names = [f"{state}\\n{drawing.escaped(_shown(word))}" for state, word in enumerate(diagram.outputs)]
    layered = len(edges) <= drawing.MAX_LAYERED_EDGES
    style = list(drawing.FONTS)
    style += ['label="A dashed arc is a guess.";'] * bool(dashed) + ["edge [len=3];"] * (not layered)
    source_text = _graph(diagram, names or list(map(str, range(diagram.states))), edges, style)
    return drawing.Picture(source_text, "dot" if layered else "neato")


def listing(diagram: Diagram) -> list[str]:
    """A line for each state, if the machine is small enough to be read so."""
    if len(diagram.transitions) > _LISTED_ARCS or diagram.states > _LISTED_STATES:
        return []
    arcs = defaultdict(list)
    for arc in diagram.transitions:
        output = f"/{_shown(arc.output)}" * (diagram.type == "mealy")
        arcs[arc.source].append(f"{_shown(arc.read)}{output} → {arc.target}")
    classes = [f" ({_shown(word)})" for word in diagram.outputs] or [""] * diagram.states
    lines = [f"  {state}{word}: {', '.join(arcs[state]) or 'no arcs'}" for state, word in enumerate(classes)]
    return lines if max(map(len, lines)) <= _WIDTH else []


def _shown(word: str) -> str:
    return printable(drawing.listed([word])) if word else "?"


def _graph(
    diagram: Diagram, names: list[str], edges: list[tuple[int, int, str, bool]], style: Iterable[str] = ()
) -> str:
    """In the dialect of `drawing.dot`. The labels are escaped already."""
    shape = "shape=circle" if diagram.type == "mealy" else "shape=box, style=rounded"
    lines = [
        f"digraph {diagram.type} {{",
        "rankdir=LR;",
        *style,
        *(f's{state} [label="{name}", {shape}];' for state, name in enumerate(names)),
        *(f's{p} -> s{q} [label="{label}"{", style=dashed" * guessed}];' for p, q, label, guessed in edges),
        drawing.START_MARKER,
        f'__start0 -> s{diagram.start} [label=""];',
        "}",
    ]
    return "\n".join(lines) + "\n"
