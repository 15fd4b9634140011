"""Reverse-mode differentiation of a formula, on a graph in which a whole weighted sum is one node."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from evogi.models.tracing import Formula, Slot, Untraceable


class Address(NamedTuple):
    space: int
    offset: int
    stride: int = 0
    """How far it moves with the case, which is the input or the target."""


class Node:
    """A `sum` has terms, a `constant` a value, and the others operands. One with an address is there to be read."""

    __slots__ = ("address", "name", "operands", "terms", "value")

    def __init__(self, name: str, *operands: "Node", address: Address | None = None, value: float = 0.0) -> None:
        self.name, self.operands, self.address, self.value = name, operands, address, value
        self.terms: list[Term] = []


Term: TypeAlias = tuple[Node] | tuple[Node, Node]
"""The product of its factors."""

_FLAT = ("lt", "le", "eq", "constant")
_UNBOUNDED = ("divide", "exp", "log", "sqrt")
_CHOICES = ("select", "maximum", "minimum")


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        """Each stands after all that it reads. Variables are left out."""
        self._constants: dict[float, Node] = {}
        self._multiples: dict[tuple[Node, float], Node] = {}

    def node(self, name: str, *operands: Node | float) -> Node:
        self.nodes.append(node := Node(name, *map(self._given, operands)))
        return node

    def sum(self, *terms: Sequence[Node | float]) -> Node:
        given: list = [tuple(map(self._given, term)) for term in terms]
        node = self.node("sum")
        node.terms = given
        return node

    def _given(self, operand: Node | float) -> Node:
        if isinstance(operand, Node):
            return operand
        if operand not in self._constants:
            self._constants[operand] = Node("constant", value=float(operand))
            self.nodes.append(self._constants[operand])
        return self._constants[operand]

    def forward(self, formula: Formula, variable: Callable[[int], Node]) -> list[Node]:
        """Add a formula's operations, and return its results."""
        uses = Counter([*formula.results, *(each for _, operands in formula.operations for each in operands)])
        made: list[Node] = []

        def node_of(operand: Slot | float) -> Node:
            if not isinstance(operand, Slot):
                return self._given(operand)
            return (
                variable(operand.number)
                if operand.number < formula.variables
                else made[operand.number - formula.variables]
            )

        def terms_of(operand: Slot | float) -> list[Term]:
            """A sum that is needed nowhere else is taken apart."""
            node = node_of(operand)
            if node.name != "sum" or uses[operand] > 1:
                return [(node,)]
            terms, node.terms = node.terms, []
            return terms

        for name, operands in formula.operations:
            if name == "add":
                terms = terms_of(operands[0])
                terms += terms_of(operands[1])
                made.append(self.node("sum"))
                made[-1].terms = terms
            else:
                made.append(self._plain(name, *map(node_of, operands)))
        return list(map(node_of, formula.results))

    def _plain(self, name: str, x: Node, *rest: Node) -> Node:
        """An operation, in terms of those that the machine has."""
        match name:
            case "mul" | "and_":
                return self.sum((x, *rest))
            case "sub":
                return self.sum((x,), (*rest, -1.0))
            case "neg":
                return self.sum((x, -1.0))
            case "gt" | "ge":
                return self.node(name.replace("g", "l"), *rest, x)
            case "ne":
                return self.node("eq", self.node("eq", x, *rest), 0.0)
            case "not_":
                return self.node("eq", x, 0.0)
            case "or_":
                return self.node("maximum", x, *rest)
            case "pow":
                raise Untraceable("The equations raise a value to a power. Write that as a product, or with exp.")
        return self.node(name, x, *rest)

    def backward(self, seeds: Iterable[tuple[Node, Node]]) -> dict[Node, list[Term]]:
        """From the gradients of some nodes, the terms of each variable's. A term's first factor is a gradient."""
        gradients: dict[Node, list[Term]] = defaultdict(list)
        for node, seed in seeds:
            gradients[node].append((seed,))
        risky, counted = self._risky(), set(gradients)
        for node in self.nodes[::-1]:
            if not (terms := gradients.pop(node, None)) or node.name in _FLAT:
                continue
            if node in counted and node.name not in _CHOICES:
                counted.update(reads(node))
            # Zero times the infinite slope of a branch that was not taken must stay zero.
            guarded = node in risky and node not in counted
            if len(terms) == 1 and is_difference(node) and not guarded:  # As in a distance: no product is stored.
                for operand, *factor in node.terms:
                    gradient = self._scaled(terms[0][0], factor[0].value) if factor else terms[0][0]
                    gradients[operand].append((gradient, *terms[0][1:]))  # type: ignore[arg-type]
                continue
            gradient = terms[0][0] if len(terms) == len(terms[0]) == 1 else self.sum(*terms)
            for operand, term in self._shares(node, gradient):
                gradients[operand].append((self.node("select", gradient, self.sum(term), 0.0),) if guarded else term)
        return gradients

    def _scaled(self, node: Node, factor: float) -> Node:
        if (node, factor) not in self._multiples:
            self._multiples[node, factor] = self.sum((node, factor))
        return self._multiples[node, factor]

    def _risky(self) -> set[Node]:
        """The nodes whose slopes may be infinite or NaN. What a choice gives is taken to be sound."""
        risky: set[Node] = set()
        if any(node.name in _UNBOUNDED for node in self.nodes):
            for node in self.nodes:
                if node.name in _UNBOUNDED or (node.name not in _CHOICES and not risky.isdisjoint(reads(node))):
                    risky.add(node)
        return risky

    def _shares(self, y: Node, g: Node) -> list[tuple[Node, Term]]:
        """What the gradient `g` of `y` adds to those of its operands."""
        if y.name == "sum":
            shares: list[tuple[Node, Term]] = []
            for x, *rest in y.terms:
                if not rest:
                    shares.append((x, (g,)))
                elif rest[0] is x:
                    shares.append((x, (self._scaled(g, 2.0), x)))
                else:
                    shares += [(x, (g, rest[0])), (rest[0], (g, x))]
            return shares
        node, (x, *rest) = self.node, y.operands
        match y.name:
            case "tanh" | "sigmoid":
                return [(x, (node(f"{y.name}_slope", g, y),))]
            case "exp":
                return [(x, (g, y))]
            case "log":
                return [(x, (node("divide", g, x),))]
            case "sqrt":
                return [(x, (node("divide", self._scaled(g, 0.5), y),))]
            case "sin":
                return [(x, (g, node("cos", x)))]
            case "cos":
                return [(x, (self._scaled(g, -1.0), node("sin", x)))]
            case "abs":
                return [(x, (g, self._plain("sub", node("lt", 0.0, x), node("lt", x, 0.0))))]
            case "divide":
                quotient = node("divide", g, *rest)
                return [(x, (quotient,)), (rest[0], (self._scaled(quotient, -1.0), y))]
            case "maximum":  # A tie goes to the second, so the slope of maximum(x, 0.0) is zero at zero.
                x, rest = node("lt", *rest, x), [x, *rest]
            case "minimum":
                x, rest = node("lt", x, *rest), [x, *rest]
        return [(rest[0], (node("select", x, g, 0.0),)), (rest[1], (node("select", x, 0.0, g),))]


def reads(node: Node) -> Sequence[Node]:
    return [factor for term in node.terms for factor in term] if node.terms else node.operands


def is_difference(node: Node) -> bool:
    """Or a sum of two, the second times any constant."""
    return [[factor.name == "constant" for factor in term[1:]] for term in node.terms[:3]] == [[], [True]]
