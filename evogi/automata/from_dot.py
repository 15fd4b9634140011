"""A DFA in Graphviz DOT, as evogi, AALpy, LearnLib, dk.brics, fstdraw or a person draws it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from evogi.automata.arcs import Arcs, is_epsilon
from evogi.automata.dfa import Dfa
from evogi.automata.dot_groups import check_groups
from evogi.errors import InputError
from evogi.machines.base import PICTURE_ONLY
from evogi.machines.drawing import graph_of, unescaped

_Attributes = Mapping[str, str]

_MARKER_NAME = re.compile(r"[_\s]*(?:start|init(?:ial)?|begin|entry|i|qi)?[_\d]*", re.IGNORECASE)
_MARKER_SHAPES = ("point", "none", "plain", "plaintext")
_OWN_MARKER = {"label": "", "shape": "none", "width": "0", "height": "0"}
BETWEEN = re.compile(r"(?:,|\||\n|\\[nlr])(?![^(]{0,200}\))")
"""A comma, a bar or a line break between symbols, but not within `send(a,b)`."""
_RANGE = re.compile(r"([0-9])-([0-9])|([a-z])-([a-z])|([A-Z])-([A-Z])")
_QUOTED = re.compile(r'//.*|/\*(?s:.*?)(?:\*/|\Z)|(?:=\s*+)?"(?:[^"\\]|\\(?s:.))*+"?|\bcharset(?=\s*=)')
"""A comment, text in quotes with any = before it, or the attribute `charset`."""
_RENAMED = {'""': "__start", "charset": "_charset", '"charset"': "_charset"}
"""pygraphviz cannot list a node named "", from which people often draw the arrow to the start. And it would decode by
`charset` what is decoded already."""


class Edge(NamedTuple):
    source: str
    target: str
    label: str

    def __str__(self) -> str:
        return f"the edge {self.source} -> {self.target}"


class Drawing(NamedTuple):
    """Without the node and the edge that mark the start."""

    own_name: str | None
    """The graph's name, if it marks the start as evogi does."""
    nodes: dict[str, _Attributes]
    edges: list[Edge]
    start: str

    @property
    def accepting(self) -> list[str]:
        return [node for node, attributes in self.nodes.items() if _accepts(attributes)]

    def is_own(self, name: str) -> bool:
        """If so, its labels are symbols whatever they hold. Its DFAs have an edge for each state and symbol."""
        return self.own_name == name and (name != "automaton" or _is_complete(self.nodes, self.edges))

    def type_with_outputs(self, known: set[str]) -> Literal["mealy", "moore"] | None:
        if self.is_own("automaton"):
            return None
        labels, accepting = {unescaped(edge.label) for edge in self.edges}, len(self.accepting)
        names = [attributes["label"] for attributes in self.nodes.values()]
        inputs = {label.partition("/")[0].strip() for label in labels}
        if self.is_own("mealy"):
            return "mealy"
        if not accepting and all("|" in name or " / " in name for name in names):
            return "moore"
        have_outputs = bool(labels) and all("/" in label[1:] for label in labels) and known.isdisjoint(labels)
        if have_outputs and (accepting in (0, len(self.nodes)) or not known.isdisjoint(inputs)):
            return "mealy"
        return "moore" if not accepting and all("/" in name for name in names) else None


def parsed(text: str) -> Drawing:
    """An edge from a hidden node marks the start."""
    if PICTURE_ONLY in text.splitlines():
        raise InputError(
            "it is only a picture of a machine that is no DFA. Name that machine's .json file, or its run's folder."
        )
    name, nodes, edges = _graph(text)
    markers = _markers(nodes, edges)
    start = _start(nodes, [edge for edge in edges if edge.source in markers])
    is_own = all(nodes.get("__start0", {}).get(key, "") == value for key, value in _OWN_MARKER.items())
    nodes = {node: attributes for node, attributes in nodes.items() if node not in markers}
    edges = [edge for edge in edges if edge.source not in markers]
    if bare := next((edge for edge in edges if not edge.label), None):
        raise InputError(f"{bare} has no label. Only one from __start0 may go without.")
    return Drawing(name if is_own else None, nodes, edges, start)


def from_dot(text: str, alphabet: Collection[str] | None = None) -> Dfa:
    """Accepting states have two rings."""
    drawing, known = parsed(text), set(alphabet or ())
    edges, literal = drawing.edges, drawing.is_own("automaton")
    if not literal:
        _refuse_other_machines(drawing, known)
        edges = _without_copies(edges, known)
    arcs = Arcs()
    for edge in edges:
        for symbol in [unescaped(edge.label)] if literal else edge_symbols(edge.label, known):
            silent = not literal and is_epsilon(symbol, known)
            arcs.add(edge.source, None if silent else symbol, edge.target, str(edge))
    return arcs.dfa(drawing.start, drawing.accepting)


def _graph(text: str) -> tuple[str, dict[str, _Attributes], list[Edge]]:
    """The name, the nodes and the visible edges, with default attributes filled in."""
    check_groups(text)
    if any(name in text for name in _RENAMED):
        text = _QUOTED.sub(lambda match: _RENAMED.get(match[0], match[0]), text)
    try:
        graph = graph_of(text)
    except ValueError:
        raise InputError("it is not valid DOT.") from None
    if "charset" in dict(graph.graph_attr):  # Spelt in some way that was not renamed.
        raise InputError("its attribute `charset` cannot be followed. Remove it, and save the file as UTF-8.")
    if not graph.is_directed():
        raise InputError("it must be a digraph in which one edge, such as `__start0 -> s0`, marks the start state.")
    keys = ("label", "shape", "style", "peripheries", "width", "height", "accepting", "initial")
    try:
        named = list(graph)
    except TypeError:
        raise InputError("a node's name is empty or begins with %, and Graphviz drops such names. Rename it.") from None
    nodes: dict[str, _Attributes] = {str(node): {key: node.attr.get(key) or "" for key in keys} for node in named}
    edges = []
    for edge in graph.edges_iter():
        source, target, label = str(edge[0]), str(edge[1]), edge.attr.get("label") or ""
        # People add invisible edges to steer the layout.
        if label or "invis" not in (edge.attr.get("style") or "") or source.startswith("__start"):
            edges.append(Edge(source, target, label))
    return graph.name or "", nodes, edges


def _markers(nodes: Mapping[str, _Attributes], edges: list[Edge]) -> set[str]:
    """The nodes that are no states, and only point at the start."""
    entered = {edge.target for edge in edges}
    reading = {edge.source for edge in edges if edge.label.strip().lower() not in ("", "start", "init", "initial")}
    labelled = {edge.source for edge in edges if edge.label.strip()}

    def is_marker(node: str) -> bool:
        if node in entered or node in reading:
            return False
        is_hidden = nodes[node]["shape"].lower() in _MARKER_SHAPES or "invis" in nodes[node]["style"].lower()
        is_named = _MARKER_NAME.fullmatch(node) is not None and not node.isdigit()
        is_blank = not nodes[node]["label"].strip()
        return is_hidden or ((is_named or is_blank) and node not in labelled and not _accepts(nodes[node]))

    return {node for node in nodes if node.startswith("__start") or is_marker(node)}


def _start(nodes: Mapping[str, _Attributes], pointers: list[Edge]) -> str:
    """Where no edge points at it, fstdraw's bold ring or an attribute `initial` marks it."""
    starts = {edge.target for edge in pointers} or {
        node for node, attributes in nodes.items() if "bold" in attributes["style"] or _is_set(attributes["initial"])
    }
    if len(starts) > 1:
        raise InputError(f"both {' and '.join(sorted(starts)[:2])} are marked as the start state. A DFA has one.")
    if not starts:
        raise InputError("it must be a digraph in which one edge, such as `__start0 -> s0`, marks the start state.")
    return starts.pop()


def _accepts(attributes: _Attributes) -> bool:
    if _is_set(attributes["accepting"]) or re.fullmatch("0*(?:[2-9]|[1-9][0-9]+)", attributes["peripheries"].strip()):
        return True
    return attributes["shape"].strip().lower() in ("doublecircle", "doubleoctagon", "tripleoctagon")


def _is_set(value: str) -> bool:
    return value.lower() in ("true", "yes", "1")


def _is_complete(states: Collection[str], edges: list[Edge]) -> bool:
    return set(Counter(edge.label for edge in edges).values()) <= {len(states)}


def _refuse_other_machines(drawing: Drawing, known: set[str]) -> None:
    """Machines with outputs, and drawings that show acceptance in some other way or not at all."""
    if kind := drawing.type_with_outputs(known):
        part = "edges have an input and an output" if kind == "mealy" else "states have outputs"
        raise InputError(
            f"it is a {kind.title()} machine, whose {part}, and no DFA. evogi.load(path).machine reads it."
        )
    if not drawing.accepting:
        raise InputError(
            "no state accepts. Give accepting states shape=doublecircle or peripheries=2. "
            "For the empty language, add an accepting state that no edge enters."
        )


def _without_copies(edges: list[Edge], known: set[str]) -> list[Edge]:
    """fstdraw labels an acceptor's arc on `a` as `a:a`."""
    halves = [edge._replace(label=edge.label.partition(":")[0]) for edge in edges]
    pairs = zip(edges, halves, strict=True)
    doubled = all(half.label and edge.label == f"{half.label}:{half.label}" for edge, half in pairs)
    return halves if doubled and known.isdisjoint(edge.label for edge in edges) else edges


def edge_symbols(label: str, known: set[str]) -> list[str]:
    """The symbols of an edge: one, or several as in `x,y` and `a-z`."""
    whole = unescaped(label)
    if whole in known or not whole.strip():
        return [whole]
    text = label.strip()
    inner = text[1:-1] if len(text) > 4 and text[0] + text[-1] in ("{}", "[]") else text
    parts = [part.strip() for part in BETWEEN.split(re.sub(r"\\[nlr]$|(?<=,)\s?\\[nlr]", "", inner) or inner)]
    if not all(parts) or (len(parts) == 1 and not _RANGE.fullmatch(parts[0])):
        words = whole.split()
        return words if known.issuperset(words) else [whole.strip()]
    return [symbol for part in map(unescaped, parts) for symbol in ([part] if part in known else _expanded(part))]


def _expanded(part: str) -> list[str]:
    if _RANGE.fullmatch(part) and part[0] < part[2]:
        return [chr(code) for code in range(ord(part[0]), ord(part[2]) + 1)]
    return [part]
