"""The loss of 64 small simple recurrent networks, taken a strip of lanes at a time.

A whole lane value fills half the registers of AVX2, so every product would wait for two loads. A strip fills two, and
several units can share each load of the state. The strip reads the whole tape before the next one does, unless all its
lanes reach the bar. A string goes on from the last step that it has in common with the one before it.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evogi.kernels import LANES, Net, Number, View, inline, select
from evogi.kernels.cell import Circuit, Evaluate, Evaluator
from evogi.kernels.losses import Loss
from evogi.kernels.strips import as_strips, band_product, in_any_lane, local_strips, register_lanes
from evogi.models.base import Ports
from evogi.models.srn_units import Unit
from evogi.samples.tape import Tape

_MOST_ROWS = 4
_TRAIL = 256
"""Strips that remember the opening steps of a string: the state after each, and the loss and mistakes so far."""


class Plan(NamedTuple):
    """What is fixed when the kernel is compiled. Sizes that are 0 are read when it runs."""

    rows: int
    """How many units are summed side by side."""
    output_rows: int
    hidden: int = 0
    outputs: int = 0


class Strip(NamedTuple):
    """The weights of a strip's networks. The matrices are in bands of a few rows, each stored by columns."""

    drive: View
    """For each input, its weights plus the biases."""
    recurrent: View
    output: View
    output_bias: View


def evaluator(unit: Unit, hidden: int, ports: Ports) -> Evaluator:
    """A layer of one band has a kernel for its size, in which it never leaves the registers."""
    fixed_hidden, fixed_outputs = (size if size <= _MOST_ROWS else 0 for size in (hidden, ports.outputs))
    rows = fixed_hidden or min(_MOST_ROWS, _MOST_ROWS - 1, key=lambda rows: _padded(hidden, rows))
    plan = Plan(rows, fixed_outputs or _MOST_ROWS, fixed_hidden, fixed_outputs)
    units, outputs = _padded(hidden, plan.rows), _padded(ports.outputs, plan.output_rows)
    room = (ports.inputs + hidden + 2) * units + (hidden + 2) * outputs
    return Evaluator(_builder(unit, plan), room)


@inline
def _padded(count: int, rows: int) -> int:
    return (count + rows - 1) // rows * rows


@functools.cache
def _builder(unit: Unit, plan: Plan) -> Callable[..., Evaluate]:
    """One object, so that equal plans share their drivers."""
    return functools.partial(_evaluate, unit, plan)


def _gatherer(width: int, plan: Plan, scale: float) -> Callable[..., None]:
    (rows, output_rows, _, _), count, strips = plan, LANES // width, as_strips(width)

    @inline
    def gather(net: Net, strip: int, own: Strip) -> None:
        (hidden, inputs), units = net.input.shape, _padded(len(net.bias), rows)
        for i in range(hidden):
            for x in range(inputs):
                own.drive[x * units + i] = strips(net.input[i])[x * count + strip] + strips(net.bias)[i * count + strip]
            for j in range(hidden):
                weight = strips(net.recurrent[i])[j * count + strip]
                own.recurrent[(i // rows * hidden + j) * rows + i % rows] = scale * weight
        for k in range(len(net.output)):
            own.output_bias[k] = strips(net.output_bias)[k * count + strip]
            for j in range(hidden):
                weight = strips(net.output[k])[j * count + strip]
                own.output[(k // output_rows * hidden + j) * output_rows + k % output_rows] = scale * weight

    return gather


def _evaluate(unit: Unit, plan: Plan, wiring: Circuit, loss: Loss) -> Evaluate:
    (apply, scale), (rows, output_rows, fixed_hidden, fixed_outputs), bind, (cost, lead) = unit, plan, wiring.bind, loss
    width = min(LANES, register_lanes() * {1: 8, 2: 4}.get(rows, 2))  # Six to eight sums hide each other's latency.
    count, strips, local_tile = LANES // width, as_strips(width), local_strips(LANES, 1)
    local_state, local_scores = local_strips(width, rows), local_strips(width, output_rows)
    local_trail, gather = local_strips(width, _TRAIL), _gatherer(width, plan, scale)
    step, read_out = band_product(rows, fixed_hidden, apply), band_product(output_rows, fixed_hidden)

    @inline
    def evaluate(
        weights: View, work: View, sizes: np.ndarray, tape: Tape, bar: Number = np.inf
    ) -> tuple[Number, Number, Number]:
        net, _, _, scores = bind(weights, work, sizes)
        hidden, inputs, outputs = fixed_hidden or len(net.bias), net.input.shape[1], fixed_outputs or len(scores)
        units, sums, rest = _padded(hidden, rows), _padded(outputs, output_rows), strips(net.scratch)
        drive, rest = rest[: inputs * units], rest[inputs * units :]
        recurrent, rest = rest[: hidden * units], rest[hidden * units :]
        output, rest = rest[: hidden * sums], rest[hidden * sums :]
        output_bias, rest = rest[:sums], rest[sums:]
        if fixed_hidden:
            state = new = local_state()
        else:
            state, new = rest[:units], rest[units : 2 * units]
        if fixed_outputs:
            summed = own_scores = local_scores()
        else:
            summed, own_scores = rest[2 * units : 2 * units + sums], rest[2 * units : 2 * units + outputs]
        trail, deepest = local_trail(), _TRAIL // (hidden + 2) - 1
        bars, totals, all_mistakes, all_earlier = local_tile(), local_tile(), local_tile(), local_tile()
        bars[0], low, high = bar, np.float32(tape.low), np.float32(tape.high)

        for strip in range(count):
            gather(net, strip, Strip(drive, recurrent, output, output_bias))
            total, mistakes, earlier = 0.0, 0.0, 0.0
            for i in range(hidden + 2):
                trail[i] = 0.0
            for s in range(len(tape.resets)):
                if not in_any_lane(total < strips(bars)[strip]):
                    break
                subtotal, wrong, first, depth = 0.0, 0.0, tape.bounds[s], deepest
                if s == 0 or tape.resets[s]:
                    depth = _shared_steps(tape, s, deepest)
                    first, saved = first + depth, trail[depth * (hidden + 2) :]
                    subtotal, wrong = saved[0], saved[1]
                    for i in range(hidden):
                        state[i] = saved[2 + i]
                for t in range(first, tape.bounds[s + 1]):
                    x, target = tape.symbols[np.uint64(t)], tape.targets[np.uint64(t)]
                    if x >= 0:
                        for i in range(0, units, rows):
                            step(drive[x * units + i :], recurrent[i * hidden :], state, hidden, new[i:])
                        state, new = new, state
                    if target >= 0:
                        for k in range(0, sums, output_rows):
                            read_out(output_bias[k:], output[k * hidden :], state, hidden, summed[k:])
                        wrong += select(lead(own_scores, target) > 0.0, 0.0, 1.0)
                        subtotal += cost(own_scores, target, low, high)
                    if depth < deepest:
                        depth += 1
                        saved = trail[depth * (hidden + 2) :]
                        saved[0], saved[1] = subtotal, wrong
                        for i in range(hidden):
                            saved[2 + i] = state[i]
                total, mistakes, earlier = total + subtotal * tape.shares[s], mistakes + wrong, mistakes
            strips(totals)[strip], strips(all_mistakes)[strip], strips(all_earlier)[strip] = total, mistakes, earlier
        return totals[0], all_mistakes[0], all_earlier[0]

    return evaluate


@inline
def _shared_steps(tape: Tape, s: int, most: int) -> int:
    """How many opening steps of string s, which starts afresh, are those that the string before it took."""
    if s == 0 or not (s == 1 or tape.resets[s - 1]):
        return 0
    before, first = tape.bounds[s - 1], tape.bounds[s]
    most = min(first - before, tape.bounds[s + 1] - first, most)
    for depth in range(most):
        here, there = np.uint64(first + depth), np.uint64(before + depth)
        if tape.symbols[here] != tape.symbols[there] or tape.targets[here] != tape.targets[there]:
            return depth
    return most
