"""Quickprop (Fahlman, 1988): each weight jumps to the bottom of the parabola through its last two slopes."""

import numpy as np

_HEAVIEST = 1e4
"""Weights stay below this, so that a run of growing jumps cannot overflow float32."""


def quickprop(memory: np.ndarray, slopes: np.ndarray, rate: float, growth: float) -> None:
    """Move downhill. `memory` stacks the weights, their last moves and their last slopes, and is updated in place.

    No jump is more than `growth` times the move before it. Plain descent at `rate` is added while the slope still
    points along the last move, which is also what starts a weight moving.
    """
    weights, moves, previous = memory
    slopes = np.nan_to_num(slopes, posinf=0.0, neginf=0.0)
    onward = slopes * moves <= 0
    beyond_reach = onward & (np.abs(slopes) >= growth / (1 + growth) * np.abs(previous))
    ratios = np.divide(slopes, previous - slopes, out=np.zeros_like(slopes), where=previous != slopes)
    moves *= np.where(beyond_reach, growth, np.clip(ratios, -growth, growth))
    moves -= rate * slopes * onward
    np.clip(moves, -_HEAVIEST - weights, _HEAVIEST - weights, out=moves)
    weights += moves
    previous[...] = slopes
