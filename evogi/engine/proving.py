"""Putting a claim to the provers, and wording what comes of it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evogi.claims import Claim
from evogi.engine.answers import last_answer
from evogi.errors import InputError
from evogi.machines import Machine
from evogi.machines.base import tagged
from evogi.models.network import Network
from evogi.provers import Argument, Prover
from evogi.registry import Registry
from evogi.samples.sample import Sample
from evogi.samples.text import are_characters
from evogi.store.proof_file import Proof, digest


class Names(NamedTuple):
    """What the claim's sentence calls its two machines."""

    machine: str
    reference: str


class Settlement(NamedTuple):
    method: str
    argument: Argument
    """Its counterexamples have been run."""


def provers_for(claim: Claim, registry: Registry) -> list[Prover]:
    everyone = sorted(registry.all(Prover).values(), key=lambda kind: -kind.priority)
    return [prover for kind in everyone if (prover := kind()).suits(claim)]


def settle(claim: Claim, provers: Iterable[Prover], seed: int) -> Settlement:
    """The first proof or counterexample, or else all the reasons for neither."""
    reasons, work, provable = [], 0, False
    for prover in provers:
        try:
            argument = prover.argue(claim, seed)
        except InputError as error:
            argument = Argument(reason=str(error))
        work, provable = work + argument.work, provable or prover.proves
        if strings := argument.counterexamples:
            broken = claim.broken_by(Sample.of(strings, alphabet=claim.alphabet))
            if kept := [strings[row] for row in np.flatnonzero(broken)]:
                shortest = argument.shortest and bool(broken[0])
                return Settlement(prover.name, Argument(counterexamples=kept, shortest=shortest, work=work))
            argument = Argument(reason=f"The counterexample of the prover {prover.name} was none when it was run.")
        elif argument.certificate is not None:
            return Settlement(prover.name, replace(argument, work=work))
        reasons.append(argument.reason)
    if not provable:
        reasons.insert(0, f"No prover covers {_kind(claim.machine)} against {_kind(claim.reference)}.")
    return Settlement("none", Argument(reason=" ".join(filter(None, reasons)), work=work))


def proof_of(claim: Claim, names: Names, settlement: Settlement) -> Proof:
    method, argument = settlement
    common = {"method": method, "subject": digest(claim.machine), "reference": tagged(claim.reference)}
    if argument.certificate is not None:
        sentence = _sentence(claim, names, argument.arithmetic)
        return Proof.model_validate({**common, **argument.certificate, "status": "proved", "claim": sentence})
    common["claim"] = _sentence(claim, names, "in float64" if isinstance(claim.machine, Network) else "exactly")
    if not argument.counterexamples:
        return Proof.model_validate(common | {"status": "unknown", "reason": argument.reason})
    string = argument.counterexamples[0]
    reason = _difference(claim, names, string) + " No shorter string tells them apart." * argument.shortest
    written = "".join(string) if are_characters(claim.alphabet) else list(string)
    return Proof.model_validate(common | {"status": "refuted", "counterexample": written, "reason": reason})


def _kind(machine: Machine) -> str:
    if isinstance(machine, Network):
        return f"this network of model={machine.model.name}"
    return f"a machine of the kind {machine.kind!r}"


def _sentence(claim: Claim, names: Names, arithmetic: str) -> str:
    ours = names.machine[0].upper() + names.machine[1:]
    if claim.on_a_stream:
        what = f"predicts what follows from counting, on the strings of {names.reference} end to end in rising order"
    elif claim.machine.translates:
        what = f"gives the answers of {names.reference}"
    else:
        what = f"accepts the same strings as {names.reference}"
    return f"{ours} {what}, at every length, computed {arithmetic}."


def _difference(claim: Claim, names: Names, string: tuple[str, ...]) -> str:
    if claim.on_a_stream:
        return "It gets the last string of this stream wrong."
    sample = Sample.of([string], alphabet=claim.alphabet)
    if claim.machine.translates:
        ours, theirs = (last_answer(machine, sample) for machine in (claim.machine, claim.reference))
        return f"At its end, {names.machine} gives {ours}, and {names.reference} gives {theirs}."
    accepter, rejecter = names if claim.machine.classify(sample)[0] else names[::-1]
    return f"It is accepted by {accepter}, and rejected by {rejecter}."
