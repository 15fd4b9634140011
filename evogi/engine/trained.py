"""Results as values: what `run` returns, and what it shares with those of `infer` and `evolve`."""

from contextlib import suppress
from functools import cached_property
from typing import Any, Self

from evogi.engine.notebook import card
from evogi.engine.saved import Run
from evogi.errors import InputError, printable
from evogi.machines import Machine
from evogi.models import Network
from evogi.registry import Registry
from evogi.store.journal import read_history
from evogi.store.result import Result


class Ended(Result):
    """A result with what its folder held when it was returned, so that a later resume does not change it."""

    @classmethod
    def of(cls, result: Result, registry: Registry) -> Self:
        ended = cls(**{name: getattr(result, name) for name in Result.model_fields})
        ended._keep(registry)
        return ended

    def _keep(self, registry: Registry) -> None:
        vars(self)["_history"] = read_history(self.folder)

    @property
    def history(self) -> list[dict[str, Any]]:
        """The rows of metrics.jsonl, as `pandas.DataFrame` takes them."""
        return self._history

    @cached_property
    def _history(self) -> list[dict[str, Any]]:
        return read_history(self.folder)

    def _summary(self) -> str:
        return str(self)

    def _picture(self) -> bytes | None:
        return None

    def _repr_html_(self) -> str:
        picture = None
        with suppress(InputError):  # The folder or a plugin may have gone.
            picture = self._picture()
        return card(f"{self._summary()}\nSaved in {self.folder}", picture)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(printable(self._summary()))

    def __eq__(self, other: object) -> bool:
        """It equals the plain `Result` that is read from its folder."""
        fields = Result.model_fields
        return isinstance(other, Result) and all(getattr(self, name) == getattr(other, name) for name in fields)

    def __getstate__(self) -> dict[Any, Any]:
        """A network holds compiled code. Another process reads it from the folder."""
        state, fields = super().__getstate__(), {*Result.model_fields, "_history", "_best"}
        return state | {"__dict__": {name: value for name, value in state["__dict__"].items() if name in fields}}


class Trained(Ended):
    """A run on strings."""

    def _keep(self, registry: Registry) -> None:
        super()._keep(registry)
        run = vars(self)["_run"] = Run(self.folder, registry)
        for wanted in ("machine", *["network"] * run.has_network):
            with suppress(InputError):  # It is raised again if that is asked for.
                getattr(run, wanted)

    @property
    def network(self) -> Network:
        """The best one."""
        return self._run.network

    @property
    def machine(self) -> Machine:
        """What was extracted, or else the network."""
        return self._run.machine

    @cached_property
    def _run(self) -> Run:
        return Run(self.folder, Registry())

    def _summary(self) -> str:
        stage = f"stage {self.stage} of {self.final_stage} passed, " if self.final_stage > 1 else ""
        lines = [
            ", ".join(filter(None, [self.outcome, self.evidence])),
            f"{stage}{self.steps:.3g} steps, {self.restarts} restarts, {self.seconds:.1f} s",
        ]
        lines += [f"  {name}: {round(v, 6) if isinstance(v, float) else v}" for name, v in self.metrics.items()]
        with suppress(InputError):
            lines.append(self.machine.describe())
        return "\n".join(lines)

    def _picture(self) -> bytes | None:
        return self.machine.svg()
