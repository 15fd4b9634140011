"""A DFA whose arcs carry classes of characters, and which is described by its expression."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.traffic import arc_counts
from evogi.errors import InputError, printable
from evogi.machines import Machine, drawing
from evogi.machines.base import Replay
from evogi.samples.sample import POSITIVE, Sample
from evogi.samples.strings import Strings
from evogi_plugins.patterns import expression
from evogi_plugins.patterns.choosing import adaptive_bits, digit_bits, member_bits
from evogi_plugins.patterns.classes import DIGITS, written
from evogi_plugins.patterns.doubts import company, has_copies, has_hidden_order, texts, widened
from evogi_plugins.patterns.expression import Item, Items
from evogi_plugins.patterns.positions import SINK, compiled
from evogi_plugins.patterns.suspects import RARE, tightenings

_MOST_TIGHTENINGS = 150

_PYTHON = """
ARCS = {(source, symbol): target for source, members, target in MACHINE["arcs"] for symbol in members}


def accepts(symbols):
    state = 0
    for symbol in symbols:
        state = ARCS.get((state, symbol))
    return state in MACHINE["accepting"]
"""


class Pattern(Machine):
    """Its alphabet holds every member of its classes, so it accepts some that its sample never showed."""

    kind: ClassVar[str] = "pattern"

    def __init__(self, items: Items, alphabet: Iterable[str] = ()) -> None:
        self.items, self.alphabet = items, tuple(sorted(expression.members(items).union(alphabet)))
        self._compiled = compiled(items, self.alphabet)
        self._dfa = self._compiled.dfa.minimised()

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        """The items define it. What else the file says must follow from them."""
        alphabet = saved.get("alphabet")
        if not isinstance(alphabet, list) or not all(isinstance(s, str) and len(s) == 1 for s in alphabet):
            raise InputError("`alphabet` must be a list of single characters.")
        pattern = cls(expression.from_json(saved.get("items")), alphabet)
        for name, value in pattern.to_json().items():
            if name not in ("alphabet", "items") and saved.get(name, value) != value:
                raise InputError(f"`{name}` is not that of the `items`. Remove it, or put it right.")
        return pattern

    def to_json(self) -> dict[str, Any]:
        arcs = [[source, "".join(members), target] for (source, target), members in self._arcs.items()]
        own = {"alphabet": list(self.alphabet), "pattern": self.text, "items": expression.to_json(self.items)}
        return own | {"arcs": arcs, "accepting": self._finals}

    @property
    def text(self) -> str:
        return expression.text(self.items, exact=False)

    def describe(self) -> str:
        return f"Pattern: {printable(self.text)}"

    def classify(self, sample: Strings) -> np.ndarray:
        return self._dfa.classify(sample)

    def replay(self, string: Sequence[str]) -> Replay:
        columns, rows, failure = self._dfa.replay(string)
        state = int(rows[-1][0])
        ahead = sorted(symbol for (source, _), members in self._arcs.items() if source == state for symbol in members)
        expected = [written(frozenset(ahead), r"\d")] if ahead else []
        expected += ["the end"] * bool(self._dfa.accepting[state])
        return Replay(columns, rows, failure and f"{failure} Expected: {' or '.join(expected)}.")

    def control_states(self, sample: Sample) -> np.ndarray:
        """The item that it is in. How often that has been repeated is a count, as of a machine with memory."""
        dfa, places, _ = self._compiled
        return np.append(places, places[SINK])[dfa.control_states(sample)]  # A foreign symbol leads to a new sink.

    def contexts(self, sample: Sample) -> np.ndarray:
        return self._dfa.contexts(sample)

    def bits(self) -> float:
        return expression.bits(self.items)

    def string_bits(self, accepted: Sample, copies: np.ndarray) -> float:
        """In each state the choice of an arc, or of the end; and then that of a member of the arc's class."""
        bits, arcs = self.traffic(accepted, copies)
        pairs = self._digit_pairs(accepted, copies)
        for (source, _), (members, counts) in zip(self._arcs, arcs, strict=True):
            is_digit = source in pairs and set(members) == DIGITS
            bits += digit_bits(pairs[source]) if is_digit else member_bits(counts, len(members))
        return bits

    def _digit_pairs(self, accepted: Sample, copies: np.ndarray) -> dict[int, np.ndarray]:
        """How often each digit follows each digit, or in row 10 anything else, in each state that is on no loop.

        On a loop, such pairs would be a language of their own, which the pattern must not pass for.
        """
        if not (states := self._digit_states):
            return {}
        values = np.array([int(s) if s in DIGITS else 10 for s in accepted.alphabet], np.int64)[accepted.symbols]
        before, sources = np.roll(values, 1), np.roll(self._dfa.control_states(accepted), 1)
        firsts = accepted.bounds[:-1][accepted.lengths > 0]
        before[firsts], sources[firsts] = 10, 0
        codes, size = (sources * 11 + before) * 11 + values, self._dfa.states * 11 * 11
        pairs = np.bincount(codes, np.repeat(copies, accepted.lengths), size).astype(np.int64).reshape(-1, 11, 11)
        return {state: pairs[state, :, :10] for state in states}

    @cached_property
    def _digit_states(self) -> list[int]:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        arcs = np.array(list(self._arcs), np.int32).reshape(-1, 2).T
        graph = csr_array((np.ones(arcs.shape[1]), tuple(arcs)), (self._dfa.states,) * 2)
        loops = connected_components(graph, connection="strong")[1]
        return [p for (p, q), members in self._arcs.items() if set(members) == DIGITS and loops[p] != loops[q]]

    def traffic(self, accepted: Sample, copies: np.ndarray) -> tuple[float, list[tuple[list[str], list[int]]]]:
        """The bits for the choices of arcs; and each arc's members, with how often each is taken."""
        counts = arc_counts(self._dfa.transitions, 0, accepted.over(self.alphabet)[0], copies).tolist()
        columns = {symbol: column for column, symbol in enumerate(self.alphabet)}
        arcs, choices = [], defaultdict(list, {state: [counts[state][-1]] for state in self._finals})
        for (source, _), members in self._arcs.items():
            arcs.append((members, [counts[source][columns[symbol]] for symbol in members]))
            choices[source].append(sum(arcs[-1][1]))
        return sum(adaptive_bits(taken, len(taken)) for taken in choices.values()), arcs

    def seldom_needed(self, strings: Sample, copies: np.ndarray, few: int) -> Iterator[tuple[Item, np.ndarray]]:
        """Each item that allows something for only so `few` of these strings, and their rows."""
        verdicts = self.classify(strings)
        for item, tighter in islice(tightenings(self.items), _MOST_TIGHTENINGS):
            lost = np.flatnonzero(verdicts & ~compiled(tighter, self.alphabet).dfa.classify(strings))
            if 0 < copies[lost].sum() <= few:
                yield item, lost

    def widened(self) -> Self:
        """With no limits to the counts that vary."""
        try:
            return type(self)(widened(self.items), self.alphabet)
        except InputError:  # Its DFA is too large.
            return self

    def doubts(self, sample: Sample) -> list[str]:
        lawful = sample.take(sample.labels == POSITIVE)
        verdicts, found = self.classify(lawful), []
        accepted, rejected = lawful.take(verdicts), lawful.take(~verdicts)
        for item, rows in islice(self.seldom_needed(accepted, np.ones(len(accepted), np.int64), RARE), 1):
            part, shown = expression.text((item,), exact=False), (repr("".join(accepted.string(row))) for row in rows)
            found.append(
                f"Some of what {printable(part)} allows is shown only by {' and '.join(shown)}. "
                "That may be a slip, or a sign of more that the sample lacks."
            )
        if self.widened().classify(rejected).any():
            found.append("Some strings that it rejects are only longer or shorter, in a part whose length varies.")
        elif (alike := max(company(texts(rejected), texts(accepted)), default=0)) > RARE:
            found.append(f"{alike:,} strings that it rejects are shaped alike, and may follow a rare rule.")
        if has_hidden_order(accepted, self.control_states(accepted)):
            found.append("Where it allows digits, letters or marks alike, the sample has them in some order.")
        if has_copies(accepted):
            found.append("One place always repeats another, which a pattern cannot require.")
        return found

    def notes(self) -> list[str]:
        numbers = any(item.atom == DIGITS for item in expression.walk(self.items))
        return [r"\d is any of 0 to 9: the values of numbers, and check digits, are not checked."] * numbers

    def canonical(self, alphabet: tuple[str, ...]) -> Self:
        return self if set(alphabet) <= set(self.alphabet) else type(self)(self.items, alphabet)

    def key(self) -> Hashable:
        """Its language."""
        return self.kind, tuple((*pair, *members) for pair, members in self._arcs.items()), tuple(self._finals)

    def sizes(self) -> dict[str, int]:
        return self._dfa.sizes()

    def regular(self) -> Dfa:
        return self._dfa

    def expression(self) -> str | None:
        """None if a repeated group could match in several ways, on which `re` might take exponential time."""
        loops = any(isinstance(item.atom, tuple) and item.most != 1 for item in expression.walk(self.items))
        return None if loops and not self._compiled.deterministic else expression.text(self.items, exact=True)

    def python(self) -> str:
        return _PYTHON

    def comparable(self, other: Machine) -> bool:
        return other.regular() is not None

    def counterexample(self, other: Any) -> tuple[str, ...] | None:
        return self._dfa.counterexample(other.regular())

    def dot(self) -> str:
        return drawing.dot(self._labelled(), 0, self._finals)

    def picture(self) -> drawing.Picture:
        return drawing.picture(self._labelled(), 0, self._finals, "A symbol without an arc rejects the string.")

    def _labelled(self) -> list[drawing.Arc]:
        labels = (each[0] if len(each) == 1 else written(frozenset(each), r"\d") for each in self._arcs.values())
        return [(source, label, target) for (source, target), label in zip(self._arcs, labels, strict=True)]

    @property
    def _finals(self) -> list[int]:
        return np.flatnonzero(self._dfa.accepting).tolist()

    @cached_property
    def _arcs(self) -> dict[tuple[int, int], list[str]]:
        """The members of the class that leads from one state to another, but for those into the sink."""
        arcs, table = defaultdict(list), self._dfa.transitions
        for state, column in np.argwhere(~self._dfa.dead[table]).tolist():
            arcs[state, int(table[state, column])].append(self.alphabet[column])
        return dict(arcs)
