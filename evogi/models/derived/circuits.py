"""A circuit that has every backward form: the model's own, or else a program that stands in `sizes`."""

from __future__ import annotations

import functools
from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evogi.kernels import Cell, Net, View, inline
from evogi.kernels.cell import Circuit
from evogi.kernels.deferred import cgutils, intrinsic, types
from evogi.kernels.gradients.programs import run, spaces_of
from evogi.kernels.inputs import NO_SYMBOL
from evogi.kernels.views import shared
from evogi.models.architecture import Layout
from evogi.models.derived.forms import Form, Programs, programs_of
from evogi.models.tracing import Untraceable

START, STEP, OUTPUT, STEP_COST, PENALTY, LOSS_COST, LOSS_PENALTY, SCORED_STEPS, _OWN_WORK = range(9)
"""The head of the code: where each form's table stands, a loss's `steps`, and how much of `work` is the model's own."""

_FORMS = {
    START: ("start", "net", ">state"),
    STEP: ("step", "net", "state", "x", ">new"),
    OUTPUT: ("output", "net", "state", "x", ">scores"),
    STEP_COST: ("step_cost", "net", "state", "x", "new"),
    PENALTY: ("penalty", "net"),
}
kept_programs = functools.lru_cache(64)(programs_of)


class Derived(NamedTuple):
    """`net.derived_`: all that programs need, as views."""

    code: View
    weights: View
    memory: View


def missing_programs(cell: Cell, layout: Layout) -> dict[int, Programs]:
    """Those of the backward forms that a cell needs and lacks. Raises `Untraceable`."""
    found = {}
    for number, (name, *arguments) in _FORMS.items():
        function = getattr(cell, name)
        if getattr(cell, f"{name}_back") or function is getattr(Cell, name, None):
            continue
        try:
            programs = kept_programs(Form(function, tuple(arguments)), layout)
        except Untraceable:
            if not cell.differentiable:
                raise
            continue  # A cell that is written by hand may leave out a form that has nothing to add.
        if number in (STEP, OUTPUT) or not programs.idle:
            found[number] = programs
    return found


def linked(programs: Mapping[int, Programs], own_work: int) -> tuple[np.ndarray, int]:
    """The code, which follows the model's sizes; and the memory, which follows its work. Unused operands read that."""
    head = np.zeros(_OWN_WORK + 1, np.int64)
    head[_OWN_WORK], parts = own_work, [head]
    for number, (distinct, chosen) in programs.items():
        head[number] = sum(map(len, parts))
        starts = head[number] + len(chosen) + np.cumsum([0, *(len(program.code) for program in distinct)])
        parts += [starts[chosen], *(program.code for program in distinct)]
    return np.concatenate(parts), 1 + max(each.memory for form in programs.values() for each in form.distinct)


@functools.cache
def completed(wiring: Circuit, ranks: tuple[tuple[str, int], ...], forms: frozenset[int]) -> Circuit:
    """With these forms derived, and with `net.derived_`."""
    own_bind, first = wiring.bind, sum(rank for _, rank in ranks) + 2
    net_type = namedtuple("net_type", [*(name for name, _ in ranks), "scratch", "derived_"])  # type: ignore[misc]

    @intrinsic
    def extended(_: Any, net: types.BaseTuple, derived: types.Type) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: list) -> Any:
            fields = [*cgutils.unpack_tuple(builder, values[0]), values[1]]
            return context.make_tuple(builder, signature.return_type, fields)

        return types.NamedTuple([*net, derived], net_type)(net, derived), emit

    @inline
    def bind(weights: View, work: View, sizes: np.ndarray) -> Any:
        code = shared(sizes)[first:]
        net, state, new, scores = own_bind(weights, work[: code[_OWN_WORK]], sizes)
        return extended(net, Derived(code, weights, work[code[_OWN_WORK] :])), state, new, scores

    backs: dict[str, Any] = {f"{_FORMS[number][0]}_back": _BACKS[number] for number in forms & _FORMS.keys()}
    return Circuit(replace(wiring.cell, **backs), wiring.split, bind)


@inline
def run_form(net: Net, d_net: Net, choice: tuple[int, Any, float], views: tuple[View, View, View, View]) -> None:
    """`choice` is the form, the case and the share. `views` are `state`, `d_state`, `new` and `d_new`."""
    code, weights, memory = net.derived_
    state, d_state, new, d_new = views
    run(code, choice[0], choice[1], choice[2], spaces_of((weights, d_net[0], state, d_state, new, d_new, memory)))


def _start_back(net: Net, d_state: View, d_net: Net) -> None:
    run_form(net, d_net, (START, NO_SYMBOL, 1.0), (d_state, d_state, d_state, d_state))


def _step_back(net: Net, state: View, x: int, new: View, d_new: View, d_net: Net, d_state: View) -> None:
    run_form(net, d_net, (STEP, np.int64(x), 1.0), (state, d_state, new, d_new))


def _output_back(net: Net, state: View, x: int, d_scores: View, d_net: Net, d_state: View) -> None:
    run_form(net, d_net, (OUTPUT, np.int64(x), 1.0), (state, d_state, d_scores, d_scores))


def _step_cost_back(
    net: Net, state: View, x: int, new: View, share: float, d_net: Net, d_state: View, d_new: View
) -> None:
    run_form(net, d_net, (STEP_COST, np.int64(x), share), (state, d_state, new, d_new))


def _penalty_back(net: Net, d_net: Net) -> None:
    run_form(net, d_net, (PENALTY, NO_SYMBOL, 1.0), (net.scratch, net.scratch, net.scratch, net.scratch))


_BACKS: dict[int, Callable[..., None]] = {
    START: _start_back,
    STEP: _step_back,
    OUTPUT: _output_back,
    STEP_COST: _step_cost_back,
    PENALTY: _penalty_back,
}
