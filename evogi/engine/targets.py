"""Machines in the files of other programs, and how a run's differs from one."""

import json
from collections.abc import Collection
from pathlib import Path

from evogi.automata.dfa import Dfa
from evogi.automata.readers import read_dfa, read_diagram
from evogi.engine.answers import last_answer
from evogi.errors import InputError, printable
from evogi.machines import Machine
from evogi.machines.loading import read_machine
from evogi.registry import Registry
from evogi.samples.sample import Sample
from evogi.samples.text import join_string
from evogi.store.model_file import MODEL

_NAMES = {"dfa": "a DFA", "mealy": "a Mealy machine", "moore": "a Moore machine"}


def read_target(path: Path, registry: Registry, alphabet: Collection[str] | None = None) -> Machine:
    """A DFA, a Mealy or a Moore machine; or from JSON, one of any kind."""
    if path.name == MODEL:
        raise InputError(printable(f"{path} holds a network, which cannot be a target. Name an automaton."))
    if path.suffix.lower() == ".json":
        return read_machine(path, registry)
    if (diagram := read_diagram(path, alphabet)) is None:
        return read_dfa(path, alphabet)
    try:
        machines = [kind.from_diagram(diagram) for kind in registry.all(Machine).values()]
    except InputError as error:
        raise InputError(printable(f"Cannot read {path}: {error}")) from None
    if not (machine := next(filter(None, machines), None)):
        raise InputError(printable(f"{path} is {_NAMES[diagram.type]}, and no plugin for those is installed."))
    return machine


def comparison(ours: Machine, theirs: Machine, target: str) -> list[str]:
    """`equivalent`, or a shortest counterexample and what each machine makes of it."""
    name = "the run's automaton" if isinstance(ours, Dfa) else "the run's machine"
    if not ours.comparable(theirs):
        finite, other = ours.regular(), theirs.regular()
        if finite is None or other is None:
            kinds = (_NAMES.get(machine.kind, f"of the kind {machine.kind!r}") for machine in (theirs, ours))
            cause = "{} is {}, and cannot be compared with the run's machine, which is {}.".format(target, *kinds)
            able = "two finite acceptors, two Mealy machines or two Moore machines"
            raise InputError(f"{cause} target= compares {able}. Use data=FILE.")
        ours, theirs = finite, other
    if (string := ours.counterexample(theirs)) is None:
        return ["equivalent"]
    text = json.dumps(join_string(string, ours.alphabet + theirs.alphabet), ensure_ascii=False)
    if ours.translates:
        sample = Sample.of([string])
        answers = last_answer(ours, sample), target, last_answer(theirs, sample)
        return [f"counterexample: {text}", "At its end, the run's machine gives {}, and {} gives {}.".format(*answers)]
    sides = [(name, ours), (target, theirs)]
    (accepter, _), (rejecter, rejecting) = sides if ours.accepts(string) else sides[::-1]
    unknown = "".join([f", which lacks the symbol {s!r}" for s in string if s not in rejecting.alphabet][:1])
    return [f"counterexample: {text}", f"It is accepted by {accepter}, and rejected by {rejecter}{unknown}."]
