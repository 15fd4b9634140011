"""From a graph to instructions for the machine of `evogi.kernels.gradients.programs`."""

from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

import numpy as np

from evogi.kernels.gradients.programs import MEMORY, OPERATORS, WIDTH
from evogi.models.derived.adjoint import Address, Graph, Node, Term, is_difference, reads

_UNUSED = Address(MEMORY, 0)
_FEW = 2
"""Up to so many terms, or differences, are not worth instructions of their own."""


class Program(NamedTuple):
    code: np.ndarray
    memory: int
    """How many numbers it stores."""


def assembled(graph: Graph, gradients: dict[Address, list[Term]]) -> Program:
    """A program that adds to each address the sum of its terms."""
    scatters: dict[Node, list[tuple]] = defaultdict(list)
    for address, terms in sorted(gradients.items()):
        for gradient, *factor in terms if len(terms) <= _FEW else [(graph.sum(*terms),)]:
            scatters[gradient].append((address, *factor))

    uses = Counter([*scatters, *(factor for targets in scatters.values() for _, *rest in targets for factor in rest)])
    for node in reversed(graph.nodes):
        if uses[node] and not node.address:
            uses.update(reads(node))
    needed = [node for node in graph.nodes if uses[node] and not node.address]
    passing = {node for node in needed if uses[node] == 1}
    writer = _Writer({node: next((each for each in _leaders(node) if each in passing), None) for node in needed})

    unstored = {*writer.carried.values(), *(passing & scatters.keys())}
    for shared, group in groupby((node for node in needed if node not in unstored), _factor_of_difference):
        nodes = list(group)
        if shared and shared.address and len(nodes) > _FEW and all(x.address for node in nodes for x in reads(node)):
            writer.store_differences(nodes, shared)
        else:
            for node in nodes:
                writer.store(node)
    for gradient, targets in scatters.items():
        writer.fetch(gradient)
        for address, *factor in targets:
            writer.write("scatter" if factor else "accumulate", address, *(each.address for each in factor))
    writer.write("end")
    return Program(np.array(writer.code, np.int64).reshape(-1, WIDTH).ravel(), writer.memory)


def _factor_of_difference(node: Node) -> Node | None:
    return node.terms[1][-1] if is_difference(node) else None


def _leaders(node: Node) -> list[Node]:
    """What may be in hand when the node's first instruction begins."""
    return list(reads(node) if node.terms else node.operands[:1])


class _Writer:
    def __init__(self, carried: dict[Node, Node | None]) -> None:
        self.carried = carried
        """For each node, an operand that nothing else needs. It is worked out just before, and never stored."""
        self.code: list[list[int]] = []
        self.memory = 0
        self._held: Node | None = None

    def store(self, node: Node) -> None:
        self.fetch(node)
        self.write("store", self._place(node))

    def store_differences(self, nodes: list[Node], factor: Node) -> None:
        """Two runs in place of three instructions each."""
        for node in nodes:
            self.write("copy", self._place(node), node.terms[0][0].address)
        self.fetch(factor)
        for node in nodes:
            self.write("scatter", node.address, node.terms[1][0].address)

    def _place(self, node: Node) -> Address:
        node.address = Address(MEMORY, self.memory)
        self.memory += 1
        return node.address

    def fetch(self, node: Node) -> None:
        """Bring a node's value in hand."""
        if node.address:
            if node is not self._held:
                self.write("load", node.address)
        else:
            chain = [node]
            while carried := self.carried[chain[-1]]:
                chain.append(carried)
            for link in reversed(chain):
                self._work_out(link)
                self._held = link
        self._held = node

    def _work_out(self, node: Node) -> None:
        carried = self.carried[node]
        if node.name == "sum":
            self._add_up(node.terms, carried)
        elif node.name == "constant":
            self.write("constant", count=int(np.float64(node.value).view(np.int64)))
        else:
            if node.operands and not carried:
                self.fetch(node.operands[0])
            self.write(node.name, *(operand.address for operand in node.operands[1:]))

    def _add_up(self, terms: list[Term], carried: Node | None) -> None:
        """Products are put in the order of their addresses, so that they fall into runs."""
        first = next((term for term in terms if carried in term), None) or min(terms, key=len)
        if carried or len(first) == 1 or len(terms) == 1:
            terms = [term for term in terms if term is not first]
            leader, *other = first[::-1] if first[-1] is carried else first
            if not carried:
                self.fetch(leader)
            for factor in other:
                self.write("mul", factor.address)
        else:
            self.write("constant")
        for addresses in sorted(sorted(factor.address or _UNUSED for factor in term) for term in terms):
            self.write("dot" if addresses[1:] else "add", *addresses)

    def write(self, name: str, a: Address | None = None, b: Address | None = None, *, count: int = 0) -> None:
        repeats = name in ("dot", "scatter", "copy")
        line = [OPERATORS.index(name), count + repeats, *(a or _UNUSED), 0, *(b or _UNUSED), 0]
        if not (repeats and self.code and _extended(self.code[-1], line)):
            self.code.append(line)


def _extended(run: list[int], line: list[int]) -> bool:
    """Make `line` one more repetition of `run`, if it is that."""
    operator, count, a_space, a, a_stride, a_step, b_space, b, b_stride, b_step = run
    if count == 1:
        a_step, b_step = line[3] - a, line[7] - b
    if line != [operator, 1, a_space, a + count * a_step, a_stride, 0, b_space, b + count * b_step, b_stride, 0]:
        return False
    run[1], run[5], run[9] = count + 1, a_step, b_step
    return True
