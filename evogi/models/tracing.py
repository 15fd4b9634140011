"""A model's equations as formulas, found by running them once on numbers that record what is done to them.

A formula is a list of operations without loops or branches. It can be written out as code, or evaluated in another
arithmetic, such as that of intervals or of dual numbers.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from evogi import kernels
from evogi.errors import InputError
from evogi.kernels.cell import Cell
from evogi.machines.copying import Copier
from evogi.models import plain_numbers
from evogi.models.architecture import Architecture
from evogi.models.plain_view import View, net_of
from evogi.models.rebinding import rebound

Part = Literal["start", "step", "output"]
PARTS: tuple[Part, ...] = ("start", "step", "output")
MAX_OPERATIONS = 1_000_000

_ELEMENTARY = ("exp", "log", "sqrt", "sin", "cos", "tanh")
_CHOICES = ("sigmoid", "select", "maximum", "minimum")
_ARITHMETIC = ("add", "sub", "mul", "pow", "and_", "or_")
_OTHER_OPERATORS = ("lt", "le", "gt", "ge", "eq", "ne", "neg", "abs")

FUNCTIONS: dict[str, Callable[..., Any]] = {
    name: getattr(plain_numbers, name) for name in (*_ELEMENTARY, *_CHOICES, "divide")
}
OPERATIONS = FUNCTIONS | {name: getattr(operator, name) for name in (*_ARITHMETIC, *_OTHER_OPERATORS, "not_")}
"""All that a formula can hold, on floats. Another arithmetic supplies a table with the same names."""

_KNOWN_FUNCTIONS: dict[Any, str] = {
    **{getattr(module, name): name for module in (math, np) for name in _ELEMENTARY},
    **{getattr(kernels, name): name for name in _CHOICES},
    **dict.fromkeys([np.int32, np.int64, np.uint64], "int"),
    **{np.abs: "abs", math.fabs: "abs", np.maximum: "maximum", np.minimum: "minimum"},
}


class Untraceable(InputError):
    """A value steers a loop, a branch or an index, as on a stack; or the formula would be too long."""

    @property
    def clause(self) -> str:
        """The message, to stand inside another."""
        return str(self)[:1].lower() + str(self)[1:].rstrip(".")


class Slot(NamedTuple):
    """A variable of a formula or, counting on from those, the result of one of its operations."""

    number: int


class Operation(NamedTuple):
    name: str
    operands: tuple[Slot | float, ...]


class Formula(NamedTuple):
    variables: int
    operations: tuple[Operation, ...]
    """Each is needed, and uses only the slots before its own."""
    results: tuple[Slot | float, ...]

    def evaluate(self, variables: Sequence[Any], operations: Mapping[str, Callable[..., Any]] = OPERATIONS) -> list:
        slots = list(variables)

        def value(operand: Slot | float) -> Any:
            return slots[operand.number] if isinstance(operand, Slot) else operand

        for name, operands in self.operations:
            slots.append(operations[name](*map(value, operands)))
        return list(map(value, self.results))


def equations(cell: Cell) -> tuple[str, dict[Part, str]]:
    """The source of a cell's forward functions, in terms of `FUNCTIONS`, and the name that each has in it."""
    copier = Copier(_KNOWN_FUNCTIONS, divide="divide")
    names = {part: copier.name(getattr(cell, part), part) for part in PARTS}
    return copier.source, names


def traceable(function: Callable[..., Any], stand_ins: Mapping[Any, Any] = {}) -> Callable[..., Any]:
    """A copy of a function for kernels that runs on floats, and on the numbers of a `Record`."""
    plain: dict[str, Any] = {"int": int, "abs": abs}
    known = {original: plain.get(name) or _recording(name) for original, name in _KNOWN_FUNCTIONS.items()}
    return rebound(function, {**known, **stand_ins})


class Tracer:
    """The variables of its formulas are the state, which `start` lacks; and then the flat weights, unless given."""

    def __init__(self, architecture: Architecture, weights: np.ndarray | None = None) -> None:
        if architecture.unbounded:
            raise Untraceable(f"The state of model={architecture.model.name} grows with the string.")
        self._architecture, self._weights = architecture, None if weights is None else weights.tolist()
        self._functions = {part: traceable(getattr(architecture.circuit.cell, part)) for part in PARTS}

    def trace(self, part: Part, x: int = -1, limit: int = MAX_OPERATIONS) -> Formula:
        """The initial state, the state after the input x, or the scores in a state that x led to."""
        architecture, ports = self._architecture, self._architecture.ports
        size = architecture.model.state_size(ports)
        held = size * (part != "start")
        record = Record(held + architecture.size * (self._weights is None), limit)
        variables = list(map(record.variable, range(record.variables)))
        weights = variables[held:] if self._weights is None else self._weights
        net = net_of(weights, architecture.shapes.items(), architecture.model.scratch_size(ports))
        results = View([0.0] * (ports.outputs if part == "output" else size))
        try:
            self._functions[part](net, *([] if part == "start" else [View(variables[:held]), x]), results)
        except (ArithmeticError, TypeError, NotImplementedError) as error:
            raise Untraceable(f"`{part}` cannot be traced in plain Python ({type(error).__name__}: {error}).") from None
        return record.formula(results.numbers)


class Record:
    """The operations that have been done on some variables."""

    def __init__(self, variables: int, limit: int) -> None:
        self.variables, self._limit = variables, limit
        self._slots: dict[Operation, Slot] = {}

    def variable(self, number: int) -> "_Traced":
        return _Traced(self, Slot(number))

    def add(self, name: str, operands: Sequence[Any]) -> "_Traced":
        """An operation that was done before is not done again."""
        if len(self._slots) >= self._limit:
            raise Untraceable(f"The formula has more than {self._limit:,} operations.")
        operation = Operation(name, tuple(map(_operand, operands)))
        return _Traced(self, self._slots.setdefault(operation, Slot(self.variables + len(self._slots))))

    def formula(self, numbers: Sequence[Any]) -> Formula:
        results = tuple(map(_operand, numbers))
        needed = set(results)
        for operation, slot in reversed(self._slots.items()):
            needed.update(operation.operands if slot in needed else ())
        kept = [(operation, slot) for operation, slot in self._slots.items() if slot in needed]
        moved: dict[Any, Any] = {slot: Slot(self.variables + i) for i, (_, slot) in enumerate(kept)}
        operations = (Operation(name, tuple(moved.get(x, x) for x in operands)) for (name, operands), _ in kept)
        return Formula(self.variables, tuple(operations), tuple(moved.get(x, x) for x in results))


class _Traced:
    """A number that is not known yet. Its operators are added below."""

    __slots__ = ("record", "slot")
    __array_ufunc__ = None

    def __init__(self, record: Record, slot: Slot) -> None:
        self.record, self.slot = record, slot

    def __invert__(self) -> "_Traced":
        return self.record.add("not_", [self])

    def _refuse(self) -> Any:
        raise Untraceable("The equations branch on a value, or make an integer of one.")

    __bool__ = __int__ = __index__ = __float__ = _refuse


def _operand(number: Any) -> Slot | float:
    return number.slot if isinstance(number, _Traced) else number.item() if isinstance(number, np.generic) else number


def _recording(name: str, *, reflected: bool = False) -> Callable[..., Any]:
    """What is known already is worked out at once. Nothing is reordered, so the formula rounds as the kernel does."""
    neutral = {"add": 0, "mul": 1}.get(name)

    def operate(*operands: Any) -> Any:
        operands = operands[::-1] if reflected else operands
        if name in ("and_", "or_"):
            operands = tuple(x if isinstance(x, _Traced) else plain_numbers.select(x, True, False) for x in operands)
        unknown = [operand for operand in operands if isinstance(operand, _Traced)]
        if not unknown or (name == "select" and operands[0] is not unknown[0]):
            return OPERATIONS[name](*operands)
        if any(not isinstance(operand, _Traced) and operand == neutral for operand in operands):
            return unknown[0]
        return unknown[0].record.add(name, operands)

    return operate


for _name in (*_ARITHMETIC, *_OTHER_OPERATORS):
    setattr(_Traced, f"__{_name.rstrip('_')}__", _recording(_name))
for _name in _ARITHMETIC:
    setattr(_Traced, f"__r{_name.rstrip('_')}__", _recording(_name, reflected=True))
_Traced.__truediv__, _Traced.__rtruediv__ = _recording("divide"), _recording("divide", reflected=True)  # type: ignore[attr-defined,operator]
