"""Counter networks and machines with counters, against the counting languages."""

import copy
import itertools
import sys

import numpy as np
import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.provers import Claim
from evogi.registry import Registry
from evogi_plugins.proofs.hulls import Hull
from evogi_plugins.proofs.product import REJECTED, Product
from evogi_tasks.counting import Anbn, evogi_tasks


def anbn(leak=0, limit=1):
    """The first unit is a's less b's, and the second counts the a's. It can be made to bear on the last score."""
    weights = {
        "input": [[1, -1, 0], [1, 0, 0]],
        "recurrent": [[1, 0], [0, 1]],
        "output": [[0, -leak], [2 * limit, 0], [0, -leak]],
        "direct": [[0, -2 * limit, 0], [0, 0, 0], [0, limit, 0]],
    }
    saved = {"model": "counter", "options": {"hidden": 2}, "alphabet": ["a", "b"], "link": "softmax"}
    return saved | {"presentation": {"kind": "marked", "free_runs": 1}, "weights": weights}


def anbn_by_rules(end=("zero",)):
    def rule(state, symbol, add, target, *shows):
        tests = [{"memory": 0, "shows": list(shows)}] * bool(shows)
        return {
            "state": state,
            "read": [symbol],
            "tests": tests,
            "actions": [{"memory": 0, "add": add}],
            "target": target,
        }

    rules = [rule(0, "a", 1, 0), rule(0, "b", -1, 1, "positive"), rule(1, "b", -1, 1)]
    rules.append({"state": 1, "on": "end", "tests": [{"memory": 0, "shows": list(end)}]})
    return {"kind": "memory", "alphabet": ["a", "b"], "memories": [{"type": "counter"}], "rules": rules}


def accepted_as_counters(machine, strings):
    product = Product(machine.counters(), machine.counters(), machine.alphabet)
    for string in strings:
        configuration = product.start
        for symbol in (*string, None):
            configuration = product.after(configuration, symbol)
        yield configuration.controls[0] != REJECTED


@pytest.mark.parametrize("task", evogi_tasks())
def test_a_counting_language_is_the_one_that_its_task_trains_on(task):
    language, members = task().language(0), set(task(framing="marked").training(8, 0))
    strings = [s for n in range(7) for s in itertools.product(task.letters, repeat=n)] + sorted(members)
    expected = [string in members for string in strings]
    assert language.classify(strings).tolist() == list(accepted_as_counters(language, strings)) == expected


def test_a_subclass_whose_runs_are_not_linear_has_no_language():
    class Squares(Anbn):
        def runs(self, n):
            return np.stack([n, n * n], axis=1)

    assert Squares().language(0) is None


@pytest.mark.slow
def test_a_machine_as_counters_accepts_what_it_does_itself(saved):
    rng, strings = np.random.default_rng(0), [s for n in range(8) for s in itertools.product("abc", repeat=n)][::7]
    strings += ["a" * i + "b" * j + "c" * k for i, j, k in itertools.product(range(5), repeat=3)]
    machines = [Dfa.from_regex("a+b(bc)*"), *(evogi.load(saved(each)).machine for each in (anbn(), anbn_by_rules()))]
    for signs in itertools.combinations(("zero", "positive", "negative"), 2):
        machines.append(evogi.load(saved(anbn_by_rules(signs))).machine)
    for task in ("anbncn", "anbmcnm"):
        problem = evogi.problem(task=task, model="counter")
        machines += [problem.network(rng.integers(-2, 3, problem.size)) for _ in range(40)]
    verdicts = [machine.classify(evogi.Sample.of(strings)).tolist() for machine in machines]
    assert [list(accepted_as_counters(machine, strings)) for machine in machines] == verdicts
    assert sum(map(any, verdicts)) > 12


def test_a_hull_keeps_just_the_equations_that_all_its_points_satisfy():
    rng = np.random.default_rng(0)
    points = rng.integers(-9, 9, 6) + rng.integers(-9, 9, (30, 3)) @ rng.integers(-5, 5, (3, 6))
    hull = Hull(points[0].tolist())
    assert sum(hull.add(point) for point in points.tolist()) == 3
    assert (
        np.linalg.matrix_rank(hull.equations) == 3
        and not (np.c_[np.ones(30), points] @ np.transpose(hull.equations)).any()
    )


def test_a_counter_network_is_proved_for_all_n_and_another_program_confirms_it(saved, check_invariants):
    proof = evogi.verify(saved(anbn()), task="anbn")
    assert (proof.status, proof.method) == ("proved", "invariants") and "unbounded integers" in proof.claim
    check_invariants(anbn(), dict(proof))
    with pytest.raises(ValueError, match="fail on input"):
        check_invariants(anbn(leak=1, limit=10**6), dict(proof))
    for spoil in (
        lambda invariants: invariants.pop(0),
        lambda invariants: invariants.pop(),
        lambda invariants: [each["equations"].clear() for each in invariants],
        lambda invariants: [each.update(high=[5 if x is None else x for x in each["high"]]) for each in invariants],
    ):
        spoilt = copy.deepcopy(dict(proof))
        spoil(spoilt["invariants"])
        with pytest.raises(ValueError):
            check_invariants(anbn(), spoilt)


@pytest.mark.parametrize("limit", [40, 100_000])
def test_a_network_that_counts_only_so_far_is_refuted_there(saved, limit):
    proof = evogi.verify(saved(anbn(leak=1, limit=limit)), task="anbn")
    assert (proof.status, proof.counterexample) == ("refuted", "a" * limit + "b" * limit)


def test_one_that_fails_beyond_every_search_is_unknown(saved):
    proof = evogi.verify(saved(anbn(leak=1, limit=10**8)), task="anbn", effort=0.3)
    assert proof.status == "unknown" and "No linear equations" in proof.reason


def test_a_machine_with_counters_is_proved_against_a_task_or_a_network(saved):
    assert evogi.verify(saved(anbn_by_rules()), task="anbn").status == "proved"
    assert evogi.verify(saved(anbn()), saved(anbn_by_rules())).status == "proved"
    assert evogi.verify(saved(anbn_by_rules(["zero", "negative"])), task="anbn").counterexample == "abb"
    assert evogi.verify(saved(anbn_by_rules()), task="anbncn").counterexample == "ab"


def test_without_the_extra_it_says_how_to_install_it(saved, monkeypatch, cli):
    monkeypatch.setitem(sys.modules, "z3", None)
    status, out, _ = cli("verify", saved(anbn()), "task=anbn", "effort=0.01")
    assert status == 0 and out.startswith("unknown") and "pip install 'evogi[proofs]'" in out


@pytest.mark.parametrize("prover", Registry().all(evogi.Prover).values())
def test_no_prover_proves_a_false_claim_or_refutes_a_true_one(prover, saved):
    counting, star = Anbn().language(0), Dfa.from_regex("a+b+")
    right, wrong = (evogi.load(saved(each)).machine for each in (anbn(), anbn(leak=1, limit=50)))
    cases = [(right, counting, True), (star, star, True), (wrong, counting, False), (star, counting, False)]
    for machine, reference, true in [*cases, (star, Dfa.from_regex("a+b+|b{30}"), False)]:
        if prover().suits(claim := Claim(machine, reference, effort=0.02)):
            argument = prover().argue(claim, 0)
            assert argument == prover().argue(claim, 0)
            assert not argument.counterexamples if true else argument.certificate is None
            assert prover.proves or argument.certificate is None
