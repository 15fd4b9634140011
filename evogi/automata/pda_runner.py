"""The loop that runs a PDA."""

from typing import NamedTuple

import numpy as np

from evogi.kernels.light import light_kernel

REJECT = -1


class FiniteControl(NamedTuple):
    """For each state, input and top of the stack, the next state and the change in the stack's depth."""

    table: np.ndarray
    actions: np.ndarray
    start: int


@light_kernel(lambda control, symbols, bounds, *_: 10 * (len(symbols) + len(bounds)))
def run(
    control: FiniteControl,
    symbols: np.ndarray,
    bounds: np.ndarray,
    stack: np.ndarray,
    ends: np.ndarray,
    uses: np.ndarray,
) -> None:
    """Fill `ends` with the state in which each string leaves the stack empty, or REJECT, and count the `uses`.

    No rule may pop the empty stack, and `stack` must be two longer than the longest string.
    """
    table, actions, start = control
    size = table.shape[2] - 1
    stack[0] = size
    for string in range(len(ends)):
        state, depth, past = start, 0, bounds[string + 1]
        for position in range(bounds[string], past + table.shape[1] - size):
            symbol, top = symbols[position] if position < past else size, stack[depth]
            uses[state, symbol, top] += 1
            stack[depth + 1] = symbol
            depth += actions[state, symbol, top]
            state = table[state, symbol, top]
            if state == REJECT:
                break
        ends[string] = REJECT if depth else state
