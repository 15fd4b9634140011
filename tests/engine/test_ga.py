"""The genetic algorithm's vectorised operators against DEAP's, and its compiled loop against `ask` and `tell`."""

import numpy as np
import pytest
from scipy.stats import ks_2samp

import evogi
from evogi.kernels.compile import kernel
from evogi.kernels.views import tile
from evogi_plugins.evolution.breeding import Operators, breed, deap_offspring, offspring
from evogi_plugins.evolution.ga import GeneticAlgorithm

COPYING = Operators(elite=0, tournament=1, crossover=0.0, mutation=0.0, sigma=1.0)
TASK = {"name": "anbn", "depth": 6}


def both(ranked, generations, **changes):
    """For our operators and for DEAP's, so many broods of the same parents."""
    rng, operators = np.random.default_rng(0), COPYING._replace(**changes)
    return [
        np.array([bred(ranked, operators, rng) for _ in range(generations)]) for bred in (offspring, deap_offspring)
    ]


def assert_alike(broods, figure):
    ours, theirs = (np.ravel(figure(each)) for each in broods)
    assert ks_2samp(ours, theirs, method="asymp").pvalue > 1e-3


@pytest.mark.parametrize("tournament", [1, 2, 4, 50])
def test_tournaments_pick_parents_as_deaps_do(tournament):
    broods = both(np.arange(20.0)[:, None], 200, elite=3, tournament=tournament)
    assert (broods[0][:, :3, 0] == [0, 1, 2]).all()
    assert_alike(broods, lambda children: children[:, 3:])


@pytest.mark.parametrize("size", [3, 70])
def test_pairs_are_blended_as_deaps_are(size):
    """Every parent is all 0 or all 1, so a child's weights are the shares that it took."""
    broods = both(np.repeat([0.0, 1.0], 3)[:, None] * np.ones(size), 1000, elite=1, crossover=0.7)
    ours = broods[0]
    sums = ours[:, 1:5:2] + ours[:, 2:5:2]
    assert sums == pytest.approx(np.rint(sums[..., :1]) * np.ones(size))
    assert set(ours[:, 5].flat) == {0, 1}  # The odd child has no partner.
    for figure in (lambda child: child[..., 0], lambda child: child[..., -1], lambda child: child.std(axis=-1)):
        assert_alike([children[:, 1:5:2] for children in broods], figure)


@pytest.mark.parametrize(("size", "mutation"), [(5, 1.0), (130, 0.2)])
def test_children_are_mutated_as_deaps_are(size, mutation):
    broods = both(np.zeros((11, size)), 200, elite=1, mutation=mutation, sigma=0.3)
    assert not broods[0][:, 0].any()
    children = [each[:, 1:].reshape(-1, size) for each in broods]
    assert_alike(children, lambda rows: np.count_nonzero(rows, axis=1))
    assert_alike(children, lambda rows: np.linalg.norm(rows, axis=1))
    assert_alike(children, lambda rows: rows[:, -1])
    moves = children[0][children[0] != 0]
    assert len(np.unique(moves)) > 0.999 * len(moves)  # No random number is used twice.


@kernel
def next_generation(ranked, children, operators, noise, key, at):
    return breed(ranked, children, operators, noise, key, at)


@pytest.mark.parametrize(
    ("model", "population"), [("srn", 5), ("srn", 100), pytest.param("counter", 64, marks=pytest.mark.slow)]
)
def test_the_compiled_loop_is_ask_and_tell(model, population):
    learner, lesson = GeneticAlgorithm(population=population), evogi.problem(task=TASK, model=model).lesson(6)
    state = learner.start(lesson, lesson.architecture.initial(np.random.default_rng(0)), 0)
    assert learner.advance(state, lesson, 1, 10**9).generations == 1
    expected, at, cost = dict(state), 0, population * lesson.tape.steps
    for _ in range(5):
        children = np.empty_like(expected["ranked"])
        at = next_generation(expected["ranked"], children, Operators(2, 4, 0.7, 0.2, 0.3), tile(1), 2, at)
        learner.tell(expected, children, lesson.loss(children))
    turn = learner.advance(state, lesson, 2, 5 * cost)
    assert (turn.generations, turn.steps) == (5, 5 * cost)
    assert np.array_equal(state["ranked"], expected["ranked"])
    assert np.array_equal(turn.weights, expected["ranked"][0])


@pytest.mark.parametrize("method", ["ask", "tell"])
def test_a_subclass_sees_every_generation(method):
    calls = []

    def counted(self, *arguments):
        calls.append(method)
        return getattr(GeneticAlgorithm, method)(self, *arguments)

    learner = type("Counted", (GeneticAlgorithm,), {method: counted, "__module__": __name__})()
    lesson = evogi.problem(task=TASK).lesson(6)
    state = learner.start(lesson, np.zeros(lesson.size), 0)
    assert sum(learner.advance(state, lesson, key, 10**9).generations for key in range(3)) == len(calls) > 3


@pytest.mark.parametrize("options", [{}, {"operators": "deap"}, {"population": 300}], ids=str)
def test_it_learns_and_resumes_exactly(options, tmp_path):
    given = {"task": {"name": "anbn", "depth": 100}, "learner": {"name": "ga", **options}, "seed": 1}
    whole = evogi.run(**given, budget={"steps": 4e5}, out=tmp_path / "whole")
    evogi.run(**given, budget={"steps": 1e5}, out=tmp_path / "broken")
    resumed = evogi.resume(tmp_path / "broken", budget={"steps": 4e5})
    assert resumed.history == whole.history and np.array_equal(resumed.network.flat, whole.network.flat)
    first, last = whole.history[0], whole.history[-1]
    assert (last["stage"], -last["loss"]) > (first["stage"], -first["loss"])
