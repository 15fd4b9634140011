"""Algorithms on complete transition tables: `table[state, symbol]` is the next state."""

import sys

import numpy as np

from evogi.kernels.light import light_kernel

_FEWEST_ABREAST, _MOST_ABREAST = 64, 8192
"""Fewer strings do not repay a call of NumPy, and more overflow the cache."""


def end_states(
    table: np.ndarray, start: int, columns: np.ndarray, symbols: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """The state in which each string ends, or -1 if one of its symbols has the column -1."""
    states, firsts, pasts = np.full(len(bounds) - 1, start, np.int32), bounds[:-1].copy(), bounds[1:].copy()
    if "numba" not in sys.modules and len(table) * len(columns) < len(symbols):
        padded = np.pad(table, (0, 1), constant_values=-1)[:, columns]
        for low in range(0, len(states), _MOST_ABREAST):
            block = slice(low, low + _MOST_ABREAST)
            _advance_abreast(padded, symbols, firsts[block], pasts[block], states[block])
    _finish(table, columns, symbols, (firsts, pasts), states)
    return states


def _advance_abreast(
    table: np.ndarray, symbols: np.ndarray, firsts: np.ndarray, pasts: np.ndarray, states: np.ndarray
) -> None:
    """Move all strings on by a symbol at a time, until only a few long ones are left."""
    lengths = pasts - firsts
    if len(lengths) < _FEWEST_ABREAST:
        return
    order = np.argsort(-lengths)
    positions, reached = firsts[order], states[order]
    for going in np.searchsorted(-lengths[order], -np.arange(lengths[order[_FEWEST_ABREAST - 1]])).tolist():
        reached[:going] = table[reached[:going], symbols[positions[:going]]]
        positions[:going] += 1
    firsts[order], states[order] = positions, reached


@light_kernel(lambda table, columns, symbols, spans, states: 3 * (spans[1] - spans[0]).sum() + len(states))
def _finish(
    table: np.ndarray,
    columns: np.ndarray,
    symbols: np.ndarray,
    spans: tuple[np.ndarray, np.ndarray],
    states: np.ndarray,
) -> None:
    firsts, pasts = spans
    for string in range(len(states)):
        state = states[string]
        for position in range(firsts[string], pasts[string]):
            column = columns[symbols[position]]
            if column < 0 or state < 0:
                state = -1
                break
            state = table[state, column]
        states[string] = state


def numbered_from(table: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    """The reachable states breadth first, and the place of each state among them, or -1."""
    table = np.asarray(table, np.int32, order="C").view()
    table.flags.writeable = False  # As a Dfa's is, so that the kernel is compiled once.
    order, numbers = np.empty(len(table), np.int32), np.full(len(table), -1, np.int32)
    return order[: breadth_first(table, start, order, numbers)], numbers


@light_kernel(lambda table, *_: 5 * table.size)
def breadth_first(table: np.ndarray, start: int, order: np.ndarray, numbers: np.ndarray) -> int:
    """List the reachable states in `order` and count them. `numbers`, all -1 at first, gets their places in it."""
    order[0], numbers[start] = start, 0
    done, found = 0, 1
    while done < found:
        for symbol in range(table.shape[1]):
            target = table[order[done], symbol]
            if numbers[target] < 0:
                order[found], numbers[target] = target, found
                found += 1
        done += 1
    return found


def equivalence_classes(table: np.ndarray, accepting: np.ndarray) -> np.ndarray:
    """A class for each state, numbered from 0 without gaps, which two states share if they accept the same strings."""
    states, symbols = table.shape
    keys = (table.astype(np.int64) * symbols + np.arange(symbols)).ravel()
    sources = np.argsort(keys) // max(symbols, 1)
    offsets = np.concatenate([[0], np.cumsum(np.bincount(keys, minlength=keys.size))])
    blocks = np.zeros(states, np.int64)
    _refine(sources, offsets, symbols, np.flatnonzero(accepting), blocks, tuple(np.zeros((7, states), np.int64)))
    return blocks


@light_kernel(lambda sources, *_: 10 * len(sources) * len(sources).bit_length())
def _refine(
    sources: np.ndarray,
    offsets: np.ndarray,
    symbols: int,
    finals: np.ndarray,
    blocks: np.ndarray,
    scratch: tuple[np.ndarray, ...],
) -> None:
    """Hopcroft's algorithm on a refinable partition, in O(symbols × states × log states).

    Block b is `members[first[b]:past[b]]`. A split gives the smaller part a new number, so that taking every block
    but the first as a splitter, in numerical order, stands in for Hopcroft's work list.
    """
    members, place, first, past, marked, touched, movers = scratch
    for state in range(len(blocks)):
        members[state] = place[state] = state
    for i in range(len(finals)):
        movers[i] = finals[i]
    past[0], moving = len(blocks), len(finals)
    count, splitter, symbol = 1, 1, 0
    while True:
        splits = 0
        for i in range(moving):  # Gather the movers at the front of their blocks.
            state = movers[i]
            block = blocks[state]
            front = first[block] + marked[block]
            members[place[state]] = members[front]
            place[members[front]] = place[state]
            members[front], place[state] = state, front
            if marked[block] == 0:
                touched[splits] = block
                splits += 1
            marked[block] += 1
        for i in range(splits):
            block = touched[i]
            middle, marked[block] = first[block] + marked[block], 0
            if middle == past[block]:
                continue
            if middle - first[block] <= past[block] - middle:
                first[count], past[count], first[block] = first[block], middle, middle
            else:
                first[count], past[count], past[block] = middle, past[block], middle
            for j in range(first[count], past[count]):
                blocks[members[j]] = count
            count += 1
        if symbol == symbols:
            splitter, symbol = splitter + 1, 0
        if splitter >= count:
            return
        moving = 0
        for i in range(first[splitter], past[splitter]):
            key = members[i] * symbols + symbol
            for j in range(offsets[key], offsets[key + 1]):
                movers[moving] = sources[j]
                moving += 1
        symbol += 1
