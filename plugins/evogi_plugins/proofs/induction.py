"""Z3's part in a proof by invariants: it looks for a configuration that a symbol leads out of the guess."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import z3

from evogi.samples.counters import Move
from evogi_plugins.proofs.hulls import Controls, Hulls
from evogi_plugins.proofs.product import REJECTED, Configuration, Product

_RESOURCES_PER_CALL = 5000
"""About what Python spends on a call of the solver, in the same unit."""


class OutOfResources(Exception):
    pass


class Induction:
    def __init__(self, product: Product, resources: int) -> None:
        """`resources` is Z3's own count of its work, so that the result repeats."""
        self._product, self._resources, self._context = product, resources, z3.Context()
        places = range(len(product.start.counters))
        self._before, self._after = ([z3.Int(f"{name}{i}", self._context) for i in places] for name in "xy")
        self._formulas: dict[Controls, z3.BoolRef] = {}

    def close(self, hulls: Hulls) -> bool:
        """Grow the guess until no symbol leads out of it. The answer is whether the two agree all over it."""
        self._formulas.clear()
        unchecked = dict.fromkeys(region.controls for region in hulls.regions)
        while unchecked:
            unchecked.pop(controls := next(iter(unchecked)))
            if self._witness(hulls, controls, None):
                return False
            for symbol in self._product.alphabet:
                while witness := self._witness(hulls, controls, symbol):
                    stray = self._product.after(witness, symbol)
                    if not hulls.add(*stray):
                        return False
                    unchecked[stray.controls] = None
                    self._formulas.pop(stray.controls, None)
        return True

    def _witness(self, hulls: Hulls, controls: Controls, symbol: str | None) -> Configuration | None:
        """One in the guess that the symbol leads out of it; or for the end, one that just one of the two accepts."""
        options = self._product.moves(controls, self._before, symbol, self._rectify)
        faults, pairs = [], list(zip(self._before, self._after, strict=True))
        for (chosen, ours), (also_chosen, theirs) in itertools.product(*map(self._choices, options)):
            reached = ours.control, theirs.control
            if symbol is None:
                faults += [z3.And(chosen, also_chosen)] * (reached.count(REJECTED) == 1)
            else:
                made = [y == value for y, value in zip(self._after, (*ours.counters, *theirs.counters), strict=True)]
                outside = z3.Not(z3.substitute(self._formula(hulls, reached), *pairs))
                faults.append(z3.And(chosen, also_chosen, *made, outside))
        if not faults:
            return None
        self._resources -= _RESOURCES_PER_CALL
        solver = z3.SimpleSolver(self._context)
        solver.set(rlimit=max(self._resources, 1))
        solver.add(self._formula(hulls, controls), z3.Or(faults))
        answer = solver.check()
        if answer == z3.unknown or solver.statistics().get_key_value("rlimit count") > self._resources:
            raise OutOfResources
        if answer == z3.unsat:
            return None
        return Configuration(controls, tuple(solver.model().eval(x, True).as_long() for x in self._before))

    def _choices(self, moves: Sequence[Move]) -> Iterator[tuple[z3.BoolRef, Move]]:
        """Each move, with the condition under which it is the first that is open."""
        closed: list[z3.BoolRef] = []
        for move in moves:
            guard = self._every(move.guard)
            if not z3.is_false(chosen := z3.simplify(self._every([*closed, guard]))):
                yield chosen, move
            closed.append(z3.Not(guard))

    def _formula(self, hulls: Hulls, controls: Controls) -> z3.BoolRef:
        """As text, since building it term by term in Python takes far longer than solving it."""
        if controls not in self._formulas:
            regions = " ".join(map(_region, hulls.listed(controls)))
            names = {f"x{i}": x for i, x in enumerate(self._before)}
            text = f"(assert (or false {regions}))"
            self._formulas[controls] = z3.parse_smt2_string(text, decls=names, ctx=self._context)[0]
        return self._formulas[controls]

    def _every(self, conditions: Sequence[Any]) -> z3.BoolRef:
        return z3.And(z3.BoolVal(True, self._context), *conditions)

    @staticmethod
    def _rectify(total: Any) -> Any:
        return max(total, 0) if isinstance(total, int) else z3.If(total > 0, total, 0)


def _region(region: dict[str, Any]) -> str:
    def number(value: int) -> str:
        return str(value) if value >= 0 else f"(- {-value})"

    facts = [f"(>= x{i} {number(x)})" for i, x in enumerate(region["low"]) if x is not None]
    facts += [f"(<= x{i} {number(x)})" for i, x in enumerate(region["high"]) if x is not None]
    for constant, *factors in region["equations"]:
        terms = " ".join(f"(* {number(factor)} x{i})" for i, factor in enumerate(factors) if factor)
        facts.append(f"(= 0 (+ {number(constant)} {terms}))")
    return f"(and true {' '.join(facts)})"
