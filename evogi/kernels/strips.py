"""Numbers with fewer lanes than a tile has, so that a loop's values fit in the registers and its weights in the cache.

A *strip* takes the same operators as any lane value. Its width suits the processor, and never changes a result.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from evogi.kernels.deferred import cgutils, intrinsic, ir, lane_type, types, view_type
from evogi.kernels.lanes import Number
from evogi.kernels.vector import Vector


@functools.cache
def register_lanes() -> int:
    """How many float32s a vector register holds, on the processor that kernels are compiled for."""
    from numba.core import codegen, config

    features = (codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
    return 16 if "+avx512f" in features else 8 if "+avx" in features else 4


@functools.cache
def as_strips(width: int) -> Any:
    """An intrinsic that gives a flat view of lanes as one of strips, in which each number is several in a row."""

    @intrinsic
    def strips(_: Any, flat: types.Type) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
            data, (length,) = view_type.unpack(builder, values[0])
            length = builder.mul(length, length.type(flat.number.count // width))
            return view_type.pack(context, builder, signature.return_type, data, [length])

        return view_type.ViewType(lane_type.LanesType(width), 1)(flat), emit

    return strips


@functools.cache
def local_strips(width: int, length: int) -> Any:
    """An intrinsic that gives room for so many strips, for as long as its caller runs. They may stay in registers."""

    @intrinsic
    def local(_: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
            data = cgutils.alloca_once(builder, ir.VectorType(ir.FloatType(), width), size=length)
            return view_type.pack(context, builder, signature.return_type, data, [ir.IntType(64)(length)])

        return view_type.ViewType(lane_type.LanesType(width), 1, length)(), emit

    return local


@functools.cache
def band_product(rows: int, columns: int, apply: Callable[[Number], Number] | None = None) -> Any:
    """An intrinsic `(biases, band, vector, length, results)` for a few rows of `apply(biases + band @ vector)`.

    The band is stored by columns. `columns` is the `length`, if that is known and the loop is to be unrolled, or else
    0. All of `vector` is read before `results` is written.
    """

    @intrinsic
    def product(typing: Any, biases: Any, band: Any, vector: Any, length: Any, results: Any) -> Any:
        strip = results.number

        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
            index = ir.IntType(64)
            starts, weights, inputs, targets = (builder.extract_value(values[place], 0) for place in (0, 1, 2, 4))

            def load(data: ir.Value, offset: ir.Value) -> Vector:
                return Vector(builder, builder.load(builder.gep(data, [offset], inbounds=True), align=4))

            sums = [cgutils.alloca_once_value(builder, load(starts, index(row)).value) for row in range(rows)]

            def add_column(j: ir.Value) -> None:
                column, factor = builder.gep(weights, [builder.mul(j, index(rows))], inbounds=True), load(inputs, j)
                for row, total in enumerate(sums):
                    builder.store((load(total, index(0)) + load(column, index(row)) * factor).value, total)

            for j in range(columns):
                add_column(index(j))
            if not columns:
                with cgutils.for_range(builder, values[3]) as loop:
                    add_column(loop.index)
            for row, total in enumerate(sums):
                value = builder.load(total)
                if apply:
                    function = typing.resolve_value_type(apply)
                    call = context.get_function(function, typing.resolve_function_type(function, (strip,), {}))
                    value = call(builder, [value])
                builder.store(value, builder.gep(targets, [index(row)], inbounds=True), align=4)
            return context.get_dummy_value()

        return types.none(biases, band, vector, types.intp, results), emit

    return product


@intrinsic
def in_any_lane(_: Any, condition: types.Type) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        word = builder.bitcast(values[0], ir.IntType(condition.count))
        return builder.icmp_unsigned("!=", word, word.type(0))

    return types.boolean(condition), emit
