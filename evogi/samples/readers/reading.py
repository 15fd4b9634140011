"""The options that say how a sample file is read."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

Format = Literal[
    "auto", "abbadingo", "flexfringe", "stamina", "pautomac", "mlregtest", "flare", "csv", "tsv", "spaced", "ragged",
    "sections", "jsonl", "json", "xes", "list",
]  # fmt: skip


class Reading(BaseModel):
    """How to read a sample file. Whatever is left out is recognised from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Format = Field("auto", description="The file's format. auto recognises it.")
    separator: str = Field(
        "auto",
        min_length=1,
        description="What stands between a string's symbols: none (each character is a symbol), space, "
        "list (as in [a,b]), any other text such as a comma, or auto.",
    )
    empty: str | None = Field(
        None, min_length=1, description="What stands for the empty string, or none. Default: a lone ε, λ or the like."
    )
    string_column: str | int | None = Field(
        None, description="The column of strings, by its name or its number from 1. In JSON and XES, the key."
    )
    label_column: str | int | None = Field(
        None, description="The column of labels, by its name or its number from 1, or none. In JSON and XES, the key."
    )
    accept_label: str | None = Field(
        None,
        min_length=1,
        description="Which of two labels, such as Success and Fail, marks an accepted string. For short: accept=WORD.",
    )
    classes: bool = Field(False, description="Whether a label may have any value, and is learned as a class.")
    output_column: str | int | None = Field(
        None, description="The column that holds an output for each symbol or event, or none."
    )
    case_column: str | int | None = Field(
        None, description="In an event log, the column of case ids; or none, if the whole log is one case."
    )
    event_column: str | int | None = Field(None, description="In an event log, the column that names each event.")
    time_column: str | int | None = Field(
        None, description="In an event log, the column to sort by, or two as DATE+TIME; none keeps the file's order."
    )
    day_first: bool | None = Field(None, description="Whether 01/02/2026 is in February. Default: as the dates show.")
    lifecycle: Literal["auto", "complete", "all", "joined"] = Field(
        "auto",
        description="Of events such as an activity's start and completion: keep those that are complete, keep all, or "
        "keep all as joined names such as pay+start. auto: complete, if the log has both.",
    )
    header: bool | None = Field(None, description="Whether a table or a list begins with a row of column names.")
    negatives: str | None = Field(
        None, min_length=1, description="A second plain list, of rejected strings. The first then holds accepted ones."
    )

    @field_validator("format", "lifecycle", mode="before")
    @classmethod
    def _in_any_case(cls, name: object) -> object:
        return name.lower() if isinstance(name, str) else name

    @field_validator("negatives", mode="before")
    @classmethod
    def _from_path(cls, path: object) -> object:
        return str(path) if isinstance(path, PurePath) else path

    @model_validator(mode="before")
    @classmethod
    def _accept_for_short(cls, table: Any) -> Any:
        """A task has an `accept` of its own, the output wanted for an accepted string. There only a word is a label."""
        if not isinstance(table, Mapping) or "accept" not in table:
            return table
        is_output = "accept" in cls.model_fields and re.fullmatch(r"[\s\d.eE+-]+", str(table["accept"]))
        return table if is_output else with_accept_label(table)

    @field_validator("accept_label", mode="before")
    @classmethod
    def _as_word(cls, label: object) -> object:
        return str(label) if isinstance(label, int | float) else label

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if self.classes + (self.accept_label is not None) + (not is_none(self.output_column or "none")) > 1:
            raise ValueError("give only one of accept=, classes=true and output_column=")
        return self

    def for_later_file(self) -> Self:
        """Without the options that hold for the first file alone. Its `Origin` passes them on where they fit."""
        own = ("negatives", "output_column", "case_column", "event_column", "time_column", "day_first", "accept_label")
        return self.model_copy(update=dict.fromkeys(own))

    @property
    def unlabelled(self) -> bool:
        """Whether `label_column=none` asks for the labels to be left out."""
        return is_none(self.label_column)


def with_accept_label(options: Mapping[str, Any]) -> dict[str, Any]:
    """`options`, with `accept` under its full name."""
    return {"accept_label" if key == "accept" else key: value for key, value in options.items()}


def is_none(column: str | int | None) -> bool:
    """Whether an option says that there is no such column."""
    return isinstance(column, str) and column.lower() == "none"


RECOGNISED = Reading()
