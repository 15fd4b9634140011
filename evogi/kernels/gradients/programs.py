"""A small machine that runs backward forms which were derived from forward ones, on lanes or on float64s.

Its program is data, so that one compilation serves every size. The machine keeps one number in hand, which stays in
registers, and a weighted sum is a single instruction: decoding then costs little beside the arithmetic.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from evogi.kernels.compile import inline, leaf
from evogi.kernels.deferred import cgutils, intrinsic, ir, types, view_type
from evogi.kernels.elementary import cos, exp, log, sigmoid, sin, sqrt, tanh
from evogi.kernels.lanes import Number, maximum, minimum, select
from evogi.kernels.views import View

WEIGHTS, D_WEIGHTS, STATE, D_STATE, NEW, D_NEW, MEMORY = range(7)
"""The spaces that hold operands. The gradient of each of the first three has the next number."""

OPERATORS = (
    *("end", "load", "store", "add", "mul", "dot", "accumulate", "scatter", "constant", "share"),
    *("tanh_slope", "sigmoid_slope", "divide", "maximum", "minimum", "lt", "le", "eq", "select"),
    *("tanh", "sigmoid", "exp", "log", "sqrt", "sin", "cos", "abs", "copy"),
)
_END, _LOAD, _STORE, _ADD, _MUL, _DOT, _ACCUMULATE, _SCATTER, _CONSTANT, _SHARE = range(10)
_TANH_SLOPE, _SIGMOID_SLOPE, _DIVIDE, _MAXIMUM, _MINIMUM, _LT, _LE, _EQ, _SELECT = range(10, 19)
_TANH, _SIGMOID, _EXP, _LOG, _SQRT, _SIN, _COS, _ABS, _COPY = range(19, 28)

WIDTH = 10
"""An instruction is an operator, a count (or the bits of a constant), and two operands of four numbers each: a space,
an offset, how far that moves with the case, and how far with each repetition."""
_FIRST, _SECOND = 2, 6


@intrinsic
def spaces_of(_: Any, views: types.BaseTuple) -> Any:
    """A table of flat views, which start where these do and have no end."""
    kind = view_type.ViewType(views[-1].number, 1)

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        table = cgutils.alloca_once(builder, context.get_data_type(kind), size=len(views))
        for i, given in enumerate(cgutils.unpack_tuple(builder, values[0])):
            flat = context.make_helper(builder, kind)
            flat.data = builder.extract_value(given, 0)
            flat.shape = cgutils.pack_array(builder, [context.get_constant(types.intp, 2**62)])
            builder.store(flat._getvalue(), cgutils.gep(builder, table, i))
        return table

    return types.CPointer(kind)(views), emit


@inline
def _operand(spaces: Any, code: View, at: int, case: int) -> tuple[View, int, int]:
    """Its space, its place there, and its step."""
    return spaces[code[at]], code[at + 1] + code[at + 2] * case, code[at + 3]


@leaf
def run(code: View, form: int, case: int, share: float, spaces: Any) -> None:
    """`code[form]` says where the form's table stands, which says where the program for each case from -1 on does."""
    at, held = code[code[form] + case + 1], 0.0
    while code[at] != _END:
        operator, (a, i, i_step) = code[at], _operand(spaces, code, at + _FIRST, case)
        if operator == _LOAD:
            held = a[i]
        elif operator == _STORE:
            a[i] = held
        elif operator == _ADD:
            held += a[i]
        elif operator == _MUL:
            held *= a[i]
        elif operator == _DOT:
            b, j, j_step = _operand(spaces, code, at + _SECOND, case)
            for k in range(code[at + 1]):
                held += a[i + k * i_step] * b[j + k * j_step]
        elif operator == _ACCUMULATE:
            a[i] += held
        elif operator == _SCATTER:
            b, j, j_step = _operand(spaces, code, at + _SECOND, case)
            for k in range(code[at + 1]):
                a[i + k * i_step] += held * b[j + k * j_step]
        elif operator == _COPY:
            b, j, j_step = _operand(spaces, code, at + _SECOND, case)
            for k in range(code[at + 1]):
                a[i + k * i_step] = b[j + k * j_step]
        elif operator == _CONSTANT:
            held = np.int64(code[at + 1]).view(np.float64)
        elif operator == _SHARE:
            held = share
        elif operator == _TANH_SLOPE:
            held *= 1.0 - a[i] * a[i]
        elif operator == _SIGMOID_SLOPE:
            held *= a[i] * (1.0 - a[i])
        elif operator == _TANH:
            held = tanh(held)
        elif operator == _SIGMOID:
            held = sigmoid(held)
        elif operator == _SELECT:
            b, j, _ = _operand(spaces, code, at + _SECOND, case)
            held = select(held == 0.0, b[j], a[i])
        else:
            held = _rarer(operator, held, a[i])
        at += WIDTH


@inline
def _rarer(operator: int, held: Number, other: Number) -> Number:
    """A truth value is 0.0 or 1.0."""
    if operator == _DIVIDE:
        return held / other
    if operator == _MAXIMUM:
        return maximum(held, other)
    if operator == _MINIMUM:
        return minimum(held, other)
    if operator == _LT:
        return select(held < other, 1.0, 0.0)
    if operator == _LE:
        return select(held <= other, 1.0, 0.0)
    if operator == _EQ:
        return select(held == other, 1.0, 0.0)
    if operator == _EXP:
        return exp(held)
    if operator == _LOG:
        return log(held)
    if operator == _SQRT:
        return sqrt(held)
    if operator == _SIN:
        return sin(held)
    return cos(held) if operator == _COS else abs(held)
