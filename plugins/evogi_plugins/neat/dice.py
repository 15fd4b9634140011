"""Random numbers in sequence, for compiled code that takes as many as it happens to need."""

import numpy as np

from evogi.kernels import inline
from evogi.kernels.random import chance

Dice = np.ndarray
"""int64: a key, and how many numbers have been drawn with it."""


def dice_of(key: int) -> Dice:
    return np.array([key, 0], np.int64)


@inline
def roll(dice: Dice) -> float:
    """Uniform on [0, 1)."""
    dice[1] += 1
    return chance(dice[0], dice[1])


@inline
def below(dice: Dice, count: int) -> int:
    return int(roll(dice) * count)


@inline
def within(dice: Dice, limit: float) -> float:
    """Uniform between ± `limit`."""
    return limit * (2 * roll(dice) - 1)
