"""Mutations of a genome. Each starts from an arc that the strings use, and most change a bundle of arcs like it."""

from typing import NamedTuple, Self

import numpy as np

from evogi.kernels.compile import inline, leaf
from evogi.kernels.random import bits
from evogi_plugins.memory.genome import (
    ACTIONS,
    CLEAR,
    COUNTER,
    MOST_MEMORIES,
    MOST_STATES,
    OTHERWISE,
    POP,
    QUEUE,
    READ,
    STATE_SHIFT,
    TESTED,
    THEN,
    TOPS,
    UNUSED,
    Genome,
    alike,
    byte_of,
    with_byte,
)

(_REDIRECT, _SPLIT, _ACT, _LOOK, _BRANCH, _UNBRANCH, _RETYPE, _MERGE, _IMITATE, _ADD_MEMORY, _DROP_MEMORY) = range(11)
GROWING = np.repeat(np.arange(11), (10, 15, 20, 7, 10, 2, 3, 4, 4, 23, 2))
SHRINKING = np.repeat(np.arange(11), (18, 3, 20, 12, 2, 6, 5, 16, 10, 3, 5))
"""Repertoires of moves to draw from. Each move stands in one as often as its chance in percent."""

_BOTH = 3
_TARGET = 0xFF << STATE_SHIFT & (1 << 63) - 1
(_ONE, _ALIKE, _SAME_TARGET, _SOME, _WHOLE_STATE, _EVERYWHERE, _ALIKE_EVERYWHERE) = range(7)
_LOCAL_BUNDLES = np.repeat(np.arange(7), (8, 6, 3, 2, 1, 2, 0))
_WIDE_BUNDLES = np.repeat(np.arange(7), (5, 6, 3, 1, 1, 4, 2))


class Room(NamedTuple):
    """With few memories, a new one must take the place of an old one, and so poor ones do not pile up."""

    memories: int = MOST_MEMORIES
    last_kind: int = QUEUE


class Site(NamedTuple):
    """Where mutations happen."""

    genome: Genome
    live: np.ndarray
    """Rows of a state and a symbol: the arcs in use."""
    sizes: np.ndarray
    """How many states and live arcs there are, and the state that the last move made, or -1."""
    bundle: np.ndarray
    """For each state, a set of symbols."""
    dice: np.ndarray
    """A key and a counter."""
    end: int
    room: Room

    @classmethod
    def fresh(cls, width: int, end: int, room: Room, seed: int) -> Self:
        live, bundle = np.zeros((MOST_STATES * width, 2), np.int64), np.zeros(MOST_STATES, np.int64)
        return cls(Genome.blank(width), live, np.zeros(3, np.int64), bundle, np.array([seed, 0]), end, room)


STATES, LIVE_ARCS, NEWEST = range(3)


@inline
def below(dice: np.ndarray, bound: int) -> int:
    dice[1] += 1
    return np.int64((bits(dice[0], dice[1]) >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))  # type: ignore[return-value]


@inline
def _percent(dice: np.ndarray, chance: int) -> bool:
    return below(dice, 100) < chance


@leaf
def _some_arc(site: Site) -> tuple[int, int]:
    """A new state seldom pays as it is, so the moves that follow favour it."""
    row = below(site.dice, site.sizes[LIVE_ARCS])
    if site.sizes[NEWEST] >= 0 and _percent(site.dice, 60):
        while site.live[row, 0] != site.sizes[NEWEST] and _percent(site.dice, 98):
            row = below(site.dice, site.sizes[LIVE_ARCS])
    return site.live[row, 0], site.live[row, 1]


@leaf
def _some_memory(site: Site) -> int:
    """One in use, or -1."""
    chosen, seen = -1, 0
    for memory in range(MOST_MEMORIES):
        if site.genome.kinds[memory]:
            seen += 1
            chosen = memory if below(site.dice, seen) == 0 else chosen
    return chosen


@leaf
def _gather(site: Site, state: int, symbol: int, manners: np.ndarray) -> None:
    """Make `site.bundle` the arc, and others that go with it in some manner."""
    arcs, manner = site.genome.arcs, manners[below(site.dice, len(manners))]
    symbols = 1 << symbol
    for other in range(arcs.shape[1]):
        if manner in (_ALIKE, _ALIKE_EVERYWHERE):
            symbols |= alike(arcs, state, symbol, state, other) << other
        elif manner == _SAME_TARGET:
            symbols |= ((arcs[state, other, OTHERWISE] ^ arcs[state, symbol, OTHERWISE]) & _TARGET == 0) << other
        elif manner == _WHOLE_STATE or (manner == _SOME and _percent(site.dice, 50)):
            symbols |= 1 << other
    for other in range(site.sizes[STATES]):
        site.bundle[other] = symbols if other == state or manner >= _EVERYWHERE else 0


@leaf
def _write(site: Site, sides: int, mask: int, value: int) -> None:
    """Set some bits of the bundle's effects."""
    arcs = site.genome.arcs
    for state in range(site.sizes[STATES]):
        for symbol in range(arcs.shape[1]):
            if site.bundle[state] >> symbol & 1:
                for side in range(2):
                    if sides >> side & 1 or not arcs[state, symbol, TOPS]:
                        arcs[state, symbol, side] = arcs[state, symbol, side] & ~mask | value


@leaf
def _add_test(site: Site, memory: int) -> None:
    """Let the bundle's arcs test a memory: for one top, or for all but one."""
    arcs, kind = site.genome.arcs, site.genome.kinds[memory]
    top = 0 if _percent(site.dice, 50) else 1 + below(site.dice, 2 if kind == COUNTER else site.end)
    tops = 1 << top if _percent(site.dice, 65) else (2 << max(site.end, 2)) - 1 ^ 1 << top
    for state in range(site.sizes[STATES]):
        for symbol in range(arcs.shape[1]):
            if site.bundle[state] >> symbol & 1:
                if not arcs[state, symbol, TOPS]:
                    arcs[state, symbol, THEN] = arcs[state, symbol, OTHERWISE]
                arcs[state, symbol, TESTED], arcs[state, symbol, TOPS] = memory, tops


@inline
def _some_action(site: Site, memory: int, old: int) -> int:
    draw = below(site.dice, 100)
    if draw < 84:
        plain = (0, READ, POP)
        action = plain[draw % 3]
        return plain[(draw + 1 + draw // 3 % 2) % 3] if action == old else action
    if draw < 87:
        return CLEAR
    if site.genome.kinds[memory] == COUNTER:
        return POP * below(site.dice, 2) | 2 + _percent(site.dice, 25)
    return POP | READ if draw < 92 else POP * _percent(site.dice, 25) | 1 + below(site.dice, site.end)


@inline
def _split(site: Site, sides: int, original: int) -> None:
    """Lead the bundle to a copy of a state. The copy has loops of its own, or leaves by them for the original."""
    genome, new, lasting = site.genome, site.sizes[STATES], _percent(site.dice, 55)
    genome.looks[new], site.bundle[new] = genome.looks[original], 0
    for symbol in range(genome.arcs.shape[1]):
        for field in range(4):
            value = genome.arcs[original, symbol, field]
            is_loop = field < TESTED and value >> STATE_SHIFT == original
            genome.arcs[new, symbol, field] = value & ACTIONS | new << STATE_SHIFT if is_loop and lasting else value
    _write(site, sides, _TARGET, new << STATE_SHIFT)
    site.sizes[STATES], site.sizes[NEWEST] = new + 1, new
    for row in range(site.sizes[LIVE_ARCS]):
        if site.live[row, 0] == original:
            site.live[site.sizes[LIVE_ARCS], 0], site.live[site.sizes[LIVE_ARCS], 1] = new, site.live[row, 1]
            site.sizes[LIVE_ARCS] += 1


@leaf
def drop_memory(genome: Genome, states: int, memory: int) -> None:
    genome.kinds[memory], genome.paddings[memory] = UNUSED, 0
    for state in range(states):
        genome.looks[state] = with_byte(genome.looks[state], memory, 0)
        for symbol in range(genome.arcs.shape[1]):
            for side in range(2):
                genome.arcs[state, symbol, side] = with_byte(genome.arcs[state, symbol, side], memory, 0)
            if genome.arcs[state, symbol, TESTED] == memory:
                genome.arcs[state, symbol, TOPS] = 0


@inline
def _retype(site: Site, memory: int) -> None:
    genome = site.genome
    if genome.kinds[memory] != COUNTER and _percent(site.dice, 50):
        genome.paddings[memory] = 0 if genome.paddings[memory] else 1 + below(site.dice, site.end)
        return
    genome.kinds[memory] = (genome.kinds[memory] + below(site.dice, 2)) % site.room.last_kind + 1
    genome.paddings[memory] = 0
    for state in range(site.sizes[STATES]):
        for symbol in range(genome.arcs.shape[1]):
            for side in range(2):
                action = byte_of(genome.arcs[state, symbol, side], memory)
                if action & READ:
                    action = POP if action & POP else READ
                    genome.arcs[state, symbol, side] = with_byte(genome.arcs[state, symbol, side], memory, action)


@inline
def _merge(site: Site, gone: int, kept: int) -> None:
    """The kept state takes over the arcs for the symbols that only the other has met."""
    genome, met = site.genome, 0
    for row in range(site.sizes[LIVE_ARCS]):
        met |= (site.live[row, 0] == kept) << site.live[row, 1]
    for symbol in range(genome.arcs.shape[1]):
        if not met >> symbol & 1:
            for field in range(4):
                genome.arcs[kept, symbol, field] = genome.arcs[gone, symbol, field]
    genome.looks[kept] |= genome.looks[gone] * below(site.dice, 2)
    for state in range(site.sizes[STATES]):
        for symbol in range(genome.arcs.shape[1]):
            for side in range(2):
                if genome.arcs[state, symbol, side] >> STATE_SHIFT == gone:
                    genome.arcs[state, symbol, side] = genome.arcs[state, symbol, side] & ACTIONS | kept << STATE_SHIFT


@inline
def _add_memory(site: Site, state: int, symbol: int) -> None:
    """A whole memory at once, as no part of one pays alone: filled by the bundle, emptied by another, and watched."""
    genome, dice, other, memory = site.genome, site.dice, _some_memory(site), 0
    spare = site.room.memories
    for slot in range(MOST_MEMORIES - 1, -1, -1):
        spare, memory = spare - (genome.kinds[slot] != UNUSED), memory if genome.kinds[slot] else slot
    if other >= 0 and (spare <= 0 or _percent(dice, 10)):
        memory, other = other, -1
        drop_memory(genome, site.sizes[STATES], memory)
    genome.kinds[memory] = 1 + below(dice, site.room.last_kind)
    if genome.kinds[memory] != COUNTER and _percent(dice, 15):
        genome.paddings[memory] = 1 + min(symbol, site.end - 1)
    _write(site, _BOTH, 0xFF << 8 * memory, READ << 8 * memory)
    emptier, read = _some_arc(site)
    _gather(site, emptier, symbol if _percent(dice, 25) else read, _WIDE_BUNDLES)
    sides = _BOTH
    if other >= 0 and _percent(dice, 15):
        _add_test(site, other)
        sides = 1 << THEN
    _write(site, sides, 0xFF << 8 * memory, POP << 8 * memory)
    watchers = below(dice, 3)
    for watcher in range(site.sizes[STATES]):
        follows = watcher == genome.arcs[emptier, read, OTHERWISE] >> STATE_SHIFT
        if watcher == emptier or (watchers > 0 and follows) or (watchers > 1 and site.bundle[watcher]):
            genome.looks[watcher] = with_byte(genome.looks[watcher], memory, 0xFF)


@leaf
def mutate(site: Site, repertoire: np.ndarray) -> bool:
    """Returns whether the move was idle: one that only prepares another."""
    genome, dice, move = site.genome, site.dice, repertoire[below(site.dice, len(repertoire))]
    (state, symbol), memory = _some_arc(site), _some_memory(site)
    if memory < 0 and move not in (_REDIRECT, _SPLIT, _MERGE, _IMITATE):
        move = _ADD_MEMORY if _percent(dice, 50) else _SPLIT
    _gather(site, state, symbol, _WIDE_BUNDLES if move in (_ACT, _ADD_MEMORY) else _LOCAL_BUNDLES)
    sides = 1 + below(dice, 3) if genome.arcs[state, symbol, TOPS] else _BOTH
    if move == _BRANCH:
        _add_test(site, memory)
        sides, move, memory = 1 << THEN, below(dice, 3), _some_memory(site)  # A redirect, a split or an action.
    effect = genome.arcs[state, symbol, THEN if sides == 1 << THEN else OTHERWISE]
    if move == _SPLIT and site.sizes[STATES] < MOST_STATES:
        _split(site, sides, effect >> STATE_SHIFT)
    elif move in (_REDIRECT, _SPLIT):
        _write(site, sides, _TARGET, below(dice, site.sizes[STATES]) << STATE_SHIFT)
    elif move == _ACT:
        _write(site, sides, 0xFF << 8 * memory, _some_action(site, memory, byte_of(effect, memory)) << 8 * memory)
    elif move == _LOOK:
        genome.looks[below(dice, site.sizes[STATES]) if _percent(dice, 50) else state] ^= 0xFF << 8 * memory
    elif move == _RETYPE:
        _retype(site, memory)
    elif move == _MERGE:
        other = effect >> STATE_SHIFT if _percent(dice, 50) else below(dice, site.sizes[STATES])
        gone = state if other == 0 or (state != 0 and _percent(dice, 50)) else other
        _merge(site, gone, state + other - gone)
    elif move == _ADD_MEMORY:
        _add_memory(site, state, symbol)
    elif move == _DROP_MEMORY:
        drop_memory(genome, site.sizes[STATES], memory)
    else:
        model, read = _some_arc(site) if move == _IMITATE else (state, symbol)
        if move == _IMITATE and _percent(dice, 70):
            model, read = (state, read) if _percent(dice, 50) else (model, symbol)
        for other in range(genome.arcs.shape[1]):
            if site.bundle[state] >> other & 1:
                for field in range(4):
                    genome.arcs[state, other, field] = genome.arcs[model, read, field]
                if move == _UNBRANCH:
                    genome.arcs[state, other, OTHERWISE], genome.arcs[state, other, TOPS] = effect, 0
    return move == _SPLIT
