"""`evogi.verify`: from a run and the user's options to a claim, and its proof.json."""

import logging
import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from evogi.automata.dfa import Dfa
from evogi.claims import Claim
from evogi.engine.extraction import default_extractor
from evogi.engine.pairing import build
from evogi.engine.proving import Names, proof_of, provers_for, settle
from evogi.engine.saved import Run
from evogi.engine.targets import read_target
from evogi.errors import EvogiError, InputError
from evogi.machines import Machine
from evogi.models.network import Network
from evogi.options import Options
from evogi.registry import Registry
from evogi.samples import Sample
from evogi.store.commit import Files, commit
from evogi.store.folder import locked
from evogi.store.proof_file import PREVIOUS_PROOF, PROOF, Proof, digest, read_proof
from evogi.store.result import Result
from evogi.tables import nest, overlay
from evogi.tasks import Task

logger = logging.getLogger(__name__)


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
    with ExitStack() as stack:
        saving = (opened := Run(path, registry)).is_of_a_run and _hold(opened.folder, stack)
        proof = _Verification(path, asked, registry).proof(target if isinstance(target, Machine) else None)
        if saving:
            commit(opened.folder, proof.file() | _set_aside(opened.folder, proof))
    return proof.saved() if saving else proof


def _set_aside(folder: Path, new: Proof) -> Files:
    """Too little effort, or a missing extra, must not cost a certificate. Nor may one stand that was not confirmed."""
    with suppress(InputError):
        if new.status == "unknown" and (old := read_proof(folder)) and old.status != "unknown":
            logger.warning("The earlier %s, which says `%s`, is now %s.", PROOF, old.status, PREVIOUS_PROOF)
            return {PREVIOUS_PROOF: old.file()[PROOF]}
    return {}


def _hold(folder: Path, stack: ExitStack) -> bool:
    try:
        stack.enter_context(locked(folder))
    except EvogiError as error:
        logger.warning("%s So %s is not written.", error, PROOF)
        return False
    return True


class _Verification:
    def __init__(self, path: Path, asked: _Verifying, registry: Registry) -> None:
        self._path, self._run, self._asked, self._registry = path, Run(path, registry), asked, registry
        self._machine = self._run.judge("network" if asked.use == "auto" and self._run.trains_only else asked.use)
        self._seed = self._run.seed if self._run.is_of_a_run else 0

    def proof(self, target: Machine | None) -> Proof:
        run, machine = self._run, self._machine
        if not (reference := self._reference() if target is None else _Reference(target, "the target")):
            return self._nothing_to_compare()
        if (ours := _answers(machine)) != (theirs := _answers(reference.machine)):
            cause = f"The machine {ours}, but {reference.name} {theirs}. They cannot be compared."
            raise InputError(f"{cause} Give a target= that answers as the machine does.")
        claim = Claim(machine, reference.machine, self._examples(reference.task), self._asked.effort)
        settlement = settle(claim, provers_for(claim, self._registry), self._seed)
        proof = proof_of(claim, Names(self._name, reference.name), settlement)
        answer = run.network if run.trains_only else run.machine
        of_result = reference.task is not None and reference.task == run.own_task and machine is answer
        return proof.model_copy(update={"of_result": of_result and (run.is_folder or run.trains_only)})

    @property
    def _name(self) -> str:
        if isinstance(self._machine, Network):
            return "the network"
        if not self._run.is_of_a_run:
            return f"the machine in {self._path}"
        return "the run's automaton" if isinstance(self._machine, Dfa) else "the run's machine"

    def _reference(self) -> _Reference | None:
        run, asked = self._run, self._asked
        if asked.target:
            path = Path(asked.target).expanduser()
            return _Reference(read_target(path, self._registry, self._machine.alphabet), asked.target)
        task = run.own_task
        if asked.task:  # The run's own options hold for what is not given, unless another task is named.
            options = overlay({"task": run.options["task"]} if task else {}, {"task": asked.task})
            task = build(Task, options["task"], self._registry)
        if task and (language := task.language(self._seed)) is not None:
            return _Reference(language, self._named(task, language), task)
        if task and asked.task:
            raise InputError(f"task={task.name} defines no language to compare with.")
        if isinstance(self._machine, Network) and run.is_of_a_run and run.automaton is not None:
            return _Reference(run.automaton, "the run's automaton")
        return None

    def _named(self, task: Task, language: Machine) -> str:
        """With the options that make its language what it is."""
        words, options = [f"task={task.name}"], task.model_dump(mode="json", exclude_defaults=True)
        for key, value in options.items():
            with suppress(InputError):
                other = type(task).parse({name: options[name] for name in options if name != key}).language(self._seed)
                if other is not None and other.key() == language.key():
                    continue
            words.append(f"task.{key}={value}")
        return " ".join(words)

    def _examples(self, task: Task | None) -> tuple[Sample, ...]:
        """A task's strings, unless its file has gone: they only guide the search."""
        with suppress(InputError):
            if task := task or self._run.own_task:
                return tuple(filter(None, (task.training(task.stages()[-1], self._seed), task.test(self._seed))))
        return ()

    def _nothing_to_compare(self) -> Proof:
        advice = "Give target=FILE or task=NAME"
        with suppress(InputError):
            if isinstance(self._machine, Network) and self._run.is_of_a_run:
                default_extractor(self._machine.architecture, self._registry)
                advice += f", or make an automaton with `evogi extract {self._run.folder}`"
        return Proof(
            status="unknown",
            claim="The machine equals the language behind its data, at every length.",
            method="none",
            reason=f"There is nothing to compare it with. {advice}.",
            subject=digest(self._machine),
        )


def _answers(machine: Machine) -> str:
    outputs = machine.translate(Sample.of([], alphabet=machine.alphabet))
    if outputs is None:
        return "accepts and rejects"
    return "gives an output for each symbol" if outputs.stepwise else "gives a class for each string"
