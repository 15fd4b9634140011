"""LLVM vectors behind Python's operators, so that a formula reads as a formula and emits instructions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from evogi.kernels.deferred import cgutils, ir

# Fusing a multiply with an add is allowed. Nothing is reordered, and NaN keeps its meaning.
_FLAGS = ("contract", "nsz")
# Without AVX-512 a whole value fills half the registers or more, so a long formula is emitted a slice at a time.
_SLICE = 32


def _operator(on_floats: str | None, on_integers: str | None = None, *, reflected: bool = False) -> Any:
    def emit(self: Vector, other: Vector | float) -> Vector:
        operands = (self.value, self.like(other).value)[:: -1 if reflected else 1]
        if self.value.type.element == ir.FloatType():
            return self.holding(getattr(self.builder, str(on_floats))(*operands, flags=_FLAGS))
        return self.holding(getattr(self.builder, str(on_integers))(*operands))

    return emit


@dataclass(frozen=True, eq=False)
class Vector:
    """Float32s, uint32s or truth values. A Python number on either side of an operator is broadcast."""

    builder: ir.IRBuilder
    value: ir.Value

    __add__ = __radd__ = _operator("fadd", "add")
    __mul__ = __rmul__ = _operator("fmul", "mul")
    __sub__, __rsub__ = _operator("fsub", "sub"), _operator("fsub", "sub", reflected=True)
    __truediv__, __rtruediv__ = _operator("fdiv"), _operator("fdiv", reflected=True)
    __and__, __or__, __xor__ = _operator(None, "and_"), _operator(None, "or_"), _operator(None, "xor")
    __lshift__, __rshift__ = _operator(None, "shl"), _operator(None, "lshr")

    @classmethod
    def broadcast(cls, builder: ir.IRBuilder, scalar: ir.Value, count: int) -> Self:
        first = builder.insert_element(ir.Constant(ir.VectorType(scalar.type, count), None), scalar, ir.IntType(32)(0))
        return cls(builder, builder.shuffle_vector(first, first, _indices([0] * count)))

    @property
    def count(self) -> int:
        return self.value.type.count

    def holding(self, value: ir.Value) -> Vector:
        return Vector(self.builder, value)

    def like(self, other: Vector | float) -> Vector:
        return other if isinstance(other, Vector) else self.holding(ir.Constant(self.value.type, [other] * self.count))

    def compare(self, symbol: str, other: Vector | float) -> Vector:
        """As in Python, only != holds for a NaN."""
        emit = self.builder.fcmp_unordered if symbol == "!=" else self.builder.fcmp_ordered
        return self.holding(emit(symbol, self.value, self.like(other).value))

    def where(self, mask: Vector, other: Vector | float) -> Vector:
        """This vector where `mask` holds, `other` elsewhere."""
        return self.holding(self.builder.select(mask.value, self.value, self.like(other).value))

    def clamp(self, low: float, high: float) -> Vector:
        """A NaN fails both comparisons, and so passes through."""
        raised = self.like(low).where(self.like(low).compare(">", self), self)
        return self.like(high).where(self.like(high).compare("<", raised), raised)

    def polynomial(self, coefficients: Sequence[float]) -> Vector:
        """By Horner's rule, constant term first."""
        total = self.like(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = total * self + coefficient
        return total

    def call(self, intrinsic: str) -> Vector:
        kind = ir.FunctionType(self.value.type, [self.value.type])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{intrinsic}.v{self.count}f32")
        return self.holding(self.builder.call(function, [self.value]))

    def to_bits(self) -> Vector:
        return self.holding(self.builder.bitcast(self.value, ir.VectorType(ir.IntType(32), self.count)))

    def from_bits(self) -> Vector:
        return self.holding(self.builder.bitcast(self.value, ir.VectorType(ir.FloatType(), self.count)))

    def in_slices(self, formula: Callable[[Vector], Vector]) -> Vector:
        """`formula(self)`, with few enough values alive at once to stay in registers."""
        if self.count not in (2 * _SLICE, 4 * _SLICE):
            return formula(self)
        parts = [formula(self.pick(range(first, first + _SLICE))).value for first in range(0, self.count, _SLICE)]
        while len(parts) > 1:
            both = _indices(range(2 * parts[0].type.count))
            parts = [self.builder.shuffle_vector(*pair, both) for pair in zip(parts[::2], parts[1::2], strict=True)]
        return self.holding(parts[0])

    def pick(self, positions: Sequence[int]) -> Vector:
        return self.holding(self.builder.shuffle_vector(self.value, self.value, _indices(positions)))

    def positions(self) -> Vector:
        """0, 1, 2 and so on."""
        return self.holding(_indices(range(self.count)))


def _indices(values: Sequence[int]) -> ir.Constant:
    return ir.Constant(ir.VectorType(ir.IntType(32), len(values)), list(values))
