"""Grammar files as people type them."""

import random

import pytest

from evogi.automata.grammar_file import read_grammar
from evogi.errors import InputError


@pytest.fixture
def read(tmp_path):
    def from_text(text, splitting="auto"):
        (tmp_path / "grammar.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_grammar(tmp_path / "grammar.txt", splitting)

    return from_text


def rules(grammar):
    return "; ".join(f"{left}: {' '.join(right)}".strip() for left, right in grammar.productions)


@pytest.mark.parametrize(
    "text",
    [
        "S -> a S b | a b",
        "S→aSb|ab",
        "S --> a S b | ab",
        "S ::= 'a' S \"b\" | “a” ‘b’",
        "S = aSb | ab.",
        "S\n  : 'a' S 'b'  // nested pairs\n  | 'a' 'b'\n  ;",
        "S =>\n  a S b |\n  a b",
        "S → a S b ∣ a b",
        "1. S -> aSb,\n2. S -> ab.",
        "\ufeff# Pairs\r\n\r\n\tS\t->\ta\u00a0S b  # the usual case\r\nS -> a ε b | a b  \r\n\r\n",
    ],
)
def test_spellings_of_one_grammar(text, read):
    assert rules(read(text)) == "S: a S b; S: a b"


@pytest.mark.parametrize("empty", ["", "ε", "λ", "eps", "EPSILON", '""', "%empty", "# nothing here"])
def test_spellings_of_the_empty_string(empty, read):
    assert rules(read(f"S -> a S | {empty}")) == "S: a S; S:"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E -> E + T | T\nT -> id | (E)", "E: E + T; E: T; T: id; T: ( E )"),
        ("E->aE'\nE'->+aE'|ε", "E: a E'; E': + a E'; E':"),
        ("S -> S1S1\nS1 -> 1S1 | 0", "S: S1 S1; S1: 1 S1; S1: 0"),
        ("sum -> (sum) | sum+num | num", "sum: ( sum ); sum: sum + num; sum: num"),
        ("<a list> ::= a | <a list>,<a list>", "<a list>: a; <a list>: <a list> , <a list>"),
        ("S -> <S> | <>", "S: < S >; S: < >"),
        ("S -> aSa | #", "S: a S a; S: #"),
        ("S -> T ;\nT -> a", "S: T ;; T: a"),
        ("A -> 'A' A | 'ε'", "<A>: A <A>; <A>: ε"),
        ("S -> T | a\nT -> S | T", "S: T; S: a; T: S; T: T"),
    ],
)
def test_symbols_are_told_apart(text, expected, read):
    assert rules(read(text)) == expected


def test_splitting_can_be_chosen(read):
    assert read("S -> yes | no").alphabet == tuple("enosy")
    assert read("S -> yes | no", "words").alphabet == ("no", "yes")
    assert read("S -> a S | no").alphabet == ("a", "no")
    assert read("S -> a S | no", "characters").alphabet == tuple("ano")


def test_idle_nonterminals_are_dropped_with_a_warning(read, caplog):
    assert read("S -> a | X\nX -> b X\nY -> c").nonterminals == ("S",)
    assert "X, Y" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("# only this", "has no rules"),
        ("Title: pairs\nS -> a", "line 1: .* is not a rule"),
        ("S -> a\na S -> b", "line 2: .* one nonterminal before its arrow"),
        ("S -> a\nS -> b, S -> c", "line 2: .* second arrow"),
        ("S -> a\n | a T", "line 2: 'T' has no rule"),
        ("<s> ::= a <t>", "line 1: '<t>' has no rule"),
        ("S -> 'a", "line 1: a ' is never closed"),
        ("S -> a # S | b", "line 1: .* may be a comment or symbols"),
        ("S -> 'a' { 'b' }", "line 1: '{' has no quotes"),
        ("S ->\n | a", "line 2: nothing stands before"),
        ("\nS -> a S | T\nT -> S", "line 2: the language is empty"),
        ("S -> S S | ε", "line 1: .* only the empty string"),
        (b"S -> a\nS -> \xe9", "line 2: .* not UTF-8"),
        ("S -> a\nS -> " + "a " * 5000, "line 2: .* limit of 5,000 symbols"),
        ("S -> " + " ".join(f"t{i}" for i in range(257)), "257 terminals; the limit is 256"),
        ("S -> " + "a" * 200_000, "limit of 200,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named_with_its_line(text, message, read):
    with pytest.raises(InputError, match=f"grammar.txt.*{message}"):
        read(text)


def test_any_text_gives_a_grammar_that_reads_back_or_an_input_error(read):
    pieces = [*"SSTaab  ||'\"#<>;ε\\(*\n\x1b", "S'", "<x>", "'a'", "\nT -> ", "\nS' ::= ", "\n<x> -> ", "\n|", "->"]
    rng, outcomes = random.Random(0), []
    for _ in range(1500):
        try:
            grammar = read("S -> " + "".join(rng.choices(pieces, k=rng.randrange(10))))
        except InputError as error:
            assert str(error).isprintable()
            outcomes.append(False)
        else:
            assert sorted(read(grammar.text()).productions) == sorted(grammar.productions)
            outcomes.append(True)
    assert 200 < sum(outcomes) < 1300
