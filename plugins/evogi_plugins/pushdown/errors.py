"""What Sun's learner asks of each string: the errors 4.112 and 4.116 of Alquézar (1997), and their slopes."""

import numpy as np

from evogi.kernels import inline
from evogi.samples.tape import UNSCORED, Tape

MEMBER, OUTSIDER, LEGAL, UNFINISHED, TRAPPED = range(5)
"""The two kinds of string that 4.112 tells apart, and the three of 4.116."""


@inline
def slopes(kind: int, unit: float, length: float, debt: float) -> tuple[float, float, float]:
    """The error's derivatives by the output unit, by the stack's length, and by what was popped below empty."""
    if kind in (MEMBER, OUTSIDER):
        verdict = unit - length - debt
        miss = verdict - 1.0 if kind == MEMBER else max(verdict, 0.0)
        return miss, -miss, -miss
    if kind == LEGAL:
        return unit - 1.0, length + debt, length + debt
    return unit - (kind == UNFINISHED), min(length - 1.0, -0.1), 0.0  # 4.117


def stops(tape: Tape) -> np.ndarray:
    """The step at which each string is judged: its last, unless the trap hint cuts it short."""
    scored = np.flatnonzero(tape.targets != UNSCORED)
    return scored[np.searchsorted(scored, tape.bounds[:-1])]


def joint_kinds(tape: Tape) -> np.ndarray:
    return np.where(tape.targets[stops(tape)] == 0, MEMBER, OUTSIDER)


def separate_kinds(tape: Tape, letters: int) -> np.ndarray:
    """A rejected string is unfinished if the tape shows a way on from it, and trapped if a hint says so.

    Where the tape shows neither, 4.116 has no target for the output unit, and 4.112 takes its place.
    """
    kinds, judged, symbols = joint_kinds(tape), stops(tape), tape.symbols.tolist()
    cut = judged < tape.bounds[1:] - 1
    shown = [tuple(symbols[first : stop + 1]) for first, stop in zip(tape.bounds, judged, strict=False)]
    vouched = [string for string, kind in zip(shown, kinds, strict=True) if kind == MEMBER or cut.any()]
    known = {string[:n]: UNFINISHED for string in vouched for n in range(len(string))}
    known |= {string: TRAPPED for string, is_cut in zip(shown, cut, strict=True) if is_cut}
    others = [known.get(tuple(x for x in string if 0 <= x < letters), OUTSIDER) for string in shown]
    return np.where(kinds == MEMBER, LEGAL, others)
