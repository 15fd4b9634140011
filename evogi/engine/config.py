"""A run's options, resolved: every part named, every default filled in, every pairing checked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from pydantic import Field, model_validator

from evogi.engine.problem import Problem
from evogi.errors import InputError, suggestion
from evogi.extractors import Extractor
from evogi.inference import Inference
from evogi.kernels.losses import LossName
from evogi.kernels.threads import usable_cores
from evogi.learners import Learner
from evogi.models import Model
from evogi.models.architecture import Architecture
from evogi.options import Choice, Options, Plugin, Table
from evogi.registry import KINDS, Registry
from evogi.samples.presentation import Classification, Prediction
from evogi.store.files import check_format
from evogi.tables import PARTS, nest, overlay
from evogi.tasks import Task

CONFIG_FORMAT = 1
MAX_INFERRED_SYMBOLS = 4096
FALLBACKS: Table = {"task": "anbncn", "model": "srn", "learner": "hillclimb", "budget": {"seconds": 60}}

Part = TypeVar("Part", bound=Plugin)
AlphabetOf = Callable[[Task, int], tuple[str, ...]]


class Budget(Options):
    seconds: float | None = Field(None, gt=0, description="Seconds of search, without compiling.")
    steps: int | None = Field(None, ge=1, le=2**62, description="Steps: one network reading one symbol.")

    @model_validator(mode="after")
    def _finite(self) -> Self:
        if self.seconds is None and self.steps is None:
            raise ValueError("give budget.seconds, budget.steps or both")
        return self


class Checkpointing(Options):
    seconds: float = Field(5.0, ge=0, description="The time between checkpoints.")


class Settings(Options):
    seed: int = Field(0, ge=0, le=2**63 - 1, description="Decides every random draw.")
    threads: int = Field(default_factory=usable_cores, ge=1, le=1024, description="Default: one for each core.")
    loss: LossName = Field("margin", description="What a scored step costs. The default depends on the other parts.")
    init: str | None = Field(None, min_length=1, description="A run folder or model.json to start from.")
    out: str | None = Field(None, min_length=1, description="The run folder. Default: a new one under runs/.")


GROUPS: dict[str, type[Options]] = {"budget": Budget, "checkpoint": Checkpointing}


@dataclass(frozen=True)
class Config:
    task: Task
    learner: Learner
    extractor: Extractor | None
    architecture: Architecture
    settings: Settings
    budget: Budget
    checkpoint: Checkpointing
    inference: Inference | None = None
    """If there is one, the run looks for a DFA, and networks are one of its means."""

    @property
    def model(self) -> Model:
        return self.architecture.model

    def problem(self) -> Problem:
        return Problem(self.task, self.architecture, self.settings.loss, self.settings.seed, self.settings.threads)

    def table(self) -> dict[str, Any]:
        """The content of config.toml."""
        settings = {key: value for key, value in self.settings.table().items() if key != "out"}
        parts = {key: {"name": part.name, **part.table()} for key in PARTS if (part := getattr(self, key))}
        return {"format": CONFIG_FORMAT, **settings, **parts, **{key: getattr(self, key).table() for key in GROUPS}}


def task_alphabet(task: Task, seed: int) -> tuple[str, ...]:
    """This makes or reads the training strings, so one who resolves many configurations does well to remember it."""
    return task.training(task.stages()[0], seed).alphabet


def resolve(table: Table, registry: Registry, alphabet_of: AlphabetOf = task_alphabet) -> Config:
    """Check the user's options and fill in the rest. This compiles nothing and writes nothing."""
    given = nest(table)
    check_format("The configuration", given.pop("format", CONFIG_FORMAT), CONFIG_FORMAT)
    _check_keys(given, registry)
    if "name" in given.get("extractor", {}) and (reads := registry.get(Extractor, given["extractor"]["name"]).reads):
        if "inference" in given:
            raise InputError(f"extractor={given['extractor']['name']} reads model={reads}, from which no DFA comes.")
        given["model"] = {"name": reads, **given.get("model", {})}
    seed = Settings.parse(_only(given, Settings.model_fields)).seed
    task = _task(given, registry)
    presentation, alphabet = task.presentation(), alphabet_of(task, seed)
    model, learner = (given.get(key, {}).get("name") for key in ("model", "learner"))
    inference = build(Inference, given["inference"], registry) if "inference" in given else None
    if inference:
        given = overlay(_for_inference(inference, task, Choice(presentation, len(alphabet), model, learner)), given)

    def with_defaults(model: str | None, learner: str | None) -> dict[str, Any]:
        return _fill(given, task, Choice(presentation, len(alphabet), model, learner), registry)

    def fit(options: Table) -> Architecture:
        return Architecture(build(Model, options, registry), presentation, alphabet)

    def model_refusal(architecture: Architecture) -> str | None:
        return architecture.model.refusal(presentation, architecture.ports)

    model, learner = (given.get(key, {}).get("name") for key in ("model", "learner"))
    model = with_defaults(model, learner)["model"]["name"]
    options = with_defaults(model, with_defaults(model, learner)["learner"]["name"])
    architecture = fit(options["model"])
    if reason := model_refusal(architecture):
        able = _able(registry.all(Model), lambda name: model_refusal(fit({"name": name})))
        raise InputError(f"model={model} cannot be used on task={task.name}: {reason}. {able}")
    if learner is None and build(Learner, {"name": options["learner"]["name"]}, registry).refusal(architecture):
        options = with_defaults(model, FALLBACKS["learner"])
    choice = Choice(presentation, len(alphabet), model, options["learner"]["name"])
    loss = options.get("loss", Settings.model_fields["loss"].default)
    if not inference and (adapted := task.adapted(choice, loss)):
        task = _task(overlay({"task": {"name": task.name, **adapted}}, given), registry)
        architecture = Architecture(architecture.model, task.presentation(), alphabet)

    return Config(
        task,
        paired(Learner, options["learner"], architecture, registry),
        paired(Extractor, options["extractor"], architecture, registry) if "extractor" in options else None,
        architecture,
        Settings.parse(_only(options, Settings.model_fields)),
        Budget.parse(options["budget"], "budget."),
        Checkpointing.parse(options.get("checkpoint", {}), "checkpoint."),
        inference,
    )


def build(kind: type[Part], options: Table, registry: Registry) -> Part:
    """The plugin that `options` names, with the rest of them."""
    if "name" not in options:
        raise InputError(f"Options are given for the {kind.kind}, but none is named. Add {kind.kind}=NAME.")
    plugin: type[Part] = registry.get(kind, options["name"])
    rest = {key: value for key, value in options.items() if key != "name"}
    return plugin.parse(rest, f"{kind.kind}.", f"{kind.kind}={plugin.name}")


def paired(kind: Any, options: Table, architecture: Architecture, registry: Registry) -> Any:
    """The learner or extractor that `options` names, if it can work on this model."""
    part: Any = build(kind, options, registry)
    if reason := part.refusal(architecture):
        able = _able(registry.all(kind), lambda name: registry.get(kind, name).parse({}).refusal(architecture))
        raise InputError(
            f"{kind.kind}={part.name} cannot be used with model={architecture.model.name}: {reason}. {able}"
        )
    return part


def _task(given: Table, registry: Registry) -> Task:
    options = overlay({"task": FALLBACKS["task"]}, given)["task"]
    model, extractor = (given.get(key, {}).get("name") for key in ("model", "extractor"))
    return build(Task, {**registry.get(Task, options["name"]).suiting(model, extractor), **options}, registry)


def _for_inference(inference: Inference, task: Task, choice: Choice) -> Table:
    """Its defaults, if it can be used."""
    if not isinstance(choice.presentation, Classification | Prediction):
        raise InputError(f"inference={inference.name} finds DFAs, and task={task.name} does not ask for one.")
    if choice.symbols > MAX_INFERRED_SYMBOLS:
        raise InputError(
            f"The sample has {choice.symbols:,} different symbols, and the limit for inference is "
            f"{MAX_INFERRED_SYMBOLS:,}. If its strings were split wrongly, give separator=."
        )
    return inference.defaults(choice)


def _able(names: Iterable[str], refusal: Callable[[str], str | None]) -> str:
    def works(name: str) -> bool:
        try:
            return not refusal(name)
        except InputError:
            return False

    able = [name for name in names if works(name)]
    return f"These can: {', '.join(able)}." if able else "No other can either."


def _fill(given: Table, task: Task, choice: Choice, registry: Registry) -> dict[str, Any]:
    """`given` over the plugins' defaults.

    A model or learner knows best what it works with, so they outrank the task on names and on the loss. The task
    knows best how hard it is, so it outranks them on their options and on the budget.
    """
    chosen: tuple[tuple[Any, str | None], ...] = ((Learner, choice.learner), (Model, choice.model))
    own = [registry.get(kind, name).defaults(choice) for kind, name in chosen if name]
    fallbacks, of_task, *of_parts = map(nest, (FALLBACKS, task.defaults(choice), *own))
    names = {kind.kind: name for kind, name in chosen if name}
    settled: dict[str, Any] = {}
    for layer in (fallbacks, of_task, *of_parts, given, nest(names)):
        settled |= {key: layer[key]["name"] for key in PARTS if "name" in layer.get(key, {})} | _only(layer, ["loss"])

    options: dict[str, Any] = {}
    for layer in (fallbacks, *of_parts, of_task):
        others = [key for key in PARTS if layer.get(key, {}).get("name", settled.get(key)) != settled.get(key)]
        options = overlay(options, {key: value for key, value in layer.items() if key not in others})
    return overlay(overlay(options, settled), given)


def _check_keys(given: dict[str, Any], registry: Registry) -> None:
    for kind in KINDS:
        if "name" in (part := given.get(kind.kind, {})):
            part["name"] = registry.get(kind, part["name"]).name
    grouped = [f"{group}.{option}" for group, options in GROUPS.items() for option in options.model_fields]
    for key, value in given.items():
        if key in GROUPS and not isinstance(value, dict):
            raise InputError(f"{key} is a group of options. {suggestion(f'{key}.seconds', grouped)}")
        if key not in (*PARTS, *GROUPS, *Settings.model_fields):
            plugins = (plugin for kind in KINDS for plugin in registry.all(kind).values())
            dotted = [*grouped, *(f"{plugin.kind}.{option}" for plugin in plugins for option in plugin.model_fields)]
            misplaced = [name for name in dotted if name.partition(".")[2] == key][:1]
            hint = (
                f"Did you mean {misplaced[0]!r}?"
                if misplaced
                else suggestion(key, [*PARTS, *GROUPS, *Settings.model_fields])
            )
            raise InputError(f"Unknown option {key!r}. {hint}")


def _only(table: Table, keys: Iterable[str]) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}
