"""A run's options, resolved: every part named and every default filled in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import Field

from evogi.budget import Budget as Budget
from evogi.extractors import Extractor
from evogi.inference import Inference
from evogi.kernels.threads import usable_cores
from evogi.learners import Learner
from evogi.learners.losses import Loss
from evogi.models import Model
from evogi.models.architecture import Architecture
from evogi.options import Options
from evogi.problems import Problem
from evogi.tables import PARTS
from evogi.tasks import Task

CONFIG_FORMAT = 1


class Checkpointing(Options):
    seconds: float = Field(5.0, ge=0, description="The time between checkpoints.")


class Settings(Options):
    seed: int = Field(0, ge=0, le=2**63 - 1, description="Decides every random draw.")
    threads: int = Field(default_factory=usable_cores, ge=1, le=1024, description="Default: one for each core.")
    loss: str = Field(
        "margin", description="What training lowers: see `evogi list losses`. The other parts choose one."
    )
    proof: bool = Field(False, description="Train until the network is proved equal to the DFA extracted from it.")
    init: str | None = Field(None, min_length=1, description="A run folder or model.json to start from.")
    out: str | None = Field(None, min_length=1, description="The run folder. Default: a new one under runs/.")


GROUPS: dict[str, type[Options]] = {"budget": Budget, "checkpoint": Checkpointing}


@dataclass(frozen=True, kw_only=True)
class Config:
    task: Task
    alphabet: tuple[str, ...]
    model: Model
    learner: Learner
    loss: Loss
    extractor: Extractor | None
    inference: Inference | None
    """If there is one, the run looks for the machine behind a sample, and networks are one of its means."""
    settings: Settings
    budget: Budget
    checkpoint: Checkpointing
    origins: Mapping[str, str] = field(compare=False)
    """By dotted key, where each value came from that is not simply its option's default."""

    @property
    def trains(self) -> bool:
        """Whether the run makes any use of its model and learner."""
        return not self.inference or self.inference.networks

    @cached_property
    def architecture(self) -> Architecture:
        return Architecture(self.model, self.task.shown, self.alphabet)

    def problem(self) -> Problem:
        return Problem(self.task, self.architecture, self.loss, self.settings.seed, self.settings.threads)

    def table(self) -> dict[str, Any]:
        """The content of config.toml."""
        settings = {key: value for key, value in self.settings.table().items() if key != "out" and value is not False}
        parts: dict[str, Any] = {
            key: {"name": part.name, **part.table()} for key in PARTS if (part := getattr(self, key))
        }
        parts["loss"] = self.loss.saved()
        return {"format": CONFIG_FORMAT, **settings, **parts, **{key: getattr(self, key).table() for key in GROUPS}}
