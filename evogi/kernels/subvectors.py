"""Lanes regrouped as sixteen 128-bit subvectors, each of which holds one number for four networks.

These take a flat view of lanes and the index of a subvector in it: `view[i]` is subvectors 16 i to 16 i + 15.
"""

from __future__ import annotations

from typing import Any

from evogi.kernels.deferred import cgutils, intrinsic, ir, lane_type, types
from evogi.kernels.lanes import LANES
from evogi.kernels.vector import Vector

WIDTH = 4
SUBVECTORS = LANES // WIDTH


def _address(context: Any, builder: ir.IRBuilder, view: ir.Value, index: ir.Value) -> ir.Value:
    if context.enable_boundscheck:
        cgutils.do_boundscheck(
            context, builder, index, builder.mul(builder.extract_value(view, [1, 0]), index.type(SUBVECTORS))
        )
    data = builder.bitcast(builder.extract_value(view, 0), ir.VectorType(ir.FloatType(), WIDTH).as_pointer())
    return builder.gep(data, [index], inbounds=True)


def _pick(vector: Vector, positions: Any) -> Vector:
    indices = ir.Constant(ir.VectorType(ir.IntType(32), len(positions)), list(positions))
    return vector.holding(vector.builder.shuffle_vector(vector.value, vector.value, indices))


@intrinsic
def copy_subvector(_: Any, source: types.Type, read: types.Type, target: types.Type, written: types.Type) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        subvector = builder.load(_address(context, builder, *values[:2]), align=4)
        builder.store(subvector, _address(context, builder, *values[2:]), align=4)
        return context.get_dummy_value()

    return types.none(source, types.intp, target, types.intp), emit


@intrinsic
def broadcast_subvector(_: Any, source: types.Type, read: types.Type) -> Any:
    """One subvector, sixteen times over."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        subvector = Vector(builder, builder.load(_address(context, builder, *values), align=4))
        return _pick(subvector, [*range(WIDTH)] * SUBVECTORS).value

    return lane_type.lanes(source, types.intp), emit


@intrinsic
def sum_subvectors(_: Any, value: types.Type, target: types.Type, written: types.Type) -> Any:
    """Write the sum of a value's sixteen subvectors."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        total = Vector(builder, values[0])
        while (count := total.count) > WIDTH:
            total = _pick(total, range(count // 2)) + _pick(total, range(count // 2, count))
        builder.store(total.value, _address(context, builder, *values[1:]), align=4)
        return context.get_dummy_value()

    return types.none(lane_type.lanes, target, types.intp), emit
