"""The options of `evolve`, resolved."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from evogi.config import CONFIG_FORMAT, Checkpointing
from evogi.engine.pairing import build
from evogi.errors import InputError, suggestion
from evogi.learners import Learner
from evogi.models.architecture import MAX_WEIGHTS
from evogi.options import Options, Table
from evogi.registry import Registry
from evogi.store.files import check_format
from evogi.tables import nest, overlay

_DEFAULT_LEARNER = "cmaes"
_EVALUATIONS_FOR_EACH_COORDINATE = 10_000
_GREATEST_GROWTH = 64
_GROUPS = ("learner", "budget", "checkpoint")
_ELSEWHERE = ("bounds", "start", "scale", "workers", "cluster", "threads", "out", "progress", "plugins")


class Budget(Options):
    evaluations: int | None = Field(None, ge=1, le=2**62, description="Rows that the fitness is given, at most.")
    seconds: float | None = Field(None, gt=0, description="Seconds of search, those in the fitness included.")

    @model_validator(mode="after")
    def _finite(self) -> Self:
        if self.seconds is None and self.evaluations is None:
            raise ValueError("give budget.evaluations, budget.seconds or both")
        return self

    @property
    def steps(self) -> int | None:
        """As a result and a progress count them."""
        return self.evaluations


class Settings(Options):
    fitness: str = Field(description="The function's name, which is all that is kept of it.")
    size: int = Field(ge=1, le=MAX_WEIGHTS, description="How many numbers are evolved.")
    seed: int = Field(0, ge=0, le=2**63 - 1, description="Decides every random draw.")
    target: float | None = Field(None, description="Stop as solved at a loss as low as this.")
    growth: float = Field(1.0, ge=1, le=_GREATEST_GROWTH, description="A restart multiplies the population by this.")


class _Named(NamedTuple):
    name: str


@dataclass(frozen=True)
class FitnessSetup:
    """Hooks get it as their `config`, so it also answers to what they are used to asking of a `Config`."""

    settings: Settings
    learner: Learner
    budget: Budget
    checkpoint: Checkpointing
    model, extractor, inference = _Named("vector"), None, None

    @property
    def task(self) -> _Named:
        return _Named(self.settings.fitness)

    @classmethod
    def of(cls, options: Table, registry: Registry) -> Self:
        """Check the user's options, or those of config.toml, and fill in the rest."""
        given = nest(options)
        check_format("The configuration", given.pop("format", CONFIG_FORMAT), CONFIG_FORMAT)
        for key, value in given.items():
            if key in _GROUPS and not isinstance(value, dict):
                example = "evaluations" if key == "budget" else "seconds"
                raise InputError(f'{key} is a group of options, as in {key}={{"{example}": {value}}}.')
            if key not in (*_GROUPS, *Settings.model_fields):
                hint = suggestion(key, [*_GROUPS, *Settings.model_fields, *_ELSEWHERE])
                raise InputError(f"Unknown option {key!r} for evolve. {hint}")
        size = Settings.parse(_settings(given)).size
        own = given.get("learner", {})
        kind = registry.get(Learner, own.get("name", _DEFAULT_LEARNER))
        suggested = _suggested(kind, size, own) | {"budget": {"evaluations": _EVALUATIONS_FOR_EACH_COORDINATE * size}}
        table = overlay(suggested, given | {"learner": own | {"name": kind.name}})
        setup = cls(
            Settings.parse(_settings(table)),
            build(Learner, table["learner"], registry),
            Budget.parse(table["budget"], "budget."),
            Checkpointing.parse(table.get("checkpoint", {}), "checkpoint."),
        )
        if setup.settings.growth > 1 and "population" not in kind.model_fields:
            raise InputError(f"growth multiplies learner.population, and learner={kind.name} has no such option.")
        return setup

    def table(self) -> dict[str, Any]:
        """The content of config.toml."""
        groups = {key: getattr(self, key).table() for key in _GROUPS}
        groups["learner"] = {"name": self.learner.name, **groups["learner"]}
        return {"format": CONFIG_FORMAT, **self.settings.table(), **groups}

    def learner_after(self, restarts: int) -> Learner:
        """With its population grown, as far as it allows."""
        learner, factor = self.learner, self.settings.growth
        options = learner.table()
        for _ in range(restarts):
            if not 1 < factor <= _GREATEST_GROWTH:
                break
            with suppress(InputError):
                learner = learner.parse(options | {"population": round(options["population"] * factor)})
            factor *= self.settings.growth
        return learner


def _settings(table: Table) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in _GROUPS}


def _suggested(kind: type[Learner], size: int, given: Table) -> dict[str, Any]:
    """The learner's settings for a fitness, but for those that a subclass has changed since they were written."""
    author: Any = next(base for base in kind.__mro__ if "fitness_defaults" in vars(base))
    fields = author.model_fields
    changed = {key for key in fields if kind.model_fields[key].default != fields[key].default}
    table = nest(kind.fitness_defaults(size))
    table["learner"] = {key: value for key, value in table.get("learner", {}).items() if key not in changed}
    if "population" in (*given, *changed):  # Whoever chooses one may count on it.
        table.pop("growth", None)
    return table
