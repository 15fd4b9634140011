"""Starting a run of `evolve`, and going on with one."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from evogi.engine.interruption import Interrupted, catching_signals
from evogi.engine.notebook import in_notebook
from evogi.engine.session import Session
from evogi.errors import InputError, suggestion
from evogi.fitness.calling import Fitness
from evogi.fitness.evaluators import Placement, evaluator
from evogi.fitness.result import Evolved, EvolvedRun
from evogi.fitness.search import FitnessFailed, FitnessSearch
from evogi.fitness.setup import FitnessSetup
from evogi.fitness.space import Space
from evogi.fitness.suitability import check_learner
from evogi.hookspecs import hookimpl
from evogi.learners.landscape import Vector
from evogi.options import Table
from evogi.progress import Progress
from evogi.registry import Registry
from evogi.store.checkpoint import LATEST, PREVIOUS
from evogi.store.commit import Files
from evogi.store.evolved import BEST
from evogi.store.folder import CONFIG, check_unused, config_bytes, locked, make_folder, read_config
from evogi.store.journal import logging_to
from evogi.tables import flat, overlay

Watching: TypeAlias = bool | Callable[[Progress], object] | None

_CHANGEABLE = ("budget.evaluations", "budget.seconds", "checkpoint.seconds", "target")
_LONGEST_NAME = 80

logger = logging.getLogger(__name__)


def evolve(
    fitness: Fitness,
    size: int,
    *,
    bounds: Any = None,
    start: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    out: str | Path | None = None,
    progress: Watching = None,
    plugins: Iterable[object] = (),
    **options: Any,
) -> Evolved:
    """Look for the `size` numbers of lowest loss, in a new run folder. `fitness` takes (P, size) and returns (P,).

    `bounds` are `(low, high)`, and `scale` is the unit of a learner's steps. The other options are `learner`, `budget`
    (`evaluations`, `seconds`), `seed`, `target`, `growth`, `checkpoint`, `workers` and `cluster`.
    """
    registry, where = Registry(plugins), _placement(options)
    setup = FitnessSetup.of(options | {"fitness": _name_of(fitness), "size": size}, registry)
    space = Space(setup.settings.size, bounds, start, scale)
    check_learner(setup.learner, Vector(space.size, space.initial), registry)
    if out is not None:
        if not (isinstance(out, str | Path) and out):
            raise InputError(f"out={out!r}: it should be the path of a folder.")
        check_unused(Path(out))
    with _watched(progress, registry), catching_signals() as request, evaluator(fitness, where, request) as calls:
        folder = make_folder(None if out is None else str(out), f"evolve-{setup.learner.name}")
        with locked(folder), logging_to(folder):
            check_unused(folder)  # Another process may have got there first.
            session = Session(FitnessSearch(setup, space, calls), setup, registry, folder, quiet=progress is False)
            return _proceed(session, request, {CONFIG: config_bytes(setup.table())} | space.file())


def resume_evolution(folder: Path, registry: Registry, changes: Table) -> Evolved:
    """What `evogi.resume` does with such a folder."""
    changes = dict(changes)
    fitness, progress, where = changes.pop("fitness", None), changes.pop("progress", None), _placement(changes)
    for key in flat(changes).keys() - {*_CHANGEABLE, "budget", "checkpoint"}:
        hint = suggestion(key, [*_CHANGEABLE, *Placement.model_fields, "fitness"])
        raise InputError(f"resume cannot change {key!r} in a run of evolve. {hint}")
    if not changes and (result := _ended(folder, registry)):
        return result
    if not callable(fitness):
        raise InputError(
            f"{folder} is a run of evogi.evolve, and holds no code. Go on in Python, with its function: "
            f'evogi.resume({str(folder)!r}, fitness=FUNCTION, budget={{"evaluations": N}}). '
            f"For what it has found so far: `evogi report {folder}`, or {folder / BEST}."
        )
    with locked(folder), logging_to(folder):
        setup = _amended(folder, changes, registry)
        if (name := _name_of(fitness)) != (first := setup.settings.fitness):
            logger.warning(
                "%s began with the fitness %s. Its losses still count, so %s must agree.", folder, first, name
            )
        if not ((folder / LATEST).exists() or (folder / PREVIOUS).exists()):
            raise InputError(f"{folder} has lost its checkpoint. Give a new run start=evogi.load(FOLDER).best.")
        space = Space.read(folder, setup.settings.size)
        check_learner(setup.learner, Vector(space.size, space.initial), registry)
        with _watched(progress, registry), catching_signals() as request, evaluator(fitness, where, request) as calls:
            session = Session(FitnessSearch(setup, space, calls), setup, registry, folder, quiet=progress is False)
            session.restore()
            return _proceed(session, request, {CONFIG: config_bytes(setup.table())} if changes else {})


def _ended(folder: Path, registry: Registry) -> Evolved | None:
    try:
        result = EvolvedRun(folder, registry).result
    except InputError as error:
        logger.warning("%s", error)
        return None
    return result if result and result.stop != "interrupted" else None


def _amended(folder: Path, changes: Table, registry: Registry) -> FitnessSetup:
    saved = read_config(folder)
    try:
        setup = FitnessSetup.of(saved, registry)
    except InputError as error:
        raise InputError(f"{folder / CONFIG}: {error}") from None
    return FitnessSetup.of(overlay(saved, changes), registry) if changes else setup


def _proceed(session: Session[FitnessSetup], interrupted: Event, opening: Files) -> Evolved:
    try:
        result = Evolved.of(session.run(interrupted, opening), session.registry)
    except FitnessFailed as failure:
        failure.args = (f"{failure} Go on with evogi.resume({str(session.folder)!r}, fitness=...).",)
        raise
    if interrupted.is_set() or result.stop == "interrupted":
        raise Interrupted(result)
    if result.evaluations and result.metrics["loss"] is None:
        logger.warning("All %d losses were NaN or infinite, so `best` is just the first point tried.", result.steps)
    return result


def _placement(options: dict[str, Any]) -> Placement:
    """Take its options out of the others."""
    return Placement.parse({key: options.pop(key) for key in Placement.model_fields if key in options})


def _name_of(fitness: object) -> str:
    if not callable(fitness):
        raise InputError(f"The fitness should be a function from a (P, size) array to P losses, not {fitness!r:.60}.")
    return re.sub(r"[^\w.<>-]", "_", str(getattr(fitness, "__name__", type(fitness).__name__))[:_LONGEST_NAME])


@contextmanager
def _watched(progress: Watching, registry: Registry) -> Iterator[None]:
    if progress is True and not in_notebook():
        from evogi.engine.terminal import display

        with display() as watcher:
            registry.attach(watcher)
            yield
        return
    if callable(progress):
        registry.attach(ProgressFunction(progress))
    elif not isinstance(progress, bool | None):
        raise InputError(f"progress={progress!r:.60}: it should be True, False or a function.")
    yield


class ProgressFunction:
    def __init__(self, call: Callable[[Progress], object]) -> None:
        self._call = call

    @hookimpl
    def evogi_progress(self, progress: Progress) -> None:
        self._call(progress)
