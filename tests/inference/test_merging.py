from itertools import product

import numpy as np
import pytest

from evogi.automata.dfa import Dfa
from evogi.inference import Work
from evogi.samples.sample import Sample
from evogi_plugins.inference.edsm import merge_states
from evogi_plugins.inference.smallest import MAX_LISTED, smallest_consistent

PLENTY = 10**9


def random_dfa(states, seed):
    rng = np.random.default_rng(seed)
    return Dfa(("a", "b"), rng.integers(states, size=(states, 2)), rng.random(states) < 0.5).minimised()


def fits(dfa, sample):
    return (dfa.classify(sample) == sample.labels).all()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_edsm_identifies_a_random_dfa(seed, labelled_by):
    target = random_dfa(30, seed)
    assert merge_states(labelled_by(target, 5000), Work(PLENTY)) == target


def test_edsm_fits_even_random_labels_and_each_seed_is_another_try(labelled_by):
    strings = labelled_by(random_dfa(5, 0), 200)
    distinct = sorted(set(strings))
    sample = Sample.of(distinct, np.random.default_rng(0).random(len(distinct)) < 0.5)
    tries = [merge_states(sample, Work(PLENTY), seed) for seed in (None, 1, 2, 1)]
    assert all(fits(dfa, sample) for dfa in tries)
    assert len(set(tries)) == 3 and tries[1] == tries[3]


def test_edsm_needs_negative_strings():
    assert merge_states(Sample.of(["a", "ab"]), Work(PLENTY)) is None


@pytest.mark.parametrize("search", [merge_states, smallest_consistent])
def test_searches_give_up_when_the_work_runs_out(search, labelled_by):
    work = Work(200_000)
    assert search(labelled_by(random_dfa(20, 0), 500, noise=0.3), work) is None
    assert work.limit < work.spent < 1.5 * work.limit


def test_the_smallest_dfas_are_those_that_brute_force_finds(labelled_by):
    shapes = {
        Dfa(("a", "b"), np.reshape(arcs, (3, 2)), np.ones(3, bool)).trimmed() for arcs in product(range(3), repeat=6)
    }
    languages = {
        Dfa(shape.alphabet, shape.transitions, np.array(labels)).minimised()
        for shape in shapes
        for labels in product([False, True], repeat=shape.states)
    }
    verdicts = set()
    for seed in range(25):
        sample = labelled_by(random_dfa(3, seed), 3 + seed, longest=5, seed=seed)
        consistent = [dfa for dfa in languages if fits(dfa, sample)]
        size = min(dfa.states for dfa in consistent)
        expected, found = {dfa for dfa in consistent if dfa.states == size}, smallest_consistent(sample, Work(PLENTY))
        assert found.exhaustive and len(found.dfas) == len(expected) and set(found.dfas) == expected
        assert found.unique == (len(expected) == 1)
        verdicts.add(found.unique)
    assert verdicts == {False, True}


def test_a_sample_that_leaves_much_open_lists_only_some():
    found = smallest_consistent(Sample.of(["a", ""], [1, 0], "abcdefgh"), Work(PLENTY))
    assert len(set(found.dfas)) == MAX_LISTED and not found.exhaustive and not found.unique
