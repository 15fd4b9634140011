"""A black box as a run's task. It holds what the box takes and gives, and never the box itself."""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, StrictInt, StrictStr, field_validator, model_validator

from evogi.queries.answers import Answers
from evogi.queries.spelling import Spelling, symbols_of
from evogi.samples.presentation import Classification
from evogi.samples.sample import Sample
from evogi.tasks import Task

LONGEST = 100_000
_MOST_BATCHED, _USUAL_BATCH = 10**6, 256

Returns = Literal["auto", "truthy", "probability", "logit", "raises"]


class BlackBox(Task):
    """The answers of a function or an ONNX network, which `evogi infer` gathers by asking it.

    `infer` takes these options without the prefix. See docs/black-boxes.md.
    """

    name = "black-box"
    function: str = Field("", description="What was asked, for the record. It is never imported from here.")
    alphabet: tuple[StrictStr | StrictInt, ...] = Field(("0", "1"), description="Characters, or a list of tokens.")
    batch: int = Field(
        0, ge=0, le=_MOST_BATCHED, description="The function takes a list of up to so many strings. true is 256."
    )
    returns: Returns = Field(
        "auto",
        description="How a string is accepted. auto: by True, 1, or the higher of two scores. truthy: as by `if`. "
        "probability: above 0.5. logit: above 0. raises: by not raising an exception.",
    )
    accept_class: int = Field(1, ge=0, le=1, description="Which of two scores is that for accepting, from 0.")
    min_length: int = Field(0, ge=0, le=LONGEST, description="No shorter string is asked.")
    max_length: int = Field(400, ge=1, le=LONGEST, description="No longer string is asked.")
    ids: tuple[int, ...] | None = Field(None, description="ONNX: each symbol's number. Default: 0, 1, 2 and so on.")
    start_id: int | None = Field(None, description="ONNX: a number to put before each string.")
    end_id: int | None = Field(None, description="ONNX: a number to put after each string.")
    pad_id: int | None = Field(None, description="ONNX: the number that fills an input of fixed length, at its end.")
    time_first: bool | None = Field(None, description="ONNX: whether the batch is the second axis, not the first.")
    output_name: str | None = Field(None, min_length=1, description="ONNX: the output to read. Default: the first.")

    _folder: Path | None = PrivateAttr(None)

    @field_validator("alphabet", mode="before")
    @classmethod
    def _as_symbols(cls, alphabet: Any) -> tuple[Any, ...]:
        symbols = symbols_of(alphabet)
        if not symbols or not all(type(symbol) in (str, int) and symbol != "" for symbol in symbols):
            raise ValueError("it needs one symbol or more, each a character, a word or a whole number")
        if repeated := [symbol for symbol, count in Counter(map(str, symbols)).items() if count > 1]:
            raise ValueError(f"it has the symbol {repeated[0]!r} more than once")
        return symbols

    @field_validator("ids", mode="before")
    @classmethod
    def _as_numbers(cls, ids: Any) -> Any:
        return ids.strip("[]()").replace(",", " ").split() if isinstance(ids, str) else ids

    @model_validator(mode="before")
    @classmethod
    def _batch_as_switch(cls, options: dict[str, Any]) -> dict[str, Any]:
        size = {"true": _USUAL_BATCH, "false": 0}.get(str(options.get("batch")).lower())
        return options if size is None else options | {"batch": size}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.min_length > self.max_length:
            raise ValueError(f"min_length={self.min_length} is above max_length={self.max_length}")
        if self.ids is not None and not len(self.ids) == len(set(self.ids)) == len(self.alphabet):
            raise ValueError(f"ids needs a different number for each of the {len(self.alphabet)} symbols")
        if self.batch and self.returns == "raises":
            raise ValueError("returns=raises needs one string at a time, so it cannot go with batch")
        return self

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling(self.alphabet)

    def presentation(self) -> Classification:
        return Classification()

    @property
    def shown(self) -> Classification:
        return self.presentation()

    def amended(self, **options: Any) -> Self:
        return self.parse(self.table() | options)

    def kept_in(self, folder: Path) -> Self:
        task = self.amended()
        task._folder = folder
        return task

    def training(self, stage: int, seed: int) -> Sample:
        return self._answers

    @cached_property
    def _answers(self) -> Sample:
        return Answers(self._folder, self.spelling).sample() if self._folder else self.spelling.sample([])
