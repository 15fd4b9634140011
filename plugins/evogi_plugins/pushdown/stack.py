"""The continuous stack (Sun and others, 1993; Alquézar, 1997, section 4.4.1.1), as a run of numbers in a state.

Each push fills a slot with its symbol and its *floor*, the height at which it starts. It reaches up to the next floor,
or to the top. So a pop only lowers the floors that stand above the new top, and a reading looks at the floors within
one unit of it. Slots above the last that some lane uses are neither read nor written.
"""

from typing import Any

from evogi.kernels import Number, View, channels, inline, maximum, select, signal
from evogi_plugins.pushdown.across import anywhere, common

LENGTH, DEBT, _USED, _HEADER = range(4)
"""The stack's length, the amount by which it has been popped below empty, and how many slots are in use."""


def stack_size(steps: int) -> int:
    return _HEADER + 2 * steps


@inline
def _slots(stack: View) -> tuple[View, View, int]:
    """The floors, the symbols, and how many of them are in use."""
    room = (len(stack) - _HEADER) // 2
    return stack[_HEADER : _HEADER + room], stack[_HEADER + room :], min(common(stack[_USED]), room)


@inline
def clear(stack: View) -> None:
    for i in range(_HEADER):
        stack[i] = 0.0


@inline
def read(stack: View, reading: View) -> None:
    """How much of the top unit of length each symbol fills. The last entry is the rest: the empty-stack signal."""
    floors, symbols, slot = _slots(stack)
    upper, sill, empty = stack[LENGTH], stack[LENGTH] - 1.0, len(reading) - 1
    for symbol in range(empty):
        reading[symbol] = 0.0
    reading[empty] = maximum(-sill, 0.0)
    while slot > 0 and anywhere(upper > sill):
        slot -= 1
        lower = select(floors[slot] > sill, floors[slot], sill)
        for symbol in range(empty):
            reading[symbol] += select(symbols[slot] == symbol, upper - lower, 0.0)
        upper = lower


@inline
def read_back(stack: View, d_reading: View, d_stack: View) -> None:
    """A floor in view that rises, or a top that sinks, trades the symbol above that floor for the one below it."""
    floors, symbols, slot = _slots(stack)
    sill, above = stack[LENGTH] - 1.0, _entry(d_reading, symbols, slot - 1)
    while slot > 0 and anywhere(floors[slot - 1] > sill):
        slot -= 1
        below = _entry(d_reading, symbols, slot - 1)
        trade = select(floors[slot] > sill, below - above, 0.0)
        d_stack[_HEADER + slot] += trade
        d_stack[LENGTH] -= trade
        above = below


@inline
def _entry(reading: View, symbols: View, slot: int) -> Number:
    """The entry of a reading that belongs to the symbol in a slot. Below the first slot lies emptiness."""
    entry = reading[len(reading) - 1]
    if slot >= 0:
        for symbol in range(len(reading) - 1):
            entry = select(symbols[slot] == symbol, reading[symbol], entry)
    return entry


@inline
def act(stack: View, action: Number, x: Any, new: View) -> None:
    """Push so much of the input symbol or, if `action` is negative, pop so much (4.108 with ε = 0)."""
    floors, symbols, used = _slots(stack)
    top = maximum(stack[LENGTH] + action, 0.0)
    new[LENGTH], new[DEBT] = top, stack[DEBT] + maximum(-stack[LENGTH] - action, 0.0)
    new_floors, new_symbols, kept = new[_HEADER:], new[_HEADER + len(floors) :], used
    if used < len(floors) and anywhere(top > stack[LENGTH]):
        symbol = 0.0
        for channel in channels(x):
            symbol += channel * signal(x, channel)
        new_floors[used], new_symbols[used] = select(stack[LENGTH] < top, stack[LENGTH], top), symbol
        new[_USED] = used + 1
    else:
        while kept > 0 and not anywhere(floors[kept - 1] < top):
            kept -= 1
        new[_USED] = kept
    for slot in range(kept):
        new_floors[slot] = select(floors[slot] < top, floors[slot], top)
    for slot in range(kept):
        new_symbols[slot] = symbols[slot]


@inline
def act_back(stack: View, new: View, d_new: View, d_stack: View) -> Number:
    """Add to `d_stack`, and return the gradient of the action."""
    used, top, d_top = _slots(stack)[2], new[LENGTH], d_new[LENGTH]
    for slot in range(_slots(new)[2]):
        source = _HEADER + slot if slot < used else LENGTH
        stands = stack[source] < top
        d_stack[source] += select(stands, d_new[_HEADER + slot], 0.0)
        d_top += select(stands, 0.0, d_new[_HEADER + slot])
    d_action = select(top > 0.0, d_top, -d_new[DEBT])
    d_stack[LENGTH] += d_action
    d_stack[DEBT] += d_new[DEBT]
    return d_action
