"""Back-propagation through time (Williams and Peng, 1990; Alquézar, 1997, 4.14 to 4.16). O(N²) a step."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from evogi.kernels.cell import Circuit
from evogi.kernels.compile import kernel
from evogi.kernels.elementwise import clear, copy
from evogi.kernels.gradients.batching import STARTS_SEQUENCE, UPDATES, Blocks
from evogi.kernels.gradients.buffers import Buffers, Update, add_to_totals, backward_forms, ignore
from evogi.kernels.losses import Grade
from evogi.kernels.views import view


@functools.cache
def bptt_driver(
    wiring: Circuit, grade: Grade, update: Update, bridge: Callable[..., None] = ignore
) -> Callable[..., None]:
    """A `Driver` that needs a row of `buffers.states` for each step of a block, and one more.

    The gradient stops at the start of a block, unless `bridge` takes it further: see `schmidhuber_driver`.
    """
    cell, bind, split = wiring.cell, wiring.bind, wiring.split
    start, step, output, step_cost, penalty = cell.start, cell.step, cell.output, cell.step_cost, cell.penalty
    start_back, step_back, output_back, step_cost_back, penalty_back = backward_forms(cell)

    @kernel
    def bptt(buffers: Buffers, sizes: np.ndarray, blocks: Blocks, optimiser: Any) -> None:
        weights, gradient, states = view(buffers.weights), view(buffers.gradient), view(buffers.states)
        net, d_new, d_state, scores = bind(weights, view(buffers.work), sizes)
        d_net = split(gradient, net.scratch, sizes)
        for block in range(len(blocks.flags)):
            flags, first = blocks.flags[block], blocks.bounds[block]
            length = blocks.bounds[block + 1] - first
            if flags & STARTS_SEQUENCE:
                start(net, states[0])
            for i in range(length):
                x = blocks.symbols[np.uint64(first + i)]
                if x >= 0:
                    step(net, states[i], x, states[i + 1])
                else:
                    copy(states[i], states[i + 1])

            loss, mistakes = 0.0, 0.0
            clear(d_new)
            for i in range(length - 1, -1, -1):
                t, state, new = np.uint64(first + i), states[i], states[i + 1]
                x, target, share = blocks.symbols[t], blocks.targets[t], blocks.shares[t]
                if target >= 0:
                    output(net, new, x, scores)
                    cost, mistake = grade(scores, target, blocks.low, blocks.high, share, net)
                    loss, mistakes = loss + cost, mistakes + mistake
                    output_back(net, new, x, scores, d_net, d_new)
                if x >= 0:
                    clear(d_state)
                    loss += share * step_cost(net, state, x, new)
                    step_cost_back(net, state, x, new, share, d_net, d_state, d_new)
                    step_back(net, state, x, new, d_new, d_net, d_state)
                    d_new, d_state = d_state, d_new
            if flags & STARTS_SEQUENCE:
                start_back(net, d_new, d_net)
            bridge(net, buffers, sizes, (d_new, d_state), blocks, block)
            copy(states[length], states[0])

            if flags & UPDATES:
                loss += penalty(net)
                penalty_back(net, d_net)
                update(weights, gradient, optimiser)
            add_to_totals(view(buffers.totals), flags, loss, mistakes)

    return bptt
