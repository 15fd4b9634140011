"""Compiled algorithms on complete transition tables: `table[state, symbol]` is the next state."""

import numpy as np

from evogi.kernels.compile import kernel


@kernel
def end_states(
    table: np.ndarray, start: int, columns: np.ndarray, symbols: np.ndarray, bounds: np.ndarray, ends: np.ndarray
) -> None:
    """Fill `ends` with the state in which each string ends, or -1 if one of its symbols has the column -1."""
    for string in range(len(ends)):
        state = start
        for position in range(bounds[string], bounds[string + 1]):
            column = columns[symbols[position]]
            if column < 0:
                state = -1
                break
            state = table[state, column]
        ends[string] = state


@kernel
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
    _refine(sources, offsets, symbols, np.flatnonzero(accepting), blocks, np.zeros((7, states), np.int64))
    return blocks


@kernel
def _refine(
    sources: np.ndarray, offsets: np.ndarray, symbols: int, finals: np.ndarray, blocks: np.ndarray, scratch: np.ndarray
) -> None:
    """Hopcroft's algorithm on a refinable partition, in O(symbols × states × log states).

    Block b is `members[first[b]:past[b]]`. A split gives the smaller part a new number, so that taking every block
    but the first as a splitter, in numerical order, stands in for Hopcroft's work list.
    """
    members, place, first, past = scratch[0], scratch[1], scratch[2], scratch[3]
    marked, touched, movers = scratch[4], scratch[5], scratch[6]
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
