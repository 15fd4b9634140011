"""Training on the boxes' margin: the weights and the boxes move together until the induction holds with room to spare.

The gradient is that of the interval arithmetic, so a model needs no backward step of its own.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from evogi.kernels.compile import kernel, leaf
from evogi.models import Network
from evogi_plugins.proofs.covers import NO_ARC, Cover, Goal, begin, explore
from evogi_plugins.proofs.intervals import Code, result, run_back, run_on
from evogi_plugins.proofs.program import program_of, score_for

_ROOM = 0.02
"""By how much each image should lie inside its box. The search ends when none lacks more than half of that."""
_SPARE_SCORE, _LARGEST_OUTPUT = 0.1, 0.999
_EVALUATIONS, _OPERATIONS = 2000, 4e7
"""The limits for one try."""
_TRIES = ((False, 1.0), (True, 1.0), (True, 0.2))
"""Whether a state has a box for each last symbol, without which a first-order network cannot hold some DFAs; and a
factor on the weights, since a saturated gate has too little slope to be moved."""


class Lacks(NamedTuple):
    """What is wanted, and where to add up what is lacking."""

    room: float
    margin: float
    totals: np.ndarray
    """Half the sum of the squares, and the worst."""
    by_slot: np.ndarray
    by_box: np.ndarray
    """The gradients of that sum, by each bound."""


def hardenings(network: Network, goal: Goal) -> Iterator[tuple[np.ndarray | None, int]]:
    """For one cover after another: weights for which it seems to hold, if any were found, and the steps taken."""
    program, way = program_of(network), network.presentation
    sure = score_for(network.link, min(way.least_target_output, _LARGEST_OUTPUT))
    margin = sure - score_for(network.link, way.decision_threshold) + _SPARE_SCORE
    blind = goal._replace(signs=goal.signs[:, :0].copy())
    for by_symbol, scale in _TRIES:
        code, space = program.holding(network.flat), Cover.empty(goal.arcs.size + 1, goal.arcs.shape[1], program.size)
        begin(code, goal, space)
        if count := explore(code, blind, space, math.inf, by_symbol)[0]:
            objective = Objective(code, goal, space.first(count), margin)
            weights = objective.minimised(network.flat * scale)
            yield weights, 2 * objective.evaluations * count * goal.arcs.shape[1]


class Objective:
    """Its variables are the weights, the centres of the boxes and their half-widths."""

    def __init__(self, code: Code, goal: Goal, cover: Cover, margin: float) -> None:
        self._code, self._goal, self._cover, self.evaluations = code, goal, cover, 0
        gradients = np.zeros_like(code.bounds), np.zeros_like(cover.points)
        self._lacks = Lacks(_ROOM, margin + _ROOM, np.zeros(2), *gradients)

    def __call__(self, variables: np.ndarray) -> tuple[float, np.ndarray]:
        lacks, (nodes, width) = self._lacks, self._cover.points.shape
        weights, centres, radii = np.split(variables, [-nodes * width, -nodes * width // 2])
        slots = slice(width, width + 2 * len(weights))
        self._code.bounds[slots] = np.repeat(weights, 2)
        boxes = np.column_stack([centres - radii, centres + radii]).reshape(nodes, width)
        for array in (lacks.totals, lacks.by_slot, lacks.by_box):
            array.fill(0.0)
        _add_up(self._code, self._goal, self._cover, boxes, lacks)
        self.evaluations += 1
        (by_low, by_high), by_weight = lacks.by_box.reshape(-1, 2).T, lacks.by_slot[slots].reshape(-1, 2).sum(axis=1)
        return lacks.totals[0], np.concatenate([by_weight, by_high + by_low, by_high - by_low])

    def minimised(self, weights: np.ndarray) -> np.ndarray | None:
        """By L-BFGS: the last lacks are too ill-conditioned for Adam. A weight of zero is no link, and stays zero."""
        from scipy.optimize import Bounds, minimize

        def stop_when_roomy(_: Any) -> None:
            if self._lacks.totals[1] < _ROOM / 2:
                raise StopIteration

        centres = self._cover.points[:, ::2].ravel()
        reach = np.concatenate([np.where(weights == 0, 0, np.inf), np.full(2 * len(centres), np.inf)])
        lowest = np.append(-reach[: -len(centres)], np.full(len(centres), _ROOM))
        most = min(_EVALUATIONS, int(_OPERATIONS / (len(self._cover.states) * len(self._code.operations))))
        found = minimize(
            self,
            np.concatenate([weights, centres, np.full(len(centres), 2 * _ROOM)]),
            method="L-BFGS-B",
            jac=True,
            bounds=Bounds(lowest, reach),
            callback=stop_when_roomy,
            options={"maxfun": most, "maxiter": most, "ftol": 0, "gtol": 0},
        ).x
        return found[: len(weights)] if math.isfinite(self(found)[0]) and self._lacks.totals[1] < _ROOM / 2 else None


@leaf
def _charge(lacks: Lacks, lack: float, bound: int, outward: float) -> float:
    """Add up the lack of one bound, which grows as that moves `outward`. The answer is its gradient."""
    if lack <= 0:
        return 0.0
    lacks.totals[0] += 0.5 * lack * lack
    lacks.totals[1] = max(lacks.totals[1], lack)
    lacks.by_slot[bound] += outward * lack
    return outward * lack


@leaf
def _hand_back(code: Code, routine: int, lacks: Lacks, node: int) -> None:
    run_back(code, routine, lacks.by_slot)
    for i in range(lacks.by_box.shape[1]):
        lacks.by_box[node, i] += lacks.by_slot[i]
        lacks.by_slot[i] = 0.0


@kernel
def _add_up(code: Code, goal: Goal, cover: Cover, boxes: np.ndarray, lacks: Lacks) -> None:
    """The conditions are those of `confirm`."""
    nodes, symbols = cover.arcs.shape
    judged = np.zeros((nodes, symbols + 1), np.bool_)
    for node in range(nodes):
        for routine in range(symbols + (node == 0)):
            target = cover.arcs[node, routine] if routine < symbols else 0
            if target == NO_ARC:
                continue
            run_on(code, routine, boxes[node])
            for i in range(boxes.shape[1]):
                outward, bound = 2.0 * (i & 1) - 1.0, 2 * code.results[routine, i >> 1] + (i & 1)
                lack = outward * (result(code, routine, i) - boxes[target, i]) + lacks.room
                lacks.by_box[target, i] -= _charge(lacks, lack, bound, outward)
            _hand_back(code, routine, lacks, node)
            if judged[target, routine]:
                continue
            judged[target, routine], reading = True, symbols + 1 + routine
            run_on(code, reading, boxes[target])
            for k in range(goal.signs.shape[1]):
                sign = goal.signs[cover.states[target], k]
                bound = 2 * code.results[reading, k] + (sign < 0)
                _charge(lacks, lacks.margin - sign * code.bounds[bound], bound, -sign)
            _hand_back(code, reading, lacks, target)
