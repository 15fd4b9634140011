import re

import numpy as np
import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.errors import InputError
from evogi.samples import Sample
from evogi.samples.response import Response
from evogi_tasks.regular import RandomDfa, Regex, Tomita
from evogi_tasks.regular.members import members, splices


def texts(sample):
    return ["".join(string) for string in sample]


def odd_zeros_after_odd_ones(string):
    odd_runs = "".join(run[0] for run in re.findall("0+|1+", string) if len(run) % 2)
    return "10" in odd_runs


DEFINITIONS = {
    1: lambda s: "0" not in s,
    2: lambda s: s == "10" * (len(s) // 2),
    3: lambda s: not odd_zeros_after_odd_ones(s),
    4: lambda s: "000" not in s,
    5: lambda s: s.count("0") % 2 == s.count("1") % 2 == 0,
    "5p": lambda s: re.fullmatch("((01|10)(01|10))*", s),
    6: lambda s: (s.count("0") - s.count("1")) % 3 == 0,
    7: lambda s: re.fullmatch("0*1*0*1*", s),
}


@pytest.mark.parametrize("grammar", DEFINITIONS)
def test_tomita_labels_follow_the_definitions(grammar):
    task = Tomita(grammar=grammar)
    sample = task.training(task.stages()[-1], 0)
    assert len(set(sample)) == 1023
    assert sample.labels.tolist() == [bool(DEFINITIONS[grammar](string)) for string in texts(sample)]
    assert task.target(0).minimised().states == task.target(0).states


def test_tomita_is_tested_on_all_of_lengths_10_to_15():
    assert np.bincount(Tomita().test(0).lengths).tolist() == [0] * 10 + [2**n for n in range(10, 16)]


@pytest.mark.parametrize("spelling", ["5p", "5P", "5'", "5\N{PRIME}", "5\N{RIGHT SINGLE QUOTATION MARK}"])
def test_five_prime_has_several_spellings(spelling):
    assert Tomita.parse({"grammar": spelling}).grammar == "5p"


@pytest.mark.parametrize(("states", "symbols"), [(2, 1), (9, 1), (2, 2), (10, 2), (7, 5), (300, 2)])
def test_a_random_dfa_is_minimal_with_the_states_asked_for(states, symbols):
    for seed in range(5):
        target = RandomDfa(states=states, alphabet=symbols).target(seed)
        assert (target.minimised().states, len(target.alphabet)) == (states, symbols)


def test_noise_flips_its_share_of_the_training_labels_and_none_of_the_test():
    task = RandomDfa(size=500, noise=0.1)
    target, training, test = task.target(3), task.training(task.stages()[-1], 3), task.test(3)
    assert len(set(training)) == 500
    assert np.count_nonzero(training.labels != target.classify(training)) == 50
    assert (test.labels == target.classify(test)).all()
    assert target != task.target(4)


@pytest.mark.parametrize(("misses", "passes"), [(0, True), (10, True), (11, False)])
def test_with_noise_a_network_may_miss_as_many_labels_as_were_flipped(misses, passes):
    task = Tomita(size=100, noise=0.1)
    tape = task.tape(task.stages()[-1], 0)
    scores = np.where(tape.targets == 0, 0.1, -0.1)
    scores[tape.bounds[1 : misses + 1] - 1] *= -1
    assert task.passed(None, Response(tape, scores[:, None], np.zeros(0), "sigmoid"), 0) == passes


@pytest.mark.parametrize("pattern", ["(abc)*", r"[a-z]+@[a-z]+\.(com|org)", "a{20}b+", "(a|b)*abb"])
def test_a_regex_sample_has_plenty_of_both_labels_and_shares_no_string_with_its_test(pattern):
    task = Regex(pattern=pattern, size=400, test_size=400)
    training, test = task.training(task.stages()[-1], 0), task.test(0)
    for sample in (training, test):
        assert sample.labels.tolist() == [bool(re.fullmatch(pattern, string)) for string in texts(sample)]
        assert sample.labels.any()
    assert training.labels.sum() >= (4 if pattern == "(abc)*" else 20)
    assert training.labels.mean() < 0.7
    assert not set(training) & set(test)


def test_members_cover_a_finite_language_and_respect_the_length():
    dfa, rng = Dfa.from_regex("|ab|ba|cc|abcab"), np.random.default_rng(0)
    assert set(texts(members(dfa, 200, 4, rng))) == {"", "ab", "ba", "cc"}
    assert len(members(Dfa.from_regex("a{5}"), 200, 4, rng)) == 0


def test_splices_join_a_head_to_a_tail():
    spliced = splices(Sample.of(["ab", "cd"] * 300), np.random.default_rng(0))
    assert set(texts(spliced)) == {
        x[:i] + y[j:] for x in ("ab", "cd") for y in ("ab", "cd") for i, j in np.ndindex(3, 3)
    }


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"name": "tomita", "grammar": 8}, "task.grammar=8"),
        ({"name": "tomita", "max_length": 40}, "All strings up to length 40"),
        ({"name": "tomita", "test_length": 9}, "must be above task.max_length"),
        ({"name": "tomita", "size": "some"}, "task.size=some"),
        ({"name": "random-dfa", "size": "all", "alphabet": 26}, "pass the limit"),
        ({"name": "random-dfa", "size": 10**6, "max_length": 1000}, "passes the limit"),
        ({"name": "regex", "pattern": "(a|b)*"}, "matches every string"),
        ({"name": "regex", "pattern": "a{30}", "max_length": 5}, "no string as short as"),
    ],
)
def test_bad_options_are_refused_with_their_cause(task, message):
    with pytest.raises(InputError, match=message):
        evogi.problem(task=task)
