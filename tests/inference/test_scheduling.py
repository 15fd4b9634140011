"""What decides which methods run, and with how much work."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from evogi.automata.dfa import Dfa
from evogi.automata.firmness import firm
from evogi.engine.coverage import growing
from evogi.engine.jobs import FULL, Job, Outcome
from evogi.engine.merit import Merits
from evogi.samples import Sample

NO_000 = Dfa.from_regex("(0{0,2}1)*0{0,2}", "01").minimised()


def complete(dfa, lengths):
    strings = [string for length in lengths for string in product(dfa.alphabet, repeat=length)]
    return Sample.of(strings, dfa.classify(strings).astype(int), dfa.alphabet)


def test_a_dfa_is_firm_only_if_several_labels_need_each_part():
    assert firm(NO_000, complete(NO_000, range(8)))
    assert not firm(NO_000, complete(NO_000, range(5)))
    with_an_exception = Dfa.from_regex("(0{0,2}1)*0{0,2}|0001", "01").minimised()
    assert not firm(with_an_exception, complete(with_an_exception, range(8)))
    assert not firm(NO_000, complete(with_an_exception, range(8)))


def test_work_moves_to_the_method_that_gains_and_back_when_none_does():
    jobs = [Job(FULL, SimpleNamespace(name=name), 1.0, None) for name in ("gains", "repeats", "fails")]

    def after(merits, before, found):
        boards = {FULL: SimpleNamespace(hypotheses=[SimpleNamespace(bits=before)])}
        finds = ([SimpleNamespace(bits=bits) for bits in own] for own in found)
        outcomes = {job.key: Outcome(found={FULL: own}) for job, own in zip(jobs, finds, strict=True)}
        merits = merits.after_round(jobs, outcomes, boards)
        return merits, [job.share for job in merits.shared_out(jobs)]

    assert [job.share for job in Merits().shared_out(jobs)] == [1, 1, 1]
    merits, shares = after(Merits(), 500, [[400], [500], []])
    assert shares == pytest.approx([1.5, 0.75, 0.75])
    for _ in range(10):
        merits, shares = after(merits, 400, [[400], [500], []])
    assert shares == pytest.approx([1, 1, 1], abs=0.01)


def test_states_that_turn_up_late_for_want_of_short_strings_are_no_growth():
    rng = np.random.default_rng(0)
    dfa = Dfa(("0", "1"), rng.integers(80, size=(80, 2)), rng.random(80) < 0.5).minimised()
    every = complete(dfa, range(14))
    sample = every.take(np.r_[0:3, rng.choice(len(every), 3000, replace=False)])
    assert not growing(dfa, sample)
    counter = Dfa.from_regex("|".join("0" * n + "1" * n for n in range(1, 7)), "01").minimised()
    assert growing(counter, complete(counter, range(13)))
