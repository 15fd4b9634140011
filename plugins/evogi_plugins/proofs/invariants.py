"""Counter networks and machines with counters, by invariants that are guessed from runs and checked by Z3."""

import importlib.util
from typing import cast

from evogi.provers import Argument, Claim, Prover
from evogi.samples.counters import CounterAutomaton
from evogi_plugins.proofs.hulls import Hulls
from evogi_plugins.proofs.product import Product

_CONFIGURATIONS = 2000
_HORIZONS = (1, 2, 3, 5, 9, 17)
"""Counters are told apart by value up to these, in turn. A test for n = 4 needs one of 5."""
_RESOURCES = 2_500_000
_INSTALL = "A proof for counters needs Z3, from the extra `proofs`: pip install 'evogi[proofs]'."


class Invariants(Prover):
    """Two machines with a finite control and counters: linear equations that Z3 shows always to hold."""

    name = "invariants"
    priority = 20

    def suits(self, claim: Claim) -> bool:
        return claim.machine.counters() is not None and claim.reference.counters() is not None

    def argue(self, claim: Claim, seed: int) -> Argument:
        ours, theirs = (cast(CounterAutomaton, machine.counters()) for machine in (claim.machine, claim.reference))
        product = Product(ours, theirs, claim.alphabet)
        seen, counterexample = product.explore(int(claim.effort * _CONFIGURATIONS))
        if counterexample is not None:
            return Argument(counterexamples=[counterexample], shortest=True)
        if not importlib.util.find_spec("z3"):
            return Argument(reason=_INSTALL)
        from evogi_plugins.proofs.induction import Induction, OutOfResources

        induction = Induction(product, int(claim.effort * _RESOURCES))
        try:
            for hulls in map(Hulls, _HORIZONS):
                for configuration in seen:
                    hulls.add(*configuration)
                if induction.close(hulls):
                    return Argument({"invariants": hulls.listed()}, "in unbounded integers, and checked by Z3")
        except OutOfResources:
            return Argument(reason="Z3 used up its resources on the invariants. A larger effort= gives it more.")
        return Argument(reason="No linear equations between the counters were found that imply the claim.")
