"""Turning Ctrl-C, SIGTERM and SIGHUP into a request to save and stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from evogi.errors import STOP_SIGNALS, printable
from evogi.store.result import Result

Value = TypeVar("Value")


class SavedAndStopped(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        """All that a notebook shows of it."""
        return [printable(str(self))]


class Interrupted(SavedAndStopped):
    """Raised once an interrupted run is saved."""

    def __init__(self, result: Result) -> None:
        super().__init__(f"The run in {result.folder} was interrupted and saved. evogi.resume goes on from there.")
        self.result = result


class StopRequest(threading.Event):
    """The first signal sets it. A third one stops at once; the last checkpoint then stands."""

    def __init__(self) -> None:
        super().__init__()
        self._signals, self._breakable = 0, False

    def handle(self, *_: object) -> None:
        self._signals += 1
        self.set()
        # Two can come from one key press: one from the terminal, one passed on by make or a like wrapper.
        if self._breakable or self._signals > 2:
            self._breakable = False
            raise KeyboardInterrupt

    def unless_set(self, call: Callable[[], Value]) -> Value | None:
        """For a long call that can be made again: the first signal breaks it off, and the answer is None."""
        try:
            try:
                self._breakable = True
                value = None if self.is_set() else call()
            finally:
                self._breakable = False
        except KeyboardInterrupt:
            self.set()
        return None if self.is_set() else value  # Even if the call has swallowed the exception.


@contextmanager
def catching_signals() -> Iterator[StopRequest]:
    requested = StopRequest()
    caught = STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ()
    # Under nohup, a run is meant to outlive its terminal.
    ignored = [number for number in caught if number.name == "SIGHUP" and signal.getsignal(number) is signal.SIG_IGN]
    before = {number: signal.signal(number, requested.handle) for number in caught if number not in ignored}
    try:
        yield requested
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
