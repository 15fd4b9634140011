import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import evogi
from reference import srn_loss, srn_weights


def counting_problem(hidden=3, loss="squared", threads=1, **model):
    task = {"name": "anbncn", "depth": 5}
    return evogi.problem(task=task, model={"name": "srn", "hidden": hidden, **model}, loss=loss, threads=threads)


def population(problem, count, scale=0.4):
    return np.random.default_rng(count).normal(0, scale, (count, problem.size))


@pytest.mark.parametrize("hidden", [3, *(pytest.param(units, marks=pytest.mark.slow) for units in (1, 2, 4, 5, 11))])
@pytest.mark.parametrize("loss", ["squared", "margin", "cross-entropy"])
def test_loss_matches_the_reference(loss, hidden):
    problem = counting_problem(hidden, loss)
    rows = population(problem, 70, 0.6 / np.sqrt(hidden))
    expected = [srn_loss(srn_weights(row, hidden, 3), 5, loss) for row in rows]
    assert problem.loss(rows) == pytest.approx(expected, rel=1e-4)
    lesson = problem.lesson(5)
    assert lesson.loss_of(problem.network(rows[0]).respond(lesson.tape)) == pytest.approx(expected[0], rel=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("hidden", [20, 25, 32, 41])
def test_a_wide_network_matches_the_reference(hidden):
    problem = evogi.problem(
        task={"name": "anbncn", "depth": 14}, model={"name": "srn", "hidden": hidden}, loss="margin"
    )
    rows = population(problem, 70, 0.6 / np.sqrt(hidden))
    rows[1, -20] = np.nan
    expected = [srn_loss(srn_weights(row, hidden, 3), 14, "margin") for row in rows[2::5]]
    losses = problem.loss(rows)
    assert losses[2::5] == pytest.approx(expected, rel=1e-4)
    assert np.flatnonzero(losses == np.inf).tolist() == [1]


@pytest.mark.slow
@pytest.mark.parametrize("task", [{"name": "anbncn", "framing": "marked"}, {"name": "tomita", "grammar": 4}])
@pytest.mark.parametrize("hidden", [7, 26])
def test_each_string_starts_afresh(task, hidden):
    problem = evogi.problem(task=task, model={"name": "srn", "hidden": hidden}, loss="margin")
    lesson, rows = problem.lesson(problem.stages[-1]), population(problem, 9, 0.2)
    exact = [lesson.loss_of(problem.network(row).respond(lesson.tape)) for row in rows]
    assert problem.loss(rows) == pytest.approx(exact, rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("hidden", "activation"), [(3, "sigmoid"), (6, "relu"), (26, "sine")])
def test_other_units_with_many_outputs(hidden, activation):
    task = {"name": "anbncndn", "framing": "marked", "depth": 5}
    problem = evogi.problem(task=task, model={"name": "srn", "hidden": hidden, "activation": activation}, loss="margin")
    lesson, rows = problem.lesson(5), population(problem, 9, 0.2)
    assert problem.loss(rows) == pytest.approx([lesson.examine(problem.network(row))[1] for row in rows], rel=1e-4)


def test_the_squared_loss_sees_the_output_activation():
    problem = counting_problem(output_activation="tanh")
    rows = population(problem, 3)
    expected = [srn_loss(srn_weights(row, 3, 3), 5, "squared", squash=np.tanh) for row in rows]
    assert problem.loss(rows) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("count", [0, 1, 63, 64, 65, 5001])
def test_a_network_scores_the_same_in_any_population_on_any_threads(count):
    problem = counting_problem()
    rows = population(problem, 5001)
    assert np.array_equal(counting_problem(threads=3).loss(rows[:count][::-1]), problem.loss(rows)[:count][::-1])


@pytest.mark.parametrize("loss", ["squared", "margin", "cross-entropy"])
def test_a_nan_in_any_weight_ranks_last_and_leaves_other_lanes_alone(loss):
    problem = counting_problem(loss=loss)
    clean = population(problem, 2 * problem.size)
    broken = clean.copy()
    broken[np.arange(problem.size) * 2, np.arange(problem.size)] = np.nan
    assert np.all(problem.loss(broken)[::2] == np.inf)
    assert np.array_equal(problem.loss(broken)[1::2], problem.loss(clean)[1::2])
    assert problem.loss(np.full((1, problem.size), 1e300))[0] == np.inf


@pytest.mark.parametrize("rows", [np.zeros(33), np.zeros((2, 32)), [["a"] * 33], [[0.0], [0.0, 1.0]], None])
def test_a_population_of_the_wrong_shape_never_reaches_a_kernel(rows):
    with pytest.raises(evogi.InputError):
        counting_problem().loss(rows)


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
@pytest.mark.parametrize(("name", "features"), [("generic", ""), ("haswell", "+avx,+avx2,+fma")])
def test_other_processors(name, features):
    if name == "haswell" and not np._core._multiarray_umath.__cpu_features__["AVX2"]:
        pytest.skip("this processor cannot run AVX2")
    chosen = "(operations and False) or extremes or distributions or (reference and margin-3)"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(Path(__file__).parent), "-k", chosen]
    done = subprocess.run(
        command,
        env=os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features},
        capture_output=True,
        text=True,
    )
    assert "4 passed" in done.stdout, done.stdout + done.stderr
