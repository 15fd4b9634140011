"""A gradient that goes back a fixed number of steps from each error (Elman, 1990; Pollack, 1991). O(N²) a step."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from evogi.kernels.cell import Circuit
from evogi.kernels.compile import inline, kernel
from evogi.kernels.elementwise import clear, copy
from evogi.kernels.gradients.batching import STARTS_SEQUENCE, UPDATES, Blocks
from evogi.kernels.gradients.buffers import Buffers, Update, add_to_totals, backward_forms
from evogi.kernels.losses import Grade
from evogi.kernels.views import View, shared, view

_START = -1


@inline
def _age(states: View, recent: View) -> None:
    for i in range(len(states) - 1, 0, -1):
        copy(states[i - 1], states[i])
        recent[i] = recent[i - 1]


@functools.cache
def truncated_driver(wiring: Circuit, grade: Grade, update: Update) -> Callable[..., None]:
    """A `Driver` that goes back over the rows of `buffers.states`, of which row i is the state i steps ago.

    `buffers.recent` has for each row the symbol that led to it, or a negative number if it is the initial state.
    """
    cell, bind, split = wiring.cell, wiring.bind, wiring.split
    start, step, output, step_cost, penalty = cell.start, cell.step, cell.output, cell.step_cost, cell.penalty
    start_back, step_back, output_back, step_cost_back, penalty_back = backward_forms(cell)
    steps_cost = cell.step_cost_back is not None

    @kernel
    def truncated(buffers: Buffers, sizes: np.ndarray, blocks: Blocks, optimiser: Any) -> None:
        weights, gradient = view(buffers.weights), view(buffers.gradient)
        states, recent = view(buffers.states), shared(buffers.recent)
        net, d_new, d_state, scores = bind(weights, view(buffers.work), sizes)
        d_net = split(gradient, net.scratch, sizes)
        for block in range(len(blocks.flags)):
            flags, loss, mistakes = blocks.flags[block], 0.0, 0.0
            if flags & STARTS_SEQUENCE:
                start(net, states[0])
                recent[0] = _START

            for t in range(blocks.bounds[block], blocks.bounds[block + 1]):
                x, target, share = blocks.symbols[t], blocks.targets[t], blocks.shares[t]
                if x >= 0:
                    _age(states, recent)
                    recent[0] = x
                    step(net, states[1], x, states[0])
                if target < 0 and not steps_cost:
                    continue
                clear(d_new)
                clear(d_state)
                if target >= 0:
                    output(net, states[0], x, scores)
                    cost, mistake = grade(scores, target, blocks.low, blocks.high, share, net)
                    loss, mistakes = loss + cost, mistakes + mistake
                    output_back(net, states[0], x, scores, d_net, d_new)
                if x >= 0:
                    loss += share * step_cost(net, states[1], x, states[0])
                    step_cost_back(net, states[1], x, states[0], share, d_net, d_state, d_new)
                i = 0
                while i + 1 < len(states) and recent[i] >= 0:
                    step_back(net, states[i + 1], recent[i], states[i], d_new, d_net, d_state)
                    d_new, d_state, i = d_state, d_new, i + 1
                    clear(d_state)
                if recent[i] < 0:
                    start_back(net, d_new, d_net)

            if flags & UPDATES:
                loss += penalty(net)
                penalty_back(net, d_net)
                update(weights, gradient, optimiser)
            add_to_totals(view(buffers.totals), flags, loss, mistakes)

    return truncated
