"""A fitness in other processes: on this machine, and on a Dask cluster of the test's own."""

import os
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import evogi

OPTIONS = {"size": 3, "learner": {"name": "cmaes", "population": 8}, "budget": {"evaluations": 80}}


def fitness_in(folder):
    """A closure, which notes each row and process. While a file tells it to, it fails on some rows."""

    def fitness(x):
        if x[0, 0] > 0.6 and (folder / "raise").exists():
            raise KeyError("unlucky")
        if x[0, 0] > 0.6 and (folder / "die").exists():
            os._exit(1)
        time.sleep(0.02 * len(x))
        with (folder / "rows").open("a") as file:
            file.write(f"{os.getpid()}\n" * len(x))
        return np.round(np.abs(x).sum(axis=1))  # With many ties, which the order of the answers must not decide.

    return fitness


def ending(result):
    return result.best.tolist(), result.loss, result.evaluations, result.history


def test_a_fitness_that_cannot_travel_is_refused_at_once(tmp_path):
    lock = threading.Lock()
    with pytest.raises(evogi.InputError, match=r"cannot be sent to other processes.*leave out workers="):
        evogi.evolve(lambda x: lock, 2, workers=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_workers_give_the_same_result_through_checkpoints_an_error_and_a_death(tmp_path):
    fitness, rows = fitness_in(tmp_path), tmp_path / "rows"
    plain = evogi.evolve(fitness, **OPTIONS)
    rows.unlink()
    assert ending(evogi.evolve(fitness, workers=2, checkpoint={"seconds": 0}, **OPTIONS)) == ending(plain)
    workers = list(map(int, rows.read_text().split()))
    assert len(workers) == 80
    assert os.getpid() not in workers
    assert not [pid for pid in workers if Path(f"/proc/{pid}").exists()]

    Path("raise").touch()
    with pytest.raises(evogi.InputError, match="raised KeyError: 'unlucky'") as caught:
        evogi.evolve(fitness, workers=2, out="run", **OPTIONS)
    assert "in fitness" in caught.value.__notes__[0]
    Path("raise").rename("die")
    with pytest.raises(evogi.InputError, match="a worker has died"):
        evogi.resume("run", fitness=fitness, workers=2)
    Path("die").unlink()
    assert ending(evogi.resume("run", fitness=fitness)) == ending(plain)


@pytest.mark.slow
def test_a_cluster_gives_the_same_result_through_an_error(tmp_path):
    from distributed import LocalCluster

    fitness = fitness_in(tmp_path)
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None, "processes": False}
    with LocalCluster(n_workers=1, threads_per_worker=4, local_directory=str(tmp_path), **local) as cluster:
        Path("raise").touch()
        with pytest.raises(evogi.InputError, match="raised KeyError"):
            evogi.evolve(fitness, cluster=cluster.scheduler_address, out="run", **OPTIONS)
        Path("raise").unlink()
        result = evogi.resume("run", fitness=fitness, cluster=cluster.scheduler_address)
    assert ending(result) == ending(evogi.evolve(fitness, **OPTIONS))
