"""Real-time recurrent learning (Williams and Zipser, 1989; Alquézar, 1997, 4.17 to 4.22). O(N⁴) a step."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from evogi.kernels.cell import Circuit
from evogi.kernels.compile import kernel
from evogi.kernels.elementwise import clear, copy
from evogi.kernels.gradients.batching import STARTS_SEQUENCE, UPDATES, Blocks
from evogi.kernels.gradients.buffers import Buffers, Update, add_to_totals, backward_forms, chain
from evogi.kernels.losses import Grade
from evogi.kernels.views import view


@functools.cache
def rtrl_driver(wiring: Circuit, grade: Grade, update: Update) -> Callable[..., None]:
    """A `Driver` that needs `buffers.sensitivities` and two rows of `buffers.states`. It never looks back."""
    cell, bind, split = wiring.cell, wiring.bind, wiring.split
    start, step, output, step_cost, penalty = cell.start, cell.step, cell.output, cell.step_cost, cell.penalty
    start_back, step_back, output_back, step_cost_back, penalty_back = backward_forms(cell)
    steps_cost = cell.step_cost_back is not None

    @kernel
    def rtrl(buffers: Buffers, sizes: np.ndarray, blocks: Blocks, optimiser: Any) -> None:
        weights, gradient = view(buffers.weights), view(buffers.gradient)
        state, new = view(buffers.states)[0], view(buffers.states)[1]
        before, after = view(buffers.sensitivities)[0], view(buffers.sensitivities)[1]
        net, d_new, d_state, scores = bind(weights, view(buffers.work), sizes)
        d_net, swapped = split(gradient, net.scratch, sizes), False
        for block in range(len(blocks.flags)):
            flags, loss, mistakes = blocks.flags[block], 0.0, 0.0
            if flags & STARTS_SEQUENCE:
                start(net, state)
                for k in range(len(state)):  # 4.21, or the derivatives of a learned initial state
                    clear(before[k])
                    clear(d_state)
                    d_state[k] = 1.0
                    start_back(net, d_state, split(before[k], net.scratch, sizes))

            for t in range(blocks.bounds[block], blocks.bounds[block + 1]):
                x, target, share = blocks.symbols[t], blocks.targets[t], blocks.shares[t]
                if x >= 0:
                    step(net, state, x, new)
                    for k in range(len(state)):  # 4.20. A unit vector sent back gives row k of both Jacobians.
                        clear(after[k])
                        clear(d_state)
                        clear(d_new)
                        d_new[k] = 1.0
                        step_back(net, state, x, new, d_new, split(after[k], net.scratch, sizes), d_state)
                        chain(d_state, before, after[k])
                    loss += share * step_cost(net, state, x, new)
                    if steps_cost:
                        clear(d_state)
                        clear(d_new)
                        step_cost_back(net, state, x, new, share, d_net, d_state, d_new)
                        chain(d_state, before, gradient)
                        chain(d_new, after, gradient)
                    copy(new, state)
                    before, after, swapped = after, before, not swapped
                if target >= 0:
                    output(net, state, x, scores)
                    cost, mistake = grade(scores, target, blocks.low, blocks.high, share, net)
                    loss, mistakes = loss + cost, mistakes + mistake
                    clear(d_state)
                    output_back(net, state, x, scores, d_net, d_state)
                    chain(d_state, before, gradient)  # 4.22

            if flags & UPDATES:
                loss += penalty(net)
                penalty_back(net, d_net)
                update(weights, gradient, optimiser)
            add_to_totals(view(buffers.totals), flags, loss, mistakes)
        if swapped:
            for k in range(len(state)):
                copy(before[k], after[k])

    return rtrl
