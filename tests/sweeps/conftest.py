import csv
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def mischief():
    return Path(__file__).with_name("mischief.py")


@pytest.fixture(scope="session")
def results():
    """The rows of a sweep's results.csv, without their timings."""

    def read(folder):
        with Path(folder, "results.csv").open(encoding="utf-8", newline="") as file:
            return [{key: row[key] for key in row if key != "seconds"} for row in csv.DictReader(file)]

    return read


@pytest.fixture(scope="session")
def until():
    """Wait for a condition, and return its value."""

    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.05)
        return value

    return wait


@pytest.fixture
def launch():
    """Start `python -m MODULE ...` in a process group of its own, which is killed after the test."""
    started = []

    def start(*words, **options):
        command = [sys.executable, "-m", *map(str, words)]
        started.append(subprocess.Popen(command, start_new_session=True, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
