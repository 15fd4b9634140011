"""The grammar value, against the definition of a derivation."""

import json
from itertools import product

import numpy as np
import pytest

from evogi.automata import load_acceptor
from evogi.automata.grammar import MAX_SIZE, Grammar
from evogi.automata.grammar_file import read_grammar
from evogi.automata.members import Members
from evogi.errors import InputError
from evogi.samples import Sample

LONGEST = 6
STRINGS = ["".join(letters) for n in range(LONGEST + 1) for letters in product("ab", repeat=n)]


def random_grammar(seed):
    """Often with empty rules, cycles, left recursion and nonterminals that derive nothing."""
    rng = np.random.default_rng(seed)
    rules = [(rng.choice([*"SSXY"]), rng.choice([*"aabbSXY"], rng.integers(4))) for _ in range(rng.integers(2, 9))]
    return Grammar.of("ab", "SXY", rules)


def language(grammar):
    """Its strings up to LONGEST, as the least fixed point of the rules."""
    strings = {symbol: {symbol} if symbol in grammar.alphabet else set() for symbol in grammar.symbols}
    while True:
        before = sum(map(len, strings.values()))
        for left, right in grammar.productions:
            made = {""}
            for symbol in right:
                made = {head + tail for head in made for tail in strings[symbol] if len(head + tail) <= LONGEST}
            strings[left] |= made
        if sum(map(len, strings.values())) == before:
            return strings[grammar.nonterminals[0]]


def test_the_parser_and_the_generator_agree_with_the_definition():
    sample, sizes = Sample.of(STRINGS, alphabet="ab"), set()
    for seed in range(200):
        grammar = random_grammar(seed)
        expected, members = language(grammar), Members(grammar, LONGEST)
        sizes.add(len(expected))
        assert grammar.classify(sample).tolist() == [string in expected for string in STRINGS], grammar.text()
        assert language(grammar.trimmed()) == expected
        assert members.lengths.tolist() == sorted(set(map(len, expected)))
        drawn = members.draw(np.repeat(members.lengths, 5), np.random.default_rng(seed))
        assert set(map("".join, drawn)) <= expected
        assert list(map(len, drawn)) == np.repeat(members.lengths, 5).tolist()
        assert not expected or grammar.shortest[grammar.start] == min(map(len, expected))
    assert {0, 1, len(STRINGS)} <= sizes


def test_a_viable_prefix_is_one_that_a_member_begins_with():
    grammar = Grammar.of("ab", "SX", [("S", "aSb"), ("S", "ab"), ("S", "bX"), ("X", "bX")])
    assert grammar.viable(Sample.of(["", "aab", "abb", "aaba", "bb"])).tolist() == [0, 3, 2, 3, 0]


def test_long_strings_and_foreign_symbols():
    grammar = Grammar.of("ab", "S", [("S", "aSb"), ("S", "")])
    assert grammar.accepts("a" * 50_000 + "b" * 50_000)
    assert not grammar.accepts("a" * 50_000 + "b" * 49_999)
    assert not grammar.accepts("aSb")


def test_a_budget_stops_an_ambiguous_parse():
    grammar, sample = Grammar.of("a", "S", [("S", "SS"), ("S", "a")]), Sample.of(["a" * 30] * 10)
    assert grammar.classify(sample, 10**6).all()
    with pytest.raises(InputError, match="10 strings of up to 30 symbols passes the limit of 20,000 steps"):
        grammar.classify(sample, 20_000)


@pytest.mark.parametrize(
    "alphabet", ["ab", "#;", "|ε", "A ", "\"'", "\\\x1b", "<>", "*(", "->", ["if", "a\\\"'\n"], ["<b>", "</svg>&amp;"]]
)
def test_both_saved_forms_read_back(alphabet, tmp_path):
    a, b = alphabet = sorted(alphabet)
    grammar = Grammar.of(alphabet, "SX", [("S", []), ("S", [a, "X", b]), ("X", [b, a]), ("X", ["S", "X", a])])
    for name, content in grammar.files().items():
        (tmp_path / name).write_bytes(content)
    assert load_acceptor(tmp_path / "automaton.json") == grammar
    assert read_grammar(tmp_path / "grammar.txt") == grammar
    assert (tmp_path / "automaton.svg").read_text().count("</svg>") == 1
    assert grammar.describe().replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rules": [{"left": "a", "right": []}]}, "rewrite a nonterminal"),
        ({"rules": [{"left": "S", "right": ["T"]}]}, "'T', which is no symbol"),
        ({"rules": [{"left": "S", "right": "a"}]}, "rules.0.right"),
        ({"rules": [{"left": "S", "right": ["a"] * MAX_SIZE}]}, "the limit is 5,000"),
        ({"nonterminals": []}, "needs a start symbol"),
        ({"nonterminals": ["a"]}, "must be distinct"),
    ],
)
def test_a_damaged_automaton_json_is_refused(change, message, tmp_path):
    saved = {"format": 1, "kind": "grammar", "alphabet": ["a"], "nonterminals": ["S"], "rules": []}
    (tmp_path / "automaton.json").write_text(json.dumps(saved | change))
    with pytest.raises(InputError, match=message):
        load_acceptor(tmp_path / "automaton.json")
