"""`evogi.verify`: from a run and the user's options to a claim, and its proof.json."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from evogi.automata.dfa import Dfa
from evogi.claims import Claim
from evogi.engine.pairing import build
from evogi.engine.proving import Names, proof_of, provers_for, settle
from evogi.engine.saved import Run
from evogi.engine.targets import read_target
from evogi.errors import InputError
from evogi.machines import Machine
from evogi.models.network import Network
from evogi.options import Options
from evogi.registry import Registry
from evogi.samples import Sample
from evogi.store.commit import commit
from evogi.store.folder import CONFIG, locked
from evogi.store.proof_file import Proof, digest
from evogi.store.result import Result
from evogi.tables import nest
from evogi.tasks import Task

_OWN_AUTOMATON = "the run's automaton"


class _Verifying(Options):
    target: str | None = Field(None, min_length=1, description="A machine to compare with: .dot, .att, .jff or .json.")
    task: dict[str, Any] | None = Field(None, description="A task whose language to compare with.")
    use: Literal["auto", "automaton", "network"] = Field("auto", description="auto: the network, or infer's answer.")
    effort: float = Field(1.0, ge=0.01, le=100, description="A factor on the provers' limits of work.")


class _Reference(NamedTuple):
    machine: Machine
    name: str
    task: Task | None = None


def verify(
    run: str | Path | Result,
    /,
    target: str | Path | Machine | None = None,
    *,
    plugins: Iterable[object] = (),
    **options: Any,
) -> Proof:
    """Prove or refute that a run's machine equals `target`, else its task's language, else its own automaton.

    The options are `task`, `use` and `effort`. A run folder gets a proof.json; beside a lone file nothing is written.
    """
    path, registry = Path(run.folder if isinstance(run, Result) else run), Registry(plugins)
    named = {} if target is None or isinstance(target, Machine) else {"target": os.fspath(target)}
    asked = _Verifying.parse(nest(options) | named)
    if target is not None and asked.task:
        raise InputError("Give either target= or task=.")
    opened = Run(path, registry)
    if not (opened.is_folder or (opened.folder / CONFIG).is_file()):
        return _verified(opened, asked, target, registry)
    with locked(opened.folder):
        proof = _verified(Run(path, registry), asked, target, registry)  # As the files are under the lock.
        commit(opened.folder, proof.file())
    return proof


def _verified(run: Run, asked: _Verifying, target: object, registry: Registry) -> Proof:
    machine = run.judge("network" if asked.use == "auto" and run.trains_only else asked.use)
    given = _Reference(target, "the target") if isinstance(target, Machine) else None
    if not (reference := given or _reference(run, asked, machine, registry)):
        if not (run.has_network and run.automaton is not None and asked.use != "automaton"):
            return _nothing_to_compare(run, machine)
        machine, reference = run.network, _Reference(run.automaton, _OWN_AUTOMATON)
    _check_comparable(machine, reference)
    claim = Claim(machine, reference.machine, tuple(_examples(run, reference.task)), asked.effort)
    name = _OWN_AUTOMATON if isinstance(machine, Dfa) else "the run's machine"
    names = Names("the network" if isinstance(machine, Network) else name, reference.name)
    return proof_of(claim, names, settle(claim, provers_for(claim, registry), _seed(run)))


def _reference(run: Run, asked: _Verifying, machine: Machine, registry: Registry) -> _Reference | None:
    if asked.target:
        return _Reference(read_target(Path(asked.target).expanduser(), registry, machine.alphabet), asked.target)
    if not (task := build(Task, asked.task, registry) if asked.task else run.own_task):
        return None
    if (language := task.language(_seed(run))) is not None:
        return _Reference(language, f"task={task.name}{_changed(task, asked)}", task)
    if asked.task:
        raise InputError(f"task={task.name} defines no language to compare with.")
    return None


def _changed(task: Task, asked: _Verifying) -> str:
    return "".join(f" task.{key}={value}" for key, value in (asked.task or {}).items() if key != "name")


def _seed(run: Run) -> int:
    return run.seed if (run.folder / CONFIG).is_file() else 0


def _examples(run: Run, task: Task | None) -> Iterable[Sample]:
    """A task's strings, unless its file has gone: they only guide the search."""
    try:
        if task := task or run.own_task:
            return filter(None, (task.training(task.stages()[-1], _seed(run)), task.test(_seed(run))))
    except InputError:
        pass
    return ()


def _check_comparable(machine: Machine, reference: _Reference) -> None:
    ours, theirs = map(_answers, (machine, reference.machine))
    if ours != theirs:
        raise InputError(f"The run's machine {ours}, but {reference.name} {theirs}. They cannot be compared.")


def _answers(machine: Machine) -> str:
    outputs = machine.translate(Sample.of([], alphabet=machine.alphabet))
    if outputs is None:
        return "accepts and rejects"
    return "gives an output for each symbol" if outputs.stepwise else "gives a class for each string"


def _nothing_to_compare(run: Run, machine: Machine) -> Proof:
    extracting = f", or make an automaton with `evogi extract {run.folder}`" * (run.trains_only and not run.automaton)
    return Proof(
        status="unknown",
        claim="The run's machine equals the language behind its data, at every length.",
        method="none",
        reason=f"There is nothing to compare it with. Give target=FILE or task=NAME{extracting}.",
        subject=digest(machine),
    )
