"""Cascade-correlation: its two objectives against the whole network, Quickprop, and growth."""

from dataclasses import replace

import numpy as np
import pytest

import evogi
from evogi.learners.losses import USUAL_LOSSES
from evogi_plugins.cascade.frozen import FlatSpot, Frozen
from evogi_plugins.cascade.model import units_in_use
from evogi_plugins.cascade.quickprop import quickprop
from evogi_plugins.cascade.rows import output_rows, set_outputs, set_unit
from reference import finite_differences, relative_error

FROZEN = 2


@pytest.fixture(scope="module")
def lesson():
    return evogi.problem(task={"name": "reber", "size": 12}, model={"name": "rcc", "hidden": 3}).lesson(1)


@pytest.fixture
def flat(lesson):
    flat = np.random.default_rng(0).normal(0, 0.6, lesson.size)
    lesson.architecture.name(flat)["output"][:, FROZEN:] = 0
    return flat


def test_the_outputs_descend_the_loss_of_the_whole_network(lesson, flat):
    named = lesson.architecture.name(flat)
    frozen, rows = Frozen(lesson, named, FROZEN, emphasis=0), output_rows(named)

    def loss(weights):
        set_outputs(named, weights.reshape(rows.shape))
        return lesson.loss_of(lesson.network(flat).respond(lesson.tape))

    fit = frozen.fit(rows)
    assert fit.loss == pytest.approx(loss(rows), rel=1e-5)
    expected = finite_differences(loss, rows.ravel()).reshape(rows.shape)
    assert relative_error(fit.slopes[:, : frozen.width], expected[:, : frozen.width]) < 1e-5


@pytest.mark.parametrize("usual", ["squared", "cross-entropy"])
def test_a_usual_loss_under_another_name_is_followed_alike(lesson, flat, usual):
    class Twin(USUAL_LOSSES[usual]):
        name = "twin"

    named = lesson.architecture.name(flat)
    lessons = (replace(lesson, loss_name=loss.name, objective=loss()) for loss in (USUAL_LOSSES[usual], Twin))
    ours, twins = (Frozen(each, named, FROZEN, 0.5, FlatSpot(0.1)).fit(output_rows(named)) for each in lessons)
    assert (twins.loss, twins.surcharge) == (ours.loss, ours.surcharge)
    assert np.array_equal(twins.slopes, ours.slopes)


def test_a_candidate_climbs_its_correlation_with_the_errors(lesson, flat):
    named, tape = lesson.architecture.name(flat), lesson.tape
    frozen = Frozen(lesson, named, FROZEN, emphasis=0)
    errors = lesson.network(flat).respond(tape).outputs - np.eye(6)[tape.targets]

    def correlation(row):  # 4.79
        set_unit(named, FROZEN, row)
        values = lesson.network(flat).respond(tape, states=True).states[:, FROZEN]
        return np.abs((values - values.mean()) @ (errors - errors.mean(axis=0))).sum()

    pool = np.random.default_rng(1).uniform(-1, 1, (70, frozen.width + 2))
    scores, slopes = frozen.correlate(pool, frozen.residuals(output_rows(named)))
    scale = scores[0] / correlation(pool[0])
    assert scores == pytest.approx([scale * correlation(row) for row in pool], rel=1e-3)
    assert relative_error(slopes[-1], scale * finite_differences(correlation, pool[-1])) < 1e-3


def test_quickprop_jumps_to_the_bottom_of_a_parabola_unless_that_is_too_far():
    weights, moves, bottoms = np.array([1.0, 1.0, 1.0]), np.array([1.0, 1.0, 1.0]), np.array([0.4, 2.5, 9.0])
    memory = np.stack([weights, moves, 2 * (weights - moves - bottoms)])[:, None]
    quickprop(memory, 2 * (weights - bottoms)[None], 0.0, 1.75, 0.0)
    assert memory[0, 0] == pytest.approx([0.4, 2.5, 1 + 1.75])


def test_it_learns_reber_with_a_few_units(tmp_path):
    result = evogi.run(task="reber", model="rcc", budget={"steps": 1e9}, out=tmp_path)
    assert (result.solved, result.metrics["test_errors"]) == (True, 0)
    assert 1 <= units_in_use(evogi.load(tmp_path).network.weights) <= 10


def test_units_stay_frozen_and_a_resume_in_the_middle_of_growth_changes_nothing(tmp_path):
    options = {"task": {"name": "embedded-reber", "size": 50}, "learner": {"name": "cascade", "islands": 1}}

    def weights(name):
        return evogi.load(tmp_path / name).network.weights

    evogi.run(**options, budget={"steps": 3e7}, out=tmp_path / "unbroken")
    assert evogi.run(**options, budget={"steps": 1e7}, out=tmp_path / "broken").restarts == 0
    early = weights("broken")
    assert evogi.resume(tmp_path / "broken", budget={"steps": 3e7}).restarts == 0
    late, units = weights("broken"), units_in_use(early)
    assert 0 < units < units_in_use(late)
    assert all(np.array_equal(early[block][:units], late[block][:units]) for block in ("input", "bias", "loop"))
    assert all(np.array_equal(late[block], weights("unbroken")[block]) for block in late)


@pytest.mark.slow
def test_a_grown_classifier_remembers_beyond_its_training_strings(tmp_path):
    result = evogi.run(task={"name": "tomita", "grammar": 4}, model="rcc", budget={"steps": 1e9}, out=tmp_path)
    assert result.solved
    assert result.metrics["test_errors"] == 0
