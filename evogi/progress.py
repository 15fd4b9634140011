"""What a run tells those who watch it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from evogi.errors import printable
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


def opening(config: Setup, folder: Path) -> str:
    parts = parts_of(config)
    if "inference" in config.table():
        parts = "Looking for a machine (each method compiles on its first use)"
    return printable(f"{parts} in {folder}")


def status(now: Progress) -> str:
    counts = "".join(f"{count:,} {name}, " for name, count in now.counts.items())
    if best := now.best:
        sizes = "".join(f"{name} {size}, " for name, size in best.machine.sizes().items())
        fit = f"{best.machine.kind}, {sizes}exceptions {best.errors}, {best.bits:.0f} bits"
        return f"best so far: {fit}, by {best.methods[0]}; {counts}{now.seconds:.1f} s"
    stage = f"stage {now.stage} of {now.final_stage}, " if now.final_stage > 1 else ""
    work = counts or f"{now.steps:.2g} steps, "
    return f"{stage}loss {now.loss:.3g}, {work}{now.restarts} restarts, {now.seconds:.1f} s"


def share_done(setup: Setup, now: Progress) -> float:
    """Of the stages or of the budget, whichever is further along. It is never quite 1."""
    limits = setup.budget.table()
    pairs = [(now.stage, now.final_stage), *((part, limits.get(name)) for name, part in now.spent.items())]
    return min(0.999, max(part / whole for part, whole in pairs if whole))
