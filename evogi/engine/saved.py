"""A run folder, opened for use."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from evogi.automata import Acceptor, load_acceptor
from evogi.engine.config import Settings, build
from evogi.engine.extraction import AUTOMATON, acceptor_metrics
from evogi.errors import InputError
from evogi.models.network import MODEL_FORMAT, Network
from evogi.registry import Registry
from evogi.samples import Sample
from evogi.samples.text import split_string
from evogi.store.files import read_json
from evogi.store.folder import CONFIG, read_config
from evogi.store.model_file import MODEL, read_network
from evogi.store.result import Result, plain, read_result
from evogi.tables import nest
from evogi.tasks import Task

logger = logging.getLogger(__name__)


class Run:
    """What a run has learned. Each file is read when it is first needed."""

    def __init__(self, path: Path, registry: Registry) -> None:
        self.folder, self._model_path = (path.parent, path) if path.is_file() else (path, path / MODEL)
        self._registry = registry
        if not any(file.is_file() for file in (self._model_path, path / CONFIG, path / AUTOMATON)):
            read_config(path)  # Raises the error that says what is missing.

    @cached_property
    def options(self) -> dict[str, Any]:
        """The content of config.toml."""
        return nest(read_config(self.folder))

    @cached_property
    def task(self) -> Task:
        return build(Task, self.options.get("task", {}), self._registry)

    @cached_property
    def seed(self) -> int:
        return Settings.parse({"seed": self.options.get("seed", 0)}).seed

    @cached_property
    def result(self) -> Result | None:
        """How the run ended, if it has."""
        return read_result(self.folder)

    @cached_property
    def network(self) -> Network:
        complete = "presentation" in read_json(self._model_path, MODEL_FORMAT)
        return read_network(self._model_path, self._registry, None if complete else self.task.presentation())

    @cached_property
    def automaton(self) -> Acceptor | None:
        """The extracted automaton or grammar, if there is one."""
        return load_acceptor(path) if (path := self.folder / AUTOMATON).exists() else None

    def judge(self, use: str = "auto") -> Network | Acceptor:
        """The `"network"`, the `"automaton"`, or with `"auto"` the automaton where there is one."""
        if use not in ("auto", "automaton", "network"):
            raise InputError(f"use={use}: it should be auto, automaton or network.")
        if use == "automaton" and self.automaton is None:
            raise InputError(f"{self.folder} has no automaton. Make one with `evogi extract {self.folder}`.")
        return self.network if use == "network" or self.automaton is None else self.automaton

    def classify(self, sample: Sample, use: str = "auto") -> np.ndarray:
        """Whether each string is accepted. One with a symbol unseen in training is rejected, with a warning."""
        judge = self.judge(use)
        verdicts = judge.classify(sample)
        if unseen := [
            sample.alphabet[i] for i in np.unique(sample.symbols) if sample.alphabet[i] not in judge.alphabet
        ]:
            shown = ", ".join(map(repr, unseen[:10])) + (" and others" if unseen[10:] else "")
            logger.warning("Strings with a symbol that was not seen in training are rejected: %s.", shown)
        return verdicts

    def accepts(self, string: str | Sequence[str], use: str = "auto") -> bool:
        """Whether a string of characters, or a sequence of tokens, is accepted."""
        symbols = split_string(string, self.judge(use).alphabet) if isinstance(string, str) else string
        return bool(self.classify(Sample.of([symbols]), use)[0])

    def metrics(self) -> dict[str, Any]:
        """The task's figures, measured afresh."""
        task, network = self.task, self.network
        if network.alphabet != task.training(task.stages()[0], self.seed).alphabet or (
            network.presentation != task.presentation()
        ):
            raise InputError(f"{self._model_path} is not a network for the task in {self.folder / CONFIG}.")
        metrics = task.metrics(network, self.seed)
        if self.automaton is not None:
            metrics |= acceptor_metrics(self.automaton, network, task, self.seed)
        return plain(metrics)
