"""Classes and instances in place of names, whose source is in no file."""

import pickle
import shutil
import threading
from collections.abc import Callable

import numpy as np
import pandas as pd
import pytest

import cells
import evogi
from evogi_plugins.evolution.guess import Guess

SHORT = {"budget": {"steps": 1}, "threads": 1}


def run_cells(*sources, namespace=None):
    namespace = {"__name__": "notebook"} if namespace is None else namespace
    for source in sources:
        exec(source, namespace)
    return namespace


@pytest.fixture
def own():
    return run_cells(cells.TASK, cells.LEARNER, cells.MODEL)


@pytest.mark.slow
def test_classes_and_instances_are_saved_by_name_and_options(own):
    parts = {"task": own["Ends"](last="b"), "model": {"name": own["TinyCell"], "hidden": 2}, "learner": own["Cem"]}
    result = evogi.run(**parts, **{"learner.population": 128}, threads=1, budget={"steps": 1e6}, out="run")
    assert result.solved
    assert isinstance(result.network.model, own["TinyCell"])
    assert (result.network.accepts("aab"), result.network.accepts("bba")) == (True, False)
    options, ends = evogi.load("run").options, {"name": "ends", "last": "b", "tolerance": 0.3}
    assert (options["task"], options["model"]) == (ends, {"name": "tiny-cell", "hidden": 2})
    assert (options["learner"]["name"], options["learner"]["population"]) == ("cem", 128)
    assert list(pd.DataFrame(result.history)) == ["steps", "stage", "loss", "restarts"]
    assert pickle.loads(pickle.dumps(result)) == result == evogi.load("run").result


@pytest.mark.slow
def test_this_process_recalls_a_folders_classes_and_another_is_told_to_pass_them(own):
    task, model, learner = own["Ends"](tolerance=1e-6), own["TinyCell"](hidden=2), own["Cem"](population=8)
    first = evogi.run(task=task, model=model, learner=learner, loss="cross-entropy", out="run", **SHORT)
    weights = first.network.flat.tolist()
    for copy in ("plugins", "parts"):
        shutil.copytree("run", copy)
    more = {"budget": {"steps": 2e5}}
    with pytest.raises(evogi.InputError, match=r"Unknown model 'tiny-cell'.*plugins=\[\.\.\.\] also takes its class"):
        evogi.load("plugins").network  # noqa: B018
    with pytest.raises(evogi.InputError, match=r"cannot change 'model\.hidden'"):
        evogi.resume("parts", task=task, model=own["TinyCell"](hidden=3), learner=learner, **more)
    ends = [
        evogi.resume("run", **more),
        evogi.resume("plugins", plugins=[task, model, learner], **more),
        evogi.resume("parts", task=task, model=model, learner=learner, **more),
    ]
    assert len({(end.steps, end.network.flat.tobytes()) for end in ends}) == 1
    assert first.network.flat.tolist() == weights != ends[0].network.flat.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("edit", ["GAIN = 0.25", cells.MODEL.replace("GAIN * total", "total / 4")], ids=["gain", "all"])
def test_a_redefinition_counts_for_new_runs_and_leaves_old_ones_alone(own, edit):
    def gain(network):
        return np.arctanh(network.trace("a").states[0, 0]) / network.weights["input"][0, 0]

    old = evogi.run(task=own["Ends"], model=own["TinyCell"], learner="guess", out="old", **SHORT)
    run_cells(edit, namespace=own)
    new = evogi.run(init="old", model=own["TinyCell"], learner="guess", **SHORT)
    assert [gain(new.network), gain(old.network), gain(evogi.load("old").network)] == pytest.approx([0.25, 1, 1])


@pytest.mark.slow
def test_a_model_without_source_gets_its_gradient(own):
    assert evogi.run(task=own["Ends"], model=own["TinyCell"], learner="bptt", threads=1, budget={"steps": 1e7}).solved


@pytest.mark.slow
def test_a_loss_follows_a_redefined_constant(own):
    source = """
def cost(scores, target):
    return PRICE + 0.0 * scores[target]

class Flat(evogi.Loss):
    def cost(self):
        return cost
"""
    run_cells(source, namespace=own)
    for own["PRICE"] in (2.0, 3.0):
        problem = evogi.problem(task=own["Ends"], model=own["TinyCell"], loss=own["Flat"], threads=1)
        assert problem.loss(np.zeros((1, problem.size))) == pytest.approx([own["PRICE"]])


def test_a_subclass_never_passes_for_its_base():
    own = run_cells("class Guess(Base):\n    scale: float = 0.5", namespace={"__name__": "notebook", "Base": Guess})
    assert evogi.load(evogi.evolve(lambda x: x[:, 0], 1, learner=own["Guess"]).folder).options["learner"]["name"] == (
        "my-guess"
    )

    class Impostor(Guess):
        name = "guess"

    with pytest.raises(evogi.InputError, match="already has that name"):
        evogi.run(learner=Impostor)


def test_what_cannot_be_a_part_is_refused_with_the_cause(own, tmp_path):
    class Unfinished(evogi.Task):
        pass

    class Ruled(own["Ends"]):
        rule: Callable = len

    class Private(own["Ends"]):
        _strings: tuple = ()

    (private := Private())._strings = ("a",)
    for task, message in [
        (Unfinished, "'Unfinished' cannot be used: it lacks presentation, training"),
        (own["Cem"], "Cem is no task"),
        (Ruled(rule=max), "options of this Ruled cannot be saved"),
        (Ruled, "options of this Ruled cannot be saved"),
        (private, "private attributes"),
    ]:
        with pytest.raises(evogi.InputError, match=message):
            evogi.run(task=task, out="run", **SHORT)
    assert not list(tmp_path.iterdir())


def test_a_sweep_says_why_a_class_cannot_travel(own, tmp_path):
    own["np"] = threading.Lock()
    with pytest.raises(evogi.InputError, match=r"Cem cannot be sent there.*Use a plugin file"):
        evogi.sweep(learner=own["Cem"](), task=own["Ends"])
    assert not list(tmp_path.iterdir())
