"""Transposing a float32 population, a row for each network, into a tile, a lane for each."""

from __future__ import annotations

from typing import Any

from evogi.kernels.compile import inline
from evogi.kernels.deferred import intrinsic, ir, types
from evogi.kernels.views import View

_BLOCK = 4


@intrinsic
def _transpose_block(_: Any, source: types.Type, target: types.Type) -> Any:
    """Four floats from each of four rows at `source` become four columns at `target`, through registers."""
    vector = ir.VectorType(ir.FloatType(), _BLOCK)

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        def rows(view: ir.Value) -> list[ir.Value]:
            data, stride = builder.extract_value(view, 0), builder.extract_value(view, [1, 1])
            starts = (builder.gep(data, [builder.mul(stride, stride.type(row))]) for row in range(_BLOCK))
            return [builder.bitcast(start, vector.as_pointer()) for start in starts]

        vectors = [builder.load(row, align=4) for row in rows(values[0])]
        halves = [ir.Constant(ir.VectorType(ir.IntType(32), _BLOCK), half) for half in ([0, 4, 1, 5], [2, 6, 3, 7])]
        for _ in range(2):  # Two perfect shuffles transpose a 4 × 4 block.
            vectors = [builder.shuffle_vector(vectors[i], vectors[i + 2], half) for i in range(2) for half in halves]
        for column, row in zip(vectors, rows(values[1]), strict=True):
            builder.store(column, row, align=4)
        return context.get_dummy_value()

    return types.none(source, target), emit


@intrinsic
def _shifted(_: Any, matrix: types.Type, columns: types.Type) -> Any:
    """A matrix that starts so many columns further right, with the same row length."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        return builder.insert_value(values[0], builder.gep(builder.extract_value(values[0], 0), [values[1]]), 0)

    return matrix(matrix, types.intp), emit


@inline
def transpose(rows: View, columns: View) -> None:
    """`columns[i, lane] = rows[lane, i]`. Lanes beyond the last row keep what they held."""
    count, size = rows.shape
    whole_count, whole_size = count - count % _BLOCK, size - size % _BLOCK
    for i in range(0, whole_size, _BLOCK):
        for lane in range(0, whole_count, _BLOCK):
            _transpose_block(_shifted(rows[lane:], i), _shifted(columns[i:], lane))
    for lane in range(count):
        for i in range(whole_size if lane < whole_count else 0, size):
            columns[i, lane] = rows[lane, i]
