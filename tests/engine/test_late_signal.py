"""A signal that comes as a run ends is not lost."""

import signal

import pytest

import evogi


class PressesCtrlC:
    @evogi.hookimpl
    def evogi_finished(self):
        signal.raise_signal(signal.SIGINT)


def test_it_stops_the_caller_of_run_and_leaves_the_finished_result(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        evogi.run(task="anbn", budget={"steps": 1}, out=tmp_path / "run", plugins=[PressesCtrlC()])
    assert evogi.load(tmp_path / "run").result.stop == "steps"


def test_it_stops_the_caller_of_evolve(tmp_path):
    options = {"size": 2, "budget": {"evaluations": 20}, "out": tmp_path / "run", "plugins": [PressesCtrlC()]}
    with pytest.raises(KeyboardInterrupt):
        evogi.evolve(lambda x: (x**2).sum(axis=1), **options)
    assert evogi.load(tmp_path / "run").result.stop == "evaluations"
