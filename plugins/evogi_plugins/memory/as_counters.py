"""A machine whose memories are all counters, in the form that invariants are proved of."""

from collections.abc import Iterator, Sequence
from typing import Any

from evogi.samples.counters import CounterAutomaton, Integer, Move, Rectify
from evogi_plugins.memory.rules import Design


def as_counters(design: Design) -> CounterAutomaton | None:
    counts = not design.guesses and all(memory.type == "counter" for memory in design.memories)
    return _Rules(design) if counts else None


class _Rules(CounterAutomaton):
    def __init__(self, design: Design) -> None:
        self._rules, self.start = design.rules, (0,) * len(design.memories)

    def moves(self, control: int, counters: Sequence[Integer], symbol: str | None, rectify: Rectify) -> Iterator[Move]:
        for rule in self._rules:
            if rule.state == control and (rule.on == "end" if symbol is None else symbol in rule.read):
                after = list(counters)
                for action in rule.actions:
                    after[action.memory] = (0 if action.clear else counters[action.memory]) + action.add
                yield Move([_shows(counters[test.memory], test.shows) for test in rule.tests], rule.target, after)


def _shows(counter: Integer, signs: Sequence[str | None]) -> Any:
    below, above = "negative" in signs, "positive" in signs
    if "zero" in signs:
        return True if below and above else counter <= 0 if below else counter >= 0 if above else counter == 0
    return counter != 0 if below and above else counter < 0 if below else counter > 0
