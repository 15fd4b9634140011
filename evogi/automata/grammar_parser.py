"""Earley's recogniser (1970), with Aycock and Horspool's treatment of empty rules (2002).

An item is a dot, which is a place in a rule, and an origin, the place in the string at which that rule began.
"""

from typing import NamedTuple

import numpy as np

from evogi.errors import InputError
from evogi.kernels.compile import inline
from evogi.kernels.light import light_kernel

MAX_WORK = 2**30
"""Items looked at for one string: a few seconds."""
UNLIMITED = 2**62
MAX_WAITING = 2**24
MAX_CHART = 2**26
"""The length of a string times the dots of the grammar."""


class Dots(NamedTuple):
    """The rules laid end to end, each followed by an end. Dots 0 and 1 are an added rule that wraps the start."""

    ahead: np.ndarray
    """int32: the symbol after each dot or, at the end of a rule for symbol A, ~A."""
    openings: np.ndarray
    """int32: the first dot of each rule. Those of symbol A are `openings[bounds[A]:bounds[A + 1]]`."""
    bounds: np.ndarray
    nullable: np.ndarray
    """bool: whether each symbol derives the empty string."""
    terminals: int


class _Chart(NamedTuple):
    """Earley's sets for one string. An item is a row (dot, origin)."""

    seen: np.ndarray
    """For each origin and dot, the stamp of the last set that had that item."""
    items: np.ndarray
    """The current set."""
    waiting: np.ndarray
    """Of past sets, only the items before a nonterminal. Those of set i are `waiting[sets[i]:sets[i + 1]]`."""
    sets: np.ndarray


class _Verdicts(NamedTuple):
    accepted: np.ndarray
    viable: np.ndarray


def parse(dots: Dots, symbols: np.ndarray, bounds: np.ndarray, budget: int) -> tuple[np.ndarray, np.ndarray]:
    """For each string, whether it is a member, and how many of its first symbols some member begins with."""
    longest, limit = int(np.diff(bounds).max(initial=0)), MAX_CHART // len(dots.ahead) - 1
    if longest > limit:
        raise InputError(f"A string has {longest:,} symbols. With this grammar the limit is {limit:,}.")
    accepted, viable = np.zeros(len(bounds) - 1, np.bool_), np.zeros(len(bounds) - 1, np.int64)
    # Pages that are never touched cost nothing, so these take only the memory that the parse needs.
    seen = np.zeros((longest + 1, len(dots.ahead)), np.int64)
    items = np.empty((seen.size, 2), np.int32)
    waiting = np.empty((min(MAX_WAITING, seen.size * (longest + 1)), 2), np.int32)
    sets = np.zeros(longest + 2, np.int64)
    done = _parse(dots, symbols, bounds, _Chart(seen, items, waiting, sets), budget, _Verdicts(accepted, viable))
    if done < 0:
        raise InputError(
            f"Parsing {len(accepted):,} strings of up to {longest:,} symbols passes the limit of {budget:,} steps: "
            "they are too long for so large or ambiguous a grammar."
        )
    if done < len(accepted):
        raise InputError(
            f"A string of {bounds[done + 1] - bounds[done]:,} symbols passes the parser's limit of {MAX_WORK:,} steps "
            f"or {MAX_WAITING:,} open rules: it is too long for so ambiguous or right-recursive a grammar."
        )
    return accepted, viable


@inline
def _add(items: np.ndarray, count: int, seen: np.ndarray, stamp: int, dot: int, origin: int) -> int:
    """Append an item, unless the set with this stamp has it. Returns the new count."""
    if seen[origin, dot] == stamp:
        return count
    seen[origin, dot], items[count, 0], items[count, 1] = stamp, dot, origin
    return count + 1


def _accesses(dots: Dots, symbols: np.ndarray, bounds: np.ndarray, *_: object) -> float:
    """At worst, when the grammar is as ambiguous as can be."""
    lengths = np.diff(bounds) + 1.0
    return len(dots.ahead) * (10 * lengths + lengths**3 / 6).sum()


@light_kernel(_accesses)
def _parse(dots: Dots, symbols: np.ndarray, bounds: np.ndarray, chart: _Chart, budget: int, verdicts: _Verdicts) -> int:
    """Returns how many strings are done, or -1 if the budget runs out."""
    (seen, items, waiting, sets), (accepted, viable) = chart, verdicts
    stamp = 0
    for s in range(len(accepted)):
        length, stamp, work, kept = bounds[s + 1] - bounds[s], stamp + 1, 0, 0
        count = _add(items, 0, seen, stamp, 0, 0)
        for place in range(length + 1):
            i = 0
            while i < count:
                dot, origin = items[i, 0], items[i, 1]
                symbol, i = dots.ahead[dot], i + 1
                if symbol >= dots.terminals:  # Predict.
                    if kept == len(waiting):
                        return s
                    waiting[kept, 0], waiting[kept, 1], kept = dot, origin, kept + 1
                    work += dots.bounds[symbol + 1] - dots.bounds[symbol]
                    for rule in range(dots.bounds[symbol], dots.bounds[symbol + 1]):
                        count = _add(items, count, seen, stamp, dots.openings[rule], place)
                    if dots.nullable[symbol]:
                        count = _add(items, count, seen, stamp, dot + 1, origin)
                elif symbol < 0 and origin < place:  # Complete.
                    work += sets[origin + 1] - sets[origin]
                    for j in range(sets[origin], sets[origin + 1]):
                        if dots.ahead[waiting[j, 0]] == ~symbol:
                            count = _add(items, count, seen, stamp, waiting[j, 0] + 1, waiting[j, 1])
            sets[place + 1], viable[s], work = kept, place, work + count
            if work > MAX_WORK:
                return s
            if work > budget:
                return -1
            if place == length:
                accepted[s] = seen[0, 1] == stamp
                break
            before, count, stamp = count, 0, stamp + 1
            for i in range(before):  # Scan.
                if dots.ahead[items[i, 0]] == symbols[bounds[s] + place]:
                    count = _add(items, count, seen, stamp, items[i, 0] + 1, items[i, 1])
            if count == 0:
                break
        budget -= work
    return len(accepted)
