"""The number type of `evogi.kernels.lanes`, as Numba sees it. Importing this imports Numba."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, overload, register_model

from evogi.kernels.lanes import LANES, maximum, minimum, select
from evogi.kernels.vector import Vector


class LanesType(types.Type):
    """What a scalar is promoted to when it meets one, so that a sum may start as `0.0`."""

    scalars: Any = (types.Float, types.Integer, types.Boolean)
    element: Any = types.float32
    word = "lanes"

    def __init__(self, count: int = LANES) -> None:
        """Only strips have another count."""
        self.count = count
        super().__init__(self.word if count == LANES else f"{self.word}{count}")

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return self if isinstance(other, self.scalars) else None

    def can_convert_from(self, context: Any, other: types.Type) -> Any:
        return Conversion.safe if isinstance(other, self.scalars) else None


class MaskType(LanesType):
    """A truth value in each lane."""

    scalars = types.Boolean
    element = types.boolean
    word = "mask"


lanes, mask = LanesType(), MaskType()


@register_model(LanesType)
@register_model(MaskType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.element).get_value_type(), kind.count))


@lower_cast(types.Number, LanesType)
@lower_cast(types.Boolean, LanesType)
def _broadcast(context: Any, builder: ir.IRBuilder, source: types.Type, kind: LanesType, value: Any) -> Any:
    return Vector.broadcast(builder, context.cast(builder, value, source, kind.element), kind.count).value


def define(function: Callable[..., Any], signature: Any, formula: Callable[..., Vector]) -> None:
    """Make `function` emit `formula` when any argument has lanes, however many. The other arguments are broadcast."""

    @infer_global(function)
    class _(AbstractTemplate):
        def generic(self, given: tuple[types.Type, ...], keywords: dict[str, Any]) -> Any:
            counts = {kind.count for kind in given if isinstance(kind, LanesType)}
            if len(given) != len(signature.args) or len(counts) != 1:
                return None
            result, *wanted = (type(kind)(*counts) for kind in (signature.return_type, *signature.args))
            pairs = zip(given, wanted, strict=True)
            return (
                result(*wanted) if all(kind == want or isinstance(kind, want.scalars) for kind, want in pairs) else None
            )

    @lower_builtin(function, *map(type, signature.args))
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        return formula(*(Vector(builder, value) for value in values)).value


def on_scalars(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` as it is written when no argument has lanes. `define` gives its other half."""

    @overload(function, strict=False, jit_options={"forceinline": True, "no_cfunc_wrapper": True})
    def _(*given: types.Type) -> Callable[..., Any] | None:
        return None if any(isinstance(kind, LanesType) for kind in given) else function

    return function


def _extreme(symbol: str) -> Callable[[Vector, Vector], Vector]:
    # The NaN test is on y, where it folds away if y is a constant.
    return lambda x, y: y.where(y.compare("!=", y), y.where(y.compare(symbol, x), x))


for _name in ("add", "sub", "mul", "truediv"):
    for _function in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        define(_function, lanes(lanes, lanes), getattr(operator, _name))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    define(getattr(operator, _name), mask(lanes, lanes), lambda x, y, symbol=_symbol: x.compare(symbol, y))
define(operator.and_, mask(mask, mask), operator.and_)
define(operator.or_, mask(mask, mask), operator.or_)
define(operator.invert, mask(mask), lambda x: x ^ 1)
define(operator.neg, lanes(lanes), lambda x: x * -1.0)
define(abs, lanes(lanes), lambda x: x.call("fabs"))
define(on_scalars(select), lanes(mask, lanes, lanes), lambda condition, yes, no: yes.where(condition, no))
define(on_scalars(maximum), lanes(lanes, lanes), _extreme(">"))
define(on_scalars(minimum), lanes(lanes, lanes), _extreme("<"))
