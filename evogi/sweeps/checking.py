"""Checking a whole grid before any of it runs."""

import functools
from collections.abc import Hashable, Iterator
from itertools import chain

from evogi import api
from evogi.engine.config import Config, Settings, task_alphabet
from evogi.errors import InputError
from evogi.options import Plugin, alternatives
from evogi.registry import Registry
from evogi.sweeps.grid import Grid, label
from evogi.tasks import Task


def check(grid: Grid, registry: Registry) -> list[int]:
    """Raise an InputError if any run's options are bad. Return a run for each set of kernels that the grid needs."""
    for seed in grid.axes.get("seed", []):
        Settings.parse({"seed": seed})
    first: dict[Hashable, int] = {}
    alphabets: dict[Hashable, tuple[str, ...]] = {}

    def alphabet_of(task: Task, seed: int) -> tuple[str, ...]:
        if (key := (task.name, repr(task))) not in alphabets:
            alphabets[key] = task_alphabet(task, seed)
        return alphabets[key]

    # A seed has no bearing on whether the other options fit. Each value is tried once before all the combinations
    # are, so that a slip in a large grid shows at once.
    for index in dict.fromkeys(chain(_one_change(grid), range(0, len(grid), grid.seeds))):
        try:
            config = api.configure(grid.options(index), registry, alphabet_of)
            api.initial_weights(config, registry)
        except InputError as error:
            point = " ".join(f"{key}={label(value)}" for key, value in grid.point(index).items() if key != "seed")
            raise InputError(f"{error} (In the runs with {point}.)" if point else str(error)) from None
        first.setdefault(_kernels(config), index)
    return list(first.values())


def _one_change(grid: Grid) -> Iterator[int]:
    """The runs that differ from the first in one key at most, which is not the seed."""
    stride = len(grid)
    for key, values in grid.axes.items():
        stride //= len(values)
        if key != "seed":
            yield from range(0, stride * len(values), stride)


def _kernels(config: Config) -> Hashable:
    """What decides the code that a run compiles. Kernels close over choices, and take numbers as arguments."""
    parts = [part for part in (config.model, config.learner, config.extractor) if part]
    choices = tuple((part.name, *(repr(getattr(part, key)) for key in _choices(type(part)))) for part in parts)
    ranks = tuple((name, len(shape)) for name, shape in config.architecture.shapes.items())
    return config.task.name, config.architecture.presentation.kind, config.settings.loss, choices, ranks


@functools.cache
def _choices(plugin: type[Plugin]) -> list[str]:
    fields = plugin.model_fields.items()
    return [key for key, field in fields if not any(kind in (int, float) for kind in alternatives(field.annotation))]
