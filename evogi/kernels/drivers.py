"""Drivers that run a model forward over a tape. They know no architecture: each closes over a circuit."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from evogi.kernels.cell import Cell, Circuit, Evaluate
from evogi.kernels.compile import inline, kernel
from evogi.kernels.lanes import Number, select
from evogi.kernels.losses import Loss, Penalty
from evogi.kernels.transpose import transpose
from evogi.kernels.views import View, shared, splitter, view
from evogi.samples.tape import Tape


@functools.cache
def circuit(cell: Cell, ranks: tuple[tuple[str, int], ...]) -> Circuit:
    """Wire a cell to weight blocks of these names and ranks. Sizes are arguments, so one compilation serves them all.

    A driver's `sizes` array holds each block's shape in turn, then the lengths of the state and of the scores.
    """
    split = splitter(ranks)
    last = sum(ndim for _, ndim in ranks)

    @inline
    def bind(weights: View, work: View, sizes: np.ndarray) -> Any:
        state, end = sizes[last], 2 * sizes[last] + sizes[last + 1]
        return split(weights, work[end:], sizes), work[:state], work[state : 2 * state], work[2 * state : end]

    return Circuit(cell, split, bind)


@functools.cache
def evaluator(wiring: Circuit, loss: Loss) -> Evaluate:
    if loss.penalty:
        return _penalised(evaluator(wiring, Loss(*loss)), loss.penalty)
    if wiring.cell.evaluator:
        return wiring.cell.evaluator(wiring, loss)
    bind, start, step, output = wiring.bind, wiring.cell.start, wiring.cell.step, wiring.cell.output
    step_cost, penalty, (cost, lead) = wiring.cell.step_cost, wiring.cell.penalty, loss

    @inline
    def evaluate(weights: View, work: View, sizes: np.ndarray, tape: Tape) -> tuple[Number, Number, Number]:
        net, state, new, scores = bind(weights, work, sizes)
        total, mistakes, earlier = penalty(net), 0.0, 0.0
        for s in range(len(tape.resets)):
            if s == 0 or tape.resets[s]:
                start(net, state)
            subtotal, earlier = 0.0, mistakes
            for t in range(tape.bounds[s], tape.bounds[s + 1]):
                x, target = tape.symbols[np.uint64(t)], tape.targets[np.uint64(t)]
                if x >= 0:
                    step(net, state, x, new)
                    subtotal += step_cost(net, state, x, new)
                    state, new = new, state
                if target >= 0:
                    output(net, state, x, scores)
                    mistakes += select(lead(scores, target) > 0.0, 0.0, 1.0)
                    subtotal += cost(scores, target, tape.low, tape.high)
            total += subtotal * tape.shares[s]
        return total, mistakes, earlier

    return evaluate


def takes_bar(evaluate: Evaluate) -> bool:
    return "bar" in inspect.signature(evaluate).parameters


def _penalised(plain: Evaluate, penalty: Penalty) -> Evaluate:
    @inline
    def evaluate(weights: View, work: View, sizes: np.ndarray, tape: Tape) -> tuple[Number, Number, Number]:
        total, mistakes, earlier = plain(weights, work, sizes, tape)
        return total + penalty(weights, scored_steps(tape)), mistakes, earlier

    return evaluate


@inline
def scored_steps(tape: Tape) -> int:
    """One at least."""
    count = 0
    for t in range(len(tape.targets)):
        count += tape.targets[t] >= 0
    return max(count, 1)


@inline
def rank_last_if_broken(loss: Number) -> Number:
    """Infinity for a loss that is NaN or infinite, so that any comparison puts it last."""
    return select(abs(loss) < np.inf, loss, np.inf)


@inline
def _leads(scores: View, target: int) -> float:
    """For a driver that counts no mistakes."""
    return 1.0


@functools.cache
def population_driver(wiring: Circuit, loss: Loss) -> Callable[..., None]:
    """A kernel that fills `losses` with one figure for each row of the float32 `population`, a tile at a time."""
    evaluate = evaluator(wiring, replace(loss, lead=_leads))
    skips_empty_lanes = takes_bar(evaluate)

    @kernel
    def population_loss(
        population: np.ndarray, losses: np.ndarray, weights: np.ndarray, work: np.ndarray, sizes: np.ndarray, tape: Tape
    ) -> None:
        width = weights.shape[1]
        for first in range(0, len(population), width):
            count = min(width, len(population) - first)
            transpose(shared(population)[first : first + count], shared(weights))
            if skips_empty_lanes:
                for lane in range(width):
                    work[0, lane] = np.inf if lane < count else -np.inf
                total = evaluate(view(weights), view(work), sizes, tape, view(work)[0])[0]
            else:
                total = evaluate(view(weights), view(work), sizes, tape)[0]
            view(work)[0] = rank_last_if_broken(total)
            for lane in range(count):
                losses[first + lane] = work[0, lane]

    return population_loss


@functools.cache
def trace_driver(wiring: Circuit) -> Callable[..., None]:
    """A kernel that records the scores at each scored step, and as much of every state as `states` holds."""
    bind, start, step, output = wiring.bind, wiring.cell.start, wiring.cell.step, wiring.cell.output

    @kernel
    def trace(
        weights: np.ndarray, work: np.ndarray, sizes: np.ndarray, tape: Tape, scores: np.ndarray, states: np.ndarray
    ) -> None:
        net, state, new, _ = bind(view(weights), view(work), sizes)
        for s in range(len(tape.resets)):
            if s == 0 or tape.resets[s]:
                start(net, state)
            for t in range(tape.bounds[s], tape.bounds[s + 1]):
                x = tape.symbols[t]
                if x >= 0:
                    step(net, state, x, new)
                    state, new = new, state
                if tape.targets[t] >= 0:
                    output(net, state, x, view(scores)[t])
                for i in range(states.shape[1]):
                    view(states)[t, i] = state[i]

    return trace


@functools.cache
def tape_loss_driver(loss: Loss) -> Callable[[np.ndarray, Tape, np.ndarray], float]:
    """A kernel that totals the loss of recorded float64 scores, and fills in `predicted` as `Response` would."""
    cost = loss.cost

    @kernel
    def tape_loss(scores: np.ndarray, tape: Tape, predicted: np.ndarray) -> float:
        total = 0.0
        for s in range(len(tape.resets)):
            predicted[s] = True
            for t in range(tape.bounds[s], tape.bounds[s + 1]):
                row, target = shared(scores)[t], tape.targets[t]
                if target >= 0:
                    total += tape.shares[s] * cost(row, target, tape.low, tape.high)
                    for k in range(len(row) if len(row) > 1 else 0):
                        predicted[s] &= k == target or row[target] > row[k]
        return rank_last_if_broken(total)

    return tape_loss


@functools.cache
def penalty_driver(penalty: Penalty) -> Callable[[np.ndarray, Tape], float]:
    """A kernel that gives the penalty of one flat float64 vector."""

    @kernel
    def tape_penalty(weights: np.ndarray, tape: Tape) -> float:
        return rank_last_if_broken(penalty(shared(weights), scored_steps(tape)))

    return tape_penalty
