"""A counter net as text."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np


def equations(weights: Mapping[str, np.ndarray], alphabet: Sequence[str]) -> str:
    """An update for each unit that bears on a score, and then the scores."""
    units = _units_in_use(weights)
    marker = "#"
    while marker in alphabet:
        marker += "#"
    symbols = [*(symbol if symbol.strip() and symbol.isprintable() else repr(symbol) for symbol in alphabet), marker]
    names = [*(f"h{number}" for number in range(1, len(units) + 1)), *(f"[{symbol}]" for symbol in symbols)]

    def row(from_units: str, from_symbols: str, i: int) -> str:
        return _sum(zip([*weights[from_units][i, units], *weights[from_symbols][i]], names, strict=True))

    lines = [f"h{number} <- max(0, {row('recurrent', 'input', unit)})" for number, unit in enumerate(units, 1)]
    lines += [f"score({symbol}) = {row('output', 'direct', k)}" for k, symbol in enumerate(symbols)]
    legend = f"Units start at 0 and change together; [x] is 1 on reading x; {marker} opens and closes a string:"
    return "\n  ".join([legend, *lines])


def _units_in_use(weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """The units that can leave zero and that reach a score."""
    recurrent = weights["recurrent"]
    live, heard = (weights["input"] > 0).any(axis=1), weights["output"].any(axis=0)
    for _ in recurrent:
        live |= (recurrent[:, live] > 0).any(axis=1)
    for _ in recurrent:
        heard |= recurrent[heard & live].any(axis=0)
    return np.flatnonzero(live & heard)


def _sum(terms: Iterable[tuple[float, str]]) -> str:
    ordered = sorted((term for term in terms if term[0]), key=lambda term: term[0] < 0)
    words = [f"{'-' if w < 0 else '+'} {'' if abs(w) == 1 else f'{abs(w):.0f} '}{name}" for w, name in ordered]
    return " ".join(words).removeprefix("+ ") or "0"
