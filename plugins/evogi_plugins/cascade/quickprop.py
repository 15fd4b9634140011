"""Quickprop (Fahlman, 1988): each weight jumps to the bottom of the parabola through its last two slopes."""

import math

import numpy as np

from evogi.kernels.compile import kernel

_HEAVIEST = 1e4
"""Weights stay below this, so that a run of growing jumps cannot overflow float32."""


@kernel
def quickprop(memory: np.ndarray, slopes: np.ndarray, rate: float, growth: float, decay: float) -> None:
    """Move downhill. `memory` stacks the weights, their last moves and their last slopes, and is updated in place.

    No jump is more than `growth` times the move before it. Plain descent at `rate` is added while the slope still
    points along the last move, which is also what starts a weight moving.
    """
    for i in range(slopes.shape[0]):
        for j in range(slopes.shape[1]):
            weight, move, previous = memory[0, i, j], memory[1, i, j], memory[2, i, j]
            slope = decay * weight + (slopes[i, j] if math.isfinite(slopes[i, j]) else 0.0)
            onward = slope * move <= 0
            if slope == previous or (onward and abs(slope) >= growth / (1 + growth) * abs(previous)):
                move *= growth
            else:
                move *= min(max(slope / (previous - slope), -growth), growth)
            moved = min(max(weight + move - onward * rate * slope, -_HEAVIEST), _HEAVIEST)
            memory[0, i, j], memory[1, i, j], memory[2, i, j] = moved, moved - weight, slope
