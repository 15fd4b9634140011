"""A finite control with counters, stacks and queues."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Any, ClassVar, Self

import numpy as np

from evogi.automata.traffic import traffic_bits
from evogi.machines import Machine, drawing
from evogi.machines.base import Replay, source_of
from evogi.machines.loading import validated
from evogi.samples.counters import CounterAutomaton
from evogi.samples.sample import Sample, bounds_of, indices_in
from evogi.samples.strings import Strings, as_sample
from evogi_plugins.memory import plain, replaying, wording
from evogi_plugins.memory.as_counters import as_counters
from evogi_plugins.memory.code import design_bits
from evogi_plugins.memory.rules import Design
from evogi_plugins.memory.running import (
    ACCEPTED,
    COLUMN,
    CONTEXT,
    FINE_CONTEXT,
    GUESS_PLACE,
    GUESS_RULE,
    OPTIONS,
    RULE,
    Program,
)

_MOST_DRAWN_RULES = 120
_LEFT = "\\l"
_ENTRY = """

def accepts(symbols):
    return runs_through(MACHINE, list(symbols))
"""


@dataclass(frozen=True, eq=False)
class MemoryMachine(Machine):
    """It reads a string in linear time. If it makes a guess, it tries each place for it, in quadratic time at worst."""

    kind: ClassVar[str] = "memory"

    design: Design

    @cached_property
    def alphabet(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.design.alphabet)

    @cached_property
    def program(self) -> Program:
        return Program.of(self.design)

    def to_json(self) -> dict[str, Any]:
        return self.design.model_dump(exclude_defaults=True)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(validated(Design, saved))

    def classify(self, sample: Strings) -> np.ndarray:
        spelt, accepted = as_sample(sample, self.alphabet).over(self.alphabet)
        accepted[accepted] = self.program.outcomes(spelt)[:, ACCEPTED]
        return accepted

    def describe(self) -> str:
        return wording.description(self.design)

    def dot(self) -> str:
        design = self.design
        lines: dict[tuple[int, int | None], list[str]] = {}
        for rule in design.rules[:_MOST_DRAWN_RULES]:
            effects = ", ".join(wording.effects(rule, design))
            line = wording.occasion(rule, design) + f": {effects}" * bool(effects)
            lines.setdefault((rule.state, None if rule.on == "end" else rule.target), []).append(drawing.escaped(line))
        caption = f"The first {_MOST_DRAWN_RULES} rules" * (len(design.rules) > _MOST_DRAWN_RULES)
        edges = (
            f's{source} -> {"accept" if target is None else f"s{target}"} [label="{_LEFT.join(texts)}{_LEFT}"];'
            for (source, target), texts in lines.items()
        )
        states = sorted({0, *(state for pair in lines for state in pair if state is not None)})
        nodes = (f's{state} [label="{state}", shape=circle];' for state in states)
        ends = ["accept [shape=doublecircle];", '__start0 [label="", shape=none, width=0];', "__start0 -> s0;"]
        return "\n".join(["digraph machine {", f'label="{caption}";', *drawing.FONTS, *nodes, *edges, *ends, "}\n"])

    def replay(self, string: Sequence[str]) -> Replay:
        known = list(takewhile(set(self.alphabet).__contains__, string))
        outcome = self.program.outcomes(Sample.of([known], alphabet=self.alphabet))[0]
        return replaying.replay(self.design, string, int(outcome[GUESS_PLACE]), int(outcome[GUESS_RULE]))

    def python(self) -> str:
        return f"{source_of(plain)}\n{_ENTRY}"

    def counters(self) -> CounterAutomaton | None:
        return as_counters(self.design)

    def bits(self) -> float:
        return design_bits(self.design)

    def string_bits(self, accepted: Sample, copies: np.ndarray) -> float:
        """Each step is a choice among the options that are open, by a code for that state and those options.

        If that is shorter, there is one for each depth of the memories too. A DFA that counts only as far as the
        sample does has those, and would otherwise win by how well it knows the lengths that were drawn.
        """
        steps = self._steps(accepted.over(self.alphabet)[0])
        choices = steps[:, COLUMN] + steps[:, RULE] * (steps[:, COLUMN] > self.program.end)
        choices, weights = np.unique(choices, return_inverse=True)[1], np.repeat(copies, self._lengths(accepted))

        def bits_by(keys: np.ndarray) -> float:
            _, firsts, contexts = np.unique(keys, return_index=True, return_inverse=True)
            width = int(choices.max(initial=0)) + 1
            counts = np.bincount(contexts * width + choices, weights, len(firsts) * width).astype(np.int64)
            return traffic_bits(counts.reshape(-1, width), steps[firsts, OPTIONS])

        return 1 + min(bits_by(steps[:, CONTEXT]), bits_by(steps[:, FINE_CONTEXT]))

    def sizes(self) -> dict[str, int]:
        return {"states": self.design.states, "memories": len(self.design.memories)}

    def control_states(self, sample: Sample) -> np.ndarray:
        """Once it has failed, it is in one more state."""
        steps, outcomes = self._steps(sample), self.program.outcomes(sample)
        read = np.ones(len(steps), np.bool_)
        firsts = bounds_of(self._lengths(sample))
        read[firsts[1:] - 1] = False
        if self.design.guesses:
            place = outcomes[:, GUESS_PLACE]
            read[firsts[:-1] + np.where(place < 0, sample.lengths, place)] = False
        return np.append(self.program.targets, self.design.states)[steps[read, RULE]]

    def contexts(self, sample: Sample) -> np.ndarray | None:
        if self.design.guesses:
            return None
        unknown = len(self.alphabet) + 1  # The column of the guess, for which it has no rule.
        columns = indices_in(self.alphabet, sample.alphabet, unknown)
        spelt = replace(sample, alphabet=(*self.alphabet, "", ""), symbols=columns[sample.symbols])
        return self._steps(spelt)[:, CONTEXT]

    def _steps(self, sample: Sample) -> np.ndarray:
        return self.program.steps(sample, self.program.outcomes(sample))

    def _lengths(self, sample: Sample) -> np.ndarray:
        """In steps."""
        return sample.lengths + 1 + self.design.guesses
