"""What a worker does for a sweep, be it a process on this machine or one of a cluster."""

import logging
import shutil
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import cloudpickle

from evogi import api
from evogi.engine.assembly import open_search
from evogi.errors import EvogiError, InputError
from evogi.hookspecs import hookimpl
from evogi.registry import Registry
from evogi.store.checkpoint import LATEST
from evogi.store.folder import CONFIG, read_config
from evogi.store.result import RESULT
from evogi.sweeps.inputs import Digests, InputChangedError, verify

logger = logging.getLogger("evogi.sweep")
logger.setLevel(logging.INFO)


@dataclass(frozen=True)
class Job:
    """One run, to start or to go on with."""

    folder: Path
    options: dict[str, Any]
    budget: dict[str, Any] | None
    """The budget that `resume` has put in place of the one that the run began with."""
    digests: Digests | None = None
    """What the files that it reads must hold, if they can change under it."""
    classes: bytes = b""
    """Those that were passed with no plugin file, as the sweep's own process has pickled them."""

    def run(self, plugins: Sequence[object]) -> str | None:
        """Bring the run to its end. Return why it failed, if it did.

        If a file has changed, take back what the run may have made of it, and raise InputChangedError.
        """
        try:
            plugins = self._with_classes(plugins)
        except Exception as error:
            return f"The classes that were passed cannot be loaded in a worker: {type(error).__name__}: {error}"
        if self.digests is None:
            return self._start_or_resume(plugins)
        fresh = not (self.folder / LATEST).exists()
        try:
            failure = self._start_or_resume([*plugins, _InputCheck(self.digests, self.folder.parent)])
        except InputChangedError:
            if fresh:
                shutil.rmtree(self.folder, ignore_errors=True)
            raise
        try:
            verify(self._resolved_options(), self.digests, self.folder.parent)
        except InputChangedError:
            (self.folder / RESULT).unlink(missing_ok=True)  # Test strings are read last. The checkpoint is sound.
            raise
        return failure

    def _with_classes(self, plugins: Sequence[object]) -> list[object]:
        return [*plugins, *(cloudpickle.loads(self.classes) if self.classes else ())]

    def _resolved_options(self) -> dict[str, Any]:
        try:
            return read_config(self.folder)
        except InputError:  # It failed before it began.
            return self.options

    def _start_or_resume(self, plugins: Sequence[object]) -> str | None:
        try:
            if not (self.folder / CONFIG).exists():
                api.run(plugins=plugins, out=self.folder, **self.options)
            elif self.budget is None or self.budget == read_config(self.folder).get("budget"):
                api.resume(self.folder, plugins=plugins)
            else:
                api.resume(self.folder, plugins=plugins, budget=self.budget)
        except InputChangedError:
            raise
        except EvogiError as error:
            return str(error)
        except (Exception, SystemExit) as error:
            logger.info("%s: raised an exception", self.folder, exc_info=True)
            return f"{type(error).__name__}: {error}"
        return None


class _InputCheck:
    """Looks at the files once a run has read them, before it searches."""

    def __init__(self, digests: Digests, sweep: Path) -> None:
        self._digests, self._sweep = digests, sweep

    @hookimpl
    def evogi_started(self, folder: Path) -> None:
        verify(read_config(folder), self._digests, self._sweep)


Outcomes: TypeAlias = Generator[tuple[Job, str | None], None, None]
"""Jobs as they end, each with why it failed if it did."""


class WarmUp(Job):
    """The beginning of a run and its conclusion, with nothing saved. It leaves their kernels in the disk cache."""

    def run(self, plugins: Sequence[object]) -> None:
        with suppress(Exception, SystemExit):  # The run itself will meet the same fault, and record it.
            registry = Registry(self._with_classes(plugins))
            open_search(api.configure(self.options, registry), registry).warm_up()
