"""What the evaluators of `srn` leave out must change no result."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import evogi
from evogi.kernels import LANES
from evogi.kernels.compile import kernel
from evogi.kernels.drivers import evaluator, population_driver
from evogi.kernels.views import tile, view
from evogi.learners import climbing
from evogi.learners.anneal import Anneal
from evogi.models import srn_narrow, srn_wide
from evogi.models.srn import Srn
from evogi.models.srn_units import QUICK_TANH, scaled_tanh
from evogi.samples.tape import Tape

PROBLEM = evogi.problem(task={"name": "anbncn", "depth": 7}, model="srn", loss="margin")
LESSON = PROBLEM.lesson(7)
ROWS = np.random.default_rng(0).normal(0, 0.5, (LANES, PROBLEM.size)).astype(np.float32)
evaluate = evaluator(PROBLEM.architecture.circuit, LESSON.step_loss)


@kernel
def evaluate_below(weights, work, sizes, tape, results):
    figures = evaluate(view(weights), view(work), sizes, tape, view(results)[0])
    view(results)[0], view(results)[1], view(results)[2] = figures


def figures(tape, bars=np.inf):
    weights, results = tile(PROBLEM.size), tile(3)
    weights[:], results[0] = ROWS.T, bars
    evaluate_below(weights, *PROBLEM.architecture.workspace(tape), tape, results)
    return results


@kernel
def apply_tanh(numbers):
    for i in range(len(numbers)):
        view(numbers)[i] = scaled_tanh(view(numbers)[i])


def test_the_quick_tanh_is_accurate_and_has_no_bias_near_zero():
    x = np.geomspace(1e-6, 1e3, 1000 * LANES, dtype=np.float32) * np.resize(np.float32([1, -1]), 1000 * LANES)
    found = x.reshape(-1, LANES).copy()
    apply_tanh(found)
    errors = QUICK_TANH.scale * found.ravel() / np.tanh(x.astype(float)) - 1
    assert abs(errors).max() < 4e-7
    assert abs(errors[abs(x) < 0.01].mean()) < 1e-8


@pytest.mark.slow
def test_a_string_that_opens_as_the_last_did_is_scored_as_it_is_alone():
    rng = np.random.default_rng(1)
    steps = np.stack([rng.integers(3, size=90), rng.integers(-1, 3, size=90)])
    strings = [steps[:, :length].copy() for length in (9, 9, 4, 0, 12, 90, 70, 90, 8, 8, 8, 30, 1)]
    strings[4][0, 2], strings[9][1, 3], strings[12][0, 0] = (steps[0, 2] + 1) % 3, (steps[1, 3] + 1) % 3, -1
    bounds = np.cumsum([0, *(string.shape[1] for string in strings)])
    tape = Tape.of(*np.hstack(strings), bounds, np.arange(len(strings)) != 10)
    loss, mistakes, earlier = figures(tape)
    for lane in range(0, LANES, 5):
        response = PROBLEM.network(ROWS[lane]).respond(tape)
        wrong = tape.by_string(response.scores.argmax(axis=1) != tape.targets)
        assert loss[lane] == pytest.approx(LESSON.loss_of(response), rel=1e-4)
        assert (mistakes[lane], earlier[lane]) == (wrong.sum(), wrong[:-1].sum())


@pytest.mark.slow
def test_only_lanes_that_have_reached_their_bar_are_cut_short():
    whole = figures(LESSON.tape)
    bars = np.where(np.arange(LANES) == 3, 1.01, 0.2) * whole[0]
    cut = figures(LESSON.tape, bars)
    assert np.array_equal(cut[:, 3], whole[:, 3])
    assert (np.delete(cut[0] - bars, 3) >= 0).all()
    assert cut[0, -1] < whole[0, -1]


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"mutants": 100, "keep_prefix": True}, {"mutants": 1, "speculative": True}])
def test_a_climb_that_drops_losers_early_has_the_same_course(options, monkeypatch):
    def champion():
        learner = Anneal(**options)
        state = learner.start(LESSON, ROWS[0], 0)
        for key in range(10):
            learner.advance(state, LESSON, key, 300_000)
        return state["champion"]

    early = champion()
    monkeypatch.setattr(climbing, "_ROUNDING_ROOM", 1e30)
    monkeypatch.setattr(climbing, "climb_driver", without_cache(climbing.climb_driver))
    assert np.array_equal(early, champion()) and not np.array_equal(early, ROWS[0])


def without_cache(driver):
    built = driver.__wrapped__(PROBLEM.architecture.circuit, LESSON.step_loss)
    return lambda *_: built


@pytest.mark.slow
@pytest.mark.parametrize("hidden", [3, 8, 40])
def test_the_tiling_for_avx_512_gives_the_same_losses(hidden, monkeypatch):
    lesson = evogi.problem(task={"name": "anbncn", "depth": 5}, model={"name": "srn", "hidden": hidden}).lesson(5)
    rows = np.random.default_rng(0).normal(0, 0.1, (70, lesson.size)).astype(np.float32)
    own, found = lesson.loss(rows), np.empty(len(rows))
    for module in (srn_narrow, srn_wide):
        monkeypatch.setattr(module, "register_lanes", lambda: 16)
    monkeypatch.setattr(srn_wide, "_reader", srn_wide._reader.__wrapped__)
    monkeypatch.setattr("evogi.kernels.drivers.evaluator", evaluator.__wrapped__)
    driver = population_driver.__wrapped__(lesson.architecture.circuit, lesson.step_loss)
    driver(rows, found, tile(lesson.size), *lesson.workspace(), lesson.tape)
    assert found == pytest.approx(own, rel=1e-6)


@kernel
def draw_in_order(draws, spare, count):
    for i in range(len(draws)):
        view(draws)[i] = climbing.rising_uniforms(spare, count, 5, i + 1)


@pytest.mark.parametrize("count", [1, 5, LANES])
def test_scales_in_order_are_distributed_as_sorted_ones(count):
    draw_in_order(draws := tile(2000), tile(1), count)
    assert (np.diff(draws[:, :count]) >= 0).all()
    for lane in {0, count // 2, count - 1}:
        assert stats.kstest(draws[:, lane], stats.beta(lane + 1, count - lane).cdf).pvalue > 1e-3


def test_an_examination_knows_which_strings_are_predicted():
    rows = ROWS[:3].astype(float)
    rows[0], rows[1, -1] = 0.0, np.nan
    rows[2, -3:] = 99, 0, 0
    lesson = replace(LESSON, tape=Tape.of(np.arange(4) % 3, np.array([0, -1, 0, 1]), np.arange(5), False))
    for row, expected in zip(rows, ([0, 1, 0, 0], [0, 1, 0, 0], [1, 1, 1, 0]), strict=True):
        network = lesson.network(row)
        assert lesson.examine(network)[0].predicted().tolist() == expected
        assert network.respond(lesson.tape).predicted().tolist() == expected


@pytest.mark.slow
def test_a_subclass_is_ranked_by_its_own_equations():
    def output(net, state, x, scores):
        for k in range(len(scores)):
            scores[k] = state[k]

    class Direct(Srn):
        def cell(self):
            return replace(super().cell(), output=output)

    lesson = evogi.problem(task={"name": "anbncn", "depth": 7}, model=Direct, loss="margin").lesson(7)
    assert lesson.loss(ROWS[:1]) == pytest.approx([lesson.examine(lesson.network(ROWS[0]))[1]], rel=1e-4)
