"""Transition tables as repair works on them, with the moves and changes of shape that it tries."""

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.tables import numbered_from

ANY = -1
"""In a filter (source, symbol, target) on arcs, this matches all."""
ENTRY, SINK, SPECIAL_STATES = 0, 1, 2
"""Every table begins with a state whose first arc leads to the start, and a spare absorbing state."""
LABELS = 2
"""A state's counts begin with the negative and the positive strings that end there. Each arc's uses may follow."""


def table_of(dfa: Dfa) -> np.ndarray:
    special = np.repeat([[dfa.start + SPECIAL_STATES], [SINK]], len(dfa.alphabet), axis=1)
    return np.vstack([special, dfa.transitions + SPECIAL_STATES]).astype(np.int32)


def labelled(table: np.ndarray, counts: np.ndarray, alphabet: tuple[str, ...]) -> Dfa:
    """The minimal DFA whose states side with most of their strings. If arcs were counted, unused ones reject."""
    used = counts[:, LABELS:] > 0 if counts.shape[1] > LABELS else True
    return Dfa(alphabet, np.where(used, table, SINK), counts[:, 1] > counts[:, 0], table[ENTRY, 0]).minimised()


def trimmed(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The table without its unreachable states, and the former numbers of the others."""
    table = table.copy()
    table[ENTRY] = table[ENTRY, 0]
    order, numbers = numbered_from(table, ENTRY)
    order = np.concatenate([[ENTRY, SINK], order[order >= SPECIAL_STATES]])
    numbers[order] = np.arange(len(order))
    return numbers[table[order]], order


def filters(source: int | np.ndarray, symbol: int | np.ndarray, target: int | np.ndarray) -> np.ndarray:
    """Rows (source, symbol, target), each of which picks a set of arcs."""
    return np.column_stack(np.broadcast_arrays(source, symbol, target)).astype(np.int64)


def bundles(table: np.ndarray) -> list[np.ndarray]:
    """Filters for arcs with one target: each arc alone; those that share a symbol; those that share a source."""
    source, symbol = np.indices(table.shape)[:, SPECIAL_STATES:].reshape(2, -1)
    target = table[SPECIAL_STATES:].ravel()

    def repeated(first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pairs, counts = np.unique(first * len(table) + target, return_counts=True)
        return np.divmod(pairs[counts > 1], len(table))

    (symbols, symbol_targets), (sources, source_targets) = repeated(symbol), repeated(source)
    return [
        filters(source, symbol, target),
        filters(ANY, symbols, symbol_targets),
        filters(sources, ANY, source_targets),
    ]


def sweep(table: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Every move: first the merges, which make the rest cheaper, and then the edits in random order."""
    single, *shared = bundles(table)
    single[:, 2] = ANY
    edits = np.vstack([single, *shared, filters(ANY, np.arange(table.shape[1]), ANY), filters(ENTRY, 0, ANY)])
    return np.vstack([filters(ANY, ANY, np.arange(SINK, len(table))), rng.permutation(edits)])


def shuffled_bundles(table: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """In random order, the three kinds taking turns, so that single arcs do not crowd out the others."""
    kinds = bundles(table)
    turns = np.concatenate([rng.permutation(len(kind)) for kind in kinds])
    return np.vstack(kinds)[np.argsort(turns, kind="stable")]


def split(table: np.ndarray, bundle: np.ndarray, lasting: bool) -> np.ndarray:
    """Send a bundle to a copy of its target, the last state. A lasting copy has its own loops; another falls back."""
    target, copy = bundle[2], len(table)
    result = np.where(_members(table, bundle), np.int32(copy), table)
    row = np.where(table[target] == target, np.int32(copy), table[target]) if lasting else result[target]
    return np.vstack([result, row])


def layered(table: np.ndarray, bundle: np.ndarray) -> np.ndarray:
    """Send a bundle into a copy of the whole automaton, which so remembers for good that one of its arcs was taken."""
    shifted = np.where(table == SINK, table, table + np.int32(len(table)))
    return trimmed(np.vstack([np.where(_members(table, bundle), shifted, table), shifted]))[0]


def _members(table: np.ndarray, bundle: np.ndarray) -> np.ndarray:
    source, symbol, target = bundle.tolist()
    part = slice(SPECIAL_STATES, None) if source == ANY else source, slice(None) if symbol == ANY else symbol
    mask = np.zeros(table.shape, bool)
    mask[part] = table[part] == target
    return mask
