"""How deep each learner gets on aⁿbⁿcⁿ with three units, and how long the default run takes.

Name the parts to run: `default`, `deep`, or learners.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import evogi
from harness import arguments, machine, runs


def timed(*words: str, cache: str | None = None) -> float:
    environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "evogi", *words], check=True, capture_output=True, env=environment)
    return time.perf_counter() - start


def default_run(seeds: range, threads: int) -> None:
    """Whole commands, start-up included."""
    with tempfile.TemporaryDirectory() as folder:

        def command(seed: int, name: str) -> float:
            words = ("run", "task=anbncn", f"seed={seed}", f"threads={threads}", f"out={folder}/{name}")
            return timed(*words, cache=f"{folder}/cache")

        first = command(seeds[0], "first")
        times = [command(seed, str(seed)) for seed in seeds]
        depths = [evogi.load(Path(folder, str(seed))).metrics()["depth"] for seed in seeds]
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"default run: depth 15 in {sum(depth >= 15 for depth in depths)} of {len(seeds)}, {sorted(depths)}")
    print(f"  median {statistics.median(times):.1f} s, slowest {max(times):.1f} s; first run {first:.1f} s")
    print(f"  peak memory {peak:.0f} MB, compiling included; --help {min(timed('--help') for _ in range(5)):.2f} s")


def report(name: str, results: list[tuple[int, float]]) -> None:
    depths, seconds = zip(*results, strict=True)
    print(
        f"{name}: median depth {statistics.median(depths)}, {sorted(depths)}, {statistics.median(seconds):.0f} s a run"
    )


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("parts", nargs="*", default=["default", "hillclimb", "anneal", "juggle", "cmaes", "maes"])
    parser.add_argument("--steps", type=float, default=1e10)
    options = parser.parse_args()
    print(machine(), flush=True)
    for part in options.parts:
        if part == "default":
            default_run(options.seeds, options.threads)
            continue
        fixed = {"task": {"name": "anbncn", "depth": 500}, "learner": part, "budget": {"steps": options.steps}}
        settings = {"recipe": "anbncn-deep"} if part == "deep" else fixed
        results = runs(options.seeds, threads=options.threads, **settings)
        report(part, [(result.metrics["depth"], result.seconds) for result in results])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
