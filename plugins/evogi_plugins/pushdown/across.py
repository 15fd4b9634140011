"""Two questions to all lanes at once. They let a loop cover only the part of the stack that some lane uses."""

from __future__ import annotations

from typing import Any

from evogi.kernels import LANES, Number
from evogi.kernels.deferred import intrinsic, ir, lane_type, overload, types

_INLINE = {"strict": False, "jit_options": {"forceinline": True, "no_cfunc_wrapper": True, "_nrt": False}}


def anywhere(condition: Any) -> bool:
    """Whether `condition` holds in some lane."""
    return condition


def common(number: Number) -> int:
    """A whole number that is the same in every lane."""
    return int(number)


@intrinsic
def _any_lane(_: Any, condition: types.Type) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        word = builder.bitcast(values[0], ir.IntType(LANES))
        return builder.icmp_unsigned("!=", word, word.type(0))

    return types.boolean(lane_type.mask), emit


@intrinsic
def _first_lane(_: Any, number: types.Type) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        return builder.extract_element(values[0], ir.IntType(32)(0))

    return types.float32(lane_type.lanes), emit


@overload(anywhere, **_INLINE)
def _(condition: Any) -> Any:
    return (lambda condition: _any_lane(condition)) if condition == lane_type.mask else anywhere


@overload(common, **_INLINE)
def _(number: Any) -> Any:
    return (lambda number: int(_first_lane(number))) if number == lane_type.lanes else common
