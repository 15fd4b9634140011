"""Stop every search at random moments, resume it, and compare the end with that of an unbroken run.

A run is stopped by a signal, or with `--full-disk` by a limit on the size of its files, at which writing fails. The
victims are forked from a process whose kernels are loaded, so that the stops fall on the search and on its saving.
"""

import argparse
import json
import logging
import multiprocessing
import os
import random
import resource
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import evogi
from searches import SEARCHES, Search

SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGKILL, signal.SIGHUP, signal.SIGTERM, signal.SIGINT)
TIMED = {"run.log", "result.json", "config.toml", "checkpoint.npz", "checkpoint.previous.npz"}
"""These record seconds or threads. Every other file must be the same, byte for byte."""
NO_ROOM = 3
"""The exit status of a victim that reported a full disk as it should."""


def ending(folder: Path) -> dict[str, Any]:
    result = json.loads((folder / "result.json").read_text())
    files = {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.name not in TIMED}
    return {key: result[key] for key in ("steps", "stop", "metrics")} | files


def work(search: Search, folder: Path, threads: int, largest_file: int | None) -> None:
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    try:
        if (folder / "config.toml").exists():
            evogi.resume(folder, threads=threads, **search.code)
        else:
            search.start(out=folder, threads=threads, checkpoint={"seconds": 0.02})
    except KeyboardInterrupt:
        pass
    except evogi.EvogiError as error:
        if "File too large" not in str(error):
            raise
        sys.exit(NO_ROOM)


def victim(*arguments: Any) -> multiprocessing.Process:
    (process := multiprocessing.get_context("fork").Process(target=work, args=arguments)).start()
    return process


def misleads(folder: Path) -> bool:
    """Whether an inference that has not ended answers with no warning, or from a network."""
    logging.getLogger("evogi").addHandler(heard := BufferingHandler(1000))
    try:
        run = evogi.load(folder)
        run.classify(evogi.Sample.of([run.machine.alphabet[:1]]))
    except evogi.InputError:
        return False
    finally:
        logging.getLogger("evogi").removeHandler(heard)
    ended = run.result is not None and run.result.stop != "interrupted"
    warned = any("evogi resume" in record.getMessage() for record in heard.buffer)
    return run.machine.kind == "network" or not (ended or warned)


def by_signals(search: Search, folder: Path, unbroken: Any, rng: random.Random) -> Counter[str]:
    """Start or resume the run until it ends by itself."""
    tally, patience = Counter[str](), 0.05 + unbroken.seconds / 5
    while True:
        (process := victim(search, folder, rng.choice((1, 2)), None)).join(rng.uniform(0, patience))
        if process.exitcode is not None:
            return tally + Counter(failed=process.exitcode != 0)
        os.kill(process.pid, rng.choice(SIGNALS))
        process.join()
        tally.update(stops=1, misled=search.infers and misleads(folder))
        patience *= 1.15  # The closing metrics are not resumable, so they need room.


def by_full_disk(search: Search, folder: Path, unbroken: Any, rng: random.Random) -> Counter[str]:
    """Give the run more room after each failure, so that one file after another is the first not to fit."""
    tally, room = Counter[str](), rng.randint(1, 200)
    while True:
        (process := victim(search, folder, rng.choice((1, 2)), room)).join()
        if process.exitcode != NO_ROOM:
            return tally + Counter(failed=process.exitcode != 0)
        tally.update(stops=1, misled=search.infers and misleads(folder))
        room = int(room * rng.uniform(1.5, 4)) + 1


def check(name: str, torment: Callable[..., Counter[str]], least: int, rng: random.Random) -> Counter[str]:
    tally, methods = Counter[str](), set[str]()
    while tally["stops"] < least and not tally["failed"]:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            search = SEARCHES[name](folder, rng.randrange(10**6))
            unbroken = search.start(out=folder / "unbroken", threads=1)
            methods.update(filter(None, (unbroken.metrics.get("found_by") or "").split(", ")))
            tally += torment(search, folder / "broken", unbroken, rng)
            if tally["failed"]:
                break
            expected, found = ending(unbroken.folder), ending(folder / "broken")
            if differences := [key for key in expected | found if expected.get(key) != found.get(key)]:
                print(f"{name} differs in {', '.join(differences)}", file=sys.stderr)
                tally["differ"] += 1
    print(f"| {name} | {row(tally)} | {', '.join(sorted(methods))} |", flush=True)
    return tally


def row(tally: Counter[str]) -> str:
    return " | ".join(str(tally[key]) for key in ("stops", "differ", "misled", "failed"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("searches", nargs="*", default=list(SEARCHES), help=", ".join(SEARCHES))
    parser.add_argument("--stops", type=int, default=10, help="The least for each search.")
    parser.add_argument("--full-disk", action="store_true")
    options, rng, total = parser.parse_args(), random.Random(0), Counter[str]()
    logging.getLogger().addHandler(logging.NullHandler())  # Not `logging.disable`, as `misleads` listens for warnings.
    print("| Search | Stops | Runs that differ | `predict` misled | Failed | Found by |\n" + "|---" * 6 + "|")
    for name in options.searches:
        total += check(name, by_full_disk if options.full_disk else by_signals, options.stops, rng)
    print(f"| All | {row(total)} | |")
    sys.exit(bool(total.keys() - {"stops"}))


if __name__ == "__main__":
    main()
