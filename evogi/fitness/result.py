"""What `evolve` returns, best.json, and its folder when that is opened again."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from evogi.engine.saved import Run, intact_result
from evogi.engine.trained import Ended
from evogi.errors import InputError
from evogi.fitness.picture import curve_svg
from evogi.registry import Registry
from evogi.store.commit import Files
from evogi.store.evolved import BEST, evolved_folder, only_a_vector
from evogi.store.files import json_bytes, read_json
from evogi.store.folder import settle
from evogi.store.result import plain
from evogi.wording import counted

BEST_FORMAT = 1

_ENDINGS = {
    "solved": "Reached the target",
    "evaluations": "Spent the budget of evaluations",
    "seconds": "Spent the budget of time",
    "stalled": "The search stalled",
}


class Best(NamedTuple):
    point: np.ndarray
    loss: float


def best_file(best: np.ndarray, loss: float) -> Files:
    return {BEST: json_bytes({"format": BEST_FORMAT, "loss": plain(loss), "best": best.tolist()})}


def read_best(folder: Path) -> Best:
    saved = read_json(folder / BEST, BEST_FORMAT)
    point, loss = saved.get("best"), saved.get("loss")
    numbers = [*point, 0.0 if loss is None else loss] if isinstance(point, list) and point else [None]
    if not all(type(number) is float or (type(number) is int and abs(number) < 2**63) for number in numbers):
        raise InputError(f"{folder / BEST} is damaged: it should have a `loss`, and a list of numbers as `best`.")
    return Best(np.array(point, np.float64), math.inf if loss is None else float(loss))


class Evolved(Ended):
    """A run of `evolve`. Its `steps` are evaluations, and it is `solved` if it has a `target` and reached it."""

    def _keep(self, registry: Registry) -> None:
        super()._keep(registry)
        vars(self)["_best"] = read_best(self.folder)

    @cached_property
    def _best(self) -> Best:
        return read_best(self.folder)

    @property
    def best(self) -> np.ndarray:
        """The row with the lowest loss of all that the fitness was given; the earliest, if several have that."""
        return self._best.point

    @property
    def loss(self) -> float:
        """What the fitness returned for it. It is infinity if no loss was finite."""
        return self._best.loss

    @property
    def evaluations(self) -> int:
        return self.steps

    @property
    def outcome(self) -> str:
        return _ENDINGS["solved"] if self.solved else _ENDINGS.get(self.stop) or super().outcome

    def __str__(self) -> str:
        cost = f"{counted(self.steps, 'evaluation')}, {counted(self.restarts, 'restart')} and {self.seconds:.1f} s"
        if math.isinf(self.loss):
            return f"{self.outcome}: no finite loss after {cost}"
        lines = [f"{self.outcome}: loss {self.loss:.6g} after {cost}"]
        if not_finite := self.metrics.get("not_finite"):
            lines.append(f"{not_finite} of the losses were NaN or infinite, and ranked last")
        return "\n".join([*lines, f"best: {np.array2string(self.best, precision=6, threshold=24)}"])

    def _picture(self) -> bytes | None:
        return curve_svg([*self.history, {"steps": self.steps, "loss": self.loss}])


class EvolvedRun(Run):
    """The folder of a run of `evolve`, finished or not. It has a vector where other runs have a machine."""

    has_machines = False

    @cached_property
    def result(self) -> Evolved | None:
        remedy = f"evogi.resume({str(self.folder)!r}, fitness=...) rebuilds it from the checkpoint."
        result = intact_result(self.folder, remedy)
        return Evolved.of(result, self._registry) if result else None

    @property
    def best(self) -> np.ndarray:
        """That of the last checkpoint."""
        return read_best(self.folder).point

    @property
    def loss(self) -> float:
        return read_best(self.folder).loss

    def _repr_html_(self) -> str | None:
        return self.result._repr_html_() if self.result else None

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise only_a_vector(self.folder)

    task = network = automaton = machine = odds = property(_refuse)
    judge = metrics = extract = _refuse


def open_run(path: Path, registry: Registry) -> Run:
    """A run folder of any kind, or the file of a machine."""
    settle(path)
    return EvolvedRun(folder, registry) if (folder := evolved_folder(path)) else Run(path, registry)
