"""A network's equations, traced from its model and assembled for interval arithmetic."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.models.tracing import Part, Tracer, Untraceable
from evogi.samples.response import Link
from evogi_plugins.proofs import intervals as ops
from evogi_plugins.proofs.intervals import Code

MAX_OPERATIONS = 1_000_000
_LARGEST_POWER = 64


class Program(NamedTuple):
    """With S symbols, routine s < S is the step for symbol s, and routine S gives the first state. Routine S + 1 + r
    gives the margins of a state that routine r led to: above 0 where an output says yes."""

    code: Code
    size: int
    """Of the state."""
    weights: slice
    """Where their bounds lie."""

    def holding(self, weights: np.ndarray) -> Code:
        """With memory of its own."""
        code = self.code
        bounds = code.bounds.copy()
        bounds[self.weights] = np.repeat(weights, 2)
        return code._replace(bounds=bounds, sources=np.zeros_like(code.sources), slopes=np.zeros_like(code.slopes))


def program_of(network: Network) -> Program:
    return _assembled(network.architecture, network.link)


def score_for(link: Link, output: float) -> float:
    """The margins are in scores: the raw ones or, under a softmax, the logits."""
    return output if link == "linear" else math.atanh(output) if link == "tanh" else math.log(output / (1 - output))


@functools.lru_cache(4)
def _assembled(architecture: Architecture, link: Link) -> Program:
    """The weights stay variables, so that no sum of them is rounded otherwise than the kernel rounds it."""
    presentation, marker = architecture.presentation, len(architecture.alphabet)
    size = architecture.model.state_size(architecture.ports)
    tracer, assembler = Tracer(architecture), _Assembler(size + architecture.size)
    variables = list(map(_Slot, range(size + architecture.size)))
    state, weights = variables[:size], variables[size:]
    trace = functools.cache(lambda part, x: tracer.trace(part, x, MAX_OPERATIONS))

    def follow(part: Part, x: int, held: Sequence[Any]) -> list[Any]:
        return trace(part, x).evaluate([*held, *weights], assembler.table)

    for x in range(marker):
        assembler.close(follow("step", x, state))
    first = follow("start", -1, [])
    assembler.close(follow("step", marker, first) if presentation.opens_with_marker else first)
    for x in (*range(marker), marker if presentation.opens_with_marker else -1):
        if presentation.closes_with_marker:
            scores = follow("output", marker, follow("step", marker, state))
        else:
            scores = follow("output", x, state)
        scores = assembler.logits(scores) if link == "softmax" and len(scores) > 1 else scores
        threshold = score_for(link, presentation.decision_threshold)
        assembler.close([assembler.table["sub"](score, threshold) for score in scores])
    return Program(assembler.code(), size, slice(2 * size, 2 * len(variables)))


class _Slot(NamedTuple):
    number: int


class _Assembler:
    """`table` is the arithmetic for a `Formula`. It reduces each operation to those that intervals have."""

    def __init__(self, variables: int) -> None:
        self._slots, self._spans = variables, [0]
        self._constants: dict[float, int] = {}
        self._operations: list[list[int]] = []
        self._results: list[list[int]] = []
        unary = {"neg": ops.NEG, "exp": ops.EXP, "log": ops.LOG, "sqrt": ops.SQRT, "sin": ops.SIN, "tanh": ops.TANH}
        own = unary | {"lt": ops.LESS, "select": ops.SELECT}
        t: dict[str, Callable[..., Any]] = {name: functools.partial(self._emit, op) for name, op in own.items()}
        self.table, self._origins = t, dict[_Slot, tuple[str, Any, Any]]()
        t |= {
            "sigmoid": lambda x: self._emit(ops.SIGMOID, x),
            "add": lambda x, y: self._mixture(x, y, 1) or self._mixture(y, x, 1) or self._emit(ops.ADD, x, y),
            "sub": lambda x, y: self._mixture(x, y, -1) or self._noted("sub", x, y, self._less(x, y)),
            "mul": lambda x, y: self._noted("mul", x, y, self._emit(ops.MUL, x, y)),
            "divide": lambda x, y: t["mul"](x, self._emit(ops.RECIPROCAL, y)),
            "maximum": lambda x, y: y if x == -math.inf else self._emit(ops.MAX, x, y),  # As a running one starts.
            "minimum": lambda x, y: y if x == math.inf else t["neg"](t["maximum"](t["neg"](x), t["neg"](y))),
            "abs": lambda x: t["maximum"](t["maximum"](x, t["neg"](x)), 0),
            "cos": lambda x: t["sin"](t["add"](x, math.pi / 2)),
            "pow": self._power,
            "not_": lambda x: t["select"](x, 0, 1),
            "and_": lambda x, y: t["select"](x, y, 0),
            "or_": lambda x, y: t["select"](x, 1, y),
            "gt": lambda x, y: t["lt"](y, x),
            "le": lambda x, y: t["not_"](t["lt"](y, x)),
            "ge": lambda x, y: t["not_"](t["lt"](x, y)),
            "ne": lambda x, y: t["or_"](t["lt"](x, y), t["lt"](y, x)),
            "eq": lambda x, y: t["not_"](t["ne"](x, y)),
        }

    def logits(self, scores: list[Any]) -> list[Any]:
        """Of a softmax's outputs: −log Σ exp(other − own)."""
        t = self.table
        ratios = ([t["exp"](t["sub"](x, own)) for j, x in enumerate(scores) if j != k] for k, own in enumerate(scores))
        return [t["neg"](t["log"](t["maximum"](functools.reduce(t["add"], row), 1e-50))) for row in ratios]

    def close(self, results: list[Any]) -> None:
        """End a routine."""
        self._spans.append(len(self._operations))
        self._results.append(list(map(self._number, results)))

    def code(self) -> Code:
        bounds, results = np.zeros((self._slots, 2)), np.zeros((len(self._results), max(map(len, self._results))))
        for constant, slot in self._constants.items():
            # One that the tracer worked out, such as tanh 1, may differ from the kernel's in its last places.
            slack = 0 if constant.is_integer() else abs(constant) * ops.LIBRARY
            bounds[slot] = (constant - slack, constant + slack) if math.isfinite(constant) else math.nan
        for row, slots in zip(results, self._results, strict=True):
            row[: len(slots)] = slots
        operations, links = np.array(self._operations, np.int64).reshape(-1, 5), np.zeros((bounds.size, 2))
        spans = np.array(self._spans, np.int64)
        return Code(operations, spans, results.astype(np.int64), bounds.ravel(), links.astype(np.int64), links)

    def _noted(self, name: str, x: Any, y: Any, slot: _Slot) -> _Slot:
        self._origins[slot] = name, x, y
        return slot

    def _less(self, x: Any, y: Any) -> _Slot:
        return self._emit(ops.ADD, x, self._emit(ops.NEG, y))

    def _mixture(self, h: Any, change: Any, sign: int) -> _Slot | None:
        """h + s(x − h) or h − s(h − x), as (1 − s)h + sx. With h in it twice, a leak would widen every box.

        The last term covers the rounding of the form in which the kernel computes it.
        """
        name, *factors = self._origins.get(change, ("",))
        for s, difference in (factors, factors[::-1]) if name == "mul" else ():
            name, *terms = self._origins.get(difference, ("", None, None))
            x, subtracted = terms[::sign]
            if name == "sub" and subtracted == h:
                add, mul = (functools.partial(self._emit, operation) for operation in (ops.ADD, ops.MUL))
                size_h, size_s, size_x = map(self.table["abs"], (h, s, x))
                error = mul(add(size_h, mul(add(size_s, 1), add(size_x, size_h))), ops.LIBRARY)
                either_sign = self._emit(
                    ops.SELECT, self._emit(ops.LESS, math.nan, 0), error, self._emit(ops.NEG, error)
                )
                return add(add(mul(self._less(1, s), h), mul(s, x)), either_sign)
        return None

    def _power(self, base: Any, exponent: Any) -> Any:
        t = self.table
        if isinstance(exponent, _Slot) or not float(exponent).is_integer() or abs(exponent) > _LARGEST_POWER:
            return t["exp"](t["mul"](exponent, t["log"](base)))
        product = functools.reduce(t["mul"], [base] * abs(int(exponent)), 1)
        return product if exponent >= 0 else t["divide"](1, product)

    def _emit(self, operation: int, *operands: Any) -> _Slot:
        if len(self._operations) >= MAX_OPERATIONS:
            raise Untraceable(f"The network's equations have more than {MAX_OPERATIONS:,} operations.")
        numbers = list(map(self._number, operands))
        self._operations.append([operation, *(numbers * 3)[:3], self._slots])
        self._slots += 1
        return _Slot(self._slots - 1)

    def _number(self, operand: Any) -> int:
        if isinstance(operand, _Slot):
            return operand.number
        number = self._constants.setdefault(float(operand), self._slots)
        self._slots += number == self._slots
        return number
