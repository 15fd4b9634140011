"""The speed and memory of sweeps, and the cost of a report. Name the parts to run, or none for all.

Each sweep is a whole `evogi sweep` command, start-up included, with the kernel cache warm. Run this on a quiet machine.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from evogi.sweeps.saved import Sweep
from harness import FIRST_SEED, machine

SECOND_LONG = ("task=anbncn", "task.depth=100", "learner=hillclimb", "budget.steps=2e8")
"""It is never solved, so every run does the same work."""
TINY = ("task=anbn", "task.depth=4", "learner=hillclimb", "budget.steps=1")


class Cost(NamedTuple):
    seconds: float
    parent_mib: float
    worker_mib: float
    """Peak resident memory, of the command and of its largest child."""


def command(*words: str) -> Cost:
    began, parent, worker = time.perf_counter(), 0, 0
    process = psutil.Popen([sys.executable, "-m", "evogi", *words], stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):
            parent = max(parent, process.memory_info().rss)
            worker = max([worker, *(child.memory_info().rss for child in process.children())])
        with suppress(psutil.TimeoutExpired):
            if status := process.wait(0.25):
                sys.exit(f"evogi {' '.join(words)} exited with status {status}")
            return Cost(time.perf_counter() - began, parent / 2**20, worker / 2**20)


@contextmanager
def swept(*words: str, seeds: int) -> Iterator[tuple[Cost, Sweep]]:
    with tempfile.TemporaryDirectory() as folder:
        seed_range = f"seed={FIRST_SEED}..{FIRST_SEED + seeds - 1}"
        yield command("sweep", *words, seed_range, f"out={folder}"), Sweep.open(Path(folder))


def warm(*words: str) -> None:
    with swept(*words, "budget.steps=1e5", seeds=1):
        pass


def searching(sweep: Sweep) -> float:
    return sum(row.result.seconds for row in sweep.rows() if row.result)


def scaling(options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    warm(*SECOND_LONG)
    seconds = {}
    for workers in (1, 2):
        with swept(*SECOND_LONG, f"workers={workers}", seeds=options.runs) as (cost, sweep):
            seconds[workers] = cost.seconds
            each = searching(sweep) / options.runs
        yield f"{options.runs} runs of {each:.1f} s, `workers={workers}`", f"{cost.seconds:.1f} s"
    yield "Two workers over one", f"{seconds[1] / seconds[2]:.2f}×"


def overhead(options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    warm(*TINY)
    for workers in (1, 2):
        with swept(*TINY, f"workers={workers}", seeds=options.tiny_runs) as (cost, _):
            each = 1000 * cost.seconds / options.tiny_runs
        yield f"The whole cost of a run, in {options.tiny_runs:,} tiny ones, `workers={workers}`", f"{each:.1f} ms"


def memory(options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    warm(*TINY)
    for runs in (options.tiny_runs, 10 * options.tiny_runs):
        with swept(*TINY, "workers=2", seeds=runs) as (cost, _):
            peaks = f"{cost.parent_mib:.0f} MiB, and {cost.worker_mib:.0f} MiB a worker"
        yield f"Peak memory in {runs:,} tiny runs", peaks


def miller_giles(options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    warm("miller-giles")
    with swept("miller-giles", "workers=2", seeds=options.seeds) as (cost, sweep):
        solved = sum(rate.solved for rate in sweep.rates())
        yield (
            f"Miller and Giles's grid: {len(sweep.grid):,} runs, `workers=2`",
            f"{cost.seconds:.0f} s; {solved:,} solved",
        )


def report(options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    with swept("task=anbncn", "budget.steps=1e9", seeds=1) as (_, sweep):
        for turn in ("first", "second"):  # The first may compile the search for fixed points.
            cost, page = command("report", str(sweep.run_folder(0))), sweep.run_folder(0) / "report.html"
            yield (
                f"The report of an aⁿbⁿcⁿ run, {turn} time",
                f"{cost.seconds:.1f} s, {page.stat().st_size / 1e6:.2f} MB",
            )


PARTS = {part.__name__.replace("_", "-"): part for part in (scaling, overhead, memory, miller_giles, report)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=100, help="for scaling")
    parser.add_argument("--tiny-runs", type=int, default=1000, help="for overhead; memory also takes ten times as many")
    parser.add_argument("--seeds", type=int, default=10, help="for miller-giles")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{machine()}\n\n| What | Measured |\n|---|---|")
    for name in options.parts or PARTS:
        for what, measured in PARTS[name](options):
            print(f"| {what} | {measured} |", flush=True)


if __name__ == "__main__":
    main()
