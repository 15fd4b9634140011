"""The forward algorithm in float64, over the states that a string may be in."""

import math
from typing import NamedTuple

import numpy as np

from evogi.kernels.light import light_kernel
from evogi_plugins.odds.counts import Counts

BEAM = 1e-9
"""A state that is less likely than this is forgotten."""

PYTHON = f"""
import math

COLUMNS = {{symbol: column for column, symbol in enumerate(MACHINE["alphabet"])}}
END, UNKNOWN, BEAM = len(COLUMNS), len(COLUMNS) + 1, {BEAM}
ARCS, ARRIVALS = {{}}, {{}}
TOTALS = [ends + escapes for ends, escapes in zip(MACHINE["ends"], MACHINE["escapes"])]
OVERALL = [1.0] * END + [1.0 + sum(MACHINE["ends"]), 1.0]
for (source, column, target), count in zip(MACHINE["arcs"], MACHINE["counts"]):
    ARCS.setdefault((source, column), []).append((target, count))
    arrivals = ARRIVALS.setdefault(column, {{}})
    arrivals[target] = arrivals.get(target, 0.0) + count
    TOTALS[source] += count
    OVERALL[column] += count
for source, count in enumerate(MACHINE["ends"]):
    ARCS[source, END] = [(source, count)]
EVENTS = sum(OVERALL)


def _shares(weights):
    total = sum(weights.values())
    return {{state: weight / total for state, weight in weights.items() if weight > BEAM * total}}


def _steps(symbols):
    belief = _shares(dict(enumerate(MACHINE["starts"])))
    for column in [*(COLUMNS.get(symbol, UNKNOWN) for symbol in symbols), END]:
        after, escape = {{}}, 0.0
        for state, share in belief.items():
            escape += share * MACHINE["escapes"][state] / TOTALS[state]
            for target, count in ARCS.get((state, column), ()):
                after[target] = after.get(target, 0.0) + share * count / TOTALS[state]
        by_arcs = sum(after.values())
        yield by_arcs > 0, by_arcs + escape * OVERALL[column] / EVENTS
        belief = _shares(after if by_arcs else ARRIVALS.get(column, belief))


def accepts(symbols):
    return all(possible for possible, _ in _steps(symbols))


def bits(symbols):
    return -sum(math.log2(probability) for _, probability in _steps(symbols))
"""


class Tables(NamedTuple):
    """Columns are the symbols, the end, and any unknown symbol. An end is an arc that stays in its state.

    One more state than the automaton's has arcs to wherever each symbol leads, and in the end's column to the starts.
    """

    first: np.ndarray
    """A state's arcs in a column are those from `first[column, state]` up to `first[column, state + 1]`."""
    targets: np.ndarray
    chances: np.ndarray
    escapes: np.ndarray
    overall: np.ndarray
    """The probability of each column, after an escape."""


def tables_of(counts: Counts, symbols: int) -> Tables:
    states, (sources, columns, targets) = len(counts.starts), counts.arcs.T
    totals, ending, starting = counts.visits + counts.escapes, *map(np.flatnonzero, (counts.ends, counts.starts))
    pairs, pair_of = np.unique(columns * states + targets, return_inverse=True)
    groups = [
        (columns, sources, targets, counts.taken / totals[sources]),
        (symbols, ending, ending, (counts.ends / totals)[ending]),
        (pairs // states, states, pairs % states, np.bincount(pair_of, counts.taken)),
        (symbols, states, starting, counts.starts[starting]),
    ]
    cells = np.concatenate(
        [np.broadcast_to(column * (states + 2) + source, len(to)) for column, source, to, _ in groups]
    )
    order = np.argsort(cells, kind="stable")
    first = np.searchsorted(cells[order], np.arange((symbols + 2) * (states + 2))).astype(np.uint32)
    targets, chances = (np.concatenate([group[field] for group in groups])[order] for field in (2, 3))
    overall = 1 + np.append(np.bincount(columns, counts.taken, symbols), [counts.ends.sum(), 0])
    escapes = counts.escapes / totals
    return Tables(first.reshape(symbols + 2, -1), targets.astype(np.uint32), chances, escapes, overall / overall.sum())


def read(tables: Tables, columns: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bits of each symbol and each end, and whether each string did without escapes."""
    strings, states, end = len(bounds) - 1, len(tables.escapes), len(tables.overall) - 2
    bits, possible = np.empty(len(columns) + strings), np.ones(strings, np.bool_)
    room = np.zeros(states + 1, np.uint32), np.zeros(states + 1), np.zeros(states + 1, np.uint32), np.zeros(states + 1)
    _read(tables, np.insert(columns, bounds[1:], end), room, bits, possible)
    return bits, possible


def _accesses(tables: Tables, events: np.ndarray, *_: object) -> float:
    """If no state has two arcs for a symbol, only a few are live at once. Otherwise all may be."""
    arcs = np.diff(tables.first[:, :-1].astype(np.int64))
    starts = int(tables.first[-2, -1]) - int(tables.first[-2, -2])
    return len(events) * (30 * starts if arcs.max() <= 1 else 8 * arcs.sum(axis=1).max() + 15 * len(tables.escapes))


@light_kernel(_accesses)
def _read(
    tables: Tables, events: np.ndarray, room: tuple[np.ndarray, ...], bits: np.ndarray, possible: np.ndarray
) -> None:
    first, targets, chances, escapes, overall = tables
    (live, shares, reached, weights), anywhere, end = room, len(escapes), len(overall) - 2
    string, count = 0, 0
    for position in range(len(events)):
        # A string opens with a step from the extra state in the end's column, which gives the starts.
        for opening in range(position == 0 or events[position - 1] == end, -1, -1):
            column, found, total, escape = end if opening else events[position], 0, 0.0, 0.0
            for i in range(0 if opening else count):
                state, share = live[i], shares[i]
                escape += share * escapes[state]
                for arc in range(first[column, state], first[column, state + 1]):
                    target = targets[arc]
                    reached[found] = target
                    found += weights[target] == 0
                    weights[target] += share * chances[arc]
            for i in range(found):
                total += weights[reached[i]]
            if not opening:
                bits[position] = max(0.0, -math.log2(total + escape * overall[column]))
                possible[string] &= found > 0
                string += column == end
            if not found:
                for arc in range(first[column, anywhere], first[column, anywhere + 1]):
                    reached[found], weights[targets[arc]] = targets[arc], chances[arc]
                    found, total = found + 1, total + chances[arc]
            count = 0 if found else count
            for i in range(found):
                live[count], shares[count] = reached[i], weights[reached[i]] / total
                count += shares[count] > BEAM
                weights[reached[i]] = 0
