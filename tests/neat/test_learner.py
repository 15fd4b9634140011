"""learner=neat, compiled."""

from dataclasses import replace

import numpy as np
import pytest

import evogi
from evogi.engine.config import resolve
from evogi.kernels import Cell
from evogi.learners import Lesson
from evogi.learners.losses import CrossEntropy
from evogi.models.architecture import Architecture
from evogi.registry import Registry
from evogi.samples import Sample
from evogi.samples.presentation import Classification, Marked, Prediction, Stream
from evogi.tables import nest
from evogi_plugins.neat.genome import GENE, MEMBER, expressed
from evogi_plugins.neat.learner import Neat
from evogi_plugins.neat.model import Graph
from evogi_plugins.neat.population import unpacked
from evogi_plugins.neat.schedule import schedule_of
from evogi_plugins.neat.wiring import blocks_of
from neat_reference import graph_loss
from reference import finite_differences

STRINGS = ["", "a", "ab", "abb", "ba", "ab", "aabb", "bbb", "aab"]
RESTLESS = Neat(
    population=70, add_unit=0.3, add_link=0.5, remove_link=0.05, pressure=0, survival=1, parsimony=0, polish=0
)


def lesson_of(presentation, strings=STRINGS):
    tape = presentation.tape(Sample.of(strings, [len(string) % 2 == 0 for string in strings], alphabet="ab"))
    tape = tape._replace(shares=tape.shares * np.linspace(0.5, 1.5, tape.strings))
    return Lesson(Architecture(Graph(hidden=4), presentation, ("a", "b")), "cross-entropy", tape, 1, True)


def started(lesson):
    return RESTLESS.start(lesson, lesson.architecture.initial(np.random.default_rng(0)), 1)


def configured(**options):
    return resolve(nest({"task": "tomita", **options}), Registry())


def test_the_learner_and_the_model_choose_each_other():
    assert configured(learner="neat").model == configured(model="graph").model == Graph()
    assert configured(model="graph").learner.name == "neat"
    assert configured(model="graph", learner="maes").model.connected


def test_other_models_are_refused_even_if_derived_from_its_own():
    with pytest.raises(evogi.InputError, match=r"model=srn: it adds links .* only model=graph"):
        configured(model="srn", learner="neat")

    class Other(Graph):
        def cell(self):
            return Cell(print, print)

    assert Neat().refusal(Architecture(Other(), Classification(), ("a",)))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"model.hidden": 44, "learner.population": 4096}, "lower learner.population or model.hidden"),
        ({"learner.add_link": 0.95}, "must not add up to more than 1"),
        ({"learner.min_scale": 4}, "must not be above max_scale"),
    ],
)
def test_options_that_cannot_work_are_refused(options, reason):
    with pytest.raises(evogi.InputError, match=reason):
        configured(**{"learner.name": "neat"} | options)


def test_each_prefix_is_read_once_on_a_short_stack():
    comb = lesson_of(Classification(), ["a" * n + "b" * 2 for n in range(100)] + ["a" * 50])
    schedule = schedule_of(comb.tape)
    assert len(schedule.symbols) == 1 + 99 + 2 * 100
    assert schedule.levels.max() == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "presentation",
    [Classification(), Classification(end_symbol=True), Prediction(), Prediction(reset=False), Stream(), Marked()],
    ids=repr,
)
def test_genomes_of_many_topologies_are_scored_as_the_reference_scores_them(presentation):
    lesson = lesson_of(presentation)
    state, layout = started(lesson), Graph(hidden=4).layout(lesson.architecture.ports)
    for key in range(20):
        turn = RESTLESS.advance(state, lesson, key, 1)
    genomes = unpacked(state, layout).genomes
    assert len(set(genomes.members["units"][:70])) > 2
    for row in range(0, 70, 3):
        weights = blocks_of(expressed(genomes, row, layout), layout)
        loss, missed = graph_loss(weights, layout.outputs, lesson.tape, "cross-entropy")
        assert genomes.members[row]["loss"] == pytest.approx(loss, rel=1e-3)
        assert genomes.members[row]["mistakes"] > 0 or not missed
    best = lesson.loss_of(lesson.network(turn.weights).respond(lesson.tape))
    assert best == pytest.approx(genomes.members["loss"][:70].min(), rel=0.03)


@pytest.mark.slow
def test_a_penalty_sees_the_weights_in_the_model_s_order():
    class Ramp(CrossEntropy):
        def penalty(self):
            def ramp(weights, steps):
                total = 0.0
                for i in range(len(weights)):
                    total += i * abs(weights[i]) / (100 * steps)
                return total

            return ramp

    lesson = replace(lesson_of(Classification()), objective=Ramp())
    state, layout = started(lesson), Graph(hidden=4).layout(lesson.architecture.ports)
    for key in range(5):
        RESTLESS.advance(state, lesson, key, 1)
    genomes = unpacked(state, layout).genomes
    for row in range(0, 70, 7):
        weights = blocks_of(expressed(genomes, row, layout), layout)
        penalty = abs(lesson.architecture.flatten(weights)) @ np.arange(lesson.size) / (100 * len(STRINGS))
        loss = graph_loss(weights, 1, lesson.tape, "cross-entropy")[0]
        assert genomes.members[row]["loss"] == pytest.approx(loss + penalty, rel=1e-3)


@pytest.mark.slow
def test_a_gradient_moves_the_links_that_there_are_and_makes_no_other():
    problem = configured(model="graph", learner="bptt", **{"task.max_length": 4}).problem()
    weights = problem.architecture.initial(np.random.default_rng(0))
    weights[::3] = 0
    gradient, expected = problem.gradient(weights)[1], finite_differences(lambda w: problem.gradient(w)[0], weights)
    assert gradient == pytest.approx(np.where(weights == 0, 0, expected), abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("array", "field", "value"),
    [
        *(("genes", field, value) for field in ("source", "target") for value in (-1, 10**6)),
        ("genes", "target", 2),
        *(("members", field, value) for field in ("genes", "units", "species") for value in (-1, 10**6)),
    ],
)
def test_a_damaged_genome_reaches_no_kernel(array, field, value):
    lesson = lesson_of(Classification())
    state = started(lesson)
    state[array].view(GENE if array == "genes" else MEMBER)[field][-1] = value
    with pytest.raises(evogi.InputError, match="checkpoint is damaged"):
        RESTLESS.advance(state, lesson, 0, 1)


@pytest.mark.parametrize("shape", [(), (70,), (69, 24), (70, 10**4)])
def test_genes_of_the_wrong_shape_reach_no_kernel(shape):
    lesson = lesson_of(Classification())
    with pytest.raises(evogi.InputError, match="checkpoint is damaged"):
        unpacked(
            started(lesson) | {"genes": np.zeros(shape, np.uint8)}, Graph(hidden=4).layout(lesson.architecture.ports)
        )


@pytest.mark.slow
def test_a_run_grows_the_units_that_it_needs_and_serves_every_command(cli, tmp_path):
    task = ["task=regex", "task.pattern=b*(ab*ab*)*", "task.max_length=8", "task.test_length=11"]
    ran = cli("run", *task, "learner=neat", "proof=true", "threads=1", "budget.steps=1e9", "out=run")
    assert ran.status == 0, ran.err
    run = evogi.load(tmp_path / "run")
    assert run.result.solved and run.result.metrics["test_errors"] == 0 and run.result.metrics["automaton_exact"]
    assert 1 <= np.count_nonzero(run.network.weights["links"][:-1].any(axis=1)) <= 4  # One unit cannot hold a parity.
    assert evogi.verify(run.result).status == "proved"
    assert run.network.dot() in (tmp_path / "run" / "model.dot").read_text()
    assert cli("predict", "run", "abba", "abbb").out == "1\n0\n"

    exported = {}
    assert cli("export", "run", "format=python", "use=network", "out=net.py").status == 0
    exec((tmp_path / "net.py").read_text(), exported)
    assert [exported["accepts"](list(string)) for string in ("", "abba", "abbb")] == [True, True, False]

    assert cli("run", *task, "learner=neat", "init=run", "threads=1", "budget.steps=1e9", "out=again").status == 0
    again = evogi.load(tmp_path / "again")
    assert again.result.solved and again.result.steps < run.result.steps
