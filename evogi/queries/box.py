"""Calling a black box, and taking what it returns for a yes or a no."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evogi.errors import EvogiError, InputError
from evogi.queries.spelling import Word
from evogi.queries.task import BlackBox

_SHOWN = 80
_ROUNDING = 1e-4
"""A float32 probability may pass 0 or 1 by a little."""


class Raised(Exception):
    """The box raised the exception that is this one's cause."""


@dataclass(frozen=True)
class Box:
    function: Callable[[Any], Any]
    task: BlackBox
    notes: tuple[str, ...] = ()
    """Sentences on what was assumed about it."""

    def answers(self, words: Sequence[Word]) -> Iterator[tuple[Word, bool]]:
        """From one call: for a batch, or for one string. Good answers come before any complaint about the others."""
        arguments = list(map(self.task.spelling.argument, words))
        faults = []
        for word, value in zip(words, self._values(arguments), strict=True):
            try:
                yield word, verdict_of(value, self.task)
            except ValueError as error:
                faults.append(f"The function returned {_shown(value)} for {self._named(word)}, {error}.")
        if faults:
            raise InputError(faults[0])

    def _values(self, arguments: list[Any]) -> list[Any]:
        task, count, first = self.task, len(arguments), _shown(arguments[0])
        try:
            returned = self.function(arguments if task.batch else arguments[0])
            returned = list(returned) if task.batch and isinstance(returned, Iterator) else returned
        except (Exception, SystemExit) as error:
            if task.returns == "raises" and not isinstance(error, MemoryError):
                return [False]
            if isinstance(error, EvogiError):
                raise
            asked = f"a batch of {count}, from {first}" if task.batch else first
            hint = " If it cannot take the empty string, start anew with min_length=1." * (first in ("''", "[]"))
            hint += " If that is how it rejects a string, start anew with returns=raises." * (not task.batch)
            raise Raised(
                f"The function raised {type(error).__name__} on {asked}: {str(error).rstrip('.')}.{hint}"
            ) from error
        if not task.batch:
            return [task.returns == "raises" or returned]
        values = _plain(returned)
        values = [values] if count == 1 and isinstance(values, int | float) else values  # As `squeeze` leaves it.
        if not isinstance(values, list | tuple) or len(values) != count:
            raise InputError(
                f"With batch, the function must return a value for each of its {count} strings, not {_shown(returned)}."
            )
        return list(values)

    def _named(self, word: Word) -> str:
        return _shown(self.task.spelling.argument(word))


def verdict_of(value: Any, task: BlackBox) -> bool:
    """A ValueError says what is wrong with the value, as a clause."""
    if value is True or value is False:
        return value
    if task.returns == "truthy":
        try:
            return bool(value)
        except Exception:
            raise ValueError("which is neither true nor false") from None
    value = _plain(value)
    while isinstance(value, list | tuple) and len(value) == 1:
        value = _plain(value[0])
    scores = [_plain(score) for score in value] if isinstance(value, list | tuple) else [value]
    if len(scores) not in (1, 2) or not all(isinstance(score, int | float) for score in scores):
        raise ValueError("where True or False is wanted. To take it as `if` would, give returns=truthy")
    if any(isinstance(score, float) and math.isnan(score) for score in scores):
        raise ValueError("which is not a number")
    if len(scores) == 2:
        if any(isinstance(score, bool) for score in scores):
            raise ValueError("where one True or False is wanted")
        return bool(scores[task.accept_class] > scores[1 - task.accept_class])
    if task.returns == "logit":
        return bool(value > 0)
    if task.returns == "probability":
        if not -_ROUNDING <= value <= 1 + _ROUNDING:
            raise ValueError("which is no probability. If it is a logit, start anew with returns=logit")
        return bool(value > 0.5)
    if value not in (0, 1):
        raise ValueError("where True or False is wanted. Give returns=probability, returns=logit or returns=truthy")
    return bool(value)


def name_of(function: Any) -> str:
    """As the command line would take it, if it can."""
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', None) or 'builtins'}:{named.__qualname__}"


def _plain(value: Any) -> Any:
    """An array or a tensor, of any library, as Python's own lists and numbers."""
    return value.tolist() if hasattr(value, "tolist") else value


def _shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."
