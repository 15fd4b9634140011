"""Arrays of lanes, or of float64s, as compiled code sees them: a pointer and a shape, with no reference count.

A *tile* is the NumPy array behind a view. Its last axis is the lane: 64 long in float32, or 1 long in float64.
A view takes whole indices (`w[i, j]`), leading indices (`w[i]`), `w[first:last]`, `len(w)` and `w.shape`.
Negative indices do not wrap, and only `NUMBA_BOUNDSCHECK=1` checks bounds.
"""

import math
import operator
from collections import namedtuple
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, make_attribute_wrapper, models, register_model

from evogi.kernels.lanes import LANES, lanes

View: TypeAlias = Any
"""In compiled code: an array of `Number`s."""

_CACHE_LINE = 64


def tile(*shape: int, exact: bool = False) -> np.ndarray:
    """Zeros to take a `view` of: float32 lanes that start on a cache line or, if `exact`, one float64 lane."""
    if exact:
        return np.zeros((*shape, 1))
    size = math.prod(shape) * LANES
    raw = np.zeros(size + _CACHE_LINE, np.float32)
    first = -raw.__array_interface__["data"][0] % _CACHE_LINE // raw.itemsize
    return raw[first : first + size].reshape(*shape, LANES)


class ViewType(types.Type):
    def __init__(self, number: types.Type, ndim: int) -> None:
        self.number, self.ndim = number, ndim
        super().__init__(f"view({number}, {ndim}d)")


@register_model(ViewType)
class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, kind: ViewType) -> None:
        members = [("data", types.CPointer(kind.number)), ("shape", types.UniTuple(types.intp, kind.ndim))]
        super().__init__(manager, kind, members)


make_attribute_wrapper(ViewType, "shape", "shape")


def _pack(context: Any, builder: ir.IRBuilder, kind: ViewType, data: ir.Value, shape: Sequence[ir.Value]) -> ir.Value:
    packed = context.make_helper(builder, kind)
    packed.data = builder.bitcast(data, packed.data.type)
    packed.shape = cgutils.pack_array(builder, shape)
    return packed._getvalue()


def _unpack(builder: ir.IRBuilder, value: ir.Value) -> tuple[ir.Value, list[ir.Value]]:
    return builder.extract_value(value, 0), cgutils.unpack_tuple(builder, builder.extract_value(value, 1))


def _advance(builder: ir.IRBuilder, data: ir.Value, count: ir.Value, shape: Sequence[ir.Value]) -> ir.Value:
    """The pointer `count` blocks of `shape` further on."""
    for extent in shape:
        count = builder.mul(count, extent)
    return builder.gep(data, [count], inbounds=True)


def _over_array(kind: ViewType, array: types.Array) -> tuple[Any, Any]:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        source = context.make_array(array)(context, builder, values[0])
        return _pack(context, builder, kind, source.data, cgutils.unpack_tuple(builder, source.shape)[: kind.ndim])

    return kind(array), emit


@intrinsic
def view(_: Any, array: types.Type) -> Any:
    """A tile as lanes or as float64s. The tile must outlive the view, so pass it to the kernel as an argument."""
    if isinstance(array, types.Array) and array.layout == "C" and array.ndim > 1:
        return _over_array(ViewType(lanes if array.dtype == types.float32 else array.dtype, array.ndim - 1), array)
    return None


@intrinsic
def shared(_: Any, array: types.Type) -> Any:
    """An ordinary array as a view of scalars, which are the same in every lane."""
    if isinstance(array, types.Array) and array.layout == "C":
        return _over_array(ViewType(array.dtype, array.ndim), array)
    return None


def _index_signature(kind: types.Type, index: types.Type) -> tuple[types.Type, types.Type] | None:
    """What `kind[index]` gives, and the type to which the index is converted."""
    if not isinstance(kind, ViewType):
        return None
    if isinstance(index, types.SliceType):
        return None if index.has_step else (kind, types.slice2_type)
    parts = index.types if isinstance(index, types.BaseTuple) else (index,)
    if len(parts) > kind.ndim or not all(isinstance(part, types.Integer) for part in parts):
        return None
    result = kind.number if len(parts) == kind.ndim else ViewType(kind.number, kind.ndim - len(parts))
    return result, types.UniTuple(types.intp, len(parts)) if isinstance(index, types.BaseTuple) else types.intp


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, given: tuple[types.Type, ...], keywords: dict[str, Any]) -> Any:
        found = _index_signature(*given)
        return found and found[0](given[0], found[1])


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, given: tuple[types.Type, ...], keywords: dict[str, Any]) -> Any:
        found = _index_signature(*given[:2])
        return types.none(given[0], found[1], found[0]) if found and not isinstance(found[0], ViewType) else None


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, given: tuple[types.Type, ...], keywords: dict[str, Any]) -> Any:
        return types.intp(*given) if isinstance(given[0], ViewType) else None


def _locate(context: Any, builder: ir.IRBuilder, value: ir.Value, index: ir.Value) -> tuple[ir.Value, list[ir.Value]]:
    data, shape = _unpack(builder, value)
    for axis, i in enumerate([index] if isinstance(index.type, ir.IntType) else cgutils.unpack_tuple(builder, index)):
        extent, *shape = shape
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, i, extent, axis)
        data = _advance(builder, data, i, shape)
    return data, shape


@lower_builtin(operator.getitem, ViewType, types.Integer)
@lower_builtin(operator.getitem, ViewType, types.UniTuple)
def _get(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
    data, shape = _locate(context, builder, *values)
    return _pack(context, builder, signature.return_type, data, shape) if shape else builder.load(data, align=4)


@lower_builtin(operator.setitem, ViewType, types.Integer, types.Any)
@lower_builtin(operator.setitem, ViewType, types.UniTuple, types.Any)
def _set(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
    builder.store(values[2], _locate(context, builder, *values[:2])[0], align=4)
    return context.get_dummy_value()


@lower_builtin(operator.getitem, ViewType, types.SliceType)
def _get_slice(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
    data, (extent, *inner) = _unpack(builder, values[0])
    span = context.make_helper(builder, signature.args[1], values[1])
    stop = builder.select(builder.icmp_signed("<", span.stop, extent), span.stop, extent)
    shape = [builder.sub(stop, span.start), *inner]
    return _pack(context, builder, signature.return_type, _advance(builder, data, span.start, inner), shape)


@lower_builtin(len, ViewType)
def _length(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
    return _unpack(builder, values[0])[1][0]


def splitter(ranks: Sequence[tuple[str, int]]) -> Any:
    """An intrinsic `(weights, scratch, extents) -> net` that cuts a flat view into the blocks that `ranks` names.

    `extents` is an int64 array of every block's shape in turn. The result has a field for each block, and `scratch`.
    """
    net = namedtuple("Net", [*(name for name, _ in ranks), "scratch"])  # type: ignore[misc]
    ndims = tuple(ndim for _, ndim in ranks)

    @intrinsic
    def split(_: Any, flat: ViewType, scratch: ViewType, extents: types.Array) -> Any:
        kinds = [ViewType(flat.number, ndim) for ndim in ndims]

        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
            data, _ = _unpack(builder, values[0])
            table = context.make_array(extents)(context, builder, values[2]).data
            sizes = (builder.load(cgutils.gep(builder, table, i)) for i in range(sum(ndims)))
            blocks = []
            for kind in kinds:
                shape = [next(sizes) for _ in range(kind.ndim)]
                blocks.append(_pack(context, builder, kind, data, shape))
                data = _advance(builder, data, shape[0], shape[1:])
            return context.make_tuple(builder, signature.return_type, [*blocks, values[1]])

        return types.BaseTuple.from_types([*kinds, scratch], net)(flat, scratch, extents), emit

    return split
