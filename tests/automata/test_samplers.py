import re
from itertools import product

import numpy as np
import pytest

from evogi.automata.dfa import Dfa
from evogi.automata.grammar import Grammar
from evogi.automata.runs import Runs
from evogi.automata.samplers import outsiders_of, sampler_of
from evogi.errors import InputError
from evogi.samples import Sample

LANGUAGES = {
    "dfa": Dfa.from_regex("(ab|bba)*c?"),
    "grammar": Grammar.of("abc", "S", [("S", ""), ("S", "aSbS"), ("S", "ccc")]),
    "one run": Runs(("a", "b"), ((2,),)),
    "two runs": Runs(("a", "b", "c"), ((1, 2),)),
}


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_every_member_of_a_length_is_drawn_and_nothing_else(language):
    draw, rng = sampler_of(language), np.random.default_rng(0)
    for length in (7, 0, 1, 2, 3, 4, 5, 6):
        everything = Sample.of(product(language.alphabet, repeat=length), alphabet=language.alphabet)
        members, drawn = set(everything.take(language.classify(everything))), draw(length, 300, rng)
        assert set(drawn) == members and len(drawn) == 300 * bool(members)


def test_two_free_runs_share_a_length_in_every_way():
    drawn = sampler_of(LANGUAGES["two runs"])(23, 50, np.random.default_rng(0))
    assert {(string.count("a"), string.count("b")) for string in drawn} == {(1, 7), (4, 5), (7, 3), (10, 1)}


def test_outsiders_are_what_a_dfa_rejects():
    drawn = outsiders_of(Dfa.from_regex("[ab]*ab[ab]*"))(40, 30, np.random.default_rng(0))
    assert len(drawn) == 30 and all(re.fullmatch("b*a*", "".join(string)) for string in drawn)
    assert outsiders_of(LANGUAGES["grammar"]) is None


def test_a_length_past_the_limit_is_refused():
    with pytest.raises(InputError, match="up to 30,000 symbols"):
        sampler_of(LANGUAGES["grammar"])(40_000, 1, np.random.default_rng(0))
