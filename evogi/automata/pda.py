"""The deterministic pushdown automaton of Sun and others (1993), which pushes the very symbol that it reads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, ClassVar, Literal, Self, get_args

import numpy as np
from pydantic import BaseModel

from evogi.automata import pda_runner
from evogi.automata.dfa import Dfa
from evogi.automata.pda_runner import REJECT
from evogi.errors import InputError
from evogi.machines import Machine, drawing
from evogi.machines.base import Replay
from evogi.machines.diagram import BOTTOM, Diagram, Transition
from evogi.machines.loading import validated
from evogi.samples.sample import Sample, check_alphabet
from evogi.samples.strings import Strings, as_sample
from evogi.wording import counted

MAX_ENTRIES = 4_000_000
"""States × inputs × tops of the stack."""

Action = Literal["pop", "keep", "push"]
"""In the order of their numbers: −1, 0 and 1."""

_ACTIONS = get_args(Action)
_LISTED_RULES = 24
_LEGEND = "input / top of the stack / action. ⊥ is the empty stack; a string must end with it."
_SHOWN_DEPTH = 12

_PYTHON = """
# None stands for the end of the string, and for the top of an empty stack.
RULES = {(rule["state"], rule["read"], rule["top"]): (rule["action"], rule["next"]) for rule in MACHINE["rules"]}


def accepts(symbols):
    state, stack = MACHINE["start"], [None]
    for symbol in [*symbols, None] if MACHINE["end_symbol"] else symbols:
        if (state, symbol, stack[-1]) not in RULES:
            return False
        action, state = RULES[state, symbol, stack[-1]]
        if action == "push":
            stack.append(symbol)
        elif action == "pop":
            stack.pop()
    return state in MACHINE["accepting"] and stack == [None]
"""


class _SavedRule(BaseModel):
    state: int
    read: str | None
    top: str | None
    action: Action
    next: int


class _Saved(BaseModel):
    alphabet: list[str]
    end_symbol: bool
    states: int
    start: int
    accepting: list[int]
    rules: list[_SavedRule]


@dataclass(frozen=True, eq=False)
class Pda(Machine):
    """It accepts in an accepting state with an empty stack. A missing rule rejects, as does popping an empty stack.

    Its tables are indexed by state, input and top of the stack. The last top is the empty stack. An input past the
    alphabet's is the end symbol, which a PDA that has one reads after each string.
    """

    kind: ClassVar[str] = "pda"

    alphabet: tuple[str, ...]
    transitions: np.ndarray
    """int32, read-only: the next state, or REJECT."""
    actions: np.ndarray
    """int8, read-only: 1 pushes the input, −1 pops, and 0 keeps the stack."""
    accepting: np.ndarray
    """bool, read-only: one for each state."""
    start: int = 0

    def __post_init__(self) -> None:
        # The runner indexes by these arrays without bounds checks.
        alphabet, size = tuple(self.alphabet), len(self.alphabet)
        table, actions, accepting = map(np.asarray, (self.transitions, self.actions, self.accepting))
        check_alphabet(alphabet)
        if table.shape[1:] not in ((size, size + 1), (size + 1, size + 1)) or not len(table):
            raise InputError(f"A PDA needs one state or more, each with a row of {size + 1} transitions for an input.")
        last = len(table) - 1
        if table.dtype.kind not in "iu" or not ((table >= REJECT) & (table <= last)).all():
            raise InputError(f"Every transition must lead to a state from 0 to {last}, or be {REJECT}.")
        if actions.shape != table.shape or not np.isin(actions, (-1, 0, 1)).all():
            raise InputError("Every transition needs an action of -1, 0 or 1.")
        if accepting.dtype != bool or accepting.shape != (len(table),):
            raise InputError(f"`accepting` must hold True or False for each of the {len(table)} states.")
        if not isinstance(self.start, int | np.integer) or not 0 <= self.start <= last:
            raise InputError(f"The start must be a state from 0 to {last}, not {self.start!r}.")
        table = np.array(table, np.int32, order="C")
        table[:, :, size][actions[:, :, size] < 0] = REJECT
        table[:, size:][actions[:, size:] > 0] = REJECT  # Nothing could pop the end symbol.
        arrays = {
            "transitions": table,
            "actions": np.array(np.where(table == REJECT, 0, actions), np.int8, order="C"),
            "accepting": accepting.copy(),
        }
        for array in arrays.values():
            array.flags.writeable = False
        vars(self).update(arrays, alphabet=alphabet, start=int(self.start))

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        fields = validated(_Saved, saved)
        size, states = len(fields.alphabet), range(fields.states)
        if not 1 <= fields.states <= MAX_ENTRIES // (size + 1) ** 2:
            limit = MAX_ENTRIES // (size + 1) ** 2
            raise InputError(f"`states` is {fields.states}; over {size:,} symbols it must be from 1 to {limit:,}.")
        if strays := [state for state in fields.accepting if state not in states]:
            raise InputError(f"`accepting` names state {strays[0]}, but there are {len(states)} states.")
        table = np.full((len(states), size + fields.end_symbol, size + 1), REJECT)
        actions, index = np.zeros_like(table), {symbol: i for i, symbol in enumerate([*fields.alphabet, None])}
        for number, rule in enumerate(fields.rules):
            if rule.state not in states or rule.next not in states:
                raise InputError(f"`rules.{number}` names a state that is not from 0 to {states[-1]}.")
            if rule.read not in index or rule.top not in index:
                raise InputError(f"`rules.{number}` names a symbol that is not in the alphabet.")
            if rule.read is None and not fields.end_symbol:
                raise InputError(f"`rules.{number}` reads the end symbol, but `end_symbol` is false.")
            place = rule.state, index[rule.read], index[rule.top]
            if table[place] != REJECT:
                raise InputError(f"`rules.{number}` has the state, input and top of an earlier rule.")
            table[place], actions[place] = rule.next, _ACTIONS.index(rule.action) - 1
        return cls(tuple(fields.alphabet), table, actions, np.isin(states, fields.accepting), fields.start)

    @property
    def states(self) -> int:
        return len(self.transitions)

    @property
    def rules(self) -> int:
        return int(np.count_nonzero(self.transitions != REJECT))

    @property
    def end_symbol(self) -> bool:
        return self.transitions.shape[1] > len(self.alphabet)

    def classify(self, sample: Strings) -> np.ndarray:
        sample = as_sample(sample, self.alphabet)
        known, spelt = sample.over(self.alphabet)
        verdicts = np.zeros(len(sample), np.bool_)
        verdicts[spelt] = np.append(self.accepting, False)[self._run(known)[0]]
        return verdicts

    def replay(self, string: Sequence[str]) -> Replay:
        """The stack is shown with its top on the right."""
        index, end = {symbol: i for i, symbol in enumerate(self.alphabet)}, len(self.alphabet)
        state, stack = self.start, list[str]()
        rows: list[tuple[str, ...]] = [(str(state), "")]

        def ended(failure: str | None) -> Replay:
            return Replay(("state", "stack"), rows[: len(string) + 1], failure)

        for place, symbol in enumerate([*string, *[""] * self.end_symbol], 1):
            what = f"Symbol {place}, {symbol!r}," if place <= len(string) else "The end of the string"
            if place <= len(string) and symbol not in index:
                return ended(f"{what} is not in the alphabet.")
            rule = state, index.get(symbol, end), index[stack[-1]] if stack else end
            if self.transitions[rule] == REJECT:
                top = f"{stack[-1]!r} on top of the stack" if stack else "an empty stack"
                return ended(f"{what} cannot come in state {state} with {top}.")
            if self.actions[rule] > 0:
                stack.append(symbol)
            elif self.actions[rule] < 0:
                stack.pop()
            state = int(self.transitions[rule])
            rows.append((str(state), "… " * (len(stack) > _SHOWN_DEPTH) + " ".join(stack[-_SHOWN_DEPTH:])))
        if stack:
            return ended(f"The string ends with {counted(len(stack), 'symbol')} on the stack.")
        return ended(None if self.accepting[state] else f"The string ends in state {state}, which does not accept.")

    def python(self) -> str:
        return _PYTHON

    def diagram(self) -> Diagram:
        """One more state is the only one that accepts. It is entered on no symbol, and only with an empty stack."""
        spare = (mark for mark in map(chr, count(ord("A"))) if mark.isalpha() and mark not in (BOTTOM, *self.alphabet))
        marks: dict[str | None, str] = {s: s if len(s) == 1 and s != BOTTOM else next(spare) for s in self.alphabet}
        marks[None] = BOTTOM
        finals = set(self._finals)
        arcs = [] if self.end_symbol else [Transition(state, "", self.states, pop=BOTTOM) for state in self._finals]
        # What follows the end symbol must read no more, so it happens in a state of its own.
        ended = self.states + 1
        for rule in self._rules():
            top = marks[rule.top]
            push = {"pop": "", "keep": top, "push": marks[rule.read] + top}[rule.action]
            if rule.read is not None:
                arcs.append(Transition(rule.state, rule.read, rule.next, pop=top, push=push))
            elif rule.next in finals:
                arcs.append(Transition(rule.state, "", ended, pop=top, push=push))
        arcs += [Transition(ended, "", self.states, pop=BOTTOM)] * self.end_symbol
        return Diagram("pda", self.states + 1 + self.end_symbol, self.start, arcs, [self.states])

    def pruned(self, sample: Sample) -> Self:
        """With only the rules and accepting states that it needs in order to accept what it does of `sample`."""
        ends, uses = self._run(sample.take(self.classify(sample)).over(self.alphabet)[0])
        table = np.where(uses > 0, self.transitions, REJECT)
        return replace(self, transitions=table, accepting=np.isin(range(self.states), ends))

    def _run(self, known: Sample) -> tuple[np.ndarray, np.ndarray]:
        ends, uses = np.empty(len(known), np.int32), np.zeros(self.transitions.shape, np.int64)
        stack = np.empty(known.lengths.max(initial=0) + 2, np.int32)
        control = pda_runner.FiniteControl(self.transitions, self.actions, self.start)
        pda_runner.run(control, known.symbols, known.bounds, stack, ends, uses)
        return ends, uses

    def reduced(self) -> Self:
        """An equivalent PDA, from the minimal DFA whose symbols are triples of input, top and action."""
        shape, sink = self.transitions.shape, self.states
        rows = np.full((sink + 1, *shape[1:], len(_ACTIONS)), sink)
        targets = np.where(self.transitions == REJECT, sink, self.transitions)
        np.put_along_axis(rows[:sink], self.actions[..., None] + 1, targets[..., None], axis=3)
        triples = tuple(map(str, range(rows[0].size)))
        dfa = Dfa(triples, rows.reshape(sink + 1, -1), np.append(self.accepting, False), self.start).minimised()
        kept = ~dfa.dead | (np.arange(dfa.states) == 0)
        numbers = np.where(dfa.dead, REJECT, np.cumsum(kept) - 1)
        moves = numbers[dfa.transitions[kept]].reshape(np.count_nonzero(kept), *rows.shape[1:])
        table, actions = moves.max(axis=3), moves.argmax(axis=3) - 1
        return replace(self, transitions=table, actions=actions, accepting=dfa.accepting[kept], start=0)

    def describe(self) -> str:
        accepting = np.flatnonzero(self.accepting)
        summary = f"PDA with {counted(self.states, 'state')} and {counted(self.rules, 'rule')}"
        if self.rules > _LISTED_RULES or self.states > _LISTED_RULES:
            return summary
        heading = f"{summary}; start {self.start}, accepting {', '.join(map(str, accepting)) or 'none'}"
        lines = (f"  {state} → {target}  {label}" for state, label, target in self._arcs())
        return "\n".join([f"{heading} (input / top / action):", *lines])

    def to_json(self) -> dict[str, Any]:
        fields = {"end_symbol": self.end_symbol, "states": self.states, "start": self.start, "accepting": self._finals}
        return {"alphabet": list(self.alphabet), **fields, "rules": [rule.model_dump() for rule in self._rules()]}

    def dot(self) -> str:
        return drawing.dot(self._arcs(), self.start, self._finals)

    def picture(self) -> drawing.Picture:
        return drawing.picture(self._arcs(), self.start, self._finals, _LEGEND)

    @property
    def _finals(self) -> list[int]:
        return np.flatnonzero(self.accepting).tolist()

    def _rules(self) -> Iterator[_SavedRule]:
        names = [*self.alphabet, None]
        for state, read, top in np.argwhere(self.transitions != REJECT).tolist():
            action, target = _ACTIONS[self.actions[state, read, top] + 1], int(self.transitions[state, read, top])
            yield _SavedRule.model_construct(state=state, read=names[read], top=names[top], action=action, next=target)

    def _arcs(self) -> list[drawing.Arc]:
        """Rules that differ only in the top of the stack share an arc."""
        tops: dict[tuple[int, str, str, int], list[str]] = {}
        for rule in self._rules():
            tops.setdefault((rule.state, rule.read or "⊣", rule.action, rule.next), []).append(rule.top or "⊥")
        return [(state, f"{read} / {' '.join(top)} / {action}", to) for (state, read, action, to), top in tops.items()]
