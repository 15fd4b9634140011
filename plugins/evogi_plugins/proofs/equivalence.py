"""Finite machines, whose pairs of states can all be visited."""

from evogi.machines import Machine
from evogi.provers import Argument, Claim, Prover


class Equivalence(Prover):
    """Two finite acceptors, Mealy machines or Moore machines: a proof, or a shortest counterexample."""

    name = "equivalence"
    priority = 40

    def suits(self, claim: Claim) -> bool:
        return bool(_comparable(claim))

    def argue(self, claim: Claim, seed: int) -> Argument:
        ours, theirs = _comparable(claim)
        if (string := ours.counterexample(theirs)) is None:
            return Argument(certificate={})
        return Argument(counterexamples=[string], shortest=True)


def _comparable(claim: Claim) -> tuple[Machine, ...]:
    if claim.machine.comparable(claim.reference):
        return claim.machine, claim.reference
    ours, theirs = claim.machine.regular(), claim.reference.regular()
    return () if ours is None or theirs is None else (ours, theirs)
