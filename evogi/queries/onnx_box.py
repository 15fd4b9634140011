"""A network in an ONNX file as a black box. What its inputs and output mean is read from their types and shapes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from evogi.errors import InputError
from evogi.options import Table
from evogi.queries.box import Box
from evogi.queries.task import BlackBox

ENDING = ".onnx"

_BATCH, _PROBES, _LONGEST_PROBE, _PROBE_LENGTH = 256, 200, 24, 7
_TYPES = {"float": "float32", "double": "float64"}
_TIME_AXIS, _BATCH_AXIS = re.compile("seq|len|time|step|^[tl]$", re.I), re.compile("batch|^b$", re.I)
_LENGTHS, _MASK, _ZEROS = (
    re.compile("len", re.I),
    re.compile("mask", re.I),
    re.compile(r"^[hc](_?0|x)?$|hidden|state|token_type", re.I),
)


class OnnxFile:
    def __init__(self, path: Path) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise InputError("An ONNX file needs onnxruntime. Install it with: pip install 'evogi[onnx]'") from None
        if not path.is_file():
            raise InputError(f"The file {path} does not exist.")
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 4  # Its errors are raised as well as logged.
        try:
            self.session = onnxruntime.InferenceSession(str(path), settings, ["CPUExecutionProvider"])
        except Exception as error:  # Its exceptions share no other base.
            raise InputError(f"{path} cannot be run as an ONNX network: {error}") from None
        if not (self.session.get_inputs() and self.session.get_outputs()):
            raise InputError(f"{path} needs an input and an output.")
        self.path, self._metadata = path, self.session.get_modelmeta().custom_metadata_map

    def defaults(self, given: Table) -> dict[str, Any]:
        """Options of the task. A file that evogi exported names its alphabet, and takes the empty string."""
        framed = any(given.get(key) is not None for key in ("start_id", "end_id", "pad_id"))
        defaults = {
            "batch": _BATCH,
            "function": str(self.path.resolve()),
            "min_length": int(not (framed or "padding" in self._metadata)),
        }
        return defaults | ({"alphabet": self._own_alphabet} if self._own_alphabet else {})

    def box(self, task: BlackBox) -> Box:
        """With the task amended to what the network can take, and to what it returns."""
        if self._own_alphabet and task.ids is None:
            if strays := [symbol for symbol in task.spelling.alphabet if symbol not in self._own_alphabet]:
                raise InputError(f"{self.path} has no symbol {strays[0]!r}. Its alphabet is {self._own_alphabet}.")
            task = task.amended(ids=[self._own_alphabet.index(symbol) for symbol in task.spelling.alphabet])
        network = _Network(self, task)
        task = task.amended(max_length=min(task.max_length, network.longest), batch=task.batch or _BATCH)
        returns, meaning = network.meaning(task)
        notes = [network.input_note, f"Its output {network.output!r} is {meaning}."]
        if task.min_length == 1:
            notes.append("The empty string was not asked, as many networks cannot take it. To ask it: min_length=0.")
        return Box(network, task.amended(returns=returns), tuple(notes))

    @cached_property
    def _own_alphabet(self) -> list[str] | None:
        try:
            alphabet = json.loads(self._metadata.get("alphabet", "null"))
        except (ValueError, RecursionError):
            return None
        return alphabet if isinstance(alphabet, list) and all(isinstance(each, str) for each in alphabet) else None


@dataclass(frozen=True)
class _Network:
    """Takes a list of strings. Those of one length are run together, so that no padding can change an answer."""

    file: OnnxFile
    task: BlackBox

    def __call__(self, strings: Sequence[Any]) -> list[Any]:
        values, spelling = [], self.task.spelling
        for _, group in groupby(strings, len):
            rows = [
                [*self._before, *(self._ids[ord(letter)] for letter in spelling.word(string)), *self._after]
                for string in group
            ]
            size = self._fixed("batch") or (len(rows) if "batch" in self._axes else 1)
            for first in range(0, len(rows), size):
                batch = rows[first : first + size]
                values += self._run(np.array(batch + batch[:1] * (size - len(batch)), np.int64))[: len(batch)]
        return values

    @property
    def longest(self) -> int:
        if not (fixed := self._fixed("time")):
            return self.task.max_length
        if self.task.pad_id is None:
            raise self._error(
                f"takes only strings of length {fixed}, as its input has the shape {self._input.shape}. Export it with "
                "dynamic_axes or dynamic_shapes for the length; or if it was trained on padded strings, give pad_id="
            )
        return fixed - len(self._before) - len(self._after)

    @cached_property
    def output(self) -> str:
        names = [output.name for output in self.file.session.get_outputs()]
        if self.task.output_name not in (None, *names):
            raise self._error(f"has no output {self.task.output_name!r}. It has: {', '.join(names)}")
        return self.task.output_name or names[0]

    @property
    def input_note(self) -> str:
        form = "one-hot vectors" if self._width > 1 else "numbers"
        codes = ", ".join(
            f"{symbol}={code}" for symbol, code in zip(self.task.spelling.alphabet[:6], self._ids, strict=False)
        )
        codes += ", ..." * (len(self._ids) > 6)
        return (
            f"The network's input {self._input.name!r} is taken to be {form} ({codes}), on the axes "
            f"{', '.join(self._axes)}. To change that: ids=, time_first=."
        )

    def meaning(self, task: BlackBox) -> tuple[str, str]:
        """The value of `returns`, and the same in words. It is told from the outputs for some random strings."""
        rng, letters = np.random.default_rng(0), list(task.spelling.letters)
        lengths = np.sort(
            rng.integers(task.min_length, min(task.min_length + _LONGEST_PROBE, task.max_length) + 1, _PROBES)
        )
        values = self(
            [
                task.spelling.argument("".join(letters[i] for i in rng.integers(len(letters), size=length)))
                for length in lengths
            ]
        )
        scores = np.array(values)
        if scores.shape[1] == 2:
            return (
                "auto",
                f"taken for two classes, of which class {task.accept_class} accepts. To change that: accept_class=",
            )
        if task.returns != "auto":
            return task.returns, f"read as returns={task.returns} says"
        if scores.dtype.kind != "f":
            if not np.isin(scores, (0, 1)).all():
                raise self._error(
                    f"gives whole numbers other than 0 and 1 in {self.output!r}. Give output_name= or returns="
                )
            return "auto", "true, or 1, for an accepted string"
        if ((scores >= 0) & (scores <= 1)).all():
            return "probability", "taken for a probability, which accepts above 0.5. To change that: returns=logit"
        return "logit", "taken for a logit, which accepts above 0, as it is not always from 0 to 1"

    def _run(self, ids: np.ndarray) -> list[Any]:
        """The scores after the last symbol of each row."""
        count, length = ids.shape
        if (steps := self._fixed("time") or length) > length:
            ids = np.pad(ids, ((0, 0), (0, steps - length)), constant_values=self.task.pad_id or 0)
        shape = (scores := self._scores(ids, length)).shape
        if self._stepwise and scores.ndim > (time := self._steps_axes.index("time")) and shape[time] - steps in (0, 1):
            scores = scores.take(length - 1 + shape[time] - steps, axis=time)  # It may have a place for the start.
        if (
            scores.dtype.kind not in "biuf"
            or scores.size not in (count, 2 * count)
            or (count > 1 and count not in scores.shape)
        ):
            raise self._error(
                f"gives the shape {list(shape)} in {self.output!r} for {count} strings of length {length}, where one "
                "or two numbers for each are wanted. Check output_name= and time_first="
            )
        return list(scores.reshape(count, -1).tolist())

    @cached_property
    def _stepwise(self) -> bool:
        """Whether there is an output after each symbol. On a short string, two classes might pass for two steps."""
        count, length = self._fixed("batch") or 1, self._fixed("time") or _PROBE_LENGTH
        return bool(self._scores(np.full((count, length), self._ids[0]), length).size > 2 * count)

    def _scores(self, ids: np.ndarray, length: int) -> np.ndarray:
        name, feeds = self.output, dict(self._feeds(ids, length))
        try:
            return np.asarray(self.file.session.run([name], feeds)[0])
        except Exception as error:
            raise self._error(
                f"fails on {len(ids)} strings of length {length}: {str(error).strip().rstrip('.')}. Check alphabet=, "
                "ids= and time_first=, and that it was exported for any length and batch"
            ) from None

    def _feeds(self, ids: np.ndarray, length: int) -> Iterator[tuple[str, np.ndarray]]:
        def arranged(array: np.ndarray) -> np.ndarray:
            return array[0] if "batch" not in self._axes else array.swapaxes(0, 1) if self._axes[0] == "time" else array

        symbols = (
            ids[..., None] == np.arange(self._width) if self._width > 1 else ids[..., None] if self._width else ids
        )
        for port in self.file.session.get_inputs():
            if port.name == self._input.name:
                value = arranged(symbols)
            elif _LENGTHS.search(port.name):
                value = np.full((len(ids), 1, 1)[: len(port.shape)], length)
            elif _MASK.search(port.name):
                value = arranged(np.broadcast_to(np.arange(ids.shape[1]) < length, ids.shape))
            elif port.shape == self._input.shape:
                value = arranged(np.zeros_like(symbols))
            else:
                value = np.zeros([size if isinstance(size, int) else len(ids) for size in port.shape])
            yield port.name, np.ascontiguousarray(value, _dtype(port)).reshape(value.shape)

    @cached_property
    def _input(self) -> Any:
        """The one for the string. Others may be for its length, a mask of its symbols, or a first state of zeros."""
        ports = self.file.session.get_inputs()
        main = [port for port in ports if not any(kind.search(port.name) for kind in (_LENGTHS, _MASK, _ZEROS))]
        if len(main := main if len(ports) > 1 else ports) != 1:
            names = ", ".join(port.name for port in ports)
            raise self._error(
                f"has the inputs {names}. Beside the string's, evogi can fill only lengths, a mask, and states "
                "such as h0. Wrap the network in a function"
            )
        if not 1 <= len(main[0].shape) <= 3 or _dtype(main[0]) is None:
            raise self._error(
                f"takes a {main[0].type} of the shape {main[0].shape}, which is neither numbers nor one-hot vectors"
            )
        return main[0]

    @cached_property
    def _width(self) -> int:
        """The size of the last axis, if that is for a symbol's vector; otherwise 0."""
        shape, needed = self._input.shape, max(*self._ids, *self._before, *self._after, 0) + 1
        floats = np.dtype(_dtype(self._input)).kind == "f"
        if not (len(shape) == 3 or (len(shape) == 2 and floats and shape[1] == needed)):
            return 0
        width = shape[-1] if isinstance(shape[-1], int) else needed
        if width > 1 and (width < needed or min(self._ids) < 0):
            raise self._error(f"takes vectors of {width} numbers, too few for this alphabet. Check alphabet= and ids=")
        return int(width)

    @cached_property
    def _axes(self) -> tuple[str, ...]:
        return self._steps_axes + ("symbol",) * bool(self._width)

    @cached_property
    def _steps_axes(self) -> tuple[str, ...]:
        if len(self._input.shape) - bool(self._width) == 1:
            return ("time",)
        first, second = self._input.shape[:2]
        named_so = _TIME_AXIS.search(str(first)) or _BATCH_AXIS.search(str(second))
        looks_so = second == 1 or (named_so and not isinstance(first, int))
        time_first = looks_so if self.task.time_first is None else self.task.time_first
        return ("time", "batch") if time_first else ("batch", "time")

    def _fixed(self, axis: str) -> int | None:
        size = self._input.shape[self._axes.index(axis)] if axis in self._axes else None
        return size if isinstance(size, int) and size > 0 else None

    @cached_property
    def _ids(self) -> Sequence[int]:
        whole = [symbol for symbol in self.task.alphabet if isinstance(symbol, int)]
        return self.task.ids or (whole if len(whole) == len(self.task.alphabet) else range(len(self.task.alphabet)))

    @property
    def _before(self) -> list[int]:
        return [] if self.task.start_id is None else [self.task.start_id]

    @property
    def _after(self) -> list[int]:
        return [] if self.task.end_id is None else [self.task.end_id]

    def _error(self, clause: str) -> InputError:
        return InputError(f"{self.file.path} {clause}.")


def _dtype(port: Any) -> str | None:
    name = port.type.removeprefix("tensor(").removesuffix(")")
    return _TYPES.get(name, name) if re.fullmatch(r"float(16)?|double|bool|u?int(8|16|32|64)", name) else None
