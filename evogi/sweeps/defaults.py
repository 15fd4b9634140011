"""Defaults that differ between a sweep's settings, and so tilt its comparison unasked.

They are found in the runs' config.toml, which needs no plugin and holds for a sweep made under other defaults.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from evogi.errors import InputError
from evogi.store.folder import read_config
from evogi.sweeps.deadline import Deadline
from evogi.sweeps.grid import label
from evogi.sweeps.saved import Sweep
from evogi.tables import PARTS, flat

ATTEMPTS = "restarts side by side (learner.population)"
UNSET = "unset"

_MOST_SETTINGS, _MOST_VALUES_SOUGHT = 200, 30
_MOST_VALUES_SHOWN, _MOST_CAUSES_SHOWN, _MOST_KEYS_TRIED = 6, 6, 8
_POPULATION, _OPTIMISER = "learner.population", "learner.optimiser"
"""Where an optimiser trains each member of a population by itself, the members are restarts, and the best one counts.
Elsewhere they are one search's generation."""


class Difference(NamedTuple):
    key: str
    values: dict[str, list[str]]
    """Each value, with the settings that have it."""

    def describe(self) -> str:
        """As in `4 (anneal, juggle), 2 (maes)`."""
        shown = [
            f"{value} ({_some(causes, _MOST_CAUSES_SHOWN)})" if causes else value
            for value, causes in self.values.items()
        ]
        return _some(shown, _MOST_VALUES_SHOWN)


class _Setting(NamedTuple):
    varied: dict[str, str]
    resolved: dict[str, str]
    asked: set[str]


class Defaults(NamedTuple):
    differences: list[Difference]
    sampled: bool
    """Whether only some of the settings were compared."""

    def advice(self) -> list[str]:
        """How to make the comparison even."""
        keys = {each.key: each.values for each in self.differences}
        plain = [f"{key}={value}" for key, values in keys.items() if key != ATTEMPTS for value in values]
        lines = [f"To fix one for all, give it, as in {word}." for word in plain if not word.endswith(UNSET)][:1]
        if ATTEMPTS in keys:
            lines.append('For one learner alone, use a TOML file: learner = [{ name = "NAME", population = 1 }, ...].')
        return lines + ["Only a sample of the settings was compared."] * self.sampled


def differing_defaults(sweep: Sweep, begun: dict[int, list[int]], deadline: Deadline) -> Defaults:
    """Compare the settings of which these runs have `begun`."""
    chosen = list(_sample(sweep, list(begun), deadline))
    settings = [each for first in deadline.limit(chosen) if (each := _read(sweep, begun[first]))]
    differences = []
    for key in sorted({key: None for each in settings for key in each.resolved}, key=_place):
        having = _having(key, settings)
        values = [each.resolved.get(key, UNSET) for each in having]
        if len(set(values)) > 1 and not all(key in each.asked for each in having):
            differences.append(Difference(key, _causes(values, having)))
    return Defaults(differences, len(chosen) < len(begun))


def _sample(sweep: Sweep, firsts: list[int], deadline: Deadline) -> Iterator[int]:
    """Settings spread over the grid, and others that bring a new value of a varied key."""
    stride = -(-len(firsts) // _MOST_SETTINGS)
    seen: dict[str, set[str]] = defaultdict(set)
    for place, first in enumerate(deadline.limit(firsts)):
        wanted = place % stride == 0
        for key, value in sweep.grid.setting(first).items():
            if len(seen[key]) < _MOST_VALUES_SOUGHT and label(value) not in seen[key]:
                seen[key].add(label(value))
                wanted = True
        if wanted:
            yield first


def _read(sweep: Sweep, runs: list[int]) -> _Setting | None:
    """A setting's options, from the first of its `runs` that has them."""
    for index in runs[:_MOST_VALUES_SOUGHT]:
        try:
            resolved = flat(read_config(sweep.run_folder(index)))
        except InputError:
            continue
        asked = {"seed", "format", *flat(sweep.grid.options(index))}
        if sweep.budget or any(key.startswith("budget.") for key in asked):  # A budget is given whole.
            asked |= {"budget.steps", "budget.seconds"}
        side_by_side = _POPULATION in resolved and _OPTIMISER in resolved
        resolved[ATTEMPTS] = resolved.pop(_POPULATION) if side_by_side else 1
        if not side_by_side or _POPULATION in asked:
            asked.add(ATTEMPTS)
        return _Setting(_labels(sweep.grid.setting(index)), _labels(resolved), asked)
    return None


def _having(key: str, settings: list[_Setting]) -> list[_Setting]:
    """The settings in which `key` is an option. config.toml leaves out those that are unset."""
    part, dot, _ = key.partition(".")
    if not dot or part not in PARTS:
        return settings
    owners = {each.resolved.get(part) for each in settings if key in each.resolved}
    return [each for each in settings if each.resolved.get(part) in owners]


def _causes(values: list[str], settings: list[_Setting]) -> dict[str, list[str]]:
    """Each of `values`, with its settings told by the fewest varied keys that decide it."""
    keys = sorted(settings[0].varied, key=_place)[:_MOST_KEYS_TRIED]
    found: dict[str, list[str]] = {value: [] for value in values}
    for deciding in (*combinations(keys, 1), *combinations(keys, 2), keys):
        pairs = dict.fromkeys(zip((_name(each, deciding) for each in settings), values, strict=True))
        if len(pairs) == len({name for name, _ in pairs}):
            for name, value in pairs:
                found[value].append(name)
            break
    return found


def _name(setting: _Setting, keys: Iterable[str]) -> str:
    return " ".join(setting.varied[key] if key in PARTS else f"{key}={setting.varied[key]}" for key in keys)


def _place(key: str) -> tuple[bool, bool]:
    """The choice of a part comes first, and then what multiplies the attempts."""
    return key not in PARTS, key != ATTEMPTS


def _labels(options: dict[str, Any]) -> dict[str, str]:
    return {key: label(value) for key, value in options.items()}


def _some(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
