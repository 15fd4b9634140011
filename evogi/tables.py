"""Options on their way in: from `key=value` words, TOML files and Python arguments to one nested table."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from evogi.errors import InputError

PARTS = ("task", "model", "learner", "loss", "extractor", "inference")
_PLAIN_ONLY = "A run folder keeps only options that are plain data. Let the class reach anything else by itself."


def from_words(words: Iterable[str]) -> dict[str, str]:
    """`key=value` words as a flat table. Values stay text, since `01` and `no` may be symbols. The last one wins."""
    table = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not (key and equals):
            raise InputError(f"Expected key=value, with no spaces around the =, but got {word!r}.")
        table[key] = value
    return table


def nest(table: Mapping[str, Any]) -> dict[str, Any]:
    """Unfold dotted keys, and turn `task="x"` into `task={"name": "x"}`. A value of None is left out.

    A class may stand for a name. An instance stands for its class, and the options that it was made with.
    """
    nested: dict[str, Any] = {}
    for key, value in table.items():
        group, dot, option = str(key).partition(".")
        if value is None:
            continue
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        if group in PARTS and not dot and is_instance(value):
            value = table_of(value)
        if dot or group in PARTS or isinstance(value, Mapping):
            value = {option: value} if dot else value if isinstance(value, Mapping) else {"name": value}
            value = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in value.items() if v is not None}
        if isinstance(earlier := nested.get(group, value), dict) != isinstance(value, dict):
            raise InputError(f"{group} is given both as a value and as a group of options.")
        nested[group] = earlier | value if isinstance(value, dict) else value
    return nested


def is_instance(value: object) -> bool:
    """Whether it is a part with its options, rather than a name or a class."""
    return hasattr(value, "model_fields_set") and not isinstance(value, type)


def table_of(part: Any) -> dict[str, Any]:
    """A part is built anew from its options, here as in a resume, so it can have nothing that those do not hold."""
    kind, options = type(part), saved_options(part, defaults=False)
    twin = kind.parse(options, f"{part.kind}.", kind.__name__)
    if repr(twin.__pydantic_private__) != repr(part.__pydantic_private__):
        raise InputError(f"This {kind.__name__} has private attributes that its options do not decide. {_PLAIN_ONLY}")
    return options | {"name": kind}


def saved_options(part: Any, *, defaults: bool) -> dict[str, Any]:
    try:
        return part.model_dump(mode="json", exclude_unset=not defaults)
    except ValueError as error:
        raise InputError(
            f"The options of this {type(part).__name__} cannot be saved ({error}). {_PLAIN_ONLY}"
        ) from None


def name_of(part: object) -> str:
    """In lower case. A class that has no name of its own is known by itself alone."""
    return str(vars(part).get("name", part) if isinstance(part, type) else part).lower()


def flat(table: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `nest`: dotted keys, and a part's name under the part's own key."""
    flattened = {}
    for group, value in nest(table).items():
        for option, item in value.items() if isinstance(value, dict) else [("", value)]:
            flattened[group if not option or (group in PARTS and option == "name") else f"{group}.{option}"] = item
    return flattened


def overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    """`top` over `base`. A budget replaces the budget, and another plugin's name voids the old one's options."""
    merged = nest(base)
    for key, value in nest(top).items():
        below = merged.get(key)
        if isinstance(below, dict) and isinstance(value, dict) and key != "budget":
            names = {name_of(part["name"]) for part in (below, value) if "name" in part}
            value = below | value if len(names) < 2 else value
        merged[key] = value
    return merged


def varied_key(table: Mapping[str, Any]) -> str | None:
    """A key whose value is written as a sweep's: a list, numbers such as `1..5` or `1,2`, or names such as `a,b`."""
    for group, values in nest(table).items():
        for option, value in values.items() if isinstance(values, dict) else [("name", values)]:
            pattern = r"[\w-]+(,[\w-]+)+|\d+\.\.\d+" if option == "name" else r"[\d.]+(,[\d.]+)+|\d+\.\.\d+"
            if isinstance(value, list | range) or (isinstance(value, str) and re.fullmatch(pattern, value)):
                return group if option == "name" else f"{group}.{option}"
    return None
