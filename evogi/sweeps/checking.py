"""Checking a whole grid before any of it runs."""

import functools
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import NamedTuple

from evogi import api
from evogi.engine.config import Config, Settings, task_alphabet
from evogi.errors import InputError
from evogi.options import Plugin, alternatives
from evogi.registry import Registry
from evogi.sweeps.grid import Grid, label
from evogi.sweeps.inputs import Digests, digest, paths_read
from evogi.tasks import Task


class Needs(NamedTuple):
    """What the runs of a grid will call for."""

    warm_ups: list[int]
    """A run for each set of kernels."""
    digests: Digests
    """Those of the files that they read."""


def check(grid: Grid, registry: Registry) -> Needs:
    """Raise an InputError if any run's options are bad."""
    seeds = grid.axes.get("seed", [])
    whole = [seed for seed in seeds if type(seed) is int] or [0]
    for seed in (min(whole), max(whole), *(seed for seed in seeds if type(seed) is not int)):
        Settings.parse({"seed": seed})
    first: dict[Hashable, int] = {}
    digests: dict[str, str | None] = {}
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
            point = " ".join(f"{key}={label(value)}" for key, value in grid.setting(index).items())
            raise InputError(f"{error} (In the runs with {point}.)" if point else str(error)) from None
        first.setdefault(_kernels(config), index)
        digests |= {path: digest(path) for path in paths_read(config.table()) if path not in digests}
    return Needs(list(first.values()), digests)


def _one_change(grid: Grid) -> Iterator[int]:
    """The runs that differ from the first in one key at most, which is not the seed."""
    stride = len(grid)
    for key, values in grid.axes.items():
        stride //= len(values)
        if key != "seed":
            yield from range(0, stride * len(values), stride)


def _kernels(config: Config) -> Hashable:
    """What decides the code that a run compiles. Kernels close over choices, and take numbers as arguments."""
    parts = [part for part in (config.model, config.learner, config.extractor, config.inference) if part]
    choices = tuple((part.name, *(repr(getattr(part, key)) for key in _choices(type(part)))) for part in parts)
    ranks = tuple((name, len(shape)) for name, shape in config.architecture.shapes.items()) if config.trains else ()
    return config.task.name, config.task.shown.kind, str(config.loss.saved()), choices, ranks


@functools.cache
def _choices(plugin: type[Plugin]) -> list[str]:
    fields = plugin.model_fields.items()
    return [key for key, field in fields if not any(kind in (int, float) for kind in alternatives(field.annotation))]
