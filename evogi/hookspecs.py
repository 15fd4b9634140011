"""Every hook that a plugin may implement. Mark an implementation with `@evogi.hookimpl`."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from evogi.config import Config
    from evogi.extractors import Extractor
    from evogi.inference import Inference
    from evogi.learners import Learner
    from evogi.learners.losses import Loss
    from evogi.machines import Machine
    from evogi.methods import Method
    from evogi.models import Model
    from evogi.progress import Progress
    from evogi.provers import Prover
    from evogi.store.result import Result
    from evogi.tasks import Task

hookspec = pluggy.HookspecMarker("evogi")
hookimpl = pluggy.HookimplMarker("evogi")


def offered_by_name(package: Mapping[str, Any]) -> Callable[[str], Any]:
    """A `__getattr__` for the package with these globals, whose hooks import its classes only when they are called."""

    def offered(name: str) -> Any:
        hooks = [value for value in package.values() if hasattr(value, "evogi_impl") and name[:1].isupper()]
        for member in (member for hook in hooks for member in hook() if member.__name__ == name):
            return member
        raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")

    return offered


@hookspec
def evogi_tasks() -> "Iterable[type[Task]]":
    """Return the task classes that this plugin adds."""


@hookspec
def evogi_models() -> "Iterable[type[Model]]":
    """Return the model classes that this plugin adds."""


@hookspec
def evogi_learners() -> "Iterable[type[Learner]]":
    """Return the learner classes that this plugin adds."""


@hookspec
def evogi_losses() -> "Iterable[type[Loss]]":
    """Return the loss classes that this plugin adds."""


@hookspec
def evogi_extractors() -> "Iterable[type[Extractor]]":
    """Return the extractor classes that this plugin adds."""


@hookspec
def evogi_inferences() -> "Iterable[type[Inference]]":
    """Return the judges that this plugin adds for `evogi infer`."""


@hookspec
def evogi_methods() -> "Iterable[type[Method]]":
    """Return the ways of finding a machine that this plugin adds to `evogi infer`."""


@hookspec
def evogi_machines() -> "Iterable[type[Machine]]":
    """Return the kinds of machine that this plugin adds, so that their files can be loaded."""


@hookspec
def evogi_provers() -> "Iterable[type[Prover]]":
    """Return the ways of proving or refuting a claim that this plugin adds to `evogi verify`."""


@hookspec
def evogi_started(config: "Config", folder: Path, history: list[dict[str, Any]]) -> None:
    """A run begins or resumes. `history` has the rows of metrics.jsonl up to its checkpoint; later ones are void."""


@hookspec
def evogi_progress(progress: "Progress") -> None:
    """The islands have met, which happens some ten times a second; or in `infer`, a method has finished."""


@hookspec
def evogi_measured(row: dict[str, Any]) -> None:
    """There is a new row for metrics.jsonl. The rows are the same however the run is threaded or interrupted."""


@hookspec
def evogi_stage_passed(progress: "Progress") -> None:
    """The best network has passed a later stage, `progress.stage`, in float64."""


@hookspec
def evogi_finished(result: "Result") -> None:
    """The run has stopped, for whatever reason, and its files are written."""
