"""What a run tells those who watch it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from evogi.inference import Candidate
from evogi.methods import Hypothesis
from evogi.options import Options


class Setup(Protocol):
    """All that the run loop and its watchers need of a run's options."""

    @property
    def budget(self) -> Options:
        """It has `seconds`, and each of its other options limits the count of that name in `Progress.spent`."""

    @property
    def checkpoint(self) -> Options:
        """It has `seconds`."""

    def table(self) -> dict[str, Any]:
        """The content of config.toml."""


def parts_of(setup: Setup) -> str:
    """Such as `task=tomita model=srn learner=hillclimb`."""
    table = setup.table()
    return " ".join(f"{part}={table[part]['name']}" for part in ("task", "model", "learner") if part in table)


@dataclass(frozen=True)
class Progress:
    """Where a run stands."""

    steps: int
    seconds: float
    stage: int
    """The last stage that the best network passes, or 0."""
    final_stage: int
    loss: float
    """The best network's float64 loss on the stage after `stage`. In `infer`, the bits of `best`."""
    restarts: int
    leader: Candidate | None = None
    """In `infer`, the best DFA so far."""
    best: Hypothesis | None = None
    """In `infer`, the best machine of any kind so far."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """What else the search spends, under the name that its budget has for it, such as `evaluations`."""

    @property
    def spent(self) -> dict[str, float]:
        """All that a budget can limit."""
        return {"steps": self.steps, "seconds": self.seconds, **self.counts}
