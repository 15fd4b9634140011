"""A test of the leading machine against the box, which also gathers strings to learn from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.machines import Machine
from evogi.queries.asking import Asker, Purpose
from evogi.queries.fuzzing import Fuzzer
from evogi.queries.members import members, verdicts
from evogi.queries.routes import Routes
from evogi.queries.spelling import Word

SCARCE = 60
"""While the rarer answer has been given to fewer strings than this, most queries go to finding more."""

_TRIES = 4
"""Strings are drawn for each that is wanted, since some have been asked."""
_SHARES = {"random": 0.07, "skewed": 0.05, "members": 0.12, "near": 0.14, "longer": 0.15, "arcs": 0.12, "rivals": 0.06}
_SEARCH_SHARES = {"shortest": 0.06, "shaped": 0.03, "variants": 0.1}
_SPARSE_SHARES = {"shortest": 0.1, "shaped": 0.05, "variants": 0.35}
_SCARCE_SHARES = {"shortest": 0.35, "shaped": 0.1, "variants": 0.2}
_FOLLOWING = 0.12
"""Of a test's queries. `_SHARES` shrink to leave room for the search, and for following up the machine's errors."""
_GENERATIONS, _PROBES, _SHRINKINGS, _MOST_KNOWN = 3, 3, 12, 3000
_TIMES_LONGER = 8


@dataclass(frozen=True, kw_only=True)
class Examination:
    asker: Asker
    fuzzer: Fuzzer
    machine: Machine
    rivals: Sequence[Machine]
    accepted: Sequence[Word]
    rare: Sequence[Word]
    """The strings with the rarer answer. Here and in `accepted`, only those that are learned from."""
    examples: Sequence[Word]
    """The user's. Among stray answers they may be the only strings worth varying."""
    errors: Sequence[Word]
    """The strings on which the machine is known to differ from the box."""
    horizon: int
    """The longest string that is drawn to be learned from."""
    sparse: bool
    """Whether random strings seldom get the rarer answer."""
    reach: int
    """The longest that has been learned from."""

    def run(self, *, last: bool) -> None:
        """Spend the asker's room. The `last` test leaves none of it."""
        size, scarce = self.asker.room, len(self.rare) < SCARCE and not last
        searching = _SCARCE_SHARES if scarce else _SPARSE_SHARES if self.sparse else _SEARCH_SHARES
        testing = size * (1 - _FOLLOWING - sum(searching.values())) / sum(_SHARES.values())
        answers = self._test({name: share * testing for name, share in _SHARES.items()})
        answers |= self._search({name: share * size for name, share in searching.items()})
        fresh = self._errors_among(answers)
        self._follow_up(fresh, 0.7 * self.asker.room)
        self._shrink([*fresh, *self.errors])
        if last:
            self._test({name: share * self.asker.room / sum(_SHARES.values()) for name, share in _SHARES.items()})

    def _test(self, wanted: dict[str, float]) -> dict[Word, bool]:
        offer, fuzzer, lengths = self.asker.offer, self.fuzzer, self._lengths
        own = self._members(self.machine, lengths, wanted["members"])
        answers = offer(self._blind(fuzzer.uniform, lengths, wanted["random"]), Purpose.RANDOM, wanted["random"])
        answers |= offer(self._blind(fuzzer.skewed, lengths, wanted["skewed"]), Purpose.SKEWED, wanted["skewed"])
        answers |= offer(own, Purpose.MEMBER, wanted["members"])
        answers |= offer(self._within(self._near(own, wanted["near"])), Purpose.NEAR_MISS, wanted["near"])
        answers |= self._test_longer(wanted["longer"])
        if self._routes:
            answers |= offer(self._within(_drawn(self._routes.arc_test, wanted["arcs"])), Purpose.ARC, wanted["arcs"])
        for rival in self.rivals:
            share = wanted["rivals"] / len(self.rivals)
            answers |= offer(self._disputed(rival, own, share), Purpose.RIVALRY, share)
        return answers

    def _test_longer(self, wanted: float) -> dict[Word, bool]:
        """Random ones, the machine's own and their near misses; and accepted ones pumped, which it may have missed."""
        fuzzer, shortest, each = self.fuzzer, max(self.reach, self.horizon) + 1, wanted / 5
        if not (lengths := range(shortest, min(_TIMES_LONGER * self.horizon + 1, self.asker.lengths.stop))):
            return {}
        own = self._members(self.machine, lengths, each)
        sources = [self._blind(draw, lengths, each) for draw in (fuzzer.uniform, fuzzer.skewed)]
        sources += [iter(own), self._near(own, each)]
        if parents := self.rare or self.accepted:
            parent = fuzzer.by_length(parents)
            sources.append(_drawn(lambda: fuzzer.pumped(parent(), fuzzer.rng.choice(lengths)), each))
        answers: dict[Word, bool] = {}
        for source in sources:
            answers |= self.asker.offer((word for word in source if len(word) in lengths), Purpose.LONGER, each)
        return answers

    def _search(self, wanted: dict[str, float]) -> dict[Word, bool]:
        """Among the shortest strings, those of simple shapes, and variants of those with the rare answer."""
        offer, fuzzer = self.asker.offer, self.fuzzer
        rare_answer = not self.rare or not self.accepted or self.rare[0] == self.accepted[0]
        shortest = wanted["shortest"] + wanted["variants"] * (not self.rare)
        answers = offer(fuzzer.shortest(self._lengths, self.asker.is_new), Purpose.SURVEY, shortest)
        answers |= offer(
            _drawn(lambda: fuzzer.shaped(self.horizon), wanted["shaped"]), Purpose.SURVEY, wanted["shaped"]
        )
        for generation in range(_GENERATIONS):
            parents = [*self.rare, *(word for word, answer in answers.items() if answer == rare_answer)]
            if parents := parents if generation or not self.examples else list(self.examples):
                answers |= self._vary(fuzzer.by_length(parents), wanted["variants"] / _GENERATIONS)
        return answers

    def _vary(self, parent: Callable[[], Word], wanted: float) -> dict[Word, bool]:
        children = _drawn(lambda: self.fuzzer.varied(parent(), parent()), wanted)
        return self.asker.offer(self._within(children), Purpose.VARIANT, wanted)

    def _disputed(self, rival: Machine, own: list[Word], wanted: float) -> list[Word]:
        """Strings that just one of the two machines accepts."""
        pool = own[: int(_TRIES * wanted)] + self._members(rival, self._lengths, wanted)
        if self.machine.comparable(rival) and (shortest := self.machine.counterexample(rival)) is not None:
            pool.insert(0, self.asker.spelling.word(shortest))

        def disputed(words: list[Word]) -> list[Word]:
            return list(compress(words, verdicts(self.machine, words) != verdicts(rival, words)))

        found = disputed(pool)
        found += disputed([*map(self._probe, self.fuzzer.rng.choices(found, k=int(_TRIES * wanted)))]) if found else []
        return list(self._within(iter(found)))

    def _follow_up(self, fresh: list[Word], wanted: float) -> None:
        """Ask about the neighbours of errors. A wrong rule breeds more errors there, and a stray answer does not."""
        rng, stop = self.fuzzer.rng, self.asker.room - wanted
        suspects = rng.sample(fresh, len(fresh)) + rng.sample(self.errors, min(len(self.errors), int(wanted)))
        suspects, probes = suspects[: int(wanted / 2 / _PROBES) + 1], _PROBES + max(0, 30 // max(len(suspects), 1))
        while suspects and self.asker.room > stop:
            neighbours = (self._probe(word) for _ in range(probes) for word in suspects)
            suspects = self._errors_among(self.asker.offer(neighbours, Purpose.FOLLOW_UP, self.asker.room - stop))
            probes = _PROBES + 1

    def _shrink(self, errors: list[Word]) -> None:
        """Look for a shorter error than the shortest, by cutting that down and among the shortest strings."""
        if not errors:
            return
        shortest, each = min(errors, key=len), self.asker.room / _SHRINKINGS
        for _ in range(_SHRINKINGS // 2):
            cuts = _drawn(lambda word=shortest: self.fuzzer.shortened(word), each)  # type: ignore[misc]
            shortest = min([shortest, *self._errors_among(self.asker.offer(cuts, Purpose.FOLLOW_UP, each))], key=len)
        shorter = range(self.asker.lengths.start, min(len(shortest), self.horizon + 1))
        self.asker.offer(self.fuzzer.shortest(shorter, self.asker.is_new), Purpose.SURVEY, each * _SHRINKINGS / 2)

    def _probe(self, word: Word) -> Word:
        manner = self.fuzzer.rng.random()
        if self._routes and manner < 0.5:
            return self._routes.rerouted(word)
        return self.fuzzer.shortened(word) if manner < 0.7 else self.fuzzer.varied(word, word)

    def _blind(self, draw: Callable[[int], Word], lengths: range, wanted: float) -> Iterator[Word]:
        return _drawn(lambda: draw(self.fuzzer.rng.choice(lengths)), wanted)

    def _near(self, own: list[Word], wanted: float) -> Iterator[Word]:
        words = own or self.rare
        return _drawn(lambda: self.fuzzer.edited(self.fuzzer.rng.choice(words)), wanted * bool(words))

    def _members(self, machine: Machine, lengths: range, wanted: float) -> list[Word]:
        known = self.fuzzer.rng.sample(self.accepted, min(len(self.accepted), _MOST_KNOWN))
        return members(machine, known, lengths, int(2 * wanted) + 1, self.fuzzer)

    def _errors_among(self, answers: dict[Word, bool]) -> list[Word]:
        return list(compress(answers, verdicts(self.machine, list(answers)) != np.array([*answers.values()], np.bool_)))

    def _within(self, words: Iterator[Word]) -> Iterator[Word]:
        return (word for word in words if len(word) <= self.horizon)

    @property
    def _lengths(self) -> range:
        return range(self.asker.lengths.start, self.horizon + 1)

    @cached_property
    def _routes(self) -> Routes | None:
        dfa = self.machine.regular()
        return Routes(dfa.canonical(self.machine.alphabet), self.fuzzer) if isinstance(dfa, Dfa) else None


def _drawn(draw: Callable[[], Word], wanted: float) -> Iterator[Word]:
    return (draw() for _ in range(int(_TRIES * wanted) + bool(wanted)))
