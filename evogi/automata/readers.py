"""Reading a DFA that evogi or another program wrote: JSON, Graphviz DOT, or OpenFst text."""

import re
from collections.abc import Callable
from pathlib import Path

from evogi.automata import load_acceptor
from evogi.automata.dfa import Dfa
from evogi.automata.drawing import unescaped
from evogi.errors import InputError, printable

MAX_BYTES = 64 * 2**20

_Arcs = dict[tuple[str, str], str]


def read_dfa(path: Path) -> Dfa:
    """The minimal DFA for the automaton in a file, whose ending names its format. A missing arc rejects."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        saved = load_acceptor(path)
        if not isinstance(saved, Dfa):
            raise InputError(f"{path} holds a {saved.kind}, not a DFA.")
        return saved.minimised()
    if suffix not in _PARSERS:
        raise InputError(f"Cannot tell the format of {path}: its name must end in .json, {', '.join(_PARSERS)}.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES // 2**20} MiB.")
        return _PARSERS[suffix](path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"Cannot read {path}: it is not UTF-8 text. Save it as UTF-8.") from None
    except InputError as error:
        raise InputError(printable(f"Cannot read {path}: {error}")) from None


def _from_dot(text: str) -> Dfa:
    """Accepting states are double circles, and an edge from a node named `__start0` marks the start."""
    import pygraphviz

    try:
        graph = pygraphviz.AGraph(string=text)
    except ValueError:
        raise InputError("it is not valid DOT.") from None
    arcs: _Arcs = {}
    starts = set()
    for edge in graph.edges_iter():
        source, target = map(str, edge)
        if source.startswith("__start"):
            starts.add(target)
        elif label := edge.attr.get("label"):
            _add(arcs, source, unescaped(label), target, f"the edge {source} -> {target}")
        else:
            raise InputError(f"the edge {source} -> {target} has no label. Only one from __start0 may go without.")
    if len(starts) != 1 or not graph.is_directed():
        raise InputError("it must be a digraph in which one edge, such as `__start0 -> s0`, marks the start state.")
    accepting = [str(node) for node in graph if (node.attr.get("shape") or "").lower() == "doublecircle"]
    return Dfa.from_arcs(arcs, starts.pop(), accepting)


def _from_att(text: str) -> Dfa:
    """Lines `source target symbol [output [weight]]` and `accepting_state [weight]`. The first names the start."""
    arcs: _Arcs = {}
    start, accepting = None, []
    for number, line in enumerate(text.split("\n"), 1):
        fields = [field.strip(" ") or field for field in line.strip().split("\t")]
        fields = fields if len(fields) > 2 else line.split()
        if not fields:
            continue
        states = fields[: 2 if len(fields) > 2 else 1]
        weights = fields[4 if len(fields) > 2 else 1 :]
        if len(fields) > 5 or not all(map(_STATE.fullmatch, states)) or not all(map(_WEIGHT.fullmatch, weights)):
            raise InputError(f"line {number} should be `source target symbol`, or the number of an accepting state.")
        states = [state.lstrip("0") or "0" for state in states]
        start = start or states[0]
        if len(fields) > 2:
            if fields[2] in ("", "<eps>", "<epsilon>", "@0@"):
                raise InputError(f"line {number} has an arc that reads no symbol, which a DFA cannot have.")
            _add(arcs, states[0], fields[2], states[1], f"line {number}")
        elif weights != ["Infinity"]:  # OpenFst's weight for a state that does not accept.
            accepting.append(states[0])
    if start is None:
        raise InputError("it is empty.")
    return Dfa.from_arcs(arcs, start, accepting)


def _add(arcs: _Arcs, source: str, symbol: str, target: str, place: str) -> None:
    if arcs.setdefault((source, symbol), target) != target:
        raise InputError(f"{place} gives state {source} a second arc on {symbol!r}, so this is no DFA.")


_STATE, _WEIGHT = re.compile("[0-9]+"), re.compile("[-+0-9.eE]+|Infinity")
_PARSERS: dict[str, Callable[[str], Dfa]] = {".dot": _from_dot, ".gv": _from_dot, ".att": _from_att}
