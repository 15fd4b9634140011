"""Building parts from their options, and refusing those that cannot work together."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from evogi.errors import InputError
from evogi.extractors import Extractor
from evogi.inference import Inference
from evogi.learners import Learner
from evogi.learners.losses import USUAL_LOSSES, Loss, compiled
from evogi.models import Model
from evogi.models.architecture import Architecture
from evogi.options import Choice, Plugin, Table
from evogi.registry import Registry
from evogi.tasks import Task

MAX_INFERRED_SYMBOLS = 4096

Part = TypeVar("Part", bound=Plugin)
Partner = TypeVar("Partner", Learner, Extractor)


def build(kind: type[Part], options: Table, registry: Registry) -> Part:
    """The plugin that `options` names, with the rest of them."""
    if "name" not in options:
        raise InputError(f"Options are given for the {kind.kind}, but none is named. Add {kind.kind}=NAME.")
    plugin: type[Part] = registry.get(kind, options["name"])
    rest = {key: value for key, value in options.items() if key != "name"}
    return plugin.parse(rest, f"{kind.kind}.", f"{kind.kind}={plugin.name}")


def fitted(options: Table, task: Task, alphabet: tuple[str, ...], registry: Registry) -> Architecture:
    """The model that `options` names, fitted to a task that it can be used on."""
    presentation = task.shown

    def fit(options: Table) -> Architecture:
        return Architecture(build(Model, options, registry), presentation, alphabet)

    def refusal(architecture: Architecture) -> str | None:
        return architecture.model.refusal(presentation, architecture.ports)

    if reason := refusal(architecture := fit(options)):
        able = _able(registry.all(Model), lambda name: refusal(fit({"name": name})))
        raise InputError(f"model={architecture.model.name} cannot be used on task={task.name}: {reason}. {able}")
    return architecture


def check_partner(kind: type[Partner], part: Partner, architecture: Architecture, registry: Registry) -> None:
    """Refuse a learner or an extractor that cannot work on this model."""
    if reason := part.refusal(architecture):
        able = _able(registry.all(kind), lambda name: registry.get(kind, name).parse({}).refusal(architecture))
        raise InputError(
            f"{kind.kind}={part.name} cannot be used with model={architecture.model.name}: {reason}. {able}"
        )


def check_loss(loss: Loss, learner: Learner) -> None:
    """Refuse a loss that gives no cost, and what the learner would ignore."""
    if type(loss) not in USUAL_LOSSES.values():
        compiled(loss, "linear")
    parts = f"learner={learner.name} cannot be used with loss={loss.name}"
    if not (learner.takes_any_loss or loss.by_hand("linear")):
        raise InputError(f"{parts}: the error that it follows is built into it. Choose another learner.")
    if loss.penalises and not learner.takes_penalties:
        raise InputError(f"{parts}: it would ignore the penalty on the weights. Choose another learner.")


def check_inferable(inference: Inference, task: Task, choice: Choice) -> None:
    if not (choice.presentation.classifies or choice.presentation.predicts or choice.presentation.translates):
        raise InputError(f"inference={inference.name} finds DFAs, and task={task.name} does not ask for one.")
    if choice.presentation.translates and inference.has_own_searches:
        raise InputError(f"inference={inference.name} finds DFAs, and task={task.name} has outputs or classes.")
    if choice.symbols > MAX_INFERRED_SYMBOLS:
        raise InputError(
            f"The sample has {choice.symbols:,} different symbols, and the limit for inference is "
            f"{MAX_INFERRED_SYMBOLS:,}. If its strings were split wrongly, give separator=."
        )


def _able(names: Iterable[str], refusal: Callable[[str], str | None]) -> str:
    def works(name: str) -> bool:
        try:
            return not refusal(name)
        except InputError:
            return False

    able = [name for name in names if works(name)]
    return f"These can: {', '.join(able)}." if able else "No other can either."
