import json
import os
import shutil
import signal
import socket
import subprocess
import tomllib
from pathlib import Path

import pytest

import evogi
from evogi.sweeps.inputs import InputFile
from evogi.sweeps.transfer import FileBundle, unpack_run

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(tmp_path, launch, until):
    """A real scheduler's address, and a way to start workers, each in a folder of its own."""
    card = tmp_path / "scheduler.json"
    launch("dask", "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", card, stderr=subprocess.DEVNULL)
    address = json.loads(until(lambda: card.exists() and card.read_text()))["address"]

    def worker(name, **environment):
        (home := tmp_path / name).mkdir()
        words = ("--nthreads", "1", "--no-nanny", "--local-directory", home)
        with (home / "log").open("w") as log:
            process = launch(
                "dask", "worker", address, *LOOPBACK, *words, cwd=home, env=os.environ | environment, stderr=log
            )
        until(lambda: "Registered to" in (home / "log").read_text())
        return process

    return address, worker


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_through_ctrl_c_and_a_killed_worker(
    cli, tmp_path, cluster, mischief, results, launch, until
):
    address, worker = cluster
    (data := tmp_path / "data").mkdir()
    shutil.copy(mischief, data)
    strings = ["a " * n + "b " * n for n in range(1, 30)]
    (data / "main.tok").write_text("\n".join(strings) + "\n")
    (data / "labels.txt").write_text("1\n" * len(strings))
    words = ["task=listed", "task.path=data", "learner=hillclimb", "budget.steps=3e6", "--plugin", "data/mischief.py"]
    assert cli("sweep", *words, "seed=1..3", "workers=1", "out=local").status == 0

    (brake := tmp_path / "brake").touch()
    doomed = worker("doomed", BRAKE=str(brake))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    sweep = launch("evogi", "sweep", *words, "seed=1..3", f"cluster={address}", "workers=1", "out=far", **quiet)
    until(brake.read_text)
    sweep.send_signal(signal.SIGINT)
    assert sweep.wait() == 130
    assert [row["stop"] for row in results("far")] == ["steps", "pending", "pending"]
    until(lambda: not list(tmp_path.glob("doomed/**/run/config.toml")), 10)

    # A checkpoint made here goes on there.
    assert cli("run", "local/run-003/config.toml", "budget.steps=1e6", "out=far/run-003", *words[-2:]).status == 0
    Path("far/run-003/result.json").unlink()
    shutil.copy("local/run-003/config.toml", "far/run-003")
    brake.write_text("")
    sweep = launch("evogi", "resume", "far", f"cluster={address}", *words[-2:], **quiet)
    until(brake.read_text)
    data.rename(tmp_path / "hidden")  # From here on, a worker has only what was sent to it.
    doomed.kill()
    worker("heir")
    assert sweep.wait() == 0
    (tmp_path / "hidden").rename(data)

    assert results("far") == results("local")
    for run in ("run-001", "run-002", "run-003"):
        for name in ("model.json", "config.toml", "metrics.jsonl"):
            assert Path("far", run, name).read_text() == Path("local", run, name).read_text()
    assert tomllib.loads(Path("far/run-002/config.toml").read_text())["task"]["path"] == str(data)
    assert "far/run-003: resumed" in Path("far/sweep.log").read_text()
    assert evogi.resume("far/run-002", plugins=[mischief], budget={"steps": 4e6}).steps >= 4e6

    (other := tmp_path / "site" / "evogi-0.0.1.dist-info").mkdir(parents=True)
    (other / "METADATA").write_text("Name: evogi\nVersion: 0.0.1\n")
    worker("old", PYTHONPATH=str(other.parent))
    status, _, error = cli("sweep", f"cluster={address}", "out=never")
    assert (status, Path("never").exists()) == (2, False)
    assert "has evogi 0.0.1" in error


@pytest.mark.slow
def test_a_cluster_says_that_it_waits_at_first_and_after_losing_its_last_worker(
    tmp_path, cluster, mischief, launch, until
):
    address, worker = cluster
    (brake := tmp_path / "brake").touch()
    words = ["task=anbn", "task.depth=40", "learner=hillclimb", "budget.steps=3e6", "seed=2", "--plugin", mischief]
    with (said := tmp_path / "stderr").open("w") as file:
        sweep = launch("evogi", "sweep", *words, f"cluster={address}", "out=s", cwd=tmp_path, stderr=file)
    line, warning = "s: 0 of 1 runs, waiting for the cluster to have workers", "has no workers. Waiting for some."
    until(lambda: line in said.read_text())
    only = worker("only", BRAKE=str(brake))
    until(brake.read_text)
    until(lambda: said.read_text().endswith("s: 0 of 1 runs\n"))
    only.kill()
    until(lambda: said.read_text().count(line) == 2)
    assert said.read_text().count(warning) == 2
    sweep.terminate()
    assert sweep.wait() == 130


@pytest.mark.slow
def test_a_file_that_changes_before_it_is_sent_stops_the_sweep(tmp_path, cluster):
    (data := tmp_path / "data.txt").write_text("ab\naabb\n")
    options = {"task": "file", "task.path": data, "cluster": cluster[0], "out": tmp_path / "s"}
    with pytest.raises(evogi.InputError, match="changed while the sweep was running"):
        evogi.sweep(**options, progress=lambda _: data.write_text("ba\n"))


def test_an_unreachable_scheduler_is_an_error_before_anything_is_written(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("evogi.cluster._SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, error = cli("sweep", f"cluster=tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "Cannot reach a Dask scheduler" in error


@pytest.mark.parametrize(
    ("named", "key", "sent"),
    [
        ("main.tok", "path", {"main.tok", "labels.txt.gz"}),
        (".", "path", {"main.tok", "labels.txt.gz"}),
        ("other.csv", "negatives", {"other.csv"}),
        (".", "init", {"model.json", "config.toml"}),
        ("model.json", "init", {"model.json", "config.toml"}),
    ],
)
def test_a_file_travels_with_those_that_belong_to_it_and_no_others(tmp_path, named, key, sent):
    for name in ("main.tok", "labels.txt.gz", "other.csv", "model.json", "config.toml", "checkpoint.npz"):
        (tmp_path / name).write_text(name)
    (store := tmp_path / "store").mkdir()
    arrived = FileBundle.of(InputFile(tmp_path / named, key)).unpack(store)
    assert {path.read_text() for path in store.glob("*/*")} == sent
    assert arrived.is_dir() if named == "." else arrived.read_text() == named


@pytest.mark.parametrize("name", ["../results.csv", "a/b", "..", ""])
def test_a_returned_file_stays_in_its_run_folder(tmp_path, name):
    with pytest.raises(evogi.EvogiError, match="not the name of a run's file"):
        unpack_run(tmp_path / "run", {"config.toml": b"", name: b""})
    assert not list(tmp_path.iterdir())
