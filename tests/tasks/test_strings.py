from itertools import product

import numpy as np
import pytest

from evogi.errors import InputError
from evogi.samples import Sample
from evogi_tasks import strings


def texts(sample):
    return ["".join(string) for string in sample]


@pytest.mark.parametrize("alphabet", ["a", "ab", "xyz"])
def test_all_strings_come_shortest_first_in_alphabet_order(alphabet):
    expected = ["".join(string) for n in range(5) for string in product(alphabet, repeat=n)]
    assert texts(strings.all_strings(alphabet, range(5))) == expected
    assert strings.count_strings(len(alphabet), range(5)) == len(expected)


def test_huge_samples_are_refused_before_they_are_made():
    with pytest.raises(InputError, match="up to length 999 over 2 symbols"):
        strings.all_strings("ab", range(1000))
    with pytest.raises(InputError, match="passes the limit"):
        strings.random_strings("ab", [10**6] * 10**4, np.random.default_rng(0))


@pytest.mark.parametrize("string", ["", "a", "abba"])
def test_near_misses_are_all_the_strings_within_one_edit(string):
    cuts = [(string[:i], string[i:]) for i in range(len(string) + 1)]
    inserted = {head + symbol + tail for head, tail in cuts for symbol in "ab"}
    altered = {head + symbol + tail[1:] for head, tail in cuts if tail for symbol in ("a", "b", "")}
    missed = strings.near_misses(Sample.of([string, ""] * 500, alphabet="ab"), np.random.default_rng(0))
    assert set(texts(missed)[::2]) == inserted | altered


def test_distinct_keeps_first_copies_with_their_labels():
    sample = strings.joined(Sample.of(["ab", "", "b"], 1, "ab"), Sample.of(["", "ab", "a", "ba"], 0, "ab"))
    kept = strings.distinct(sample, Sample.of(["b", "ba"], alphabet="ab"))
    assert (texts(kept), kept.labels.tolist()) == (["ab", "", "a"], [1, 1, 0])
