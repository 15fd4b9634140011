"""The loss of 64 large simple recurrent networks, taken four at a time.

The weights of 64 such networks overflow the L1 cache, and every step waits for them. Those of four fit. So here
a lane value holds a *block* of sixteen units for four networks, which read a long stretch of the tape before the next
four do. Their scores are gathered into ordinary lanes for the loss.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evogi.kernels import Net, Number, View, inline, select
from evogi.kernels.cell import Circuit, Evaluate, Evaluator
from evogi.kernels.losses import Loss
from evogi.kernels.strips import register_lanes
from evogi.kernels.subvectors import SUBVECTORS, broadcast_subvector, copy_subvector, sum_subvectors
from evogi.models.base import Ports
from evogi.models.srn_units import Unit
from evogi.samples.tape import Tape

MIN_HIDDEN = 25
"""Below this, the weights of a strip fit in L1, or the units that fill up the last block cost more than it saves."""


class Group(NamedTuple):
    """The weights of four networks, in blocks, with a row for each input, unit or output."""

    drive: View
    recurrent: View
    output: View
    blocks: int


class Stretch(NamedTuple):
    """The steps from `first` up to `last`, which begin in string `opening`."""

    opening: int
    first: int
    last: int
    log: View
    """The scores at each of those steps, less their bias."""


def evaluator(unit: Unit, hidden: int, ports: Ports) -> Evaluator:
    inputs, outputs = ports.inputs, ports.outputs
    stretch = max(16, min(256, 2**14 // outputs))  # Long enough to repay the gathering, with scores that fit in L2.
    room = (inputs + 1 + hidden + outputs + 2 * SUBVECTORS) * -(-hidden // SUBVECTORS) + stretch * outputs
    return Evaluator(functools.partial(_evaluate, unit), room)


@inline
def _gather(net: Net, four: int, group: Group, scale: float) -> None:
    (hidden, inputs), blocks = net.input.shape, group.blocks
    for i in range(hidden):
        for x in range(inputs):
            copy_subvector(net.input[i], x * SUBVECTORS + four, group.drive, x * blocks * SUBVECTORS + i)
        copy_subvector(net.bias, i * SUBVECTORS + four, group.drive, inputs * blocks * SUBVECTORS + i)
        for j in range(hidden):
            copy_subvector(
                net.recurrent[i],
                j * SUBVECTORS + four,
                group.recurrent,
                (i // SUBVECTORS * hidden + j) * SUBVECTORS + i % SUBVECTORS,
            )
        for k in range(len(net.output)):
            copy_subvector(net.output[k], i * SUBVECTORS + four, group.output, k * blocks * SUBVECTORS + i)
    for x in range(inputs):
        for block in range(blocks):
            group.drive[x * blocks + block] += group.drive[inputs * blocks + block]
    for i in range(len(group.recurrent)):
        group.recurrent[i] *= scale
    for i in range(len(group.output)):
        group.output[i] *= scale


@functools.cache
def _reader(apply: Callable[[Number], Number]) -> Callable[..., None]:
    paired = register_lanes() >= 16  # Without AVX-512 two blocks would fill all the registers.

    @inline
    def read(net: Net, four: int, group: Group, both: View, tape: Tape, stretch: Stretch) -> None:
        """Advance the state that opens `both` over a stretch, and write the group's part of its `log`."""
        (opening, first, last, log), blocks, hidden, outputs = stretch, group.blocks, len(net.bias), len(net.output)
        state, new = both[:blocks], both[blocks:]
        for s in range(opening, len(tape.resets)):
            if tape.bounds[s] >= last:
                break
            if tape.bounds[s] >= first and (s == 0 or tape.resets[s]):
                for block in range(blocks):
                    state[block] = 0.0
            for t in range(max(tape.bounds[s], first), min(tape.bounds[s + 1], last)):
                x = tape.symbols[np.uint64(t)]
                if x >= 0:
                    for block in range(0, blocks - 1 if paired else 0, 2):  # These share each load of the state.
                        total, second = group.drive[x * blocks + block], group.drive[x * blocks + block + 1]
                        for j in range(hidden):
                            unit = broadcast_subvector(state, j)
                            total += group.recurrent[block * hidden + j] * unit
                            second += group.recurrent[(block + 1) * hidden + j] * unit
                        new[block], new[block + 1] = apply(total), apply(second)
                    for block in range(blocks - blocks % 2 if paired else 0, blocks):
                        total = group.drive[x * blocks + block]
                        for j in range(hidden):
                            total += group.recurrent[block * hidden + j] * broadcast_subvector(state, j)
                        new[block] = apply(total)
                    state, new = new, state
                if tape.targets[np.uint64(t)] >= 0:
                    for k in range(outputs):
                        total = group.output[k * blocks] * state[0]
                        for block in range(1, blocks):
                            total += group.output[k * blocks + block] * state[block]
                        sum_subvectors(total, log, ((t - first) * outputs + k) * SUBVECTORS + four)
        for block in range(blocks):
            both[block] = state[block]

    return read


def _evaluate(unit: Unit, wiring: Circuit, loss: Loss) -> Evaluate:
    bind, read, scale, (cost, lead) = wiring.bind, _reader(unit.apply), unit.scale, loss

    @inline
    def evaluate(weights: View, work: View, sizes: np.ndarray, tape: Tape) -> tuple[Number, Number, Number]:
        net, _, _, scores = bind(weights, work, sizes)
        (hidden, inputs), outputs, rest = net.input.shape, len(scores), net.scratch
        blocks = -(-hidden // SUBVECTORS)
        drive, rest = rest[: (inputs + 1) * blocks], rest[(inputs + 1) * blocks :]
        recurrent, rest = rest[: hidden * blocks], rest[hidden * blocks :]
        output, rest = rest[: outputs * blocks], rest[outputs * blocks :]
        states, log = rest[: 2 * SUBVECTORS * blocks], rest[2 * SUBVECTORS * blocks :]
        group = Group(drive, recurrent, output, blocks)
        for i in range(len(net.scratch) - len(rest)):  # The units that fill up the last block keep weights of zero.
            net.scratch[i] = 0.0

        total, mistakes, earlier, opening, steps = 0.0, 0.0, 0.0, 0, len(tape.symbols)
        stretch = len(log) // outputs
        for first in range(0, steps, stretch):
            last = min(first + stretch, steps)
            for four in range(SUBVECTORS):
                _gather(net, four, group, scale)
                read(net, four, group, states[2 * four * blocks :], tape, Stretch(opening, first, last, log))
            for t in range(first, last):
                while t >= tape.bounds[opening + 1]:
                    opening, earlier = opening + 1, mistakes
                target = tape.targets[np.uint64(t)]
                if target >= 0:
                    for k in range(outputs):
                        scores[k] = log[(t - first) * outputs + k] + net.output_bias[k]
                    mistakes += select(lead(scores, target) > 0.0, 0.0, 1.0)
                    total += cost(scores, target, tape.low, tape.high) * tape.shares[opening]
        return total, mistakes, earlier

    return evaluate
