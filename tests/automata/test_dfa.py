import json
import sys
from itertools import product

import numpy as np
import pytest

from evogi.automata import load_acceptor, tables
from evogi.automata.dfa import Dfa
from evogi.errors import InputError
from evogi.kernels import light
from evogi.samples.sample import Sample

EVEN_ONES = Dfa(("0", "1"), np.array([[0, 1], [1, 0]]), np.array([True, False]))


def random_dfa(rng, states, alphabet="ab"):
    table = rng.integers(states, size=(states, len(alphabet)))
    return Dfa(tuple(alphabet), table, rng.random(states) < rng.random(), rng.integers(states))


def walk(dfa, string):
    state = dfa.start
    for symbol in string:
        if symbol not in dfa.alphabet:
            return False
        state = dfa.transitions[state, dfa.alphabet.index(symbol)]
    return bool(dfa.accepting[state])


def strings(alphabet, longest):
    return [string for length in range(longest + 1) for string in product(alphabet, repeat=length)]


def moore_classes(dfa):
    classes = dfa.accepting.astype(int)
    for _ in range(dfa.states):
        classes = np.unique(np.column_stack([classes, classes[dfa.transitions]]), axis=0, return_inverse=True)[1]
    return len(set(classes))


def test_classify_agrees_with_a_plain_walk_and_rejects_foreign_symbols():
    rng, sample = np.random.default_rng(0), Sample.of(strings("cba", 4), alphabet="cba")
    for _ in range(20):
        dfa = random_dfa(rng, 6)
        assert dfa.classify(sample).tolist() == [walk(dfa, string) for string in sample]


def test_accepts_takes_text_or_tokens():
    assert [EVEN_ONES.accepts(string) for string in ("", "0110", "010", ["1", "1"], "2")] == [1, 1, 0, 1, 0]


def test_minimised_is_smallest_equivalent_and_canonical():
    rng = np.random.default_rng(1)
    for _ in range(300):
        dfa = random_dfa(rng, rng.integers(1, 25), "abc"[: rng.integers(4)])
        minimal, order = dfa.minimised(), rng.permutation(dfa.states)
        renamed = np.argsort(order)
        shuffled = Dfa(dfa.alphabet, renamed[dfa.transitions[order]], dfa.accepting[order], renamed[dfa.start])
        assert minimal.states == moore_classes(dfa.trimmed())
        assert minimal.counterexample(dfa) is None
        assert shuffled.minimised() == minimal and hash(shuffled.minimised()) == hash(minimal)


def test_a_long_cycle_minimises_to_its_period():
    states = np.arange(200_000)
    assert Dfa(("a",), np.roll(states, -1)[:, None], states % 50_000 == 0).minimised().states == 50_000


def test_counterexample_is_a_shortest_one_across_alphabets():
    rng, candidates = np.random.default_rng(2), strings("abc", 7)
    sample, lengths = Sample.of(candidates), set()
    for trial in range(300):
        left = random_dfa(rng, 4, "ab" if trial % 3 else "bca")
        table = left.transitions.copy()
        table[rng.integers(4), 0] = rng.integers(4)
        right = Dfa(left.alphabet, table, left.accepting, left.start).over("ba")
        differing, found = np.flatnonzero(left.classify(sample) != right.classify(sample)), left.counterexample(right)
        lengths.add(None if found is None else len(found))
        if found is None:
            assert not len(differing)
        else:
            assert walk(left, found) != walk(right, found) and len(found) == len(candidates[differing[0]])
    assert lengths >= {None, 1, 2, 3}


def test_a_dfa_cannot_be_changed():
    table = np.zeros((1, 1), np.int32)
    dfa = Dfa(("a",), table, np.array([True]))
    table[0, 0] = 5
    assert dfa.accepts("aa")
    with pytest.raises(ValueError, match="read-only"):
        dfa.transitions[0, 0] = 5


def test_the_saved_file_follows_the_contract_and_loads_again(tmp_path):
    (tmp_path / "automaton.json").write_bytes(content := EVEN_ONES.files()["automaton.json"])
    assert json.loads(content) == {
        "format": 1,
        "kind": "dfa",
        "alphabet": ["0", "1"],
        "start": 0,
        "accepting": [0],
        "transitions": [[0, 1], [1, 0]],
    }
    assert load_acceptor(tmp_path / "automaton.json") == EVEN_ONES


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "newer"),
        ({"format": True}, "format"),
        ({"kind": ["dfa"]}, "kind"),
        ({"start": 2}, "start"),
        ({"start": "0"}, "start"),
        ({"accepting": [-1]}, "accepting"),
        ({"accepting": [True]}, "accepting"),
        ({"alphabet": ["0", "0"]}, "distinct"),
        ({"transitions": [[0, 1], [1]]}, "State 1"),
        ({"transitions": [[0, 1], [1, 2]]}, "from 0 to 1"),
        ({"transitions": [[0, 1], [1, 2**32]]}, "from 0 to 1"),
        ({"transitions": [[0, 1], [1, 10**30]]}, "from 0 to 1"),
        ({"transitions": [[0, 1], [1, 0.5]]}, "transitions.1.1"),
        ({"transitions": [], "accepting": []}, "one state or more"),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, change, message):
    path = tmp_path / "automaton.json"
    path.write_text(json.dumps(json.loads(EVEN_ONES.files()["automaton.json"]) | change))
    with pytest.raises(InputError, match=rf"automaton\.json: .*{message}"):
        load_acceptor(path)


@pytest.mark.parametrize("content", [b"", b'{"format": 1', b"[]", b"\xff\x00\xfe", b"[" * 100_000, None], ids=range(6))
def test_a_file_that_is_no_automaton_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "automaton.json").write_bytes(content)
    with pytest.raises(InputError, match=r"automaton\.json"):
        load_acceptor(tmp_path / "automaton.json")


def test_replay_and_contexts_follow_the_table_until_it_rejects():
    dfa, texts = Dfa.from_regex("(ab)*"), ["", "ab", "aba", "abba", "axb"]
    replays = [dfa.replay(text) for text in texts]
    assert ["".join(state for (state,) in replay.rows) for replay in replays] == ["0", "010", "0101", "010", "01"]
    assert [replay.failure for replay in replays] == [
        None,
        None,
        "The string ends in state 1, which does not accept.",
        "Symbol 3, 'b', cannot come in state 0.",
        "Symbol 2, 'x', is not in the alphabet.",
    ]
    assert dfa.contexts(Sample.of(texts)).tolist() == [0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 0, -1, -1, 0, 1, -1, -1]
    assert dfa.contexts(Sample.of(["", "", "a"])).tolist() == [0, 0, 0, 1]


def test_strings_are_classified_abreast_as_they_are_one_by_one(monkeypatch):
    monkeypatch.delitem(sys.modules, "numba", raising=False)
    monkeypatch.setattr(tables, "_MOST_ABREAST", 150)
    monkeypatch.setattr(light, "WITHOUT_NUMBA", np.inf)
    rng = np.random.default_rng(0)
    dfa = Dfa(("a", "b"), rng.integers(0, 7, (7, 2)), np.arange(7) % 2 == 0, 3)
    strings = [[*rng.choice([*"bca"], length, p=[0.49, 0.02, 0.49])] for length in rng.integers(0, 30, 340)]
    assert dfa.classify(strings).tolist() == [dfa.replay(string).failure is None for string in strings]
