"""From a black box and the options of `infer` to a run's options."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from evogi.errors import InputError, suggestion
from evogi.options import Options, Table
from evogi.queries.box import Box, name_of
from evogi.queries.examples import given_examples, spelt
from evogi.queries.onnx_box import ENDING, OnnxFile
from evogi.queries.spelling import Word
from evogi.queries.task import LONGEST, BlackBox
from evogi.samples.readers import Reading
from evogi.tables import PARTS, nest, overlay

Function: TypeAlias = Callable[[Any], Any] | str | os.PathLike
"""A callable, or the path of an ONNX file."""

_DEFAULTS = {"inference": {"name": "shortest", "networks": False}, "budget": {"seconds": 60}}
_QUERIES = 200_000
"""Each may cost something, so this limit stands even where the user's budget names only others."""
_RUN_KEYS = (*PARTS, "seed", "threads", "out", "loss", "budget", "checkpoint", "examples")
_ONNX_KEYS = ("ids", "start_id", "end_id", "pad_id", "time_first", "output_name")
_TIMES_THE_EXAMPLES = 4


class _Reading(Options, Reading):
    """So that a bad value is explained as any other option's is."""


class Opening(NamedTuple):
    table: Table
    box: Box
    examples: list[Word]


def is_box(source: object) -> bool:
    return callable(source) or (isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ENDING)


def opening(function: Function, options: Table) -> Opening:
    """This calls no function, and writes nothing."""
    rest = dict(options)
    examples, given = rest.pop("examples", None), {key: rest.pop(key) for key in BlackBox.model_fields if key in rest}
    reading = _Reading.parse({key: rest.pop(key) for key in Reading.model_fields if key in rest})
    table = nest(rest)
    given = {key: value for key, value in (table.pop("task", {}) | given).items() if value is not None}
    for key in table.keys() - _RUN_KEYS:
        known = [*BlackBox.model_fields, *_RUN_KEYS, "budget.queries", "budget.seconds"]
        raise InputError(f"Unknown option {key!r} for a black box. {suggestion(key, known)}")
    file = None if callable(function) else OnnxFile(Path(function).expanduser())
    if not file and (misplaced := [key for key in _ONNX_KEYS if key in given]):
        raise InputError(f"{misplaced[0]} is an option for an ONNX file, and not for a function.")
    given = (file.defaults(given) if file else {"function": name_of(function)}) | given

    alphabet = BlackBox.parse(given).spelling.alphabet if "alphabet" in given else None
    strings = [] if examples is None else given_examples(examples, alphabet, reading)
    if not alphabet:
        if file or not any(strings):
            order = ", in the order of the network's input" * bool(file)
            raise InputError(f"Say which symbols to ask about{order}, as in alphabet=01 or alphabet=[open,close].")
        given["alphabet"] = sorted({symbol for string in strings for symbol in string})
    longest = min(_TIMES_THE_EXAMPLES * max(map(len, strings), default=0), LONGEST)
    task = BlackBox.parse({"max_length": max(longest, BlackBox().max_length)} | given)
    box = file.box(task) if file else box_of(function, task)
    table = overlay(_DEFAULTS, table) | {"task": {"name": BlackBox.name, **box.task.table()}}
    if isinstance(table["budget"], dict):
        table["budget"] = {"queries": _QUERIES} | table["budget"]
    return Opening(table, box, spelt(strings, box.task))


def box_of(function: Function, task: BlackBox) -> Box:
    if callable(function):
        return Box(function, task)
    if not is_box(function):
        raise InputError(f"function should be a callable, or the path of an ONNX file, and not {str(function)[:80]!r}.")
    return OnnxFile(Path(function).expanduser()).box(task)


def box_to_resume(function: Function | None, task: BlackBox, folder: Path) -> Box:
    if function is None:
        raise InputError(
            f"To go on, {folder} needs its black box, which evogi never imports from a folder. It was {task.function}. "
            f"Name it: `evogi resume {folder} function=MODULE:FUNCTION` or function=FILE.onnx; in Python, function=."
        )
    return box_of(function, task)
