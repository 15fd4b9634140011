"""Formulas as ONNX nodes, in float64. A tensor has a row for each number, and a column for each string of a batch.

Operations that were reached in the same way become one node: all the products of a layer, then the first addition of
every unit, and so on. The graph therefore grows with the number of units, not with that of weights.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np
from onnx import GraphProto, TensorProto, ValueInfoProto, helper, numpy_helper

from evogi.models.tracing import Formula, Slot

DOUBLE, INT64, BOOL = TensorProto.DOUBLE, TensorProto.INT64, TensorProto.BOOL


class Graph:
    """`graph.Add(a, 1.0)` adds that node, and returns the name of its result. What is no name is a constant."""

    def __init__(self, outer: "Graph | None" = None) -> None:
        self._numbers: count[int] = outer._numbers if outer else count()
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return lambda *operands, **attributes: self.node(operator, operands, 1, **attributes)[0]

    def node(self, operator: str, operands: Iterable[Any], results: int, **attributes: Any) -> list[str]:
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        names = [self.fresh() for _ in range(results)]
        self._nodes.append(helper.make_node(operator, inputs, names, **attributes))
        return names

    def fresh(self) -> str:
        return f"t{next(self._numbers)}"

    def finished(
        self, name: str, inputs: list[ValueInfoProto], outputs: list[tuple[str, ValueInfoProto]]
    ) -> GraphProto:
        renamed = [helper.make_node("Identity", [value], [port.name]) for value, port in outputs]
        return helper.make_graph(self._nodes + renamed, name, inputs, [port for _, port in outputs], self._constants)

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), self.fresh()))
        return self._constants[-1].name


def _direct(operator: str) -> Callable[..., str]:
    return lambda graph, *operands: getattr(graph, operator)(*operands)


def _comparison(operator: str) -> Callable[..., str]:
    return lambda graph, x, y: graph.Cast(getattr(graph, operator)(x, y), to=DOUBLE)


def _extreme(operator: str) -> Callable[..., str]:
    """Runtimes differ on what `Max` and `Min` make of NaN."""
    return lambda graph, x, y: graph.Where(graph.Or(getattr(graph, operator)(x, y), graph.Not(graph.Equal(x, x))), x, y)


_DIRECT = ("add", "sub", "mul", "pow", "neg", "abs", "exp", "log", "sqrt", "sin", "tanh")
_COMPARISONS = {"lt": "Less", "le": "LessOrEqual", "gt": "Greater", "ge": "GreaterOrEqual", "eq": "Equal"}

NODES: dict[str, Callable[..., str]] = {
    **{name: _direct(name.title()) for name in _DIRECT},
    **{name: _comparison(operator) for name, operator in _COMPARISONS.items()},
    "divide": _direct("Div"),
    "and_": _direct("Mul"),
    "or_": _direct("Max"),
    "not_": lambda graph, x: graph.Sub(1.0, x),
    "ne": lambda graph, x, y: graph.Cast(graph.Not(graph.Equal(x, y)), to=DOUBLE),
    "select": lambda graph, condition, yes, no: graph.Where(graph.Equal(condition, 0.0), no, yes),
    "maximum": _extreme("Greater"),
    "minimum": _extreme("Less"),
    "sigmoid": lambda graph, x: graph.Div(1.0, graph.Add(1.0, graph.Exp(graph.Neg(x)))),
    # onnxruntime 1.20 has no float64 cosine.
    "cos": lambda graph, x: graph.Sub(1.0, graph.Mul(2.0, graph.Pow(graph.Sin(graph.Mul(x, 0.5)), 2.0))),
}
"""The operations of a formula. A truth value is 0.0 or 1.0."""

_KNOWN, _STATE = -1, 0
"""The blocks that operands come from. The others are numbered on from here, and each is the result of one node."""


class Cases:
    """A formula for each input, over a state of `size` numbers and then the weights.

    As a rule they differ only in the weights that they read. Such formulas share nodes, which look their weights up.
    """

    def __init__(self, formulas: Iterable[Formula], size: int, weights: np.ndarray) -> None:
        self._size, self._count = size, 0
        self._known: dict[tuple, dict[int, np.ndarray]] = defaultdict(dict)
        """For each skeleton, and each input that has it: the numbers that were left out, in order."""
        for formula in formulas:
            skeleton, known = self._split(formula, weights.tolist())
            self._known[skeleton][self._count] = np.array(known, np.float64)
            self._count += 1

    def _split(self, formula: Formula, weights: list[float]) -> tuple[tuple, list[float]]:
        """A skeleton's operands are indices into the state and then the operations, or None for a known number."""
        known: list[float] = []

        def index(operand: Slot | float) -> int | None:
            if isinstance(operand, Slot) and not self._size <= operand.number < formula.variables:
                return operand.number - len(weights) * (operand.number >= self._size)
            known.append(weights[operand.number - self._size] if isinstance(operand, Slot) else operand)
            return None

        operations = [*formula.operations, *(("result", (result,)) for result in formula.results)]
        return tuple((name, *map(index, operands)) for name, operands in operations), known

    def applied(self, graph: Graph, state: str, case: str) -> str:
        """The results, where each column takes the formula that its entry of `case` numbers."""
        results = None
        for skeleton, known in self._known.items():
            table = np.repeat(next(iter(known.values()))[:, None], self._count, axis=1)
            table[:, list(known)] = np.column_stack(list(known.values()))
            own = self._nodes(graph, skeleton, table, state, case)
            chosen = np.isin(np.arange(self._count), list(known))
            results = graph.Where(graph.Gather(chosen, case), own, results) if results else own
        return str(results)

    def _nodes(self, graph: Graph, skeleton: tuple, table: np.ndarray, state: str, case: str) -> str:
        def taken(block: int, rows: Sequence[int]) -> Any:
            if block != _KNOWN:
                return graph.Gather(tensors[block], np.array(rows, np.int32))
            numbers = table[list(rows)]
            return numbers[:, :1] if (numbers == numbers[:, :1]).all() else graph.Gather(numbers, case, axis=1)

        blocks, results = self._blocks(skeleton)
        tensors, parts = {_STATE: state}, {}
        width = graph.Concat([1], graph.Shape(case), axis=0)
        for (name, *sources), (block, rows) in blocks.items():
            operands = map(taken, sources, zip(*rows, strict=True))
            if name == "result":
                parts[block] = graph.Expand(*operands, width)
            else:
                tensors[block] = NODES[name](graph, *operands)
        return graph.Gather(graph.Concat(*parts.values(), axis=0), np.argsort(np.argsort(results, stable=True)))

    def _blocks(self, skeleton: tuple) -> tuple[dict[tuple, tuple[int, list]], list[int]]:
        """By operation and source blocks: a block's number and the rows of its operands. And each result's block."""
        places, known = [(_STATE, row) for row in range(self._size)], count()
        blocks: dict[tuple, tuple[int, list]] = {}
        results = []
        for name, *operands in skeleton:
            sources, rows = zip(*((_KNOWN, next(known)) if i is None else places[i] for i in operands), strict=True)
            block, members = blocks.setdefault((name, *sources), (len(blocks) + 1, []))
            places.append((block, len(members)))
            members.append(rows)
            results += [block] * (name == "result")
        return blocks, results
