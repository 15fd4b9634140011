"""The deterministic finite automaton."""

from collections import deque
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel

from evogi.automata import tables, to_regex, traffic
from evogi.automata.from_regex import regex_table
from evogi.errors import InputError
from evogi.machines import Machine, drawing
from evogi.machines.base import Replay
from evogi.machines.diagram import Diagram, Transition
from evogi.machines.loading import validated
from evogi.samples.counters import CounterAutomaton, Integer, Move, Rectify
from evogi.samples.sample import Sample, check_alphabet, indices_in
from evogi.samples.strings import Strings, as_sample
from evogi.samples.text import are_characters
from evogi.wording import counted

MAX_TRANSITIONS = 50_000_000
_HOW_TO_EXPORT = "For one: evogi export RUN format=regex"

_PYTHON = """
COLUMNS = {symbol: column for column, symbol in enumerate(MACHINE["alphabet"])}
ACCEPTING = set(MACHINE["accepting"])


def accepts(symbols):
    state = MACHINE["start"]
    for symbol in symbols:
        if symbol not in COLUMNS:
            return False
        state = MACHINE["transitions"][state][COLUMNS[symbol]]
    return state in ACCEPTING
"""


class _Saved(BaseModel):
    alphabet: list[str]
    start: int
    accepting: list[int]
    transitions: list[list[int]]


@dataclass(frozen=True, eq=False)
class Dfa(Machine):
    """A complete DFA. `==` compares tables, so it compares languages once both are minimised over one alphabet."""

    kind: ClassVar[str] = "dfa"
    dot_reads_back: ClassVar[bool] = True

    alphabet: tuple[str, ...]
    transitions: np.ndarray
    """int32, read-only: `transitions[state, symbol]` is the next state."""
    accepting: np.ndarray
    """bool, read-only: one for each state."""
    start: int = 0

    def __post_init__(self) -> None:
        # Kernels index by these arrays without bounds checks.
        alphabet, table, accepting = tuple(self.alphabet), np.asarray(self.transitions), np.asarray(self.accepting)
        check_alphabet(alphabet)
        if table.ndim != 2 or table.shape[1] != len(alphabet) or not len(table):
            raise InputError(f"A DFA needs one state or more, each with {len(alphabet)} transitions: one a symbol.")
        last = len(table) - 1
        if table.size and (table.dtype.kind not in "iu" or table.min() < 0 or table.max() > last):
            raise InputError(f"Every transition must lead to a state from 0 to {last}.")
        if accepting.dtype != bool or accepting.shape != (len(table),):
            raise InputError(f"`accepting` must hold True or False for each of the {len(table)} states.")
        if not isinstance(self.start, int | np.integer) or not 0 <= self.start <= last:
            raise InputError(f"The start must be a state from 0 to {last}, not {self.start!r}.")
        table, accepting = np.array(table, np.int32, order="C"), accepting.copy()
        table.flags.writeable = accepting.flags.writeable = False
        vars(self).update(alphabet=alphabet, transitions=table, accepting=accepting, start=int(self.start))

    @classmethod
    def from_arcs(
        cls,
        arcs: Mapping[tuple[Any, str], Hashable],
        start: Hashable,
        accepting: Collection[Hashable],
        alphabet: Iterable[str] | None = None,
    ) -> Self:
        """The minimal DFA for `{(state, symbol): next state}`, with states of any name. A missing arc rejects.

        The alphabet defaults to the symbols that occur, sorted.
        """
        alphabet = tuple(sorted({symbol for _, symbol in arcs}) if alphabet is None else alphabet)
        columns = {symbol: i for i, symbol in enumerate(alphabet)}
        names = dict.fromkeys([start, *(state for state, _ in arcs), *arcs.values(), *accepting])
        numbers = {name: i for i, name in enumerate(names)}
        if len(numbers) * len(alphabet) > MAX_TRANSITIONS:
            raise InputError(
                f"{len(numbers):,} states over {len(alphabet):,} symbols pass the limit of {MAX_TRANSITIONS:,} arcs."
            )
        table = np.full((len(numbers) + 1, len(alphabet)), len(numbers))
        for (state, symbol), target in arcs.items():
            if symbol not in columns:
                raise InputError(f"The symbol {symbol!r} is not in the alphabet {list(alphabet)}.")
            table[numbers[state], columns[symbol]] = numbers[target]
        return cls(alphabet, table, np.isin(np.arange(len(table)), [numbers[name] for name in accepting])).minimised()

    @classmethod
    def from_regex(cls, pattern: str, alphabet: Sequence[str] | None = None) -> Self:
        """The minimal DFA for the strings that `pattern` matches whole, over `alphabet` or the symbols it names."""
        return cls(*regex_table(pattern, alphabet)).minimised()

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        fields = validated(_Saved, saved)
        states = range(len(fields.transitions))
        for state, row in enumerate(fields.transitions):
            if len(row) != len(fields.alphabet):
                raise InputError(f"State {state} has {len(row)} transitions for {len(fields.alphabet)} symbols.")
        if strays := [state for state in fields.accepting if state not in states]:
            raise InputError(f"`accepting` names state {strays[0]}, but there are {len(states)} states.")
        table = np.array(fields.transitions)
        return cls(tuple(fields.alphabet), table, np.isin(states, fields.accepting), fields.start)

    @property
    def states(self) -> int:
        """How many states it has, a rejecting sink included."""
        return len(self.transitions)

    @property
    def dead(self) -> np.ndarray:
        """Which states are rejecting sinks. A minimal DFA has one at most."""
        return ~self.accepting & (self.transitions == np.arange(self.states)[:, None]).all(axis=1)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dfa) and self.key() == other.key()

    def __hash__(self) -> int:
        return hash(self.key())

    def key(self) -> Hashable:
        return self.alphabet, self.start, self.accepting.tobytes(), self.transitions.tobytes()

    def classify(self, sample: Strings) -> np.ndarray:
        sample = as_sample(sample, self.alphabet)
        columns = indices_in(self.alphabet, sample.alphabet)
        ends = tables.end_states(self.transitions, self.start, columns, sample.symbols, sample.bounds)
        return np.append(self.accepting, False)[ends]

    def control_states(self, sample: Sample) -> np.ndarray:
        dfa, states = self.over(sample.alphabet), np.empty(len(sample.symbols), np.int32)
        traffic.control_states(dfa.transitions, dfa.start, sample.symbols, sample.bounds, states)
        return states

    def contexts(self, sample: Sample) -> np.ndarray:
        """Its states. A sink, or a symbol outside the alphabet, has rejected."""
        states = np.insert(self.control_states(sample), sample.bounds[:-1], self.start)
        return np.where(np.append(self.dead, True)[states], -1, states)

    def replay(self, string: Sequence[str]) -> Replay:
        columns, dead = {symbol: i for i, symbol in enumerate(self.alphabet)}, self.dead
        state, failure = self.start, None
        rows: list[tuple[str, ...]] = [(str(state),)]
        for place, symbol in enumerate(string, 1):
            if symbol not in columns:
                failure = f"Symbol {place}, {symbol!r}, is not in the alphabet."
            elif dead[self.transitions[state, columns[symbol]]]:
                failure = f"Symbol {place}, {symbol!r}, cannot come in state {state}."
            if failure:
                return Replay(("state",), rows, failure)
            state = int(self.transitions[state, columns[symbol]])
            rows.append((str(state),))
        failure = None if self.accepting[state] else f"The string ends in state {state}, which does not accept."
        return Replay(("state",), rows, failure)

    def python(self) -> str:
        return _PYTHON

    def regular(self) -> Self:
        return self

    def counters(self) -> CounterAutomaton:
        return _WithoutCounters(self.trimmed())

    def diagram(self) -> Diagram:
        """Without its sinks, unless it starts in one."""
        kept = ~self.dead | (np.arange(self.states) == self.start)
        number = (np.cumsum(kept) - 1).tolist()
        arcs = [Transition(number[p], symbol, number[q]) for p, symbol, q in self._arcs(kept)]
        return Diagram("fa", int(kept.sum()), number[self.start], arcs, [number[state] for state in self._finals])

    def bits(self) -> float:
        """For the table as it stands, so minimise it first."""
        return traffic.table_bits(self.transitions.copy(), self.start)

    def string_bits(self, accepted: Sample, copies: np.ndarray) -> float:
        """As choices among the arcs that can lead to acceptance, with an adaptive code for each state."""
        dfa = self.over(accepted.alphabet)
        options = (~dfa.dead[dfa.transitions]).sum(axis=1) + dfa.accepting
        return traffic.traffic_bits(traffic.arc_counts(dfa.transitions, dfa.start, accepted, copies), options)

    def canonical(self, alphabet: tuple[str, ...]) -> Self:
        return self.over(alphabet).minimised()

    def sizes(self) -> dict[str, int]:
        return {"states": self.states}

    def comparable(self, other: Machine) -> bool:
        return isinstance(other, Dfa)

    def over(self, alphabet: Sequence[str]) -> Self:
        """A DFA over `alphabet` for those of its strings that can be spelt in it. New symbols lead to a new sink."""
        if tuple(alphabet) == self.alphabet:
            return self
        columns = indices_in(self.alphabet, alphabet)
        if (columns >= 0).all():
            return type(self)(tuple(alphabet), self.transitions[:, columns], self.accepting, self.start)
        padded = np.pad(self.transitions, (0, 1), constant_values=self.states)
        return type(self)(tuple(alphabet), padded[:, columns], np.append(self.accepting, False), self.start)

    def trimmed(self) -> Self:
        """Without the unreachable states, and the rest numbered breadth first from the start, in alphabet order."""
        order, numbers = tables.numbered_from(self.transitions, self.start)
        return type(self)(self.alphabet, numbers[self.transitions[order]], self.accepting[order])

    def minimised(self) -> Self:
        """The smallest complete DFA for the same language, numbered as by `trimmed`."""
        classes = tables.equivalence_classes(self.transitions, self.accepting)
        _, members = np.unique(classes, return_index=True)
        table, accepting = classes[self.transitions[members]], self.accepting[members]
        return type(self)(self.alphabet, table, accepting, classes[self.start]).trimmed()

    def counterexample(self, other: "Dfa") -> tuple[str, ...] | None:
        """A shortest string that just one of the two accepts, or None if they accept the same language.

        This is Hopcroft and Karp's test, which visits fewer pairs than the two have states. Run breadth first, it
        skips only pairs that cannot differ sooner than some pair that it has queued.
        """
        alphabet = tuple(dict.fromkeys(self.alphabet + other.alphabet))
        left, right = self.over(alphabet), other.over(alphabet)
        rows = np.vstack([left.transitions, right.transitions + left.states]).tolist()
        accepting = [*left.accepting.tolist(), *right.accepting.tolist()]
        leaders = list(range(len(rows)))

        def leader(state: int) -> int:
            while leaders[state] != state:
                leaders[state] = leaders[leaders[state]]
                state = leaders[state]
            return state

        queue: deque[tuple[int, int, int, str]] = deque([(left.start, right.start + left.states, -1, "")])
        visited: list[tuple[int, str]] = []
        while queue:
            p, q, parent, symbol = queue.popleft()
            if accepting[p] != accepting[q]:
                backwards = []
                while parent >= 0:
                    backwards.append(symbol)
                    parent, symbol = visited[parent]
                return tuple(reversed(backwards))
            if leader(p) != leader(q):
                leaders[leader(p)] = leader(q)
                queue.extend((a, b, len(visited), s) for a, b, s in zip(rows[p], rows[q], alphabet, strict=True))
                visited.append((parent, symbol))
        return None

    def regex(self, limit: int = 80) -> str | None:
        """A regular expression for it, if its symbols are characters and one of at most `limit` characters is found."""
        if not are_characters(self.alphabet):
            return None
        minimal = self.minimised()
        ways = islice(minimal.both_ways(), minimal.states > to_regex.MAX_STATES, None)
        return next(filter(None, (to_regex.short_regex(*way, limit) for way in ways)), None)

    def both_ways(self) -> Iterator[tuple[list[drawing.Arc], list[int], list[int]]]:
        """The live arcs, starts and accepting states of a minimal DFA; then, if few, those for reading backwards.

        A rule about how strings end takes many states forwards, and few backwards.
        """
        yield self._arcs(~self.dead), [self.start], self._finals
        if reverse := to_regex.reversal(self.transitions, self.start, self.accepting):
            backwards = Dfa(self.alphabet, *reverse)
            yield [(q, symbol, p) for p, symbol, q in backwards._arcs(~backwards.dead)], backwards._finals, [0]

    def describe(self) -> str:
        states, symbols = counted(self.states, "state"), counted(len(self.alphabet), "symbol")
        summary, regex = f"DFA with {states} ({self.accepting.sum():,} accepting) over {symbols}", self.regex()
        return summary if regex is None else f"{summary}\nRegular expression: {regex}"

    def notes(self) -> list[str]:
        if self.regex() is not None:
            return []
        if not self.accepting.any():
            return ["It has no regular expression, as it accepts no string."]
        if not are_characters(self.alphabet):
            return ["No regular expression is shown, as its symbols are not single characters. " + _HOW_TO_EXPORT]
        if self.states > to_regex.MAX_STATES:
            return [f"No regular expression is sought above {to_regex.MAX_STATES} states. {_HOW_TO_EXPORT}"]
        return [f"No regular expression of up to 80 characters was found. {_HOW_TO_EXPORT}"]

    def to_json(self) -> dict[str, Any]:
        fields = {"start": self.start, "accepting": self._finals, "transitions": self.transitions.tolist()}
        return {"alphabet": list(self.alphabet), **fields}

    def dot(self) -> str:
        return drawing.dot(self._arcs(np.ones(self.states, bool)), self.start, self._finals)

    def picture(self) -> drawing.Picture:
        shown = ~self.dead
        shown[self.start] = True
        caption = "" if shown.all() else "A symbol without an arc rejects the string."
        return drawing.picture(self._arcs(shown), self.start, self._finals, caption)

    @property
    def _finals(self) -> list[int]:
        return np.flatnonzero(self.accepting).tolist()

    def _arcs(self, into: np.ndarray) -> list[drawing.Arc]:
        """The arcs that lead into the states marked in a mask."""
        kept = into[self.transitions]
        arcs = zip(np.argwhere(kept).tolist(), self.transitions[kept].tolist(), strict=True)
        return [(state, self.alphabet[column], target) for (state, column), target in arcs]


class _WithoutCounters(CounterAutomaton):
    start = ()

    def __init__(self, dfa: Dfa) -> None:
        self._dfa, self._columns = dfa, {symbol: i for i, symbol in enumerate(dfa.alphabet)}

    def moves(self, control: int, counters: Sequence[Integer], symbol: str | None, rectify: Rectify) -> Iterator[Move]:
        if symbol in self._columns:
            yield Move([], int(self._dfa.transitions[control, self._columns[symbol]]), ())
        elif symbol is None and self._dfa.accepting[control]:
            yield Move([], control, ())


def constant_dfa(alphabet: tuple[str, ...], accepts: bool) -> Dfa:
    """One state, which accepts every string or none."""
    return Dfa(alphabet, np.zeros((1, len(alphabet)), np.int32), np.array([accepts]))
