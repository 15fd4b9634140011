"""Arrays of lanes, or of float64s, as compiled code sees them: a pointer and a shape, with no reference count.

A *tile* is the NumPy array behind a view. Its last axis is the lane: 64 long in float32, or 1 long in float64.
A view takes whole indices (`w[i, j]`), leading indices (`w[i]`), `w[first:last]`, `len(w)` and `w.shape`.
Negative indices do not wrap, and only `NUMBA_BOUNDSCHECK=1` checks bounds.
"""

from __future__ import annotations

import ctypes
import math
from collections import namedtuple
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from evogi.kernels.deferred import before_compiling, cgutils, intrinsic, ir, lane_type, types, view_type
from evogi.kernels.lanes import LANES

View: TypeAlias = Any
"""In compiled code: an array of `Number`s."""

_CACHE_LINE = 64

before_compiling(lambda: view_type.ViewType)  # Its module teaches Numba to index a view.


def tile(*shape: int, exact: bool = False) -> np.ndarray:
    """Zeros to take a `view` of: float32 lanes that start on a cache line or, if `exact`, one float64 lane."""
    if exact:
        return np.zeros((*shape, 1))
    size = math.prod(shape) * LANES
    raw = np.zeros(size + _CACHE_LINE, np.float32)
    first = -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % _CACHE_LINE // raw.itemsize
    return raw[first : first + size].reshape(*shape, LANES)


@intrinsic
def view(_: Any, array: types.Type) -> Any:
    """A tile as lanes or as float64s. The tile must outlive the view, so pass it to the kernel as an argument."""
    if isinstance(array, types.Array) and array.layout == "C" and array.ndim > 1:
        number = lane_type.lanes if array.dtype == types.float32 else array.dtype
        return view_type.over_array(view_type.ViewType(number, array.ndim - 1), array)
    return None


@intrinsic
def shared(_: Any, array: types.Type) -> Any:
    """An ordinary array as a view of scalars, which are the same in every lane."""
    if isinstance(array, types.Array) and array.layout == "C":
        return view_type.over_array(view_type.ViewType(array.dtype, array.ndim), array)
    return None


@intrinsic
def by_rows(_: Any, array: types.Type) -> Any:
    """A tile of three axes as a matrix of scalars, in whose rows the last two axes run on."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        source = context.make_array(array)(context, builder, values[0])
        rows, chunks, width = cgutils.unpack_tuple(builder, source.shape)
        return view_type.pack(context, builder, signature.return_type, source.data, [rows, builder.mul(chunks, width)])

    return view_type.ViewType(array.dtype, 2)(array), emit


def splitter(ranks: Sequence[tuple[str, int]]) -> Any:
    """An intrinsic `(weights, scratch, extents) -> net` that cuts a flat view into the blocks that `ranks` names.

    `extents` is an int64 array of every block's shape in turn. The result has a field for each block, and `scratch`.
    """
    net = namedtuple("Net", [*(name for name, _ in ranks), "scratch"])  # type: ignore[misc]
    ndims = tuple(ndim for _, ndim in ranks)

    @intrinsic
    def split(_: Any, flat: types.Type, scratch: types.Type, extents: types.Array) -> Any:
        kinds = [view_type.ViewType(flat.number, ndim) for ndim in ndims]

        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
            data, _ = view_type.unpack(builder, values[0])
            table = context.make_array(extents)(context, builder, values[2]).data
            sizes = (builder.load(cgutils.gep(builder, table, i)) for i in range(sum(ndims)))
            blocks = []
            for kind in kinds:
                shape = [next(sizes) for _ in range(kind.ndim)]
                blocks.append(view_type.pack(context, builder, kind, data, shape))
                data = view_type.advance(builder, data, shape[0], shape[1:])
            return context.make_tuple(builder, signature.return_type, [*blocks, values[1]])

        return types.BaseTuple.from_types([*kinds, scratch], net)(flat, scratch, extents), emit

    return split
