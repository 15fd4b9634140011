"""How often a counter net comes out exact, and what the smaller systems learn.

Name the parts to run. `file` is aⁿbⁿcⁿ from 500 positive strings; `systems` is the recipes of the smaller systems.
A net is judged from its model.json, in Python's integers, with no evogi code.
"""

import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from evogi.store.result import Result
from harness import arguments, machine, runs

SIZES = (*range(1, 201), 499, 1000, 10_007, 100_000)
# For each language, how many opening runs cannot be predicted, and the run lengths of its strings of size n.
LANGUAGES: dict[str, tuple[int, Callable[[int], list[tuple[int, ...]]]]] = {
    "anbncn": (1, lambda n: [(n, n, n)]),
    "anbncndn": (1, lambda n: [(n, n, n, n)]),
    "anb2n": (1, lambda n: [(n, 2 * n)]),
    "anbmcnm": (2, lambda n: [(n, 1, n + 1), (1, n, n + 1), (n, n, 2 * n)]),
}
SYSTEMS: dict[str, tuple[str, dict[str, Any], str]] = {
    "hodyne": ("wyard-nightingale-hodyne", {}, "test_accuracy"),
    "hodyne, 1 error": ("wyard-nightingale-hodyne", {"task": {"errors": 1}}, "test_accuracy"),
    "hodyne, 4 errors": ("wyard-nightingale-hodyne", {"task": {"errors": 4}}, "test_accuracy"),
    "raam": ("pollack-raam", {}, "test_recall"),
    "tape controller": ("williams-zipser-tape", {}, "test_accuracy"),
}


def predicts(weights: dict[str, list[list[int]]], lengths: tuple[int, ...], free_runs: int) -> bool:
    """Whether each symbol after the free runs, and the closing marker, has the strictly highest score."""
    marker = len(lengths)

    def layer(from_symbol: str, from_units: str) -> Callable[[int, list[int]], list[int]]:
        terms = [[(j, w) for j, w in enumerate(row) if w] for row in weights[from_units]]
        rows = list(zip(weights[from_symbol], terms, strict=True))
        return lambda x, state: [own[x] + sum([w * state[j] for j, w in links]) for own, links in rows]

    units, scores = layer("input", "recurrent"), layer("direct", "output")
    state = [0] * len(weights["input"])
    for x, target in pairwise([marker, *(x for x, length in enumerate(lengths) for _ in range(length)), marker]):
        state = [max(0, total) for total in units(x, state)]
        if free_runs <= x < marker:
            rivals = scores(x, state)
            if rivals.pop(target) <= max(rivals):
                return False
    return True


def first_failure(folder: Path, language: str) -> int | None:
    weights = json.loads((folder / "model.json").read_text(encoding="utf-8"))["weights"]
    free_runs, strings = LANGUAGES[language]
    return next((n for n in SIZES if not all(predicts(weights, lengths, free_runs) for lengths in strings(n))), None)


def timed(results: Iterator[Result]) -> Iterator[tuple[Result, float]]:
    """Each result with its CPU seconds, which for the first include loading or compiling the kernels."""
    start = time.process_time()
    for result in results:
        yield result, time.process_time() - start
        start = time.process_time()


def from_files(seeds: range, **options: Any) -> Iterator[Result]:
    """Each seed draws its own file, with n geometric and p = 0.3."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "positives.txt")
        for seed in seeds:
            sizes = np.random.default_rng(seed).geometric(0.3, 500)
            path.write_text("".join(f"{'a' * n}{'b' * n}{'c' * n}\n" for n in sizes), encoding="utf-8")
            yield from runs([seed], task={"name": "file", "path": path}, **options)


def counter(part: str, seeds: range, steps: float | None, **options: Any) -> None:
    options |= {"model": "counter", "budget": {"steps": steps} if steps else {"seconds": 120 if part == "file" else 60}}
    if part == "file":
        language, results = "anbncn", from_files(seeds, **options)
    else:
        language, results = part, runs(seeds, task={"name": part, "framing": "marked", "depth": 20}, **options)
    failures, seconds = zip(*((first_failure(run.folder, language), cpu) for run, cpu in timed(results)), strict=True)
    print(
        f"{part}: exact in {failures.count(None)} of {len(seeds)}, others first wrong at "
        f"{[n for n in failures if n]}; CPU seconds: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}",
        flush=True,
    )


def systems(seeds: range, threads: int) -> None:
    for name, (recipe, changes, metric) in SYSTEMS.items():
        results, seconds = zip(*timed(runs(seeds, recipe, threads=threads, **changes)), strict=True)
        figures = [result.metrics[metric] for result in results]
        print(
            f"{name}: solved {sum(result.solved for result in results)} of {len(seeds)}; {metric} median "
            f"{statistics.median(figures):.4f}, least {min(figures):.4f}; {statistics.median(seconds):.1f} CPU seconds",
            flush=True,
        )


def main() -> None:
    parts = [*LANGUAGES, "file", "systems"]
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--steps", type=float, help="A budget in steps, in place of 60 s, or 120 s for a file.")
    parser.add_argument("--rewiring", type=float, help="learner.rewiring; 0 leaves single weights alone to change.")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part called {min(unknown)}")
    print(machine(), flush=True)
    learner = {"name": "mdl"} | ({} if options.rewiring is None else {"rewiring": options.rewiring})
    for part in options.parts:
        if part == "systems":
            systems(options.seeds, options.threads)
        else:
            counter(part, options.seeds, options.steps, threads=options.threads, learner=learner)


if __name__ == "__main__":
    main()
