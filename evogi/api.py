"""The Python interface. Options are laid out as in a TOML file; `plugins` are files, modules or objects with hooks."""

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Event
from typing import Any, cast

import numpy as np

from evogi.config import Config, Settings
from evogi.engine.assembly import open_queries, open_search
from evogi.engine.config import AlphabetOf, resolve, task_alphabet
from evogi.engine.inferred import Inferred, explained
from evogi.engine.interruption import Interrupted, catching_signals
from evogi.engine.islands import check_size
from evogi.engine.query_setup import Function, box_to_resume, is_box, opening
from evogi.engine.restating import real_changes
from evogi.engine.saved import Run, intact_result
from evogi.engine.session import Session
from evogi.errors import InputError, suggestion
from evogi.opening import load as load
from evogi.opening import score as score
from evogi.options import Options, Table
from evogi.problems import Problem
from evogi.queries.task import BlackBox
from evogi.registry import Registry
from evogi.samples import Sample
from evogi.samples.readers import Reading
from evogi.samples.readers.reading import with_accept_label
from evogi.samples.writing import json_lines
from evogi.store.checkpoint import LATEST, PREVIOUS
from evogi.store.commit import Files, commit
from evogi.store.evolved import is_of_evolve
from evogi.store.files import write_bytes
from evogi.store.folder import (
    CONFIG,
    check_unused,
    config_bytes,
    locked,
    make_folder,
    read_config,
    settle,
    write_config,
)
from evogi.store.journal import logging_to
from evogi.store.reading_file import reading_file
from evogi.store.recipes import read_options
from evogi.store.result import RESULT, Result
from evogi.tables import nest, overlay, varied_key

SAMPLE = "sample.jsonl"
_FILE_KEYS = (*Reading.model_fields, "test_path")
"""Options of task=file that `infer` takes without the prefix."""


class _Reading(Options, Reading):
    """So that a bad value is explained as any other option's is."""


def run(recipe: str | Path | None = None, /, *, plugins: Iterable[object] = (), **options: Any) -> Result:
    """Train a network in a new run folder. `recipe` is a TOML file or a recipe's name, which `options` override."""
    registry = Registry(plugins)
    config = configure_run(overlay(read_options(recipe) if recipe else {}, options), registry)
    out = config.settings.out
    if out is not None:
        check_unused(Path(out))
    search = open_search(config, registry, initial_weights(config, registry))
    folder = make_folder(out, f"{config.task.name}-{'infer' if config.inference else config.learner.name}")
    with locked(folder):
        check_unused(folder)  # Another process may have got there first.
        return _begin(Session(search, config, registry, folder))


def infer(
    strings: Iterable[Any] | str | os.PathLike | Callable[[Any], Any],
    /,
    labels: Iterable[Any] | None = None,
    *,
    plugins: Iterable[object] = (),
    **options: Any,
) -> Inferred:
    """Find a machine in a new run folder, for a sample file, for strings and their labels, or for a black box.

    A string is text or a sequence of tokens. Without labels, every string is accepted. A black box is a function from a
    string to True or False, or the path of an ONNX file; it is asked about strings over `alphabet=`.
    """
    if callable(strings) or is_box(strings):
        if labels is not None:
            raise InputError("A black box gives the labels itself. Name the other arguments, as in alphabet='01'.")
        return cast(Inferred, _infer_by_queries(cast(Function, strings), options, Registry(plugins)))
    if isinstance(strings, str | os.PathLike):
        if labels is not None:
            raise InputError("Labels go with a list of strings. One string alone is taken for the path of a file.")
        return cast(Inferred, run(plugins=plugins, **inference_options(strings, options)))
    if isinstance(strings, Sample) and strings.question == "classes" and labels is None:
        options = {"classes": True} | options
    task = inference_options(SAMPLE, options)["task"]
    reading = _Reading.parse({key: task[key] for key in ("accept_label", "classes") if key in task})
    content, registry = json_lines(strings, labels, bool(reading.accept_label or reading.classes)), Registry(plugins)
    out = Settings.parse({"out": nest(options).get("out")}).out
    if out is not None:
        check_unused(Path(out))
    existed, folder = out is not None and Path(out).exists(), make_folder(out, "file-infer")
    with locked(folder):
        check_unused(folder)
        write_bytes(folder / SAMPLE, content)  # A resume reads it again.
        try:
            config = configure(inference_options(folder / SAMPLE, options), registry)
            search = open_search(config, registry, initial_weights(config, registry))
        except InputError:
            (folder / SAMPLE).unlink()
            if not existed:
                shutil.rmtree(folder, ignore_errors=True)
            raise
        return cast(Inferred, _begin(Session(search, config, registry, folder)))


def _infer_by_queries(function: Function, options: Table, registry: Registry) -> Result:
    from evogi.queries.examples import examples_file

    table, box, examples = opening(function, options)
    config = configure_run(table, registry)
    if config.settings.out is not None:
        check_unused(Path(config.settings.out))
    with locked(folder := make_folder(config.settings.out, f"{config.task.name}-infer")):
        check_unused(folder)
        commit(folder, examples_file(examples, box.task.spelling) | {CONFIG: config_bytes(config.table())})
        return _begin(Session(open_queries(config, registry, box, folder), config, registry, folder))


def resume(
    folder: str | os.PathLike[str],
    /,
    *,
    plugins: Iterable[object] = (),
    function: Function | None = None,
    **changes: Any,
) -> Result:
    """Go on from the last checkpoint, with a new `budget` (totals for the run), `task` depth or `threads`.

    A run on a black box takes that again as `function`, and one of `evolve` its `fitness`.
    """
    from evogi.fitness.running import resume_evolution

    folder, registry = Path(folder), Registry(plugins)
    settle(folder)
    changes = real_changes(folder, changes, registry)
    if is_of_evolve(read_config(folder)):
        return resume_evolution(folder, registry, changes)
    result = intact_result(folder, "It is rebuilt from the checkpoint.")
    if set(changes) <= {"threads"} and result and result.stop != "interrupted":
        return explained(result, registry)
    with locked(folder), logging_to(folder):
        config = _amend(folder, changes, registry)
        begun = (folder / LATEST).exists() or (folder / PREVIOUS).exists()
        if isinstance(config.task, BlackBox):
            search = open_queries(config, registry, box_to_resume(function, config.task, folder), folder)
        elif function is not None:
            raise InputError(f"function= is for a run on a black box, and {folder} holds none.")
        elif not begun and (folder / RESULT).exists():
            raise InputError(f"{folder} has lost its checkpoint. To start from its network: evogi run init={folder}")
        else:
            search = open_search(config, registry, None if begun else initial_weights(config, registry))
        session = Session(search, config, registry, folder)
        session.restore()
        with catching_signals() as interrupted:
            return _proceed(session, interrupted, {CONFIG: config_bytes(config.table())} if changes else {})


def problem(*, plugins: Iterable[object] = (), **options: Any) -> Problem:
    """A task, a model and a loss for an optimiser of your own."""
    return resolve(options, Registry(plugins)).problem()


def configure(table: Table, registry: Registry, alphabet_of: AlphabetOf = task_alphabet) -> Config:
    """Resolve a new run's options. With `init`, the task and the model default to those of that run."""
    table = nest(table)
    if isinstance(table.get("init"), str) and table["init"]:
        source = Run(Path(table["init"]), registry)
        inherited = {"model": {"name": source.network.model.name, **source.network.model.table()}}
        if (source.folder / CONFIG).is_file():
            inherited["task"] = source.options.get("task", {})
        table = overlay(inherited, table) | {"init": str(Path(table["init"]).resolve())}
    check_size(config := resolve(table, registry, alphabet_of))
    if config.budget.queries and not isinstance(config.task, BlackBox):
        raise InputError("budget.queries is for a black box. Give budget.seconds, budget.steps or both.")
    return config


def configure_run(table: Table, registry: Registry) -> Config:
    """Likewise, and point out options that were meant for a sweep."""
    try:
        return configure(table, registry)
    except InputError as error:
        if not (key := varied_key(table)):
            raise
        raise InputError(f"{key} has several values, which is for `evogi sweep`. {error}") from None


def initial_weights(config: Config, registry: Registry) -> np.ndarray | None:
    """The weights that `init` names, if they fit this run."""
    if config.settings.init is None:
        return None
    network, wanted = Run(Path(config.settings.init), registry).network, config.architecture
    for what, theirs, ours in (
        ("model", network.model.name, wanted.model.name),
        ("alphabet", network.alphabet, wanted.alphabet),
        ("weight shapes", network.architecture.shapes, wanted.shapes),
    ):
        if theirs != ours:
            raise InputError(f"init={config.settings.init} has the {what} {theirs}, but this run has {ours}.")
    return network.flat


def _begin(session: Session) -> Result:
    with catching_signals() as interrupted:
        write_config(session.folder, session.config.table())
        with logging_to(session.folder):
            return _proceed(session, interrupted, {})


def _proceed(session: Session, interrupted: Event, opening: Files) -> Result:
    task, seed = session.config.task, session.config.settings.seed
    opening = opening | reading_file(task.training(task.stages()[0], seed))
    result = explained(session.run(interrupted, opening), session.registry)
    # A signal may come after the search has ended, and the caller's loop over runs must stop for that too.
    if interrupted.is_set() or result.stop == "interrupted":
        raise Interrupted(result)
    return result


def inference_options(path: str | os.PathLike, options: Table) -> Table:
    """The options of the run that `infer` makes."""
    options = with_accept_label(options)
    table = nest({f"task.{key}" if key in _FILE_KEYS else key: value for key, value in options.items()})
    if {"name", "path"} & set(table.get("task", {})):
        raise InputError("infer learns from its own strings. For another task: evogi run task=NAME inference=shortest")
    return overlay({"task": {"name": "file", "path": path}, "inference": "shortest"}, table)


def _amend(folder: Path, changes: Table, registry: Registry) -> Config:
    saved = read_config(folder)
    try:
        before = resolve(saved, registry)
    except InputError as error:
        raise InputError(f"{folder / CONFIG}: {error}") from None
    allowed = ["threads", "budget.seconds", "budget.steps", "checkpoint.seconds"]
    allowed += ["budget.queries"] * isinstance(before.task, BlackBox)
    allowed += [f"task.{option}" for option in before.task.raisable]
    allowed += [f"inference.{option}" for option in before.inference.raisable] if before.inference else []
    for group, value in changes.items():
        for key in [f"{group}.{option}" for option in value] if isinstance(value, dict) else [group]:
            if key not in allowed:
                hint = suggestion(key.removesuffix(".name"), allowed)
                raise InputError(f"resume cannot change {key.removesuffix('.name')!r}. {hint}")
    if before.budget.queries and isinstance(changes.get("budget"), dict):  # More time is no leave to ask more.
        changes = {**changes, "budget": {"queries": before.budget.queries} | changes["budget"]}
    after = resolve(overlay(saved, changes), registry) if changes else before
    for option in before.task.raisable:
        if getattr(after.task, option) < (old := getattr(before.task, option)):
            raise InputError(f"resume can raise task.{option}, which is {old}, but not lower it.")
    return after
