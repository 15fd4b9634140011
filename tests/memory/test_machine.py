"""Machines with memory, against an interpreter that keeps whole lists and tries every guess afresh."""

import json
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

import evogi
from evogi.samples.sample import Sample
from evogi_plugins.memory import plain
from evogi_plugins.memory.counting import with_counters
from evogi_plugins.memory.machine import MemoryMachine
from evogi_plugins.memory.running import SURE_LENGTH
from evogi_plugins.memory.unfolding import unfolded

STRINGS = ["".join(string) for length in range(7) for string in product("ab", repeat=length)]
EVERY = Sample.of(STRINGS)
PUSH, POP = {"memory": 0, "push_read": True}, {"memory": 0, "pop": True}
MATCHES, EMPTY = {"memory": 0, "shows_read": True}, {"memory": 0, "shows": [None]}


def machine(kind, *rules, alphabet="ab"):
    return MemoryMachine.from_json({"alphabet": list(alphabet), "memories": [{"type": kind}], "rules": list(rules)})


def mirror(kind, turn):
    return machine(
        kind,
        {"state": 0, "read": ["a", "b"], "actions": [PUSH]},
        {"state": 0, **turn, "target": 1},
        {"state": 1, "read": ["a", "b"], "tests": [MATCHES], "actions": [POP], "target": 1},
        {"state": 1, "on": "end", "tests": [EMPTY]},
        alphabet="#ab",
    )


COPY, PALINDROME = mirror("queue", {"read": ["#"]}), mirror("stack", {"on": "guess"})


def drawn(rng):
    kinds = rng.choices(["counter", "stack", "queue"], k=rng.randint(1, 3))
    memories = [{"type": k, "padding": None if k == "counter" else rng.choice([None, None, "a"])} for k in kinds]
    ons, rules = ["symbol"] * 6 + ["end"] * 2 + ["guess"] * rng.randint(0, 1), []
    for on in rng.choices(ons, k=12):
        tests, actions = [], []
        for memory, kind in enumerate(kinds):
            tops = ["zero", "positive", "negative"] if kind == "counter" else [None, "a", "b"]
            reading = [{"shows_read": True}] * (kind != "counter" and on == "symbol")
            if rng.random() < 0.3:
                tests.append(
                    {"memory": memory} | rng.choice([{"shows": rng.sample(tops, rng.randint(1, 2))}, *reading])
                )
            pushes = [{}, {"push": rng.choice("ab")}, *[{"push_read": True}] * len(reading)]
            does = (
                {"add": rng.randint(-2, 2)} if kind == "counter" else {"pop": rng.random() < 0.4} | rng.choice(pushes)
            )
            actions.append({"memory": memory, "clear": rng.random() < 0.1} | does)
        read = rng.sample("ab", rng.randint(1, 2)) if on == "symbol" else []
        state, target = rng.randrange(2), rng.randrange(2)
        rules.append({"state": state, "on": on, "read": read, "tests": tests, "actions": actions, "target": target})
    return {"alphabet": ["a", "b"], "memories": memories, "rules": rules}


def reference(saved, string):
    def top(memory, contents):
        if memory["type"] == "counter":
            return ["zero", "positive", "negative"][np.sign(contents)]
        return None if set(contents) <= {memory["padding"]} else contents[-1 if memory["type"] == "stack" else 0]

    def run(steps):
        state, held = 0, [0 if memory["type"] == "counter" else "" for memory in saved["memories"]]
        for on, what in [*steps, ("end", "")]:
            tops = list(map(top, saved["memories"], held))
            rules = (
                [what] if on == "guess" else [r for r in saved["rules"] if r["on"] == on and what in r["read"] + [""]]
            )
            rules = [r for r in rules if all(tops[t["memory"]] in t.get("shows", [what]) for t in r["tests"])]
            if not (rule := next((r for r in rules if r["state"] == state), None)):
                return False
            for memory, action in zip(saved["memories"], rule["actions"], strict=True):
                old = held[action["memory"]] * (not action["clear"])
                if memory["type"] == "counter":
                    new = old + action["add"]
                else:
                    new = (old[:-1] if memory["type"] == "stack" else old[1:]) if action["pop"] else old
                    new += what if action.get("push_read") else action.get("push", "")
                held[action["memory"]] = new
            state = rule["target"]
        return True

    steps, guesses = [("symbol", s) for s in string], [rule for rule in saved["rules"] if rule["on"] == "guess"]
    tries = [[*steps[:place], ("guess", rule), *steps[place:]] for place in range(len(steps) + 1) for rule in guesses]
    return any(map(run, tries or [steps]))


def test_the_kernel_the_export_and_the_replay_agree_with_the_reference():
    rng, mixed = Random(0), 0
    for saved in (drawn(rng) for _ in range(40)):
        built, expected = MemoryMachine.from_json(saved), [reference(saved, string) for string in STRINGS]
        assert built.classify(EVERY).tolist() == expected
        assert [plain.runs_through(built.to_json(), list(string)) for string in STRINGS] == expected
        assert [built.replay(string).failure is None for string in STRINGS[::9]] == expected[::9]
        assert MemoryMachine(with_counters(built.design)).classify(EVERY).tolist() == expected
        assert len(built.control_states(EVERY)) == len(EVERY.symbols)
        mixed += len(set(expected)) == 2
    assert mixed >= 20


@pytest.mark.parametrize("built", [COPY, PALINDROME])
def test_the_strings_bits_are_those_of_a_code(built):
    strings = Sample.of(["".join(each) for length in range(6) for each in product("#ab", repeat=length)])
    accepted = strings.take(built.classify(strings))
    shares = [2 ** -built.string_bits(accepted.take([row]), np.ones(1, int)) for row in range(len(accepted))]
    assert 0.1 < sum(shares) <= 1


def test_a_million_symbols():
    word = np.random.default_rng(0).integers(1, 3, 500_000)
    for built, second in ((COPY, [0, *word]), (PALINDROME, word[::-1])):
        symbols = np.concatenate([word, second, word, second[:-1], [3 - second[-1]]])
        sample = Sample(built.alphabet, symbols, np.arange(3) * len(symbols) // 2, np.ones(2))
        assert built.classify(sample).tolist() == [True, False]


@pytest.mark.slow
def test_too_many_guesses_are_refused():
    assert not PALINDROME.accepts("a" * (SURE_LENGTH - 1))
    with pytest.raises(evogi.InputError, match=r"200,001 symbols .* up to 20,000"):
        PALINDROME.accepts("a" * 200_001)


def test_it_is_put_in_words_and_says_where_and_why_a_string_fails():
    assert COPY.describe().splitlines() == [
        "Machine with 2 states and 1 queue, which allows only this:",
        "  state 0  on a or b: push it on queue",
        "           on ‘#’: go to 1",
        "  state 1  on a or b, if queue shows it: pop queue",
        "           at the end, if queue is empty: accept",
    ]
    columns, rows, failure = COPY.replay("ab#aa")
    assert (columns, [row[2] for row in rows]) == (("symbol", "state", "queue"), ["", "a", "a b", "a b", "b"])
    assert failure == "It fails at symbol 5, a: in state 1, while queue shows b, only b may come."
    assert "the end: in state 1, while queue shows a, only a" in COPY.replay("a#").failure
    assert "symbol 2, z: in state 0 only ‘#’, a or b may come" in COPY.replay("az").failure
    assert "The best, after 2 symbols, fails at symbol 5" in PALINDROME.replay("abbab").failure


def test_contexts_end_where_it_rejects():
    contexts = COPY.contexts(Sample.of(["a#a", "a#bb", "az#"]))
    assert contexts[0] == contexts[1] == contexts[4] == contexts[10] != contexts[2] == contexts[6] != contexts[3]
    assert np.flatnonzero(contexts < 0).tolist() == [7, 8, 11, 12]


def test_a_stack_that_only_counts_becomes_a_counter():
    brackets = machine(
        "stack",
        {"state": 0, "read": ["a"], "actions": [PUSH]},
        {"state": 0, "read": ["b"], "actions": [POP]},
        {"state": 0, "on": "end", "tests": [EMPTY]},
    )
    counting = MemoryMachine(with_counters(brackets.design))
    assert [memory.type for memory in counting.design.memories] == ["counter"]
    assert counting.classify(EVERY).tolist() == brackets.classify(EVERY).tolist()
    assert with_counters(COPY.design) == COPY.design


def test_a_memory_that_serves_as_a_flag_unfolds_to_a_dfa():
    ends_in_a = machine(
        "stack",
        {"state": 0, "read": ["a", "b"], "actions": [PUSH]},
        {"state": 0, "on": "end", "tests": [{"memory": 0, "shows": ["a"]}]},
    )
    assert unfolded(ends_in_a.design).states == 2
    assert unfolded(ends_in_a.design).classify(EVERY).tolist() == [string.endswith("a") for string in STRINGS]
    assert unfolded(COPY.design) is None and unfolded(PALINDROME.design) is None


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"read": ["z"]}, "rule 0 must read symbols of the alphabet"),
        ({"read": ["a", "a", "a"]}, "rule 0 reads a symbol twice"),
        ({"target": 10**9}, "rules.0.target"),
        ({"actions": [{"memory": 1, "pop": True}]}, "one that is not there"),
        ({"actions": [PUSH, PUSH]}, "names a memory twice"),
        ({"actions": [{"memory": 0, "add": 1}]}, "cannot do"),
        ({"actions": [{"memory": 0, "push": "z"}]}, "cannot do"),
        ({"tests": [{"memory": 0, "shows": ["zero"]}]}, "cannot show"),
        ({"tests": [{"memory": -1, "shows": [None]}]}, "rules.0.tests.0.memory"),
        ({"action": []}, "rules.0.action"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(cli, change, cause):
    saved = json.loads(COPY.files()["automaton.json"])
    saved["rules"][0] |= change
    Path("machine.json").write_text(json.dumps(saved))
    status, _, err = cli("predict", "machine.json", "a#a")
    assert status == 2 and cause in " ".join(err.split()) and "``" not in err
