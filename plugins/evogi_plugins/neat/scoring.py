"""The losses of 64 genomes at once, each in a lane and each with a topology of its own.

A tile has every link that any of its genomes has, with a weight of zero in the lanes of those that lack it. Relatives
lie side by side and have most links in common, so the cost follows the links in use and not the model's room.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evogi.kernels import LANES, Number, View, inline, select, tanh
from evogi.kernels.compile import leaf
from evogi.kernels.drivers import rank_last_if_broken
from evogi.kernels.losses import Loss
from evogi.kernels.views import shared, tile, view
from evogi_plugins.neat.genome import Genomes
from evogi_plugins.neat.model import SCORE_RANGE
from evogi_plugins.neat.schedule import Schedule
from evogi_plugins.neat.wiring import Layout, bias_column, matrix_shape, start_column, unit_column


class Workspace(NamedTuple):
    matrix: np.ndarray
    """A tile, and all zero between uses."""
    linked: np.ndarray
    """For each entry of the matrix, whether any lane has that link."""
    sources: np.ndarray
    """For each unit, the units that it reads in any lane, in order."""
    counts: np.ndarray
    """For each unit, how many of those come before it, and how many there are in all."""
    states: np.ndarray
    """A tile: the units at each level of the schedule's stack."""
    scores: np.ndarray
    results: np.ndarray
    """A tile: the loss, and the mistakes."""
    flat: np.ndarray
    """A tile: the matrix in the order of the model's weights, for a penalty."""


def workspace_for(layout: Layout, schedule: Schedule) -> Workspace:
    units, columns = matrix_shape(layout)
    lists = np.zeros((units, columns), np.bool_), np.zeros((units, units), np.int64), np.zeros((units, 2), np.int64)
    states = tile(int(schedule.levels.max()) + 1, units)
    return Workspace(tile(units, columns), *lists, states, tile(layout.outputs), tile(2), tile(units * columns))


@leaf
def _pack(genomes: Genomes, first: int, count: int, layout: Layout, space: Workspace) -> int:
    """Express genomes in the lanes of the matrix, list their links, and return the most hidden units that any has."""
    hidden = 0
    for lane in range(count):
        member = genomes.members[first + lane]
        hidden = max(hidden, member.units)
        for k in range(member.genes):
            gene = genomes.genes[first + lane, k]
            if gene.enabled:
                space.matrix[gene.target, gene.source, lane] = gene.weight
                space.linked[gene.target, gene.source] = True
    for unit in range(len(space.sources)):
        listed = 0
        for source in range(len(space.sources)):
            if source == unit:
                space.counts[unit, 0] = listed
            space.sources[unit, listed] = source
            listed += space.linked[unit, unit_column(layout, source)]
        space.counts[unit, 1] = listed
    return hidden


@leaf
def _clear(space: Workspace) -> None:
    for unit in range(space.linked.shape[0]):
        for column in range(space.linked.shape[1]):
            if space.linked[unit, column]:
                view(space.matrix)[unit, column], space.linked[unit, column] = 0.0, False


@inline
def _update(space: Workspace, layout: Layout, unit: int, x: int, old: View, new: View) -> None:
    """As the model's `step`, for one unit. `old` and `new` may be the same."""
    weights, sources, counts = view(space.matrix)[unit], shared(space.sources)[unit], shared(space.counts)[unit]
    total = weights[x] + weights[bias_column(layout)]
    for k in range(counts[0], counts[1]):
        total += weights[unit_column(layout, sources[k])] * old[sources[k]]
    for k in range(counts[0]):
        total += weights[unit_column(layout, sources[k])] * new[sources[k]]
    new[unit] = tanh(total)


@inline
def _flattened(space: Workspace, layout: Layout) -> View:
    matrix, flat, place = view(space.matrix), view(space.flat), 0
    edges = (0, bias_column(layout), start_column(layout), unit_column(layout, 0), matrix.shape[1])
    for block in range(len(edges) - 1):
        for unit in range(len(matrix)):
            for column in range(edges[block], edges[block + 1]):
                flat[place], place = matrix[unit, column], place + 1
    return flat


@functools.cache
def scorer(loss: Loss) -> Callable[..., None]:
    cost, lead, penalty = loss.cost, loss.lead, loss.penalty

    @inline
    def walk(space: Workspace, layout: Layout, hidden: int, schedule: Schedule) -> tuple[Number, Number]:
        states, scores, total, mistakes = view(space.states), view(space.scores), 0.0, 0.0
        for node in range(len(schedule.symbols)):
            old, new = states[schedule.parent_levels[node]], states[schedule.levels[node]]
            for k in range(hidden + layout.outputs):
                unit = k if k < hidden else k - hidden + layout.hidden
                if node:
                    _update(space, layout, unit, schedule.symbols[node], old, new)
                else:
                    new[unit] = tanh(view(space.matrix)[unit, start_column(layout)])
            for entry in range(schedule.bounds[node], schedule.bounds[node + 1]):
                for k in range(layout.outputs):
                    scores[k] = SCORE_RANGE * new[layout.hidden + k]
                target = schedule.targets[entry]
                mistakes += select(lead(scores, target) > 0.0, 0.0, 1.0)
                total += schedule.shares[entry] * cost(scores, target, schedule.low, schedule.high)
        return total, mistakes

    @leaf
    def score(genomes: Genomes, rows: tuple[int, int], layout: Layout, schedule: Schedule, space: Workspace) -> None:
        """Set the loss and the mistakes of the genomes from `rows[0]` to `rows[1]`."""
        for first in range(rows[0], rows[1], LANES):
            count = min(LANES, rows[1] - first)
            total, mistakes = walk(space, layout, _pack(genomes, first, count, layout, space), schedule)
            if penalty is not None:
                total += penalty(_flattened(space, layout), schedule.scored)
            view(space.results)[0], view(space.results)[1] = rank_last_if_broken(total), mistakes
            for lane in range(count):
                member = genomes.members[first + lane]
                member.loss, member.mistakes = space.results[0, lane], space.results[1, lane]
            _clear(space)

    return score
