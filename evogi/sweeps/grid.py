"""The options of a sweep: some fixed and some varied, and a run for every combination."""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, get_origin

import numpy as np

from evogi.errors import InputError
from evogi.models.base import PRIOR_OPTIONS
from evogi.options import Table, alternatives
from evogi.registry import KINDS, Registry
from evogi.sweeps.words import Varied
from evogi.tables import PARTS, flat, overlay
from evogi.tasks import FILE_OPTIONS

MAX_RUNS = 1_000_000

_RANGE = re.compile(r"(-?\d{1,19})\.\.(-?\d{1,19})")
_LISTS = (list, tuple, range, np.ndarray)


@dataclass(frozen=True)
class Grid:
    """Tables here are flat, with dotted keys. Runs are numbered from 0, and the last axis changes fastest."""

    recipe: dict[str, Any]
    """Fixed options that hold only for the plugins that the recipe names."""
    fixed: dict[str, Any]
    axes: dict[str, list[Any]]
    """The varied keys and their values. The seed, if it is varied, comes last."""
    directory: str
    """Where relative paths start."""

    @classmethod
    def of(cls, recipe: Table, given: Table, registry: Registry) -> Self:
        """The grid of the options `given` over those of a `recipe`."""
        top, base = flat(given), flat(recipe)
        below = {key: value for key, value in base.items() if not _overridden(key, base, top)}
        options = below | top
        lists = {key: _values(key, options[key], registry) for key in sorted(options, key="seed".__eq__)}
        axes = {key: values for key, values in lists.items() if values is not None}
        if (size := math.prod(map(len, axes.values()))) > MAX_RUNS:
            factors = " × ".join(f"{len(values):,} of {key}" for key, values in axes.items())
            raise InputError(f"This sweep would have {size:,} runs ({factors}); the limit is {MAX_RUNS:,}.")
        fixed = {key: _plain(value) for key, value in options.items() if key not in axes}
        # A budget replaces the one below it, so all of it must lie in one layer.
        upper = {key: value for key, value in fixed.items() if key in top or key.startswith("budget.")}
        names = {part: below[part] for part in PARTS if isinstance(below.get(part), str)}
        lower = names | {key: value for key, value in fixed.items() if key not in upper}
        return cls(lower, upper, axes, str(Path.cwd()))

    def __len__(self) -> int:
        return math.prod(map(len, self.axes.values()))

    @property
    def seeds(self) -> int:
        """How many runs in a row differ in their seed alone."""
        return len(self.axes.get("seed", [0]))

    def by_seed(self) -> Iterator[int]:
        """Every run, a seed at a time, so that the first few are a fair sample of them all."""
        return (index for seed in range(self.seeds) for index in range(seed, len(self), self.seeds))

    def point(self, index: int) -> dict[str, Any]:
        """The value of each varied key in a run."""
        backwards = {}
        for key, values in reversed(self.axes.items()):
            index, place = divmod(index, len(values))
            backwards[key] = values[place]
        return dict(reversed(backwards.items()))

    def setting(self, index: int) -> dict[str, Any]:
        """The same, but for the seed."""
        return {key: value for key, value in self.point(index).items() if key != "seed"}

    def by_setting(self, indices: Iterable[int]) -> dict[int, list[int]]:
        """These runs, each under the first run of its setting."""
        groups: dict[int, list[int]] = {}
        seeds = self.seeds
        for index in indices:
            groups.setdefault(index - index % seeds, []).append(index)
        return groups

    def options(self, index: int) -> dict[str, Any]:
        """A run's options, nested."""
        table = overlay(self.recipe, self.fixed | self.point(index))
        for holder, key in file_options(table):
            holder[key] = str(Path(self.directory, os.path.expanduser(holder[key])))  # noqa: PTH111 - it never raises.
        return table


def file_options(table: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """Where in a run's nested options a file is named."""
    holders = ((table, ["init"]), (table.get("task", {}), FILE_OPTIONS), (table.get("model", {}), PRIOR_OPTIONS))
    places = ((holder, key) for holder, keys in holders for key in keys)
    return [(holder, key) for holder, key in places if isinstance(holder.get(key), str) and holder[key]]


def label(value: Any) -> str:
    """A value as one would type it."""
    if isinstance(value, dict):
        return " ".join(label(item) if key == "name" else f"{key}={label(item)}" for key, item in value.items())
    if isinstance(value, str) or type(value) is int:
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def _overridden(key: str, recipe: Table, given: Table) -> bool:
    """Whether a recipe's option is void for every run, by the rules of `overlay`."""
    group = key.partition(".")[0]
    if group == "budget":
        return any(other.startswith("budget.") for other in given)
    if group not in PARTS or group not in given or not isinstance(recipe.get(group), str):
        return False
    chosen = given[group] if isinstance(given[group], _LISTS) else [given[group]]
    names = {str(each.get("name") if isinstance(each, Mapping) else each).lower() for each in chosen}
    return recipe[group].lower() not in names


def _values(key: str, value: Any, registry: Registry) -> list[Any] | None:
    """The values that a key is to take in turn, or None if it is fixed."""
    kinds = _kinds(key, registry)
    # To an option of text alone, such as a regular expression, `0..1` is text.
    ranges = int in kinds or str not in kinds

    if not isinstance(value, _LISTS):
        span = _span(key, value) if ranges else None
        return None if span is None else list(span)
    _check_count(key, value[: MAX_RUNS + 1])
    takes_lists = any((get_origin(kind) or kind) in (list, tuple) for kind in kinds)
    if takes_lists and not isinstance(value, Varied) and not any(isinstance(item, _LISTS) for item in value):
        return None
    if isinstance(value, range) and value:
        return list(value)
    values: list[Any] = []
    for item in value:
        values += (_span(key, item) if ranges else None) or [_plain(item)]
        _check_count(key, values)
    if not values or None in values:
        raise InputError(f"{key} is varied, but {'None is no value' if values else 'its list is empty'}.")
    commonest, count = Counter(map(label, values)).most_common(1)[0]
    if count > 1:
        raise InputError(f"{key} has the value {commonest} more than once, which would count one run twice.")
    return values


def _kinds(key: str, registry: Registry) -> list[Any]:
    """The types that any plugin allows for this option."""
    group, _, option = key.partition(".")
    plugins = (plugin for kind in KINDS if kind.kind == group for plugin in registry.all(kind).values())
    fields = (plugin.model_fields[option] for plugin in plugins if option in plugin.model_fields)
    return [kind for field in fields for kind in alternatives(field.annotation)]


def _span(key: str, value: Any) -> range | None:
    if not isinstance(value, str):
        return None
    if match := _RANGE.fullmatch(value):
        if not (span := range(int(match[1]), int(match[2]) + 1)):
            raise InputError(f"{key}={value}: a range must rise. Did you mean {match[2]}..{match[1]}?")
        _check_count(key, span[: MAX_RUNS + 1])
        return span
    if re.fullmatch(r"[-\d.e]*\d\.\.[-\d.e]*", value):
        raise InputError(f"{key}={value}: a range runs between two whole numbers, as in 1..20. List other values.")
    return None


def _check_count(key: str, values: Any) -> None:
    if len(values) > MAX_RUNS:
        raise InputError(f"{key} has more values than the limit of {MAX_RUNS:,} runs in a sweep.")


def _plain(value: Any) -> Any:
    """`value` without the types that JSON lacks."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, _LISTS):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    return os.fspath(value) if isinstance(value, os.PathLike) else value
