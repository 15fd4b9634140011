"""The arrays of `evogi.kernels.views`, as Numba sees them. Importing this imports Numba."""

import operator
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, make_attribute_wrapper, models, register_model


class ViewType(types.Type):
    def __init__(self, number: types.Type, ndim: int, length: int | None = None) -> None:
        """A `length` in the type lets each function that is given the view unroll its loops."""
        self.number, self.ndim, self.length = number, ndim, length
        super().__init__(f"view({number}, {ndim}d)" + ("" if length is None else f"[{length}]"))

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        """So that one variable can hold views of different lengths."""
        alike = isinstance(other, ViewType) and (other.number, other.ndim) == (self.number, self.ndim)
        return ViewType(self.number, self.ndim) if alike else None

    def can_convert_to(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if other == ViewType(self.number, self.ndim) else None


@register_model(ViewType)
class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, kind: ViewType) -> None:
        members = [("data", types.CPointer(kind.number)), ("shape", types.UniTuple(types.intp, kind.ndim))]
        super().__init__(manager, kind, members)


make_attribute_wrapper(ViewType, "shape", "shape")


@lower_cast(ViewType, ViewType)
def _forget_length(context: Any, builder: ir.IRBuilder, source: ViewType, target: ViewType, view: ir.Value) -> ir.Value:
    return view


def pack(context: Any, builder: ir.IRBuilder, kind: ViewType, data: ir.Value, shape: Sequence[ir.Value]) -> ir.Value:
    packed = context.make_helper(builder, kind)
    packed.data = builder.bitcast(data, packed.data.type)
    packed.shape = cgutils.pack_array(builder, shape)
    return packed._getvalue()


def unpack(builder: ir.IRBuilder, value: ir.Value) -> tuple[ir.Value, list[ir.Value]]:
    return builder.extract_value(value, 0), cgutils.unpack_tuple(builder, builder.extract_value(value, 1))


def advance(builder: ir.IRBuilder, data: ir.Value, count: ir.Value, shape: Sequence[ir.Value]) -> ir.Value:
    """The pointer `count` blocks of `shape` further on."""
    for extent in shape:
        count = builder.mul(count, extent)
    return builder.gep(data, [count], inbounds=True)


def over_array(kind: ViewType, array: types.Array) -> tuple[Any, Any]:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        source = context.make_array(array)(context, builder, values[0])
        return pack(context, builder, kind, source.data, cgutils.unpack_tuple(builder, source.shape)[: kind.ndim])

    return kind(array), emit


def _index_signature(kind: types.Type, index: types.Type) -> tuple[types.Type, types.Type] | None:
    """What `kind[index]` gives, and the type to which the index is converted."""
    if not isinstance(kind, ViewType):
        return None
    if isinstance(index, types.SliceType):
        return None if index.has_step else (ViewType(kind.number, kind.ndim), types.slice2_type)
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
    data, shape = unpack(builder, value)
    for axis, i in enumerate([index] if isinstance(index.type, ir.IntType) else cgutils.unpack_tuple(builder, index)):
        extent, *shape = shape
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, i, extent, axis)
        data = advance(builder, data, i, shape)
    return data, shape


@lower_builtin(operator.getitem, ViewType, types.Integer)
@lower_builtin(operator.getitem, ViewType, types.UniTuple)
def _get(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
    data, shape = _locate(context, builder, *values)
    return pack(context, builder, signature.return_type, data, shape) if shape else builder.load(data, align=4)


@lower_builtin(operator.setitem, ViewType, types.Integer, types.Any)
@lower_builtin(operator.setitem, ViewType, types.UniTuple, types.Any)
def _set(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
    builder.store(values[2], _locate(context, builder, *values[:2])[0], align=4)
    return context.get_dummy_value()


@lower_builtin(operator.getitem, ViewType, types.SliceType)
def _get_slice(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
    data, (extent, *inner) = unpack(builder, values[0])
    span = context.make_helper(builder, signature.args[1], values[1])
    stop = builder.select(builder.icmp_signed("<", span.stop, extent), span.stop, extent)
    shape = [builder.sub(stop, span.start), *inner]
    return pack(context, builder, signature.return_type, advance(builder, data, span.start, inner), shape)


@lower_builtin(len, ViewType)
def _length(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
    length = signature.args[0].length
    return unpack(builder, values[0])[1][0] if length is None else context.get_constant(types.intp, length)
