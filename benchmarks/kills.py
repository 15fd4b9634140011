"""Kill every learner at random moments, resume it, and compare the end with that of an unbroken run.

The victims are forked from a process whose kernels are loaded, so that kills fall on the search and on its saving.
"""

import argparse
import json
import multiprocessing
import os
import random
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import evogi
from evogi.engine.config import resolve
from evogi.registry import Registry

TASKS = [
    {"name": "anbncn", "depth": 200},
    {"name": "anbncn", "depth": 200, "framing": "marked"},
    {"name": "random-dfa", "noise": 0.2},
    {"name": "palindrome"},
    {"name": "stack", "length": 12},
]
"""Hard ones, so that runs last. A learner gets the first that it accepts."""
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)


def ending(folder: Path) -> tuple[Any, ...]:
    result = json.loads((folder / "result.json").read_text())
    return result["steps"], result["stop"], *((folder / name).read_text() for name in ("model.json", "metrics.jsonl"))


def options_for(learner: str) -> dict[str, Any]:
    for task in TASKS:
        with suppress(evogi.InputError):
            return resolve({"task": task, "learner": learner, "threads": 1}, Registry()).table()
    sys.exit(f"learner={learner} accepts none of these tasks")


def work(folder: Path, options: dict[str, Any], threads: int) -> None:
    with suppress(KeyboardInterrupt):
        if (folder / "config.toml").exists():
            evogi.resume(folder, threads=threads)
        else:
            evogi.run(**options | {"threads": threads, "checkpoint": {"seconds": 0.01}}, out=folder)


def torment(folder: Path, options: dict[str, Any], patience: float, rng: random.Random) -> int:
    """Start or resume the run until it ends by itself. Returns how many signals it took."""
    kills = 0
    while True:
        victim = multiprocessing.get_context("fork").Process(target=work, args=(folder, options, rng.choice((1, 2))))
        victim.start()
        victim.join(rng.uniform(0, patience))
        if victim.exitcode is not None:
            if victim.exitcode:
                sys.exit(f"The run in {folder} failed")
            return kills
        os.kill(victim.pid or 0, rng.choice(SIGNALS))
        victim.join()
        kills, patience = kills + 1, patience * 1.1  # The closing metrics are not resumable, so they need room.


def check(learner: str, kills: int, rng: random.Random) -> tuple[int, int]:
    """How many kills there were, and how many runs ended differently."""
    options, steps, made, differing = options_for(learner), 10**5, 0, 0
    while made < kills:
        with tempfile.TemporaryDirectory() as folder:
            options |= {"seed": rng.randrange(10**6), "budget": {"steps": steps}}
            unbroken = evogi.run(**options, out=Path(folder, "unbroken"))
            if unbroken.stop == "steps" and unbroken.seconds < 0.3:
                steps *= 3
                continue
            made += torment(Path(folder, "broken"), options, 0.1 + unbroken.seconds / 4, rng)
            differing += ending(Path(folder, "broken")) != ending(unbroken.folder)
    return made, differing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learners", nargs="*", default=list(Registry().all(evogi.Learner)))
    parser.add_argument("--kills", type=int, default=12, help="the least for each learner")
    options, rng, totals = parser.parse_args(), random.Random(0), []
    for learner in options.learners:
        totals.append(check(learner, options.kills, rng))
        print(f"{learner}: {totals[-1][0]} kills, {totals[-1][1]} runs differ", flush=True)
    kills, differing = map(sum, zip(*totals, strict=True))
    print(f"In all: {kills} kills, {differing} runs differ")
    sys.exit(differing > 0)


if __name__ == "__main__":
    main()
