"""Any stochastic DFA, read from a TOML file (Castaño, Casacuberta and Vidal, 1993)."""

import functools
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from evogi.errors import InputError
from evogi.store.files import read_toml
from evogi_tasks.paths import DataFile
from evogi_tasks.stochastic.base import MAX_SIZE, SIZE, SLACK_HELP, Predicting
from evogi_tasks.stochastic.source import Arc, Source

_Name = Annotated[str, Field(min_length=1), BeforeValidator(lambda name: str(name) if type(name) is int else name)]
_Probability = Annotated[float, Field(ge=0, le=1)]
_FAULTS = {
    "missing": "it is missing",
    "extra_forbidden": "there is no such key. A file has start, transitions and stop, and a transition has from, "
    "symbol, to and probability",
    "string_type": "it should be text in quotes, or a whole number",
    "model_type": "it should be a table, such as { from = 0, symbol = 'a', to = 1, probability = 0.5 }",
    "dict_type": "it should be a table of states and their probabilities, such as { 2 = 1.0 }",
}

# Each symbol leads to two different states, so that a network needs more than the last one.
_EXAMPLE = (
    Arc("0", "a", "1", 1.0),
    Arc("1", "a", "2", 0.3),
    Arc("1", "b", "3", 0.2),
    Arc("1", "c", "1", 0.5),
    Arc("2", "b", "1", 0.6),
    Arc("2", "c", "2", 0.4),
    Arc("3", "a", "1", 0.25),
)


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class _Transition(_Strict):
    origin: _Name = Field(alias="from")
    symbol: _Name
    to: _Name
    probability: _Probability


class _File(_Strict):
    start: _Name
    transitions: list[_Transition]
    stop: dict[str, _Probability]


class Stochastic(Predicting):
    """The strings of a stochastic DFA, whose probabilities the network must estimate.

    The file names the start, the transitions, and each state's probability of stopping:

        start = 0
        stop = { 1 = 0.6 }
        transitions = [
            { from = 0, symbol = "a", to = 1, probability = 1.0 },
            { from = 1, symbol = "b", to = 0, probability = 0.4 },
        ]
    """

    name = "stochastic"
    path: DataFile = Field(None, description="The TOML file. Default: a built-in DFA with four states.")
    size: int = Field(2000, ge=1, le=MAX_SIZE, description=SIZE)
    slack: float = Field(0.02, ge=0, le=1, description=SLACK_HELP)

    def source(self) -> Source:
        return self._source

    @functools.cached_property
    def _source(self) -> Source:
        return Source.of("0", _EXAMPLE, {"3": 0.75}) if self.path is None else read_source(Path(self.path))


def read_source(path: Path) -> Source:
    table = read_toml(path)
    try:
        file = _File.model_validate(table)
        arcs = (Arc(arc.origin, arc.symbol, arc.to, arc.probability) for arc in file.transitions)
        return Source.of(file.start, arcs, file.stop)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the better clue.
        fault = max(error.errors(), key=lambda fault: fault["type"] == "extra_forbidden")
        raise InputError(f"{path}: {_explain(fault)}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}.") from None


def _explain(fault: Any) -> str:
    place = ", ".join(f"number {part + 1}" if isinstance(part, int) else repr(part) for part in fault["loc"])
    return f"at {place}: {_FAULTS.get(fault['type'], fault['msg'].replace('Input', 'it'))}"
