"""Code lengths in bits, for compiled code to call: of a transition table, and of what a sample does in it."""

import math

import numpy as np

from evogi.kernels.compile import inline, routine
from evogi.kernels.integers import int64

_TABULATED = 4096
_LOG_GAMMA = np.array([0.0] + [math.lgamma(twice / 2) / math.log(2) for twice in range(1, _TABULATED)])
_HASH_BASE = 6364136223846793005
MOST_IN_PYTHON = _TABULATED // 2 - 4
"""Codes for more things than this call `lgamma`, of which Python has its own with other last bits."""


@inline
def _log_gamma(twice: int) -> float:
    """log₂ Γ(twice / 2)."""
    return _LOG_GAMMA[twice] if twice < _TABULATED else math.lgamma(twice / 2) / math.log(2.0)


@inline
def _log_factorial(n: int) -> float:
    return _log_gamma(2 * n + 2)


@routine
def exception_bits(total: int, exceptions: int) -> float:
    """How many of `total` things are exceptions, and which. Past a half, more exceptions never cost less."""
    picked = min(exceptions, total // 2)
    which = _log_factorial(total) - _log_factorial(picked) - _log_factorial(total - picked)
    return math.log2((exceptions + 1.0) * (exceptions + 2.0)) + which


@routine
def choice_bits(counts: np.ndarray, options: int) -> float:
    """Krichevsky and Trofimov's adaptive code for a run of choices among `options`, given how often each was made."""
    bits, total = 0.0, 0
    for count in counts:
        if count:
            bits -= _log_gamma(2 * count + 1) - _LOG_GAMMA[1]
            total += count
    return bits + _log_gamma(2 * total + options) - _log_gamma(options) if total else 0.0


@routine
def reachable(table: np.ndarray, start: int) -> np.ndarray:
    order, seen = np.empty(len(table), np.int64), np.zeros(len(table), np.int64)
    order[0], seen[start] = start, 1
    done, found = 0, 1
    while done < found:
        for symbol in range(table.shape[1]):
            target = table[order[done], symbol]
            if not seen[target]:
                order[found], seen[target] = target, 1
                found += 1
        done += 1
    return order[:found]


@inline
def is_absorbing(table: np.ndarray, state: int) -> bool:
    symbol = 0
    while symbol < table.shape[1] and table[state, symbol] == state:
        symbol += 1
    return symbol == table.shape[1]


@routine
def automaton_bits(table: np.ndarray, start: int) -> float:
    """The reachable part of a DFA, whatever the numbering of its states.

    The code names the absorbing states, and the classes of symbols that act alike. Then, for each other state and
    each class, it says whether the arc is a loop, enters an absorbing state, or goes elsewhere; and if so, where.
    It treats all n! numberings alike, so log n! bits come back.
    """
    states = reachable(table, start)
    absorbing, sinks = np.zeros(len(table), np.int64), int64(0)
    for state in states:
        absorbing[state] = is_absorbing(table, state)
        sinks += absorbing[state]
    columns, bits = _symbol_classes(table, states)
    kinds, elsewhere = np.zeros(3, np.int64), np.empty(len(states) * len(columns), np.int64)
    for i in range(len(states)):
        for j in range(len(columns)):
            target = table[states[i], columns[j]]
            kind = 0 if target == states[i] else 1 if absorbing[target] else 2
            kinds[kind] += 1 - absorbing[states[i]]
            elsewhere[i * len(columns) + j] = target if kind == 2 else -1
    n, choices = len(states), len(states) - sinks
    bits += math.log2(n * (n + 1.0)) + math.log2(n) + n  # The size, the start, and which states accept.
    bits += exception_bits(n, sinks) - _log_factorial(n)
    bits += choice_bits(kinds, 3 if sinks else 2) + kinds[1] * math.log2(max(sinks, 1))
    if kinds[2]:
        k, novelty, tally = len(columns), 1 + choices // 6, np.zeros(len(table), np.int64)
        by_symbol, by_state, one = 0.0, 0.0, int64(1)
        for j in range(k):
            by_symbol += _urn_bits(elsewhere, j, n * k, k, choices, novelty, tally)
        for i in range(n):
            by_state += _urn_bits(elsewhere, i * k, (i + 1) * k, one, choices, novelty, tally)
        overall = _urn_bits(elsewhere, one - 1, n * k, one, choices, choices, tally)
        bits += 2 + min(kinds[2] * math.log2(choices - 1), by_symbol, by_state, overall)
    return bits


@routine
def _symbol_classes(table: np.ndarray, states: np.ndarray) -> tuple[np.ndarray, float]:
    """A symbol from each class of equal columns, and the classes' cost under a Chinese restaurant process.

    The class of symbols that change no state is there from the outset, and needs no column. Its hash is 0.
    """
    symbols = table.shape[1]
    hashes, sizes = np.zeros(2 * symbols + 1, np.int64), np.zeros(2 * symbols + 1, np.int64)
    columns, classes, sizes[0] = np.empty(symbols, np.int64), 0, 1
    bits = _log_factorial(symbols + 1)
    for symbol in range(symbols):
        digest = 0
        for state in states:
            digest = (digest ^ digest >> 29) * _HASH_BASE + table[state, symbol] - state
        place = digest % len(hashes)
        while sizes[place] and hashes[place] != digest:
            place = (place + 1) % len(hashes)
        if sizes[place]:
            bits -= math.log2(sizes[place])
        else:
            hashes[place], columns[classes] = digest, symbol
            classes += 1
        sizes[place] += 1
    return columns[:classes], bits


@inline
def _urn_bits(
    targets: np.ndarray, first: int, past: int, step: int, choices: int, novelty: int, tally: np.ndarray
) -> float:
    """A slice of `targets`, less the -1s, as draws from a Pólya urn that starts with the weight `novelty` in all."""
    bits, product, drawn = 0.0, 1.0, 0
    for i in range(first, past, step):
        if targets[i] >= 0:
            product *= (drawn + novelty) / (tally[targets[i]] + novelty / choices)
            tally[targets[i]] += 1
            drawn += 1
            if product > 1e200:
                bits, product = bits + math.log2(product), 1.0
    for i in range(first, past, step):
        if targets[i] >= 0:
            tally[targets[i]] = 0
    return bits + math.log2(product)
