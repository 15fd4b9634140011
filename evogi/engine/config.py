"""From the user's options to a `Config`, in one pass: the task, then the model, then the learner, then the rest.

What the user gives wins, and after it what the inference asks for. A part that is still unnamed is
chosen by the model, else the learner, else the task, since a part knows best what it works with. Every other option
comes from the task, else the model, else the learner, since the task knows best how hard it is.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from evogi.config import CONFIG_FORMAT, GROUPS, Budget, Checkpointing, Config, Settings
from evogi.engine.certifying import extractor_for_proof
from evogi.engine.pairing import build, check_inferable, check_loss, check_partner, fitted
from evogi.engine.precedence import GIVEN, Source, first_choice, merged
from evogi.errors import InputError, suggestion
from evogi.extractors import Extractor
from evogi.inference import Inference
from evogi.learners import Learner
from evogi.learners.losses import Loss
from evogi.models import Model
from evogi.options import Choice, Table
from evogi.registry import KINDS, Registry
from evogi.store.files import check_format
from evogi.tables import PARTS, nest
from evogi.tasks import Task

AlphabetOf = Callable[[Task, int], tuple[str, ...]]

_FALLBACKS = Source(
    "default", nest({"task": "anbncn", "model": "srn", "learner": "hillclimb", "loss": "margin", "budget.seconds": 60})
)


def task_alphabet(task: Task, seed: int) -> tuple[str, ...]:
    """This makes or reads the training strings, so one who resolves many configurations does well to remember it."""
    return task.training(task.stages()[0], seed).alphabet


def resolve(table: Table, registry: Registry, alphabet_of: AlphabetOf = task_alphabet) -> Config:
    """Check the user's options and fill in the rest. This builds no network and writes nothing."""
    given = _checked(table, registry)
    seed = Settings.parse(_settings(given)).seed
    stated = [Source(GIVEN, given), *_implied_model(given, registry)]

    framing = _framing(stated, registry)
    task = build(Task, merged([*stated, *framing], registry)[0]["task"], registry)
    alphabet = alphabet_of(task, seed)
    defaults = _Defaults(registry, task, Choice(task.shown, len(alphabet)), tuple(stated))

    # Whoever says which network is to be trained expects that one is.
    asked = {"shortcut": given.keys().isdisjoint(("model", "learner", "extractor", "loss", "init"))}
    if inference := build(Inference, asked | given["inference"], registry) if "inference" in given else None:
        check_inferable(inference, task, defaults.choice)
        defaults = defaults.below(Source(f"inference={inference.name}", nest(inference.defaults(defaults.choice))))
    trains = not inference or inference.networks

    defaults = defaults.settling("model")
    suggested = defaults.settling("learner")
    if trains:
        architecture = fitted(suggested.options()[0]["model"], task, alphabet, registry)
        learner = {"name": suggested.choice.learner}
        if not defaults.choice.learner and build(Learner, learner, registry).refusal(architecture):
            origin = f"default, as learner={learner['name']} cannot train this model"
            suggested = defaults.below(Source(origin, {"learner": _FALLBACKS.table["learner"]}))
    defaults = suggested.settling("extractor").settling("loss")

    options, origins = defaults.options()
    loss = build(Loss, options["loss"], registry)
    settings = Settings.parse(_settings(options) | {"loss": loss.name})
    if adapted := {} if inference else dict(task.adapted(replace(defaults.choice, loss_traits=type(loss)), loss.name)):
        framing.insert(0, Source(f"task={task.name}, to suit the other parts", {"task": adapted}))
    task_options, task_origins = merged([*stated, *framing], registry)
    config = Config(
        task=build(Task, task_options["task"], registry) if adapted else task,
        alphabet=alphabet,
        model=build(Model, options["model"], registry),
        learner=build(Learner, options["learner"], registry),
        loss=loss,
        extractor=build(Extractor, options["extractor"], registry) if "extractor" in options else None,
        inference=inference,
        settings=settings,
        budget=Budget.parse(options["budget"], "budget."),
        checkpoint=Checkpointing.parse(options.get("checkpoint", {}), "checkpoint."),
        origins=origins | task_origins,
    )
    if trains:
        check_partner(Learner, config.learner, config.architecture, registry)
        check_loss(loss, config.learner)
    if settings.proof:
        config = replace(config, extractor=extractor_for_proof(config, registry))
    if trains and config.extractor:
        check_partner(Extractor, config.extractor, config.architecture, registry)
    return config


@dataclass(frozen=True)
class _Defaults:
    """What is settled so far, and what the parts suggest for the rest."""

    registry: Registry
    task: Task
    opening: Choice
    """The choice before any part is named."""
    settled: tuple[Source, ...]

    @cached_property
    def choice(self) -> Choice:
        choice, model, learner = self.opening, _name(self.settled, "model"), _name(self.settled, "learner")
        if model:
            choice = replace(choice, model=model, model_traits=self.registry.get(Model, model))
        if learner:
            choice = replace(choice, learner=learner, learner_traits=self.registry.get(Learner, learner))
        return choice

    @cached_property
    def _suggestions(self) -> tuple[Source, list[Source]]:
        """The task's, and those of the model and the learner if they are named."""
        choice = self.choice
        kinds: tuple[tuple[Any, str | None], ...] = ((Model, choice.model), (Learner, choice.learner))
        parts: list[Any] = [self.task, *(self.registry.get(kind, name) for kind, name in kinds if name)]
        of_task, *of_parts = (Source(f"{part.kind}={part.name}", nest(part.defaults(choice))) for part in parts)
        return of_task, of_parts

    def below(self, source: Source) -> "_Defaults":
        """With one more source settled, below the others."""
        return replace(self, settled=(*self.settled, source))

    def settling(self, key: str) -> "_Defaults":
        """With a part chosen."""
        if first_choice(self.settled, key):
            return self
        of_task, of_parts = self._suggestions
        chosen = first_choice([*of_parts, of_task, _FALLBACKS], key)
        return self.below(chosen) if chosen else self

    def options(self) -> tuple[dict[str, Any], dict[str, str]]:
        of_task, of_parts = self._suggestions
        return merged([*self.settled, of_task, *of_parts, _FALLBACKS], self.registry)


def _name(sources: Sequence[Source], part: str) -> str | None:
    chosen = first_choice(sources, part)
    return chosen.table[part]["name"] if chosen else None


def _implied_model(given: Table, registry: Registry) -> Iterator[Source]:
    if (name := given.get("extractor", {}).get("name")) and (reads := registry.get(Extractor, name).reads):
        if "inference" in given:
            raise InputError(f"extractor={name} reads model={reads}, from which no DFA comes.")
        yield Source(f"extractor={name}", {"model": {"name": reads}})


def _framing(stated: Sequence[Source], registry: Registry) -> list[Source]:
    """The sources of those options of the task that decide its alphabet and its ports."""
    task, model = registry.get(Task, _name([*stated, _FALLBACKS], "task")), _name(stated, "model")
    by_traits = task.framed_for(registry.get(Model, model) if model else None)
    by_names = task.suiting(model, _name(stated, "extractor"))
    framed = Source(f"task={task.name}, to suit the model", {"task": {**by_traits, **by_names}})
    return [framed, Source(_FALLBACKS.origin, {"task": _FALLBACKS.table["task"]})]


def _checked(table: Table, registry: Registry) -> dict[str, Any]:
    """`table`, nested and with its parts' names as they are registered, unless it has a key that is no option."""
    given = nest(table)
    check_format("The configuration", given.pop("format", CONFIG_FORMAT), CONFIG_FORMAT)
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
    return given


def _settings(table: Table) -> dict[str, Any]:
    return {key: table[key] for key in Settings.model_fields if key in table and key not in PARTS}
