import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from evogi.automata.dfa import Dfa
from evogi.engine.leaderboard import Leaderboard
from evogi.inference import Work
from evogi.methods import Attempt, Finding, Outlook
from evogi.samples.sample import Sample
from evogi_plugins.inference.beam import Beam, BeamSettings
from evogi_plugins.inference.edsm import merge_states
from evogi_plugins.inference.evidence import evidence_of
from evogi_plugins.inference.fringe import START, Successors, fringe_of, weigh
from evogi_plugins.inference.regrowing import Regrowing
from evogi_plugins.inference.shortest import Shortest

slow = pytest.mark.slow


def random_dfa(states, seed, alphabet="ab"):
    rng = np.random.default_rng(seed)
    return Dfa(
        tuple(alphabet), rng.integers(states, size=(states, len(alphabet))), rng.random(states) < 0.5
    ).minimised()


def sparse(target, count, seed=0, noise=0.0):
    """Different strings, drawn evenly from all those up to length 15."""
    rng = np.random.default_rng(seed)
    numbers = 1 + rng.choice(2**16 - 1, count, replace=False)
    strings = [f"{number:b}"[1:].translate({48: "a", 49: "b"}) for number in numbers.tolist()]
    return Sample.of(strings, target.classify(strings) ^ (rng.random(count) < noise), "ab")


def outlook_on(sample, *found, patience=8):
    board = Leaderboard.opened(Shortest(patience=patience), sample)
    board = board.joined([board.scored(Finding(dfa), "edsm") for dfa in found])
    return Outlook(sample=sample, best=board.hypotheses, round=1, inference=board.inference)


def searched(outlook, work_per_search=3 * 10**8):
    """The best machine once the method has stopped by itself, and its work."""
    method, spent = Regrowing(), 0
    board = Leaderboard(outlook.inference, outlook.sample, tuple(outlook.best))
    while shares := method.plan(outlook).shares:
        kept = []
        for number in range(len(shares)):
            work, seed = Work(work_per_search), 2 * outlook.round + number
            attempt = Attempt(**vars(outlook), work=work, seed=seed, parts=None, number=number, kept=kept)
            board = board.joined([board.scored(finding, method.name) for finding in method.search(attempt)])
            spent += work.spent
        outlook = replace(outlook, best=board.hypotheses, round=outlook.round + 1, memos=json.loads(json.dumps(kept)))
    return board.leader.machine, spent


def place(arcs, state, string):
    """The state at which a string leaves a partial DFA, and what is left of it."""
    while string and (state, string[0]) in arcs:
        state, string = arcs[state, string[0]], string[1:]
    return state, string


@slow
@pytest.mark.parametrize("alphabet", ["a", "ab", "abcde"])
def test_evidence_and_gains_equal_those_of_a_count_of_the_strings_that_meet(alphabet, labelled_by):
    longest = {1: 40, 2: 9, 5: 4}[len(alphabet)]
    evidence = evidence_of(labelled_by(random_dfa(9, 1, alphabet), 60, longest, noise=0.2))
    strings = [tuple(map(alphabet.index, string)) for string in evidence.strings]
    votes, states, rng = 2 * evidence.strings.labels.astype(int) - 1, 8, np.random.default_rng(0)
    accepted = (np.sum(votes > 0) + 1) / (len(votes) + 2)
    fringe, compared = fringe_of(evidence, states, states * len(alphabet), 8), 0

    def bits(vote):
        return np.log2(accepted * 16.0**vote + (1 - accepted) / 16.0**vote)

    every = [(state, symbol) for state in range(START, START + states) for symbol in range(len(alphabet))]
    arcs = {}
    for _ in range(150):  # Each keeps the first moves of the last.
        arcs = dict(list(arcs.items())[: rng.integers(len(arcs) + 1)])
        while len(arcs) < len(every) // 2:
            arcs.setdefault(every[rng.integers(len(every))], int(rng.integers(START, START + states)))
        moves = np.array([(state * fringe.width + symbol, to) for (state, symbol), to in arcs.items()], np.int32)
        guide = strings[rng.integers(len(strings))]
        options = Successors(np.empty(1), np.empty(1, np.int32), np.zeros((1, START + states), np.float32))
        weigh(fringe, moves[None], np.array([states]), np.array(guide, np.int64), options)

        met = Counter()
        for string, vote in zip(strings, votes, strict=True):
            met[place(arcs, START, string)] += vote
        assert options.evidence[0] == pytest.approx(sum(map(bits, met.values())) - bits(votes).sum(), abs=0.01)
        source, rest = place(arcs, START, guide)
        assert options.arcs[0] == (source * fringe.width + rest[0] if rest else 0)
        blue = [(left[1:], vote) for (at, left), vote in met.items() if rest and (at, left[:1]) == (source, rest[:1])]
        for state in range(START, START + states):
            pairs = [(vote, met[place(arcs, state, left)]) for left, vote in blue]
            gains = np.array([bits(ours + theirs) - bits(ours) - bits(theirs) for ours, theirs in pairs])
            if gains[gains < 0].sum() > -6:  # Otherwise the walk may have given up.
                assert options.gains[0, state] == pytest.approx(gains.sum(), abs=0.01)
                compared += bool(np.abs(gains).sum() > 0.1)
    assert compared > 50


@slow
def test_a_wrong_arc_is_mended_once_it_is_cut():
    target = random_dfa(30, 1)
    beam = Beam(evidence_of(sparse(target, 3000)), Work(10**9), 8)
    right = beam.scored(beam.moves_of(target))
    wrong = right.moves.copy()
    wrong[20, 1] = 1 + wrong[20, 1] % 5
    assert beam.scored(wrong).bits < right.bits - 100
    _, whole = beam.grown(np.delete(wrong, 20, axis=0), BeamSettings(1, 0.0), np.random.default_rng(0))
    assert whole.bits == pytest.approx(right.bits) and beam.dfa_of(whole) == target
    assert len(beam.cut_at_error(right, np.random.default_rng(0))) == len(right.moves)
    mistaken = beam.scored(wrong)
    assert 0 < len(mistaken.moves) - len(beam.cut_at_error(mistaken, np.random.default_rng(0))) <= 15


@slow
@pytest.mark.parametrize(("seed", "count", "noise"), [(1, 2200, 0.0), (3, 5000, 0.02)])
def test_it_finds_a_dfa_that_greedy_merging_misses(seed, count, noise):
    target = random_dfa(80, seed)
    sample, test = sparse(target, count, seed, noise), sparse(target, 2000, seed + 100)
    greedy, (found, _) = merge_states(sample, Work(10**10)), searched(outlook_on(sample))
    assert (greedy.classify(test) == test.labels).mean() < 0.9
    assert (found.classify(test) == test.labels).mean() > 0.98


@slow
def test_it_gives_up_on_random_labels_and_the_sooner_with_less_patience():
    sample = sparse(random_dfa(2, 0), 600, noise=0.5)
    (found, spent), (_, hasty) = (searched(outlook_on(sample, patience=patience)) for patience in (8, 1))
    assert found.states == 1 and 3 * hasty < spent < 10**9


@slow
def test_a_search_depends_on_its_attempt_alone_and_stops_when_told():
    outlook = outlook_on(sparse(random_dfa(30, 1), 1500))

    def search(work):
        attempt = Attempt(**vars(outlook), work=work, seed=5, parts=None)
        return Regrowing().search(attempt), json.dumps(attempt.kept), work.spent

    assert search(Work(10**7)) == search(Work(10**7)) and search(Work(10**7))[2] < 1.3 * 10**7
    assert search(Work(10**15, halt=lambda: True))[2] < 10**7


def test_it_asks_for_work_only_on_large_labelled_samples_that_nothing_explains():
    target = Dfa.from_regex("(a|b)*a(a|b)(a|b)")
    sample, plan = sparse(target, 1000, noise=0.05), Regrowing().plan
    assert len(plan(outlook_on(sample)).shares) == 2 and plan(outlook_on(sample)).hopeful
    needless = [
        outlook_on(sample, target),
        outlook_on(sample.take(np.arange(200))),
        outlook_on(sample.take(sample.labels == 1)),
        replace(outlook_on(sample), round=0),
    ]
    assert [plan(outlook) for outlook in needless] == [((), False)] * len(needless)
