"""Calling a box, keeping its answers and choosing questions, without a search."""

import math
import re
from itertools import product
from random import Random

import numpy as np
import pytest

from evogi import InputError
from evogi.automata.dfa import Dfa
from evogi.queries.answers import QUERIES, Answers
from evogi.queries.asking import Asker, Purpose, Refused
from evogi.queries.box import Box, Raised, verdict_of
from evogi.queries.differences import Differences
from evogi.queries.fuzzing import Fuzzer
from evogi.queries.routes import Routes
from evogi.queries.spelling import Spelling
from evogi.queries.table import ObservationTable
from evogi.queries.task import BlackBox
from evogi_tasks.regular.random_dfa import random_dfa

BITS = Spelling(("0", "1"))


class Tensor:
    """As little of one as evogi may count on."""

    def __init__(self, values):
        self.tolist = lambda: values


@pytest.mark.parametrize(
    ("typed", "symbols"),
    [
        ("01", ("0", "1")),
        ("0,1", ("0", "1")),
        ("a, b, #", ("a", "b", "#")),
        ("a b", ("a", "b")),
        ("()[]", ("(", ")", "[", "]")),
        ("[]", ("[", "]")),
        ("[0,1]", ("0", "1")),
        ("[01,]", ("[", "0", "1", ",", "]")),
        ("[ab]", ("[", "a", "b", "]")),
        ("[,]", ("[", ",", "]")),
        ("01,[]", ("0", "1", ",", "[", "]")),
        (" ab", (" ", "a", "b")),
        ("open,close", ("open", "close")),
        ("[up,down]", ("up", "down")),
        ('["a b", ","]', ("a b", ",")),
        ({"b", "a"}, ("a", "b")),
        (np.arange(2), (0, 1)),
    ],
)
def test_an_alphabet_is_read_as_people_type_it(typed, symbols):
    assert BlackBox.parse({"alphabet": typed}).alphabet == symbols


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alphabet": ""}, "one symbol or more"),
        ({"alphabet": "aba"}, "'a' more than once"),
        ({"alphabet": [1, "1"]}, "'1' more than once"),
        ({"alphabet": [0.5]}, "a whole number"),
        ({"alphabet": 2}, "text such as 01"),
        ({"alphabet": "up,down"}, "characters or words"),
        ({"min_length": 5, "max_length": 4}, "above max_length"),
        ({"ids": "1,1"}, "a different number"),
        ({"batch": True, "returns": "raises"}, "one string at a time"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        BlackBox.parse(options)


@pytest.mark.parametrize(
    ("value", "returns", "accepted"),
    [
        (np.True_, "auto", True),
        (0, "auto", False),
        (1.0, "auto", True),
        (Tensor([[True]]), "auto", True),
        (Tensor([[0.2, -1.0]]), "auto", False),
        (np.array([0.1, 0.9]), "auto", True),
        (0.3, "probability", False),
        (Tensor([0.3]), "logit", True),
        (-math.inf, "logit", False),
        (None, "truthy", False),
        (re.match("", ""), "truthy", True),
    ],
)
def test_what_a_function_returns_is_a_yes_or_a_no(value, returns, accepted):
    assert verdict_of(value, BlackBox(returns=returns)) is accepted


@pytest.mark.parametrize(
    ("value", "returns"),
    [
        *(
            (value, "auto")
            for value in (None, "no", 0.3, 2, -1, math.nan, [], [1, 2, 3], (False, "why"), (True, False))
        ),
        (1.5, "probability"),
        (math.nan, "logit"),
        (np.zeros(3), "truthy"),
    ],
)
def test_an_odd_value_is_never_guessed_at(value, returns):
    with pytest.raises(InputError, match=r"The function returned .* for '01', wh"):
        list(Box(lambda _: value, BlackBox(returns=returns)).answers([BITS.word("01")]))


def test_a_parser_may_reject_by_raising():
    words = [BITS.word("01"), ""]
    assert [next(Box(int, BlackBox(returns="raises")).answers([word]))[1] for word in words] == [True, False]
    with pytest.raises(Raised, match=r"raised ValueError on ''.*min_length=1.*returns=raises"):
        next(Box(int, BlackBox()).answers([""]))


@pytest.mark.parametrize(
    ("alphabet", "argument"), [("ab", "ba"), (["a", "b"], "ba"), (["a", "bb"], ["bb", "a"]), ([3, 7], [7, 3])]
)
def test_a_function_gets_text_or_the_tokens_as_they_were_given(alphabet, argument, tmp_path):
    spelling = BlackBox.parse({"alphabet": alphabet}).spelling
    assert spelling.argument("\1\0") == argument
    with (answers := Answers(tmp_path, spelling)).writing():
        answers.add("\1\0", True)
    assert Answers(tmp_path, spelling).rows == {"\1\0": 0}


def asking(folder, function, allowance=100, budget=math.inf, settled=0, **options):
    answers = Answers(folder, BITS)
    asker = Asker(Box(function, BlackBox.parse(options)), answers, settled, budget, bool)
    asker.allowance = allowance
    return answers, asker


def test_a_batch_keeps_its_good_answers_beside_a_bad_one(tmp_path):
    answers, asker = asking(tmp_path, lambda strings: (None if each == "0" else 1 for each in strings), batch=True)
    with answers.writing(), pytest.raises(InputError, match="returned None for '0'"):
        asker.ask(["", "\0", "\1"], Purpose.TABLE)
    assert Answers(tmp_path, BITS).words == ["", "\1"]
    answers, asker = asking(tmp_path, lambda strings: [True], batch=5)
    with answers.writing(), pytest.raises(InputError, match="a value for each of its 2 strings"):
        asker.ask(["\0", "\0\0"], Purpose.TABLE)


def test_a_step_made_again_chooses_the_same_strings_and_calls_for_none_twice(tmp_path, recorded):
    box, words = recorded(bool), ["\0" * length for length in (5, 1, 1, 9, 3, 2, 4)]
    for count, chosen in ((2, [1, 5]), (4, [1, 2, 3, 5])):
        answers, asker = asking(tmp_path, box, max_length=8)
        with answers.writing():
            assert list(map(len, asker.offer(words, Purpose.RANDOM, count))) == chosen
    assert box.asked.total() == len(box.asked) == 4
    answers, asker = asking(tmp_path, box, budget=5)
    with answers.writing():
        assert len(asker.offer(["\1", "\1\1", "\0"], Purpose.RANDOM, 3)) == 2
        with pytest.raises(Refused):
            asker.ask(["\1\0"], Purpose.TABLE)
    assert box.asked.total() == 5


def test_a_line_cut_short_by_a_kill_is_dropped_and_other_damage_is_named(tmp_path):
    line = b'{"format": 1, "string": "01", "label": 1}\n'
    (tmp_path / QUERIES).write_bytes(line + line[:20])
    with (answers := Answers(tmp_path, BITS)).writing():
        answers.add("", False)
    assert list(Answers(tmp_path, BITS).sample().labels) == [1, 0]
    for damaged in (line, b"[]\n", b"\xff\n", line.replace(b"01", b"2"), line.replace(b": 1}", b": 2}")):
        (tmp_path / QUERIES).write_bytes(line + damaged)
        with pytest.raises(InputError, match="line 2, is damaged"):
            Answers(tmp_path, BITS)


def oracle(target, flipped=lambda word: False):
    spelling = Spelling(target.alphabet)
    return lambda words: (target.classify(spelling.sample(words)) ^ np.array([*map(flipped, words)], bool)).tolist()


@pytest.mark.parametrize(("states", "symbols"), [(2, 1), (9, 2), (40, 3)])
def test_a_table_that_trusts_its_answers_is_exact(states, symbols):
    target = random_dfa(states, symbols, 1)
    spelling, ask = Spelling(target.alphabet), oracle(target)
    fuzzer = Fuzzer(spelling.letters, Random(1))
    words = [fuzzer.uniform(length % 20) for length in range(2000)]
    table = ObservationTable(spelling, ask)
    table.fit(spelling.sample(words, ask(words)))
    assert table.closed and table.dfa().states == states and table.dfa().minimised() == target


def test_a_table_with_tolerance_makes_no_states_of_wrong_answers(chance):
    residues = np.arange(11)
    target = Dfa(BITS.alphabet, (2 * residues[:, None] + [0, 1]) % 11, residues < 5).minimised()
    suffixes = ["".join(letters) for length in range(6) for letters in product(BITS.letters, repeat=length)]
    table = ObservationTable(BITS, oracle(target, lambda word: chance(word) < 0.02), suffixes, 0.12)
    table.close()
    assert table.dfa().minimised() == target and not table.clean


def test_a_rerouted_string_ends_where_it_did_and_arc_tests_take_every_arc():
    dfa = Dfa.from_regex("(0110100|11)*")
    fuzzer = Fuzzer(BITS.letters, Random(0))
    routes, words = Routes(dfa, fuzzer), [fuzzer.uniform(7) for _ in range(50)] + [BITS.word("011010011")] * 50
    assert (dfa.classify(BITS.sample(words)) == dfa.classify(BITS.sample([*map(routes.rerouted, words)]))).all()
    tests = BITS.sample([routes.arc_test() for _ in range(300)])
    before = np.delete(np.insert(dfa.control_states(tests), tests.bounds[:-1], 0), tests.bounds[1:] + np.arange(300))
    assert len(set(zip(before, tests.symbols, strict=True))) == dfa.transitions.size


def test_stray_answers_show_no_sign_even_on_one_side_and_a_wrong_rule_does():
    rng = np.random.default_rng(0)
    purposes, fresh = rng.integers(9, size=8000), np.arange(8000) > 3000
    accepted, longer = (purposes == Purpose.MEMBER) | (rng.random(8000) < 0.1), purposes == Purpose.LONGER

    def differences(rates):
        return Differences(rng.random(8000) < rates, accepted, purposes, fresh, longer)

    for rates in (0.02, 0.1 * accepted):
        assert not any(differences(rates).signs()) and not differences(rates).outgrown
    assert "neighbours" in next(differences(0.02 + 0.06 * (purposes == Purpose.FOLLOW_UP)).signs())
    assert "fresh" in next(differences(0.05 * fresh).signs())
    assert "too often" in next(differences(0.3).signs())
    assert differences(0.05 * longer).outgrown
