"""The search protocol: all that the run loop knows of what it runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, cast

from evogi.errors import EvogiError
from evogi.progress import Progress
from evogi.store.checkpoint import Snapshot
from evogi.store.commit import Files
from evogi.store.result import Stop

__all__ = ["CallFailed", "Conclusion", "Progress", "Search"]

GROWTH_BETWEEN_ROWS = 1.1
"""A learner's history gains a row whenever its steps have grown by this factor."""


class CallFailed(EvogiError):
    """From `advance`: a function of the user's failed, and the search is sound. The run loop saves it first."""


class Conclusion(NamedTuple):
    files: Files
    """Those that are added to the last checkpoint's."""
    fields: dict[str, Any]
    """Of the `Result`: its `metrics`, and whatever else the search can say."""


class Search(ABC):
    """A search goes in rounds, whose course depends on neither the budget, the clock nor the threads."""

    history: list[dict[str, Any]]
    """The rows of metrics.jsonl. Each has `steps`, `stage`, `loss` and `restarts`."""
    identity: dict[str, object]
    """What a checkpoint is good for: all that steers the search, but for what `resume` may change."""

    @property
    @abstractmethod
    def under_way(self) -> bool:
        """Whether a round has begun and is not yet closed."""

    @property
    @abstractmethod
    def solved(self) -> bool: ...

    @property
    @abstractmethod
    def stalled(self) -> bool:
        """Whether it has given up."""

    def exhausted(self, limits: Mapping[str, int], now: Progress) -> Stop | None:
        """The name of a counted limit that ends the run here. So that the end repeats, it falls between rounds."""
        reached = (name for name, limit in limits.items() if name in now.spent and now.spent[name] >= limit)
        return None if self.under_way else cast(Stop | None, next(reached, None))

    @abstractmethod
    def running(self) -> AbstractContextManager[object]:
        """The context in which `advance` is called. Work that is unfinished when it ends is dropped."""

    @abstractmethod
    def advance(self, pause: Callable[[], bool], halt: Callable[[], bool]) -> bool:
        """Go on to the end of the round at most. Return soon once `pause()` holds, and at once if `halt()` does.

        The answer is whether the best result has changed so much that it should be saved now.
        """

    @abstractmethod
    def progress(self, seconds: float) -> Progress: ...

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    @abstractmethod
    def restore(self, snapshot: Snapshot) -> None:
        """Go back to `snapshot`. Raises ValueError, KeyError or TypeError if it is not of such a search."""

    @abstractmethod
    def files(self) -> Files:
        """Those of the best result so far, and the removal of any that were about an earlier one."""

    @abstractmethod
    def conclude(self, stop: Stop) -> Conclusion:
        """Measure the best result."""

    @abstractmethod
    def warm_up(self) -> None:
        """Do a little of everything, so that the kernels are in the disk cache. The search is then spoilt."""
