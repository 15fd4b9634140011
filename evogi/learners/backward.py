"""All that a gradient driver needs of a model and a loss, with whatever backward forms they lack derived."""

import functools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evogi.errors import InputError
from evogi.kernels import Net, Number, View, inline, select
from evogi.kernels.cell import Cell, Circuit
from evogi.kernels.elementwise import clear
from evogi.kernels.gradients.buffers import ignore
from evogi.kernels.inputs import NO_SYMBOL
from evogi.kernels.losses import Grade, Loss, Penalty
from evogi.learners.lesson import Lesson
from evogi.learners.losses import Compiled
from evogi.models.architecture import Architecture, Layout
from evogi.models.derived.circuits import (
    LOSS_COST,
    LOSS_PENALTY,
    SCORED_STEPS,
    completed,
    kept_programs,
    linked,
    missing_programs,
    run_form,
)
from evogi.models.derived.forms import Form
from evogi.models.tracing import Untraceable

_SHORT = 2
"""Steps for which a model with a stack is traced, to see whether it can be."""


class Backward(NamedTuple):
    circuit: Circuit
    grade: Grade
    sizes: np.ndarray
    work: int
    """The length of the `work` tile."""


def underivable(architecture: Architecture) -> str | None:
    """Why the backward forms that a model lacks cannot be derived, if they cannot."""
    return _underivable(architecture.circuit.cell, architecture.layout(_SHORT))


@functools.lru_cache(64)
def _underivable(cell: Cell, layout: Layout) -> str | None:
    try:
        missing_programs(cell, layout)
    except Untraceable as error:
        return f"that model has no backward forms, and they cannot be derived: {error.clause}"
    return None


def backward(lesson: Lesson) -> Backward:
    architecture, tape, loss = lesson.architecture, lesson.tape, lesson.compiled_loss
    steps = max(1, int(np.count_nonzero(tape.targets >= 0))) if loss.step.penalty else 0
    try:
        return _backward(architecture.circuit, architecture.layout(tape.longest), loss, steps)
    except Untraceable as error:
        parts = f"model={architecture.model.name} with loss={lesson.loss_name}"
        raise InputError(f"The gradient of {parts} cannot be derived: {error.clause}.") from None


@functools.lru_cache(64)
def _backward(wiring: Circuit, layout: Layout, loss: Compiled, steps: int) -> Backward:
    programs, penalty = missing_programs(wiring.cell, layout), loss.step.penalty
    if loss.grade is None:
        programs[LOSS_COST] = kept_programs(Form(loss.cost, ("scores", "target")), layout)
    if penalty:
        programs[LOSS_PENALTY] = kept_programs(Form(penalty, ("weights", steps)), layout)
    grade = loss.grade or _derived_grade(loss.step)
    if not programs:
        return Backward(wiring, grade, layout.sizes, layout.work)
    code, memory = linked(programs, layout.work)
    code[SCORED_STEPS], circuit = steps, completed(wiring, layout.ranks, frozenset(programs))
    circuit = _penalised(circuit, penalty) if penalty else circuit
    return Backward(circuit, grade, np.concatenate([layout.sizes, code]), layout.work + memory + layout.outputs)


@functools.cache
def _derived_grade(loss: Loss) -> Grade:
    cost, lead = loss

    @inline
    def grade(scores: View, target: int, low: float, high: float, share: float, net: Net) -> tuple[Number, Number]:
        figures = share * cost(scores, target, low, high), select(lead(scores, target) > 0.0, 0.0, 1.0)
        memory = net.derived_.memory
        d_scores = memory[len(memory) - len(scores) :]
        clear(d_scores)
        run_form(net, net, (LOSS_COST, np.int64(target), share), (scores, d_scores, scores, scores))
        for k in range(len(scores)):
            scores[k] = d_scores[k]
        return figures

    return grade


@functools.cache
def _penalised(wiring: Circuit, added: Penalty) -> Circuit:
    own, own_back = wiring.cell.penalty, wiring.cell.penalty_back or ignore

    def penalty(net: Net) -> Number:
        return own(net) + added(net.derived_.weights, net.derived_.code[SCORED_STEPS])

    def penalty_back(net: Net, d_net: Net) -> None:
        own_back(net, d_net)
        run_form(net, d_net, (LOSS_PENALTY, NO_SYMBOL, 1.0), (net.scratch, net.scratch, net.scratch, net.scratch))

    return wiring._replace(cell=replace(wiring.cell, penalty=penalty, penalty_back=penalty_back))
