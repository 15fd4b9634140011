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


def separate_kinds(tape: Tape) -> np.ndarray:
    """4.116 needs the trap hint to tell trapped strings from unfinished ones. Without it, they are left to 4.112.

    So is the empty string, whose stack no weight can lengthen.
    """
    judged = stops(tape)
    trapped = judged < tape.bounds[1:] - 1
    unfinished = trapped.any() & (tape.symbols[judged] >= 0)
    return np.select([tape.targets[judged] == 0, trapped, unfinished], [LEGAL, TRAPPED, UNFINISHED], OUTSIDER)
