"""A Mealy or Moore machine in Graphviz DOT, as evogi, AALpy, LearnLib or a person draws it."""

import re
from collections.abc import Collection, Iterator

from evogi.automata.from_dot import BETWEEN, Edge, edge_symbols, parsed
from evogi.errors import InputError
from evogi.machines.diagram import Diagram, Transition
from evogi.machines.drawing import unescaped

_LINE_BREAK = re.compile(r"\n|(?<!\\)\\[nlr]")


def dot_diagram(text: str, alphabet: Collection[str] | None = None) -> Diagram | None:
    """None if the drawing shows no outputs. An arc or a state whose output is left blank has none."""
    known = set(alphabet or ())
    drawing = parsed(text)
    if not (kind := drawing.type_with_outputs(known)):
        return None
    numbers, literal = {node: number for number, node in enumerate(drawing.nodes)}, drawing.is_own(kind)
    if markers := {drawing.start, *(edge.target for edge in drawing.edges)} - numbers.keys():
        raise InputError(f"an edge leads to {min(markers)}, which only marks the start. Lead it to a state.")
    arcs = list[Transition]()
    for edge in drawing.edges:
        for inputs, output in _pairs(edge, known, literal) if kind == "mealy" else [(edge.label, "")]:
            symbols = [unescaped(inputs)] if literal else edge_symbols(inputs, known)
            arcs += (Transition(numbers[edge.source], each, numbers[edge.target], output) for each in symbols)
    labels = (attributes["label"] for attributes in drawing.nodes.values())
    outputs = list(map(_state_output, labels)) if kind == "moore" else []
    return Diagram(kind, len(numbers), numbers[drawing.start], arcs, outputs=outputs)


def _pairs(edge: Edge, known: set[str], literal: bool) -> Iterator[tuple[str, str]]:
    """The inputs, still escaped, and the output, for `a/x`, `a,b / x`, and several such on one edge."""
    parts = [edge.label]
    for separator in () if literal else (_LINE_BREAK, BETWEEN):
        parts = [piece for part in parts for piece in _pieces(part, separator)]
    for part in parts:
        slashes = [match.start() for match in re.finditer("/", part) if part[: match.start()].strip()]
        if not slashes:
            raise InputError(f"{edge} has the label {part[:40]!r}, where input/output is wanted.")
        # Where inputs or outputs hold slashes themselves, the alphabet or else the spaces tell which is meant.
        at = min(slashes, key=lambda i: (unescaped(part[:i].strip()) not in known, part[i - 1 : i + 2] != " / "))
        yield part[:at].strip(), unescaped(part[at + 1 :].strip())


def _pieces(label: str, separator: re.Pattern[str]) -> list[str]:
    pieces = [piece for piece in separator.split(label) if piece.strip()]
    return pieces if pieces and all("/" in piece for piece in pieces) else [label]


def _state_output(label: str) -> str:
    """Of `s0|x`, `{ s0 | x }` or `s0 / x`."""
    text = label.strip()
    inner = text[1:-1] if text.startswith("{") and text.endswith("}") else text
    return unescaped(inner.partition("|" if "|" in inner else "/")[2].strip())
