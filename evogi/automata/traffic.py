"""Where strings go in a complete transition table, and what the table and their choices cost in bits."""

import math

import numpy as np

from evogi.automata.codes import MOST_IN_PYTHON, automaton_bits, choice_bits
from evogi.kernels.compile import kernel, routine
from evogi.kernels.light import light_kernel
from evogi.samples.sample import Sample


def arc_counts(table: np.ndarray, start: int, sample: Sample, copies: np.ndarray) -> np.ndarray:
    """How often so many copies of each string take each arc and, in one more column, end in each state."""
    counts = np.zeros((len(table), table.shape[1] + 1), np.int64)
    _count(table, start, (sample.symbols, sample.bounds), np.ascontiguousarray(copies, np.int64), counts)
    return counts


@light_kernel(lambda table, start, strings, *_: 6 * len(strings[0]) + 5 * len(strings[1]))
def _count(
    table: np.ndarray, start: int, strings: tuple[np.ndarray, np.ndarray], copies: np.ndarray, counts: np.ndarray
) -> None:
    symbols, bounds = strings
    for string in range(len(copies)):
        state = start
        for position in range(bounds[string], bounds[string + 1]):
            counts[state, symbols[position]] += copies[string]
            state = table[state, symbols[position]]
        counts[state, -1] += copies[string]


@light_kernel(lambda table, start, symbols, bounds, _: 3 * (len(symbols) + len(bounds)))
def control_states(table: np.ndarray, start: int, symbols: np.ndarray, bounds: np.ndarray, states: np.ndarray) -> None:
    """Fill `states` with the state after each symbol."""
    for string in range(len(bounds) - 1):
        state = start
        for position in range(bounds[string], bounds[string + 1]):
            states[position] = state = table[state, symbols[position]]


def _table_accesses(table: np.ndarray, start: int) -> float:
    return 1000 + 200 * table.size if max(table.size, len(table)) <= MOST_IN_PYTHON else math.inf


@light_kernel(_table_accesses, of_searches=True)
def table_bits(table: np.ndarray, start: int) -> float:
    return float(_as_repair_calls_it(table, start))


@routine
def _as_repair_calls_it(table: np.ndarray, start: int) -> float:
    """Numba compiles a function once for kernels that call it and once more for routines, and this one is large."""
    return automaton_bits(table, start)


@kernel
def traffic_bits(counts: np.ndarray, options: np.ndarray) -> float:
    """The choices that `arc_counts` counted, where each state has so many options."""
    bits = 0.0
    for state in range(len(counts)):
        bits += choice_bits(counts[state], options[state])
    return bits
