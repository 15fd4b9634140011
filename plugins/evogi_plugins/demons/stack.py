"""The continuous stack of Das and Mozer (1993): items with a thickness, of which the top unit is read and taken.

Their input queue is read and taken from in the same way, so it is a stack too, with the first symbol on top.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from evogi.kernels import LANES, Number, View, inline, minimum, select
from evogi.kernels.deferred import cgutils, intrinsic, ir, lane_type, overload, types

_SLIVER = 1e-12
"""A thinner item is gone. Without this, every item ever pushed would have to be read at every step."""


class ContinuousStack(NamedTuple):
    symbols: View
    """`width` numbers for each item, bottom first. Below the bottom lies the null symbol, which is all zeros."""
    thickness: View
    width: int


def greatest(number: Number) -> float:
    """The largest value in any lane, as a plain float that can steer a loop."""
    return number


@intrinsic
def _greatest_lane(_: Any, number: types.Type) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        kind = ir.FunctionType(ir.FloatType(), [values[0].type])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fmax.v{LANES}f32")
        return builder.call(reduce, values)

    return types.float32(lane_type.lanes), emit


@overload(greatest, strict=False, jit_options={"forceinline": True, "no_cfunc_wrapper": True, "_nrt": False})
def _(number: Any) -> Any:
    return (lambda number: _greatest_lane(number)) if number == lane_type.lanes else greatest


@inline
def read(stack: ContinuousStack, size: int, edges: View, reading: View, thorough: bool) -> int:
    """Write the composite symbol in the top unit, and return the lowest item looked at.

    `edges[k]` becomes the depth, capped at 1, at which item k ends.
    """
    for c in range(stack.width):
        reading[c] = 0.0
    edges[size] = 0.0
    k = size
    while k > 0 and (thorough or greatest(1.0 - edges[k]) > 0.0):
        k -= 1
        edges[k] = minimum(edges[k + 1] + stack.thickness[k], 1.0)
        part = edges[k] - edges[k + 1]
        for c in range(stack.width):
            reading[c] += part * stack.symbols[k * stack.width + c]
    return k


@inline
def take(stack: ContinuousStack, lowest: int, size: int, edges: View, share: Number, thorough: bool) -> int:
    """Remove `share` of what was read, and return the new size. Unless `thorough`, empty items are cleared away."""
    kept = lowest
    for k in range(lowest, size):
        left = stack.thickness[k] - share * (edges[k] - edges[k + 1])
        if thorough or greatest(left) > _SLIVER:
            stack.thickness[kept] = select(left > _SLIVER, left, 0.0)
            if kept < k:
                for c in range(stack.width):
                    stack.symbols[kept * stack.width + c] = stack.symbols[k * stack.width + c]
            kept += 1
    return kept


@inline
def share_back(size: int, edges: View, d_thickness: View) -> Number:
    """The gradient of the `share` in a thorough `take`."""
    total = 0.0
    for k in range(size):
        total -= (edges[k] - edges[k + 1]) * d_thickness[k]
    return total


@inline
def read_and_take_back(
    stack: ContinuousStack, size: int, edges: View, share: Number, d_reading: View, d_stack: ContinuousStack
) -> None:
    """Carry `d_stack` from after a thorough `read` and `take` to before them. Its width is 0 if symbols are given."""
    d_lower, d_depth = 0.0, 0.0
    for k in range(size):
        part, d_part = edges[k] - edges[k + 1], -share * d_stack.thickness[k]
        for c in range(stack.width):
            d_part += d_reading[c] * stack.symbols[k * stack.width + c]
        for c in range(d_stack.width):
            d_stack.symbols[k * stack.width + c] += part * d_reading[c]
        # A thicker item lowers its own edge and every edge beneath it, down to the cap.
        d_depth += select(edges[k] < 1.0, d_part - d_lower, 0.0)
        d_stack.thickness[k] += d_depth
        d_lower = d_part
