from itertools import product

import numpy as np
import pytest

from evogi.automata.dfa import Dfa
from evogi.inference import Work
from evogi.kernels import light
from evogi.methods import Attempt
from evogi.samples.sample import Sample
from evogi_plugins.inference.edsm import Edsm, merge_states
from evogi_plugins.inference.shortest import Shortest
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


def plainly_merged(sample):
    """Blue-fringe EDSM on a dictionary, which is copied for every trial. A node is a prefix, and None keys a label."""
    tree = {}
    for string, label in zip(sample, sample.labels.tolist(), strict=True):
        tree |= {(string[:i], symbol): string[: i + 1] for i, symbol in enumerate(string)} | {(string, None): label}

    def merged(arc, red):
        cells, pairs, agreed = tree | {arc: red}, [(red, tree[arc])], 0
        for kept, folded in pairs:
            for key in (*sample.alphabet, None):
                if (folded, key) not in cells:
                    continue
                if (kept, key) not in cells:
                    cells[kept, key] = cells[folded, key]
                elif key is not None:
                    pairs.append((cells[kept, key], cells[folded, key]))
                elif cells[kept, key] == cells[folded, key]:
                    agreed += 1
                else:
                    return None
        return agreed, cells

    reds = [()]
    while True:
        before, offers = len(reds), []
        for arc in ((red, symbol) for red in reds for symbol in sample.alphabet):
            if arc in tree and tree[arc] not in reds:
                fitting = [offer for red in reds if (offer := merged(arc, red))]
                offers += fitting
                reds += [] if fitting else [tree[arc]]
        if len(reds) == before and not offers:
            arcs = {(red, key): child for (red, key), child in tree.items() if red in reds and key is not None}
            return Dfa.from_arcs(arcs, (), [red for red in reds if tree.get((red, None))], sample.alphabet).minimised()
        if len(reds) == before:
            tree = max(offers, key=lambda offer: offer[0])[1]


@pytest.mark.parametrize("allowance", [0, 10**12], ids=["compiled", "in Python"])
def test_edsm_makes_the_merges_of_the_published_algorithm(allowance, labelled_by, monkeypatch):
    for name in ("WITH_NUMBA", "WITHOUT_NUMBA"):
        monkeypatch.setattr(light, name, allowance)
    for seed in range(6):
        sample = labelled_by(random_dfa(20, seed), 120, longest=9, seed=seed)
        assert merge_states(sample, Work(PLENTY)) == plainly_merged(sample)


@pytest.mark.parametrize("flipped", [[], [500]])
def test_the_first_merging_is_repaired_only_if_part_of_it_rests_on_few_strings(flipped, labelled_by, monkeypatch):
    strings, repaired = sorted(set(labelled_by(random_dfa(5, 0), 1500))), []
    labels = Dfa.from_regex("a*b*a*b*").classify(strings) ^ np.isin(np.arange(len(strings)), flipped)
    monkeypatch.setattr(Shortest, "repair", lambda _, dfa, *__, **___: repaired.append(dfa) or dfa)
    known = {"sample": Sample.of(strings, labels), "best": (), "round": 0, "inference": Shortest()}
    assert Edsm().search(Attempt(**known, work=Work(10**7), seed=0, parts=None))
    assert len(repaired) == len(flipped)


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
