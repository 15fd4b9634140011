"""Ways through a DFA, for testing each of its arcs as Chow's W-method does (1978), but at random."""

from collections import deque

from evogi.automata.dfa import Dfa
from evogi.queries.fuzzing import Fuzzer
from evogi.queries.spelling import Word

_DETOUR = 0.7
"""The chance that a route goes back by one more random arc, before it takes the shortest way from the start."""


class Routes:
    """For a DFA in which every state can be reached."""

    def __init__(self, dfa: Dfa, fuzzer: Fuzzer) -> None:
        self._table, self._start, self._fuzzer = dfa.transitions.tolist(), dfa.start, fuzzer
        self._arrivals: list[list[tuple[int, Word]]] = [[] for _ in self._table]
        self._access, queue = {dfa.start: ""}, deque([dfa.start])
        while queue:
            state = queue.popleft()
            for letter, target in zip(fuzzer.letters, self._table[state], strict=True):
                self._arrivals[target].append((state, letter))
                if target not in self._access:
                    self._access[target] = self._access[state] + letter
                    queue.append(target)
        self._endings = {state: "" for state, accepts in enumerate(dfa.accepting) if accepts}
        """For each state that has one, a shortest way to acceptance."""
        queue.extend(self._endings)
        while queue:
            state = queue.popleft()
            for source, letter in self._arrivals[state]:
                if source not in self._endings:
                    self._endings[source] = letter + self._endings[state]
                    queue.append(source)
        self._any_ending = list(self._endings.values()) or [""]

    def arc_test(self) -> Word:
        """Through a random arc and a few more symbols, and then an ending that suits this state or another."""
        fuzzer, rng = self._fuzzer, self._fuzzer.rng
        word = self._route(rng.randrange(len(self._table))) + fuzzer.uniform(rng.choice([1, 1, 1, 2, 2, 3, 4, 6]))
        own = self._endings.get(self._state(word)) if rng.random() < 0.4 else None
        return word + (rng.choice([*rng.choices(self._any_ending, k=2), ""]) if own is None else own)

    def rerouted(self, word: Word) -> Word:
        """With a prefix replaced by another that leads to the same state. An error of the DFA after it stays one."""
        cut = self._fuzzer.rng.randint(0, len(word))
        return self._route(self._state(word[:cut])) + word[cut:]

    def _route(self, state: int) -> Word:
        rng, tail = self._fuzzer.rng, ""
        while self._arrivals[state] and rng.random() < _DETOUR:
            state, letter = rng.choice(self._arrivals[state])
            tail = letter + tail
        return self._access[state] + tail

    def _state(self, word: Word) -> int:
        state = self._start
        for letter in word:
            state = self._table[state][ord(letter)]
        return state
