"""The recipes for networks that hold in any order, and beyond their training."""

import numpy as np
import pytest

import evogi
from evogi.engine.config import resolve
from evogi.registry import Registry
from evogi_tasks.counting import Anbncn


def test_a_stride_makes_stages_grow_by_a_share():
    assert list(Anbncn(depth=30, first_stage=2, stride=0.4).stages()) == [2, 3, 4, 5, 7, 9, 12, 16, 22, 30]
    assert list(Anbncn(depth=8).stages()) == [5, 6, 7, 8]
    assert list(Anbncn(depth=3, stride=0.5).stages()) == [3]


def test_unbiased_units_count_in_float32_as_they_do_in_float64():
    """A nearly linear unit counts the symbols of a long stream. The usual tanh would lose 0.3% of the count."""
    problem = evogi.problem(
        task={"name": "anbn", "depth": 200},
        model={"name": "srn", "hidden": 1, "ranking_tanh": "unbiased"},
        loss="squared",
    )
    weights = np.zeros(problem.size)
    blocks = problem.architecture.name(weights)
    blocks["input"][0], blocks["recurrent"][0], blocks["output"][0] = 2.0**-40, 1, 2.0**30
    lesson = problem.lesson(200)
    exact = lesson.loss_of(problem.network(weights).respond(lesson.tape))
    assert problem.loss([weights])[0] == pytest.approx(exact, rel=1e-4)


def test_an_lstm_is_finished_only_when_every_gate_is_saturated_on_the_tape():
    problem = evogi.problem(
        task={"name": "anbncn", "depth": 20}, model={"name": "lstm", "hidden": 2, "saturation": 0.1}
    )
    weights, tape = np.zeros(problem.size), problem.lesson(20).tape
    blocks = problem.architecture.name(weights)
    blocks["bias"][:] = 20

    def finished():
        return problem.architecture.model.finished(problem.network(weights), tape)

    assert finished()
    blocks["recurrent"][3, 0] = -10  # The second cell's forget gate is then 5e-5 from 1.
    assert not finished()


@pytest.mark.slow
def test_a_saturated_lstm_counts_ten_times_as_far_as_it_was_trained(tmp_path):
    """Most seeds do, but which ones are quick depends on the CPU."""
    result = evogi.run("anbncn-beyond", seed=1, threads=1, budget={"steps": 3e9}, out=tmp_path / "run")
    rows = evogi.accuracy_by_length(result.folder, [60, 63, 600]).rows()
    assert result.solved and result.metrics["depth"] >= 200
    assert [(row["trained"], row["member_accuracy"]) for row in rows] == [(1, 1), (0, 1), (0, 1)]


@pytest.mark.parametrize(
    ("learner", "depth", "tanh"), [("maes", 15, "quick"), ("maes", 500, "usual"), ("juggle", 500, "quick")]
)
def test_a_search_for_a_deep_counter_ranks_by_the_tanh_with_which_it_restarts(learner, depth, tanh):
    config = resolve({"task": {"name": "anbncn", "depth": depth}, "learner": learner}, Registry())
    assert config.table()["model"]["ranking_tanh"] == tanh
