"""Training on the boxes' margin: Adam moves the weights and the boxes until the induction holds with room to spare.

The gradient is that of the interval arithmetic, so a model needs no backward step of its own.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evogi.kernels.compile import kernel, leaf
from evogi.models import Network
from evogi_plugins.proofs.covers import NO_ARC, Cover, Goal, begin, explore
from evogi_plugins.proofs.intervals import Code, result, run_back, run_on
from evogi_plugins.proofs.program import program_of, score_for

_ROOM = 0.02
"""By how much each image must lie inside its box."""
_SPARE_SCORE = 0.1
_RATE, _MOMENTUM, _MEMORY = 0.02, 0.9, 0.99
_EPOCHS, _OPERATIONS = 3000, 4e7
"""The limits for one cover."""
_COVERS = ((math.inf, False), (math.inf, True), (1.0, True), (0.5, True))
"""Radii, and whether to split by the last symbol, without which a first-order network cannot hold some DFAs."""
_MOST_BOXES_PER_ARC = 8
_LARGEST_OUTPUT = 0.999


class Targets(NamedTuple):
    margin: float
    free: np.ndarray
    """For each weight, whether it may move."""


def hardenings(network: Network, goal: Goal) -> Iterator[tuple[np.ndarray | None, int]]:
    """For one cover after another: weights for which it seems to hold, if any were found, and the steps taken."""
    program, way = program_of(network), network.presentation
    sure = score_for(network.link, min(way.least_target_output, _LARGEST_OUTPUT))
    # A weight of exactly zero is a connection that the network does not have.
    targets = Targets(sure - score_for(network.link, way.decision_threshold) + _SPARE_SCORE, network.flat != 0)
    symbols, blind = goal.arcs.shape[1], goal._replace(signs=goal.signs[:, :0].copy())
    for radius, by_symbol in _COVERS:
        code, space = (
            program.holding(network.flat),
            Cover.empty(_MOST_BOXES_PER_ARC * goal.arcs.size, symbols, program.size),
        )
        begin(code, goal, space)
        if count := explore(code, blind, space, radius, by_symbol)[0]:
            cover, epochs = space.first(count), min(_EPOCHS, int(_OPERATIONS / (count * len(code.operations))))
            boxes = cover.points + np.tile([-_ROOM, _ROOM], program.size)
            variables = np.concatenate([network.flat, boxes.ravel()])
            held, taken = _descend(code, goal, cover, variables, targets, epochs)
            yield (variables[: len(network.flat)] if held else None), 2 * taken * cover.arcs.size


@leaf
def _press(code: Code, routine: int, box: np.ndarray, d_box: np.ndarray, d_slots: np.ndarray) -> float:
    """The most by which what the routine just gave lacks room in a box. The gradients are of half the squares."""
    worst = 0.0
    for i in range(len(box)):
        outward = 2.0 * (i & 1) - 1.0
        lack = outward * (result(code, routine, i) - box[i]) + _ROOM
        if not lack <= 0:
            pull = outward * min(lack, 1.0)
            d_slots[2 * code.results[routine, i >> 1] + (i & 1)] += pull
            d_box[i] -= pull
            worst = max(worst, lack) if lack == lack else math.inf
    return worst


@leaf
def _widen(code: Code, routine: int, signs: np.ndarray, wanted: float, d_slots: np.ndarray) -> float:
    """Likewise for the margins that the routine just gave."""
    worst = 0.0
    for k in range(len(signs)):
        side = int(signs[k] < 0)
        lack = wanted + _ROOM - signs[k] * result(code, routine, 2 * k + side)
        if not lack <= 0:
            d_slots[2 * code.results[routine, k] + side] -= signs[k] * min(lack, 1.0)
            worst = max(worst, lack) if lack == lack else math.inf
    return worst


@leaf
def _hand_back(code: Code, routine: int, d_slots: np.ndarray, d_box: np.ndarray) -> None:
    run_back(code, routine, d_slots)
    for i in range(len(d_box)):
        d_box[i] += d_slots[i]
        d_slots[i] = 0.0


@kernel
def shortfall(
    code: Code, goal: Goal, cover: Cover, variables: np.ndarray, targets: Targets, gradient: np.ndarray
) -> float:
    """The worst lack of room or of margin, and the gradient of all lacks. The variables are the weights and boxes."""
    (nodes, symbols), width, weights = cover.arcs.shape, cover.points.shape[1], len(targets.free)
    boxes, d_boxes = variables[weights:].reshape(nodes, width), gradient[weights:].reshape(nodes, width)
    d_slots, judged = np.zeros(len(code.bounds)), np.zeros((nodes, symbols + 1), np.bool_)
    gradient.fill(0.0)
    for i in range(weights):
        code.bounds[width + 2 * i] = code.bounds[width + 2 * i + 1] = variables[i]
    worst = 0.0
    for node in range(nodes):
        for routine in range(symbols + (node == 0)):
            target = cover.arcs[node, routine] if routine < symbols else 0
            if target == NO_ARC:
                continue
            run_on(code, routine, boxes[node])
            worst = max(worst, _press(code, routine, boxes[target], d_boxes[target], d_slots))
            _hand_back(code, routine, d_slots, d_boxes[node])
            if not judged[target, routine]:
                judged[target, routine], reading = True, symbols + 1 + routine
                run_on(code, reading, boxes[target])
                worst = max(worst, _widen(code, reading, goal.signs[cover.states[target]], targets.margin, d_slots))
                _hand_back(code, reading, d_slots, d_boxes[target])
    for i in range(weights):
        gradient[i] = (d_slots[width + 2 * i] + d_slots[width + 2 * i + 1]) * targets.free[i]
    return worst


def _descend(
    code: Code, goal: Goal, cover: Cover, variables: np.ndarray, targets: Targets, epochs: int
) -> tuple[bool, int]:
    """Whether half the room was reached everywhere, and after how many epochs."""
    gradient, mean, square = np.zeros((3, len(variables)))
    bounds = variables[len(targets.free) :].reshape(-1, 2)
    for epoch in range(1, epochs + 1):
        worst = shortfall(code, goal, cover, variables, targets, gradient)
        if worst < _ROOM / 2 or not (math.isfinite(worst) and np.isfinite(gradient).all()):
            return worst < _ROOM / 2, epoch
        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _MEMORY) * (gradient**2 - square)
        variables -= _RATE * mean / (np.sqrt(square / (1 - _MEMORY**epoch)) + 1e-8)
        bounds.sort(axis=1)
    return False, epochs
