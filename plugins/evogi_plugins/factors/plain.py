"""A machine of factors in plain Python, on its JSON. This file is also what `evogi export` writes out."""

from typing import Any

START = (frozenset({0}), 0)
"""How many of a factor's symbols each match under way has read, and how many matches are complete."""


def advanced(factor: dict[str, Any], tier: list[str], state: tuple, symbol: str) -> tuple:
    (under_way, count), least = state, factor.get("least", 1)
    if count == least or (factor.get("on_tier") and symbol not in tier):
        return state
    symbols = [each for part in factor["parts"] for each in part]
    gaps = {sum(map(len, factor["parts"][:parts])) for parts in range(bool(factor.get("opens")), len(factor["parts"]))}
    moved = {read + 1 for read in under_way if symbols[read : read + 1] == [symbol]}
    under_way = frozenset(moved | (under_way & gaps))
    if len(symbols) not in moved or factor.get("closes"):
        return under_way, count
    return (under_way if factor.get("overlaps") else under_way & {0}) - {len(symbols)}, count + 1


def holds(factor: dict[str, Any], state: tuple) -> bool:
    if factor.get("closes"):
        return sum(map(len, factor["parts"])) in state[0]
    return state[1] == factor.get("least", 1)


def satisfied(machine: dict[str, Any], symbols: list[str]) -> bool:
    found = []
    for factor in machine["factors"]:
        state: tuple = START
        for symbol in symbols:
            state = advanced(factor, machine["tier"], state, symbol)
        found.append(holds(factor, state))
    met = (all(wanted in (None, has) for wanted, has in zip(case, found, strict=True)) for case in machine["cases"])
    return set(symbols) <= set(machine["alphabet"]) and any(met)
