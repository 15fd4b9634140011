"""State diagrams with counts, in which what is rare fades."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evogi.errors import printable
from evogi.machines.drawing import FONTS, MAX_LABEL, START_MARKER, escaped
from evogi_plugins.odds.counts import Counts

MAX_EDGES = 200
"""Enough for 100 states of a process. Graphviz's layered layout takes seconds beyond it."""

_LABELLED_EDGES, _LINES = 100, 3
_FADING = 7
"""What is rarer than the commonest by so many powers of two is at its faintest."""
_DARKEST, _FAINTEST = 0x10, 0xC4


def whole(counts: Counts, alphabet: Sequence[str]) -> str:
    """A statement for every arc."""
    arcs = zip(counts.arcs.tolist(), counts.taken.tolist(), strict=True)
    edges = [(p, q, escaped(f"{alphabet[symbol]} ({_number(n)})"), n) for (p, symbol, q), n in arcs]
    return _dot(counts, range(len(counts.starts)), edges, "Counts are in brackets.")


def readable(counts: Counts, alphabet: Sequence[str]) -> str:
    """The heaviest part of a mix, with its commonest edges. Parallel arcs are joined."""
    parts, caption = counts.parts(), ["Counts are in brackets, and what is rare is faint."]
    heaviest = np.bincount(parts, counts.starts).argmax()
    if parts.any():
        caption.append(f"This is the heaviest of {parts.max() + 1} automata in a mix.")
        counts = counts._replace(starts=counts.starts * (parts == heaviest)).trimmed()
    parallel = defaultdict(list)
    for arc in np.argsort(-counts.taken, kind="stable").tolist():
        source, symbol, target = counts.arcs[arc].tolist()
        parallel[source, target].append((alphabet[symbol], float(counts.taken[arc])))
    traffic = {pair: sum(count for _, count in arcs) for pair, arcs in parallel.items()}
    # Without determinism edges cross everywhere, and half as many are all that can be followed.
    tangled = len(np.unique(counts.arcs[:, :2], axis=0)) < len(counts.arcs)
    shown = sorted(traffic, key=lambda pair: -traffic[pair])[: MAX_EDGES // (1 + tangled)]
    if len(shown) < len(traffic):
        share = sum(traffic[pair] for pair in shown) / sum(traffic.values())
        caption.append(f"{len(shown)} of {len(traffic):,} edges are drawn, which carry {share:.0%} of the events.")
    labels = [_label(parallel[pair]) if rank < _LABELLED_EDGES else "" for rank, pair in enumerate(shown)]
    edges = [(*pair, label, traffic[pair]) for pair, label in zip(shown, labels, strict=True)]
    return _dot(counts, sorted({int(counts.starts.argmax())}.union(*shown)), edges, " ".join(caption))


def _label(arcs: list[tuple[str, float]]) -> str:
    lines = [f"{printable(symbol[:MAX_LABEL])}{'…' * (len(symbol) > MAX_LABEL)} ({_number(n)})" for symbol, n in arcs]
    more = f"{len(arcs) - _LINES} more ({_number(sum(count for _, count in arcs[_LINES:]))})"
    return "\\n".join(map(escaped, lines if len(lines) <= _LINES + 1 else [*lines[:_LINES], more]))


def _dot(counts: Counts, states: Sequence[int], edges: list[tuple[int, int, str, float]], caption: str) -> str:
    visits, most = counts.visits, max((edge[3] for edge in edges), default=1.0)
    lines = ["digraph automaton {", "nslimit=2; nslimit1=2; mclimit=0.5; nodesep=0.2; ranksep=0.3;"]
    lines += [*FONTS, f'label="{caption}";']
    for state in states:
        ends = f"\\nends ({_number(counts.ends[state])})" * bool(counts.ends[state])
        lines.append(f's{state} [label="{state}{ends}", peripheries={1 + bool(ends)}, {_ink(visits[state], most)}];')
    lines += [f's{source} -> s{target} [label=" {label} ", {_ink(n, most)}];' for source, target, label, n in edges]
    lines.append(START_MARKER)
    for state in filter(counts.starts.__getitem__, states):
        count = counts.starts[state]
        lines.append(f'__start0 -> s{state} [label="({_number(count)})", {_ink(count, most)}];')
    return "\n".join([*lines, "}\n"])


def _ink(count: float, most: float) -> str:
    faded = min(max(math.log2(most / max(count, 1e-9)) / _FADING, 0), 1)
    grey = "#" + f"{round(_DARKEST + faded * (_FAINTEST - _DARKEST)):02x}" * 3
    return f'color="{grey}", fontcolor="{grey}", penwidth={2.8 - 2.2 * faded:.1f}'


def _number(count: float) -> str:
    return f"{count:,.0f}" if count >= 1 else f"{count:.1g}"
