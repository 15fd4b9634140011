import os
import signal
import subprocess
import time
from pathlib import Path
from threading import Event

import psutil
import pytest

import evogi
from evogi.reports.sweep_page import sweep_page
from evogi.sweeps import saved
from evogi.sweeps.deadline import Deadline, OutOfTimeError
from evogi.sweeps.grid import Grid
from evogi.sweeps.runner import SweepInterrupted
from evogi.sweeps.summary import summarise

QUICK = ["task=anbn", "learner=hillclimb", "budget.steps=1"]
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


def count_calls(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(1) or real(*arguments))
    return calls


@pytest.mark.parametrize("axes", [{"seed": "1..1000000"}, {"learner.patience": "1..1000", "model.hidden": "1..1000"}])
def test_the_tables_of_a_million_runs_cost_what_those_with_folders_do(stored, results, monkeypatch, axes):
    sweep = stored({"task": "anbn", **axes}, [0, 1, 2])
    visited = count_calls(monkeypatch, Grid, "point")
    sweep.write_results()
    assert summarise(sweep).totals.headline() == "3 of 3 runs solved; 999,997 still to do."
    sweep_page(sweep)
    assert len(visited) < 100
    assert [row["run"] for row in results(sweep.folder)] == ["run-0000001", "run-0000002", "run-0000003"]


def test_ctrl_c_in_a_sweep_of_a_million_runs_reads_only_those_that_were_made(cli, in_process, monkeypatch):
    read = count_calls(monkeypatch, saved, "read_result")

    def interrupt(progress):
        if progress.ended == 2:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(SweepInterrupted):
        evogi.sweep(**dict(word.split("=") for word in QUICK), seed=range(10**6), out="s", progress=interrupt)
    with pytest.raises(SweepInterrupted):
        evogi.resume_sweep("s", progress=interrupt)
    assert len(read) == 3 * 2


def test_after_a_signal_many_folders_are_left_unread_and_the_old_table_stays(stored, monkeypatch):
    sweep = stored({"task": "anbn", "seed": "1..1000"}, [0])
    sweep.write_results()
    before = (sweep.folder / "results.csv").read_bytes()
    for index in range(1, 1000):
        sweep.run_folder(index).mkdir()
    interrupted, read = Event(), []
    monkeypatch.setattr(saved, "read_result", lambda folder: read.append(interrupted.set()))
    for work in (lambda deadline: sweep.write_results(deadline=deadline), lambda deadline: summarise(sweep, deadline)):
        interrupted.clear()
        read.clear()
        with pytest.raises(OutOfTimeError):
            work(Deadline(interrupted))
        assert 0 < len(read) < 250
    assert [path.read_bytes() for path in sweep.folder.glob("results*")] == [before]


def test_with_no_time_for_the_tables_the_command_says_how_to_get_them(cli, stored, in_process, monkeypatch):
    sweep = stored({"task": "anbn", "seed": "1..1000"}, [])
    for name in ("sweeps.runner.SECONDS_TO_SAVE", "sweeps.runner._SECONDS_TO_WRITE_RESULTS"):
        monkeypatch.setattr(f"evogi.{name}", 0)
    monkeypatch.setattr("evogi.cli.sweep._SECONDS_TO_SUMMARISE", 0)
    for index in range(1000):
        sweep.run_folder(index).mkdir()
    monkeypatch.setattr(
        "evogi.sweeps.runner.SweepProgress.status", lambda now: signal.raise_signal(signal.SIGINT) or ""
    )
    status, out, error = cli("resume", sweep.folder)
    assert status == 130 and "no time to bring" in error
    assert "too many runs to tabulate" in out and "evogi report" in out and "results.csv" not in out


def cpu_seconds_to_end(process, number):
    """What the process spends between a signal and its end. The wall clock would measure the machine's load."""
    watched = psutil.Process(process.pid)
    before = sum(watched.cpu_times()[:2])
    process.send_signal(number)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    return sum(watched.cpu_times()[:2]) - before


@pytest.mark.slow
@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("phase", ["checking", "running"])
def test_a_signal_ends_a_sweep_of_a_million_runs_at_once(tmp_path, launch, until, phase, number):
    axes = ["learner.patience=1..1000000"] if phase == "checking" else ["seed=1..1000000"]
    process = launch("evogi", "sweep", *QUICK, *axes, "workers=1", "out=s", cwd=tmp_path, stderr=subprocess.PIPE)
    if phase == "checking":
        until(lambda: sum(psutil.Process(process.pid).cpu_times()[:2]) > 3)
    else:
        until((tmp_path / "s/run-0000003/result.json").exists)
    assert cpu_seconds_to_end(process, number) < 1.5
    assert "Traceback" not in process.stderr.read()
    assert (process.wait(), (tmp_path / "s/results.csv").exists()) == (130, phase == "running")


@pytest.mark.slow
def test_a_worker_that_does_not_stop_is_killed_in_time_and_keeps_its_checkpoint(tmp_path, mischief, launch, until):
    words = [*QUICK, "task=stubborn", "out=s", "--plugin", mischief]
    process = launch("evogi", "sweep", *words, cwd=tmp_path)
    until((tmp_path / "stuck").exists)
    workers, began = psutil.Process(process.pid).children(), time.monotonic()
    process.terminate()
    assert process.wait() == 130
    assert time.monotonic() - began < 8  # About 1.5 s on a quiet machine.
    until(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in workers), 10)
    assert Path(tmp_path, "s/run-001/checkpoint.npz").exists()
