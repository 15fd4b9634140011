"""Typed options that take raw command-line text, and the base of every plugin."""

import inspect
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, Literal, Self, TypeAlias, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from evogi.errors import InputError, suggestion
from evogi.traits import LearnerTraits, LossTraits, ModelTraits, PresentationTraits

Table: TypeAlias = Mapping[str, Any]
"""Options as TOML would give them: values and nested tables."""

_SCIENTIFIC = re.compile(r"\d{1,20}(\.\d{0,20})?[eE]\+?\d{1,2}")


class Options(BaseModel):
    """A frozen set of options. Each field's description is its help."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, protected_namespaces=()
    )

    @field_validator("*", mode="before")
    @classmethod
    def _read_as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Take `1e10` for an integer, and a choice in any letter case; refuse `true` for a number."""
        kinds = list(alternatives(cls.model_fields[str(info.field_name)].annotation))
        if isinstance(value, bool) and bool not in kinds and (int in kinds or float in kinds):
            raise ValueError("it should be a number")
        if isinstance(value, str):
            if int in kinds and _SCIENTIFIC.fullmatch(value) and Decimal(value) == int(Decimal(value)):
                return int(Decimal(value))
        elif int in kinds and isinstance(value, float) and value.is_integer():
            return int(value)
        choices = (kind for kind in kinds if isinstance(kind, str | int))
        return next((choice for choice in choices if str(choice).lower() == str(value).lower()), value)

    @classmethod
    def parse(cls, table: Table, prefix: str = "", owner: str = "") -> Self:
        """Validate `table`, or raise an InputError that spells each key as `prefix + key`."""
        for key in table:
            if key not in cls.model_fields:
                hint = suggestion(f"{prefix}{key}", (prefix + name for name in cls.model_fields))
                raise InputError(f"Unknown option '{prefix}{key}'{f' for {owner}' if owner else ''}. {hint}")
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            raise InputError(cls._explain(error.errors()[0], prefix, owner)) from None

    @classmethod
    def _explain(cls, fault: Any, prefix: str, owner: str) -> str:
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
        if not fault["loc"]:
            return f"{owner or prefix.rstrip('.') or 'Options'}: {reason}."
        field = cls.model_fields[fault["loc"][0]]
        key = f"{prefix}{fault['loc'][0]}"
        if fault["type"] == "missing" and len(fault["loc"]) == 1:
            return f"{key} must be given{f' for {owner}' if owner else ''}. {field.description or ''}".strip()
        given = str(fault["input"])[:80]
        words = [kind for kind in alternatives(field.annotation) if isinstance(kind, str)]
        hint = suggestion(given, words) if fault["type"] == "literal_error" and words else ""
        return f"{key}={given}: {reason}. {hint if hint.startswith('Did') else ''}".strip()

    def table(self) -> dict[str, Any]:
        """These options as plain data that `parse` takes back."""
        return self.model_dump(mode="json", exclude_none=True)


def alternatives(annotation: Any) -> Iterator[Any]:
    """The types and literal values that an annotation allows."""
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    elif get_origin(annotation) in (None, tuple, list, dict):
        yield annotation
    else:
        for member in get_args(annotation):
            yield from alternatives(member)


@dataclass(frozen=True)
class Choice:
    """What is settled so far, when a plugin is asked for its defaults."""

    presentation: PresentationTraits
    symbols: int
    """The size of the alphabet."""
    model: str | None = None
    learner: str | None = None
    """Their names, or None for a part that is not yet chosen. Decide by the traits: a stranger's has another name."""
    model_traits: type[ModelTraits] = ModelTraits
    learner_traits: type[LearnerTraits] = LearnerTraits
    loss_traits: type[LossTraits] = LossTraits
    """Settled last, and so known to `Task.adapted` alone."""


class Plugin(Options):
    """A task, model, learner, loss or extractor. Its fields are its options, and its docstring is its help."""

    kind: ClassVar[str]
    name: ClassVar[str]
    gives_way: ClassVar[bool] = False
    """Its name is one that users' own plugins had first, and so a later plugin may take it. This is not inherited."""

    @classmethod
    def summary(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]
