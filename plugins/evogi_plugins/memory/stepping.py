"""A genome's way through strings, and the counts of what comes next in each context."""

from typing import NamedTuple, Self

import numpy as np

from evogi.kernels.compile import inline, kernel
from evogi_plugins.memory.genome import (
    ACTIONS,
    AMOUNTS,
    CLEAR,
    COUNTER,
    MOST_MEMORIES,
    MOST_STATES,
    POP,
    READ,
    STACK,
    STATE_SHIFT,
    TESTED,
    TOPS,
    Genome,
    byte_of,
)

MOST_CONTEXTS = 400
_SLOT_BITS = 10
_SLOTS, _FREE = 1 << _SLOT_BITS, -1
_HEAD, _TAIL, _SOLID = range(3)
"""A memory's registers. A counter is its tail. A queue holds only padding from `_SOLID` on."""

_index = np.uint64
"""Numba tests each signed index for a minus sign."""


class WeightedStrings(NamedTuple):
    """Each closes with the symbol `end`, which is also the size of the alphabet."""

    symbols: np.ndarray
    """uint8."""
    bounds: np.ndarray
    weights: np.ndarray
    end: int


class Tally(NamedTuple):
    """Room for a run: the memories, and a hash table of contexts."""

    cells: np.ndarray
    registers: np.ndarray
    keys: np.ndarray
    counts: np.ndarray
    """By slot and symbol."""
    slots: np.ndarray
    """Those in use."""
    taken: np.ndarray
    """By state and symbol: bit OTHERWISE and bit THEN say which effects the arc has had."""

    @classmethod
    def fresh(cls, width: int, longest: int) -> Self:
        return cls(
            np.zeros((MOST_MEMORIES, longest + 2), np.uint8),
            np.zeros((3, MOST_MEMORIES + 1), np.int64),
            np.full(_SLOTS, _FREE),
            np.zeros((_SLOTS, width), np.int32),
            np.zeros(MOST_CONTEXTS + 1, np.int64),
            np.zeros((MOST_STATES, width), np.uint8),
        )


@inline
def _side(arcs: np.ndarray, state: np.uint64, symbol: np.uint64, tops: int) -> int:
    if not arcs[state, symbol, TOPS]:
        return 0
    return arcs[state, symbol, TOPS] >> byte_of(tops, arcs[state, symbol, TESTED]) & 1


@inline
def _acted(genome: Genome, tally: Tally, effect: int, stored: int, tops: int) -> int:
    """The tops after an effect. `stored` is what READ stores."""
    registers, actions, memory, shift = tally.registers, effect & ACTIONS, _index(0), 0
    while actions:
        action = actions & 0xFF
        if action:
            kind, tail = genome.kinds[memory], registers[_TAIL, memory]
            if kind == COUNTER:
                tail = 0 if action == CLEAR else tail + AMOUNTS[action]
                top = (tail > 0) + 2 * (tail < 0)
            else:
                value = stored if action & READ == READ else action & READ
                if kind == STACK:
                    tail = 0 if action == CLEAR else max(tail - (action >= POP), 0)
                    tally.cells[memory, _index(tail + 1)] = value
                    tail += (value != 0) & ((tail > 0) | (value != genome.paddings[memory]))
                    top = tally.cells[memory, _index(tail)] * (tail > 0)
                else:
                    head = tail if action == CLEAR else min(registers[_HEAD, memory] + (action >= POP), tail)
                    tally.cells[memory, _index(tail)] = value
                    tail += value != 0
                    is_solid = (value != 0) & (value != genome.paddings[memory])
                    solid = tail if is_solid else registers[_SOLID, memory]
                    registers[_HEAD, memory], registers[_SOLID, memory] = head, solid
                    top = tally.cells[memory, _index(head)] * (head < solid)
            registers[_TAIL, memory] = tail
            tops = tops & ~(0xFF << shift) | top << shift
        actions, memory, shift = actions >> 8, memory + _index(1), shift + 8
    return tops


@inline
def _empty(registers: np.ndarray) -> None:
    for register in range(3):
        for memory in range(MOST_MEMORIES + 1):
            registers[register, memory] = 0


@inline
def _slot(keys: np.ndarray, key: int) -> np.uint64:
    """Where a context is, or would go."""
    slot = _index(key) * _index(0x9E3779B97F4A7C15) >> _index(64 - _SLOT_BITS)
    while keys[slot] != key and keys[slot] != _FREE:
        slot = slot + _index(1) & _index(_SLOTS - 1)
    return slot


@inline
def count(genome: Genome, strings: WeightedStrings, span: tuple[int, int], tally: Tally, contexts: int) -> int:
    """Add the strings of a span to the counts. Returns the number of contexts; past MOST_CONTEXTS it gives up."""
    for string in range(span[0], span[1]):
        _empty(tally.registers)
        state, tops, weight = _index(0), 0, strings.weights[string]
        for position in range(_index(strings.bounds[string]), _index(strings.bounds[string + 1])):
            symbol = strings.symbols[position]
            key = tops & genome.looks[state] | np.int64(state) << STATE_SHIFT
            slot = _slot(tally.keys, key)
            if tally.keys[slot] != key:
                tally.keys[slot], tally.slots[contexts] = key, slot
                contexts += 1
                if contexts > MOST_CONTEXTS:
                    return contexts
            tally.counts[slot, symbol] += weight
            side = _side(genome.arcs, state, symbol, tops)
            tally.taken[state, symbol] |= side + 1
            effect = genome.arcs[state, symbol, _index(side)]
            tops = _acted(genome, tally, effect, min(symbol + 1, strings.end), tops)
            state = _index(effect >> STATE_SHIFT)
    return contexts


@inline
def steps_allowed(genome: Genome, strings: WeightedStrings, string: int, tally: Tally) -> int:
    """How far a string goes by symbols that were counted in their contexts."""
    _empty(tally.registers)
    state, tops, first = _index(0), 0, strings.bounds[string]
    for position in range(first, strings.bounds[string + 1]):
        symbol = strings.symbols[position]
        if not tally.counts[_slot(tally.keys, tops & genome.looks[state] | np.int64(state) << STATE_SHIFT), symbol]:
            return position - first
        effect = genome.arcs[state, symbol, _side(genome.arcs, state, symbol, tops)]
        tops = _acted(genome, tally, effect, min(symbol + 1, strings.end), tops)
        state = _index(effect >> STATE_SHIFT)
    return strings.bounds[string + 1] - first


@inline
def forget(tally: Tally, contexts: int, states: int) -> None:
    for context in range(contexts):
        tally.keys[tally.slots[context]] = _FREE
        for symbol in range(tally.counts.shape[1]):
            tally.counts[tally.slots[context], symbol] = 0
    for state in range(states):
        for symbol in range(tally.taken.shape[1]):
            tally.taken[state, symbol] = 0


def views(genome: Genome, strings: WeightedStrings) -> np.ndarray:
    """Before each symbol, a word of the state and all the tops."""
    seen = np.empty(len(strings.symbols), np.int64)
    _watch(genome, strings, Tally.fresh(1, int(np.diff(strings.bounds).max(initial=0))), seen)
    return seen


@kernel
def _watch(genome: Genome, strings: WeightedStrings, tally: Tally, seen: np.ndarray) -> None:
    for string in range(len(strings.weights)):
        _empty(tally.registers)
        state, tops = _index(0), 0
        for position in range(strings.bounds[string], strings.bounds[string + 1]):
            symbol = strings.symbols[position]
            seen[position] = tops | np.int64(state) << STATE_SHIFT
            effect = genome.arcs[state, symbol, _side(genome.arcs, state, symbol, tops)]
            tops = _acted(genome, tally, effect, min(symbol + 1, strings.end), tops)
            state = _index(effect >> STATE_SHIFT)
