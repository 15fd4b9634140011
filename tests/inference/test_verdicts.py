"""Labels are blamed only on evidence of noise."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.engine import jobs
from evogi.engine.independence import strongest_association
from evogi.engine.verdict import Evidence, verdict

EVERY = ["".join(letters) for length in range(7) for letters in product("ab", repeat=length)]
EVEN = Dfa.from_regex("(b|ab*a)*")


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch, tmp_path):
    monkeypatch.setattr(jobs, "_FIRST_WORK", 40_000_000)
    monkeypatch.chdir(tmp_path)


def infer(strings, labels=None, **options):
    return evogi.infer(
        strings, labels, inference={"networks": False, "memory": False, "patience": 1}, threads=1, **options
    )


def words(rng, count, shortest=0, longest=20, alphabet="ab"):
    drawn = ("".join(rng.choice(list(alphabet), rng.integers(shortest, longest + 1))) for _ in range(count))
    return list(dict.fromkeys(drawn))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "supported"),
        ({"ended": False}, "supported"),
        ({"doubted": True}, "approximate"),
        ({"answered": False}, "unfinished"),
        ({"saving": 9}, "chance"),
        ({"saving": 9, "ended": False}, "unfinished"),
        ({"size": 49}, "too small"),
        ({"size": 99, "saving": 9}, "too small"),
    ],
)
def test_the_verdict_for_each_kind_of_evidence(changes, expected):
    assert (
        verdict(Evidence(size=100, saving=10, doubted=False, answered=True, ended=True)._replace(**changes)) == expected
    )


def test_independent_mistakes_seldom_show_a_pattern_and_a_missed_rule_does():
    rng = np.random.default_rng(0)
    strings = words(rng, 300)
    truth = EVEN.classify(strings)

    def pattern(wrong):
        return strongest_association(EVEN, evogi.Sample.of(strings, truth ^ np.array(wrong)), rng)

    chances = [pattern((rng.random(len(strings)) < 0.08) & (truth | bool(trial % 2))).chance for trial in range(30)]
    assert np.count_nonzero(np.array(chances) <= 0.1) <= 7 and 0.3 < np.mean(chances) < 0.7
    for rule, subject in [
        (lambda s: "abbba" in s, "substrings"),
        (lambda s: len(s) > 18, "length"),
        (lambda s: s.count("a") - s.count("b") > 5, "counts of symbols"),
        (lambda s: len(s) > 2 and s == s[::-1], "symmetry"),
    ]:
        assert pattern([rule(string) for string in strings]) == (pytest.approx(1 / 400), subject)


@pytest.mark.parametrize("side", ["both", "accepted", "rejected"])
def test_flipped_lines_are_named(side):
    rng = np.random.default_rng(6)
    strings = words(rng, 400, 6)
    truth = EVEN.classify(strings)
    flipped = (rng.random(len(strings)) < 0.08) & {"both": True, "accepted": truth, "rejected": ~truth}[side]
    inferred = infer(strings, truth ^ flipped)
    assert (inferred.automaton, inferred.metrics["verdict"]) == (EVEN, "supported")
    assert inferred.mislabelled == (np.flatnonzero(flipped) + 1).tolist()


def test_a_language_that_is_not_regular_is_approximate_and_no_line_is_blamed():
    rng = np.random.default_rng(2)
    heads = words(rng, 500, 1, 12, "01")
    tails = [
        head if rng.random() < 0.7 else "".join(rng.permutation(list(head))) + "0" * rng.integers(3) for head in heads
    ]
    others = words(rng, 300, 1, 20, "01#")
    strings = [f"{head}#{tail}" for head, tail in zip(heads, tails, strict=True)] + others
    inferred = infer(strings, [bool(re.fullmatch(r"([01]*)#\1", string)) for string in strings])
    assert (inferred.metrics["verdict"], inferred.mislabelled) == ("approximate", [])
    assert inferred.metrics["exceptions"] > 10 and "Its exceptions go with" in str(inferred)


def test_exceptions_that_every_copy_repeats_are_no_mistakes():
    rng = np.random.default_rng(3)
    strings = words(rng, 300, 6)
    labels = EVEN.classify(strings) ^ (rng.random(len(strings)) < 0.05)
    inferred = infer(strings * 3, [*labels] * 3)
    assert (inferred.automaton, inferred.metrics["verdict"], inferred.mislabelled) == (EVEN, "approximate", [])


@pytest.mark.parametrize("pattern", ["a+", "(ab)+|b", "b*|a"])
def test_a_cheap_rule_that_one_line_shows_is_kept(pattern):
    inferred = infer(EVERY, [bool(re.fullmatch(pattern, string)) for string in EVERY])
    assert inferred.automaton == Dfa.from_regex(pattern, "ab") and not inferred.mislabelled


@pytest.mark.parametrize("strings", [["AA-9999-a"], ["open", "shut"]])
def test_a_few_strings_that_repeat_are_accepted(strings):
    inferred = infer(strings * 40)
    assert all(map(inferred.accepts, strings)) and not inferred.accepts(strings[0][:-1])


def test_nested_strings_get_a_hint_that_the_language_is_not_regular():
    depths = np.random.default_rng(4).integers(1, 9, 300)
    inferred = infer(["<" * depth + ">" * depth for depth in depths])
    assert (inferred.metrics["verdict"], inferred.metrics["growing"], inferred.mislabelled) == ("approximate", True, [])
    assert "may not be regular" in str(inferred)
    assert f"{len(set(depths))} different strings, of lengths 2 to {2 * depths.max()}." in str(inferred)


def test_a_finite_language_that_the_sample_shows_to_end_is_not_growing():
    strings = ["a" * length + ending for length in range(20) for ending in ("", "b", "ba", "bb")]
    inferred = infer(strings, [bool(re.fullmatch("a{1,5}(|b|ba|bb)", string)) for string in strings])
    assert (inferred.metrics["exceptions"], inferred.metrics["growing"]) == (0, False)


def test_the_held_out_figure_counts_different_strings():
    inferred = infer(EVERY * 3, [*EVEN.classify(EVERY)] * 3)
    assert inferred.metrics["held_out_strings"] == len(EVERY) // 5
    assert "100.0% of 25 different strings" in str(inferred)


def test_strings_with_both_labels_leave_nothing_to_learn_from():
    summary = str(infer(["ab", "ab", "b", "b"], [1, 0, 1, 0]))
    assert "nothing to learn from" in summary and "It fits" not in summary and "disagrees" not in summary


def test_a_network_at_chance_on_its_test_is_not_called_solved(cli):
    rng = np.random.default_rng(5)
    for name, strings in [("train.csv", words(rng, 8, 2, 3)), ("test.csv", words(rng, 300, 8, 12))]:
        rows = (f"{string},{index % 2}\n" for index, string in enumerate(strings))
        Path(name).write_text("".join(["string,label\n", *rows]))
    out = cli("run", "task=file", "task.path=train.csv", "task.test_path=test.csv", "learner=hillclimb").out
    assert out.startswith("Fitted in training, but no better than chance on the test")
    assert re.search(r"Accuracy on the test strings: [45]\d\.\d% \(majority-class baseline 50\.\d%\)", out)
