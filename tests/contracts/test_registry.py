"""What every registered plugin must do."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest

import evogi
from evogi.engine.config import resolve
from evogi.kernels import Cell
from evogi.registry import KINDS, WORDS, Registry, _entry_points, plural
from evogi.store.model_file import read_network

REGISTRY = Registry()
PLUGINS = [plugin for kind in KINDS for plugin in REGISTRY.all(kind).values()]
QUICK_LEARNERS = ("hillclimb", "anneal", "juggle", "cmaes", "ga", "guess", "maes", "mdl", "bptt")
# Small tasks of each presentation. A model or learner is tried on the first that it accepts.
SMALL_TASKS = [
    {"name": "anbncn", "depth": 30},
    {"name": "anbncn", "depth": 30, "framing": "marked"},
    {"name": "tomita", "grammar": 6},
    {"name": "parentheses"},
    {"name": "stack", "length": 12},
]


def registered(kind, quick):
    """Each of the others compiles kernels of its own, so it is marked slow."""
    return [pytest.param(name, marks=[] if name in quick else pytest.mark.slow) for name in REGISTRY.all(kind)]


def first_that_resolves(**parts):
    for task in SMALL_TASKS:
        try:
            return resolve({"task": task, **parts}, REGISTRY)
        except evogi.InputError as error:
            refusal = error
    raise refusal


def test_built_in_plugins_only_offer_classes():
    """The registry never asks them for a hook that watches a run."""
    ours = [point.load() for point in _entry_points()[0]]
    hooks = {name for module in ours for name, value in vars(module).items() if hasattr(value, "evogi_impl")}
    assert hooks == {f"evogi_{plural(kind)}" for kind in WORDS}


def test_plugins_are_imported_when_they_are_wanted_and_none_imports_numba_or_scipy():
    program = """
import sys, evogi.registry
registry = evogi.registry.Registry()
registry.get(evogi.Machine, "dfa"), registry.get(evogi.Model, "steady")
print(any(name.startswith(("evogi_plugins.cascade.", "evogi_tasks")) for name in sys.modules))
print(all(map(registry.all, evogi.registry.WORDS)), *{"numba", "llvmlite", "scipy"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["False", "True"], "")


@pytest.mark.parametrize("plugin", PLUGINS, ids=lambda plugin: f"{plugin.kind}={plugin.name}")
def test_a_plugin_explains_itself(plugin, cli):
    assert plugin.summary().endswith(".")
    assert all(field.description for field in plugin.model_fields.values())
    out = cli("list", plugin.name).out
    assert all(f"{plugin.kind}.{option}=" in out for option in plugin.model_fields)


@pytest.mark.parametrize("name", sorted(REGISTRY.all(evogi.Task).keys() - {"black-box"}))  # It has no strings yet.
def test_a_task_has_defaults_and_depends_on_its_seed_alone(name, tmp_path):
    (tmp_path / "sample.csv").write_text("ab,1\nba,0\naab,1\nb,0\n")
    needs_a_file = getattr(REGISTRY.get(evogi.Task, name).model_fields.get("path"), "is_required", bool)()
    config = resolve({"task": {"name": name, "path": tmp_path / "sample.csv" if needs_a_file else None}}, REGISTRY)
    again = resolve(config.table(), REGISTRY)
    assert again.table() == config.table()
    stages = list(config.task.stages())
    assert stages == sorted(set(stages))
    assert stages[0] > 0
    for stage in (stages[0], stages[-1]):
        assert config.task.training(stage, 1).alphabet == config.architecture.alphabet
        tape = config.architecture.check(config.task.tape(stage, 1))
        assert (tape.targets >= 0).any()
        assert all(map(np.array_equal, tape, again.task.tape(stage, 1)))


@pytest.mark.parametrize("name", registered(evogi.Model, quick=("srn", "aslrnn", "counter")))
def test_a_model_is_the_same_in_lanes_in_float64_and_on_disk(name, tmp_path):
    problem = first_that_resolves(model=name).problem()
    lesson, rng = problem.lesson(problem.stages[0]), np.random.default_rng(0)
    rows = np.array([problem.architecture.initial(rng) for _ in range(5)])
    network, cell = problem.network(rows[0]), problem.architecture.circuit.cell
    exact = [lesson.loss_of(problem.network(row).respond(lesson.tape)) for row in rows]
    assert np.isfinite(exact).all() and np.isfinite(lesson.loss(rows)).all()
    if cell.penalty is Cell.penalty and cell.step_cost is Cell.step_cost:
        assert lesson.loss(rows) == pytest.approx(exact, rel=1e-3)
    else:  # The model adds a cost of its own, which is never negative.
        assert np.all(lesson.loss(rows) >= np.array(exact) * (1 - 1e-3))
    network.save(tmp_path)
    loaded = read_network(tmp_path / "model.json", REGISTRY)
    assert np.array_equal(loaded.respond(lesson.tape).scores, network.respond(lesson.tape).scores)


class Interrupter:
    """Presses Ctrl-C whenever the search pauses."""

    @evogi.hookimpl
    def evogi_progress(self):
        signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("name", registered(evogi.Learner, quick=QUICK_LEARNERS))
def test_a_learner_gives_the_same_run_on_any_threads_and_through_resumes(name, tmp_path):
    table = first_that_resolves(learner=name).table() | {"checkpoint": {"seconds": 0}}
    one_turn = evogi.run(**table | {"budget": {"steps": 1}}, out=tmp_path / "one turn").steps
    table["budget"] = {"steps": max(6e5, 8 * one_turn)}
    unbroken = evogi.run(**table | {"threads": 1, "checkpoint": {"seconds": 60}}, out=tmp_path / "unbroken")
    assert unbroken.steps > 0

    broken = tmp_path / "broken"
    with pytest.raises(KeyboardInterrupt):
        evogi.run(**table | {"threads": 3}, out=broken, plugins=[Interrupter()])
    stops = [evogi.load(broken).result]
    for _ in range(4):
        with pytest.raises(KeyboardInterrupt):
            evogi.resume(broken, plugins=[Interrupter()])
        stops.append(evogi.load(broken).result)
    assert {result.stop for result in stops} == {"interrupted"}
    assert 0 < stops[0].steps < stops[-1].steps < unbroken.steps
    resumed = evogi.resume(broken, threads=2, checkpoint={"seconds": 60})

    assert (resumed.steps, resumed.stop, resumed.metrics) == (unbroken.steps, unbroken.stop, unbroken.metrics)
    for file in ("model.json", "metrics.jsonl"):
        assert (broken / file).read_text() == (unbroken.folder / file).read_text()
    assert json.loads((broken / "result.json").read_text())["format"] == 1
