"""Proofs for every length, and counterexamples."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_provers() -> list[type]:
    from evogi_plugins.proofs.boxes import Boxes
    from evogi_plugins.proofs.enumeration import Enumeration
    from evogi_plugins.proofs.equivalence import Equivalence
    from evogi_plugins.proofs.invariants import Invariants
    from evogi_plugins.proofs.pumping import Pumping
    from evogi_plugins.proofs.streams import Streams

    return [Equivalence, Enumeration, Boxes, Invariants, Pumping, Streams]
