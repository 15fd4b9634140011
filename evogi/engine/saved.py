"""A run folder, opened for use."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evogi.engine.account import findings_of
from evogi.engine.answers import Answer, answers_of, check_accepts, failure_of
from evogi.errors import InputError
from evogi.extractors import Extractor
from evogi.kernels.random import generator
from evogi.machines import Machine
from evogi.machines.loading import read_machine
from evogi.methods import Method
from evogi.models.network import MODEL_FORMAT, Network
from evogi.registry import Registry
from evogi.samples.origin import Origin
from evogi.samples.sample import Sample
from evogi.samples.strings import Strings, as_sample
from evogi.samples.text import AUTO
from evogi.store.commit import commit
from evogi.store.evolved import evolved_folder, only_a_vector
from evogi.store.files import NewerFormat, read_json
from evogi.store.folder import CONFIG, config_bytes, locked, read_config, settle
from evogi.store.machine_files import AUTOMATON, MACHINE, ODDS, machine_files
from evogi.store.model_file import MODEL, read_network
from evogi.store.proof_file import Proof, digest, read_proof
from evogi.store.reading_file import read_reading
from evogi.store.result import RESULT, Result, plain, read_result
from evogi.tables import nest
from evogi.tasks import Task

_TARGET_ENDINGS = (".dot", ".gv", ".att", ".jff")
_OWN_FILES = (MODEL, AUTOMATON, MACHINE, ODDS)

logger = logging.getLogger(__name__)


class Extraction(NamedTuple):
    extractor: Extractor
    automaton: Machine
    metrics: dict[str, Any]


class Run:
    """What a run has learned. Each file is read when it is first needed."""

    has_machines = True
    """False only for the class that opens a run of `evolve`."""

    def __init__(self, path: Path, registry: Registry) -> None:
        self._file = path if path.is_file() else None
        self.folder = path.parent if self._file else path
        self._registry, self._warned = registry, False
        settle(self.folder)
        if self.has_machines and evolved_folder(path):
            raise only_a_vector(self.folder)
        registry.recall(self.folder)
        if not (self._file or any((path / name).is_file() for name in (MODEL, CONFIG, AUTOMATON, MACHINE))):
            read_config(path)  # Raises the error that says what is missing.

    @cached_property
    def options(self) -> dict[str, Any]:
        """The content of config.toml."""
        saved = read_config(self.folder)
        return nest(saved) | {key: saved[key] for key in ["loss"] if key in saved}  # Without options, it is its name.

    @cached_property
    def task(self) -> Task:
        from evogi.engine.pairing import build

        return build(Task, self.options.get("task", {}), self._registry).kept_in(self.folder)

    @cached_property
    def seed(self) -> int:
        from evogi.config import Settings

        return Settings.parse({"seed": self.options.get("seed", 0)}).seed

    @cached_property
    def result(self) -> Result | None:
        """How the run ended, if it has."""
        return intact_result(self.folder, f"`evogi resume {self.folder}` rebuilds it from the checkpoint.")

    @property
    def history(self) -> list[dict[str, Any]]:
        """The rows of metrics.jsonl, as `pandas.DataFrame` takes them."""
        from evogi.store.journal import read_history

        return read_history(self.folder)

    def _repr_html_(self) -> str | None:
        from evogi.engine.notebook import card

        with suppress(InputError):
            return card(f"{self._file or self.folder}\n{self.machine.describe()}", self.machine.svg())
        return None

    @cached_property
    def network(self) -> Network:
        """In a folder of `infer`, the best that was trained on the way."""
        if not self.has_network and self._infers:
            logger.warning(
                "No network was trained in %s, so this one has only its initial weights. "
                "`infer` with inference.shortcut=false trains one even where the answer needs none.",
                self.folder,
            )
            if not self._model_path.is_file():
                from evogi.engine.config import resolve

                problem = replace(resolve(self.options, self._registry), task=self.task).problem()
                return problem.network(problem.architecture.initial(generator(self.seed, "weights")))
        elif not self.has_network:
            raise self._none_yet()
        complete = "presentation" in read_json(self._model_path, MODEL_FORMAT)
        return read_network(self._model_path, self._registry, None if complete else self.task.shown)

    @cached_property
    def has_network(self) -> bool:
        """Whether one was saved that is more than a placeholder."""
        from evogi.engine import released
        from evogi.store.checkpoint import saved_facts

        return self._model_path.is_file() and not (self._infers and released.untrained(saved_facts(self.folder)))

    @cached_property
    def automaton(self) -> Machine | None:
        """The extracted automaton or grammar, or the best DFA of `infer`, if there is one."""
        if self._named_machine:
            return self._named_machine
        if (path := self.folder / AUTOMATON).exists():
            return read_machine(path, self._registry)
        from evogi.engine import released
        from evogi.store.checkpoint import saved_facts

        if self._infers and self._model_path.is_file() and "standings" in (facts := saved_facts(self.folder)):
            with suppress(LookupError, TypeError):
                return released.best_dfa(facts, tuple(read_json(self._model_path, MODEL_FORMAT)["alphabet"]))
        return None

    @cached_property
    def machine(self) -> Machine:
        """The run's answer: the winner of `infer`, else what was extracted, else the network."""
        if not self._named_machine and (path := self.folder / MACHINE).exists():
            return read_machine(path, self._registry)
        if self.automaton is None and self._infers:
            raise self._none_yet()
        return self.network if self.automaton is None else self.automaton

    @cached_property
    def odds(self) -> Machine | None:
        """The best machine that gives probabilities, if `infer` had accepted strings alone and enough of them."""
        return read_machine(path, self._registry) if (path := self.folder / ODDS).exists() else None

    @property
    def is_folder(self) -> bool:
        """Whether a folder was opened, rather than one file."""
        return self._file is None

    @property
    def trains_only(self) -> bool:
        """Whether a network is what was asked for, so that an automaton is only its picture."""
        return self.has_network and not (self._infers or self._named_machine)

    @property
    def is_of_a_run(self) -> bool:
        """Whether a run folder was opened, or a file that its run wrote. Any other file there is a stranger's."""
        return (self.folder / CONFIG).is_file() and (self._file is None or self._file.name in _OWN_FILES)

    @property
    def own_task(self) -> Task | None:
        return self.task if self.is_of_a_run and "task" in self.options else None

    @cached_property
    def proof(self) -> Proof | None:
        """What `verify` or `proof=true` last found, unless that was about a machine which has been replaced."""
        proof = read_proof(self.folder)
        machines = [self.network if self.has_network else None, self.automaton, self.machine] if proof else []
        return proof if proof and any(digest(each) == proof.subject for each in machines if each is not None) else None

    @cached_property
    def origin(self) -> Origin | None:
        """How the strings of its data file were split, if it had one."""
        if self._file and self._file.name not in _OWN_FILES:
            return None
        if saved := read_reading(self.folder):
            return saved.origin
        task = self.options.get("task", {}) if (self.folder / CONFIG).is_file() else {}  # 0.1.0 kept only the option.
        return None if task.get("separator", AUTO) == AUTO else Origin(str(task.get("format")), str(task["separator"]))

    @property
    def method_titles(self) -> dict[str, str]:
        """By name, what a summary calls each method."""
        return {name: method.title for name, method in self._registry.all(Method).items() if method.title}

    def judge(self, use: str = "auto") -> Machine:
        """The `"network"`, the `"automaton"`, or with `"auto"` the run's answer. It warns if the run was cut off."""
        if use not in ("auto", "automaton", "network"):
            raise InputError(f"use={use}: it should be auto, automaton or network.")
        if use == "automaton" and self.automaton is None and not self._infers:
            from evogi.engine.extraction import default_extractor

            default_extractor(self.network.architecture, self._registry)  # Raises if there can be none.
            raise InputError(f"{self.folder} has no automaton. Make one with `evogi extract {self.folder}`.")
        machine = self.network if use == "network" else (use == "automaton" and self.automaton) or self.machine
        self._warn_if_cut_off()
        return machine

    def classify(self, sample: Strings, use: str = "auto") -> np.ndarray:
        """Whether each string is accepted. One with a symbol unseen in training is rejected, with a warning."""
        machine = self.judge(use)
        check_accepts(machine)
        return machine.classify(self._sample_for(machine, sample, "are rejected"))

    def translations(self, sample: Strings, use: str = "auto") -> list[Answer]:
        """For each string, a list of its outputs or else its class. None stands where the machine has no answer."""
        machine = self.judge(use)
        sample = self._sample_for(machine, sample, "lack answers")
        answers = answers_of(machine, sample)
        if guesses := int(machine.guesses(sample).sum()):
            logger.warning("The answers to %d of the %d strings rest on an arc that is a guess.", guesses, len(sample))
        return answers

    def translate(self, string: str | Sequence[str], use: str = "auto") -> Answer:
        """Likewise for one string of characters, or sequence of tokens."""
        return self.translations([string], use)[0]

    def why(self, string: str | Sequence[str], use: str = "auto") -> str | None:
        """Where and why a string is rejected, or gets no answer. None if it is accepted, or answered."""
        machine = self.judge(use)
        return failure_of(machine, as_sample([string], machine.alphabet, self.origin).string(0))

    def compared(self, target: str, use: str = "auto") -> list[str]:
        """Lines that say how its machine differs from the one in a file."""
        from evogi.engine.targets import comparison, read_target

        if use == "network":
            raise InputError("target= compares automata, so it cannot go with use=network.")
        ours = self.judge("automaton" if self.automaton is None else use)
        return comparison(ours, read_target(Path(os.path.expanduser(target)), self._registry, ours.alphabet), target)  # noqa: PTH111

    def _sample_for(self, machine: Machine, strings: Strings, fate: str) -> Sample:
        sample = as_sample(strings, machine.alphabet, self.origin)
        known, used = set(machine.alphabet), np.flatnonzero(np.bincount(sample.symbols))
        if unseen := [sample.alphabet[i] for i in used if sample.alphabet[i] not in known]:
            shown = ", ".join(map(repr, unseen[:10])) + (" and others" if unseen[10:] else "")
            logger.warning("Strings with a symbol that was not seen in training %s: %s.", fate, shown)
        return sample

    def accepts(self, string: str | Sequence[str], use: str = "auto") -> bool:
        """Whether a string of characters, or a sequence of tokens, is accepted."""
        return bool(self.classify([string], use)[0])

    def metrics(self) -> dict[str, Any]:
        """The task's figures, measured afresh."""
        from evogi.engine.extraction import WINNER_PREFIX, automaton_metrics

        if self._named_machine and not (self.folder / CONFIG).is_file():
            raise InputError(f"{self._file} belongs to no run, so it has no task. Give data=FILE or target=FILE.")
        machine = self.judge()
        network = self._checked_network() if self.has_network and not self._named_machine else None
        metrics = self.task.metrics(network, self.seed) if network else {}
        if self.automaton is not None and (machine is self.automaton or not machine.translates):
            metrics |= automaton_metrics(self.automaton, network, self.task, self.seed)
        if machine is not network and machine is not self.automaton:
            metrics |= automaton_metrics(machine, None, self.task, self.seed, WINNER_PREFIX)
        return plain(metrics)

    def extract(self, /, **options: Any) -> Extraction:
        """Read an automaton or a grammar out of the network, and save it. If that fails, the folder is as it was.

        `extractor` is laid out as in a recipe. It goes into config.toml, so that a resumed run extracts anew.
        """
        if self._file not in (None, self.folder / MODEL):
            raise InputError(f"Extraction needs a run folder, for its training strings, and not {self._file}.")
        read_config(self.folder)
        with locked(self.folder):
            extraction = Run(self.folder, self._registry)._extract(nest(options))  # As the files are under the lock.
        for stale in ("options", "result", "network", "automaton", "machine", "odds", "proof"):
            vars(self).pop(stale, None)
        return extraction

    def _extract(self, given: dict[str, Any]) -> Extraction:
        from evogi.engine.extraction import METRIC_PREFIX, chosen_extractor, extract
        from evogi.engine.findings import MISLABELLED

        usual = self.options.get("extractor")
        extractor = chosen_extractor(given, usual, self.network.architecture, self._registry)
        automaton, metrics = extract(extractor, self._checked_network(), self.task, self.seed)
        files = machine_files(self._registry.all(Machine).values(), automaton) | {MISLABELLED: None}
        files[CONFIG] = config_bytes(self.options | {"extractor": {"name": extractor.name, **extractor.table()}})
        if result := self.result:
            kept = {name: value for name, value in result.metrics.items() if not name.startswith(METRIC_PREFIX)}
            if findings_of(result):  # They were about the machine that is replaced.
                kept = plain(self.task.metrics(self.network, self.seed))
                again = f"evogi resume {self.folder} budget.steps=1"
                logger.warning("This replaces the automaton that infer chose. To get that back: %s", again)
            files |= result.model_copy(
                update={"metrics": kept | metrics, "proved": None, "refuted_length": None}
            ).file()
        commit(self.folder, files)
        return Extraction(extractor, automaton, metrics)

    @cached_property
    def _named_machine(self) -> Machine | None:
        """The one in the file that was opened, unless that holds a network."""
        if self._file is None or self._file.name == MODEL:
            return None
        if self._file.suffix.lower() in _TARGET_ENDINGS:
            from evogi.engine.targets import read_target

            return read_target(self._file, self._registry)
        try:
            is_network = "kind" not in read_json(self._file, MODEL_FORMAT)
        except NewerFormat:
            raise
        except InputError as error:
            endings = ", ".join(_TARGET_ENDINGS)
            raise InputError(
                f"{error} Name a run folder, a machine that evogi saved as JSON, or one in {endings}."
            ) from None
        return None if is_network else read_machine(self._file, self._registry)

    @property
    def _model_path(self) -> Path:
        return self.folder / MODEL if self._file is None or self._named_machine else self._file

    @property
    def _infers(self) -> bool:
        return self._model_path.name == MODEL and (self.folder / CONFIG).is_file() and "inference" in self.options

    def _checked_network(self) -> Network:
        task, network = self.task, self.network
        if network.alphabet != task.training(task.stages()[0], self.seed).alphabet or (
            network.presentation != task.shown
        ):
            raise InputError(f"{self._model_path} is not a network for the task in {self.folder / CONFIG}.")
        return network

    def _none_yet(self) -> InputError:
        if (self.folder / RESULT).exists() or not (self.folder / CONFIG).exists():
            return InputError(f"{self.folder} has no {AUTOMATON if self._infers else MODEL}.")
        return InputError(f"{self.folder} has no machine yet. Go on with `evogi resume {self.folder}`.")

    def _warn_if_cut_off(self) -> None:
        if self._warned or self._file or not (self.folder / CONFIG).is_file():
            return
        self._warned = True
        if not (self.folder / RESULT).exists() or (self.result and self.result.unfinished):
            logger.warning(
                "This run has not finished, and the answers are those of its best machine so far. "
                "Go on with `evogi resume %s`.",
                self.folder,
            )


def intact_result(folder: Path, remedy: str) -> Result | None:
    """The result in a run folder. One that is damaged is none, with a warning that ends in `remedy`."""
    try:
        if result := read_result(folder):
            findings_of(result)
        return result
    except NewerFormat:
        raise
    except InputError as error:
        logger.warning("%s %s", error, remedy)
        return None
