"""AALpy's active learners behind the same function and budget as evogi, at their best.

AALpy's own oracles ask about every prefix of a test. This one asks about whole strings, and each only once.
"""

from collections.abc import Callable
from contextlib import suppress
from random import Random

import aalpy

from evogi.automata.dfa import Dfa

TESTS, LONGEST_TEST, MOST_STATES = 2000, 32, 400
LEARNERS = {"L*": aalpy.run_Lstar, "KV": aalpy.run_KV}


class Spent(Exception):
    pass


class Function(aalpy.SUL):
    def __init__(self, function: Callable[[str], bool], budget: int) -> None:
        super().__init__()
        self.function, self.budget, self.answers = function, budget, {}

    def query(self, word):
        """The learners read only the last output."""
        if (text := "".join(word)) not in self.answers:
            if len(self.answers) == self.budget:
                raise Spent
            self.answers[text] = bool(self.function(text))
        return [self.answers[text]]

    pre = post = step = None


class RandomTests(aalpy.Oracle):
    """Half by the random W-method, and half random strings."""

    def __init__(self, alphabet: str, function: Function, seed: int) -> None:
        super().__init__(list(alphabet), function)
        self.rng, self.last = Random(seed), None

    def find_cex(self, hypothesis):
        rng, states = self.rng, hypothesis.states
        arcs = {(state.state_id, a): target.state_id for state in states for a, target in state.transitions.items()}
        accepting = [state.state_id for state in states if state.is_accepting]
        self.last = Dfa.from_arcs(arcs, hypothesis.initial_state.state_id, accepting, self.alphabet)
        if len(states) > MOST_STATES:
            raise Spent
        endings = hypothesis.characterization_set or [(), *((symbol,) for symbol in self.alphabet)]
        for test in range(TESTS):
            word = tuple(rng.choices(self.alphabet, k=rng.randint(1, LONGEST_TEST if test % 2 else 6)))
            word = word if test % 2 else (*rng.choice(states).prefix, *word, *rng.choice(endings))
            if hypothesis.execute_sequence(hypothesis.initial_state, word)[-1] != self.sul.query(word)[-1]:
                return word
        return None


def learn(name: str, function: Callable[[str], bool], alphabet: str, budget: int, seed: int) -> tuple[Dfa, int]:
    """The last hypothesis, and the queries that were asked."""
    box = Function(function, budget)
    oracle, closing = RandomTests(alphabet, box, seed), {"all_prefixes_in_obs_table": False} if name == "L*" else {}
    with suppress(Spent):
        LEARNERS[name](list(alphabet), box, oracle, "dfa", cache_and_non_det_check=False, print_level=0, **closing)
    return oracle.last, len(box.answers)
