"""How often each extractor finds exactly the target DFA. Each network is trained once, and read by all of them."""

import statistics
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import evogi
from evogi.registry import Registry
from harness import arguments, machine, runs

EXTRACTORS = ("kmeans", "partition", "hierarchical", "dynamic", "markers", "readoff")
CASES: dict[str, dict[str, Any]] = {
    **{f"tomita-{n}": {"task": {"name": "tomita", "grammar": n}} for n in range(1, 8)},
    "random-dfa": {"task": {"name": "random-dfa", "states": 10, "size": "all", "max_length": 9}},
    "reber": {"task": "reber"},
    "embedded-reber": {"task": "embedded-reber"},
    **{
        f"{model}-{n}": {"task": {"name": "tomita", "grammar": n}, "model": model}
        for model in ("discrete", "dolce")
        for n in (4, 7)
    },
}


def row(case: str, seeds: Iterable[int], steps: float, threads: int) -> str:
    """The networks that were solved; then for each extractor the exact DFAs, and its median CPU time."""
    solved, exact, seconds = 0, dict.fromkeys(EXTRACTORS, 0), {name: list[float]() for name in EXTRACTORS}
    for result in runs(seeds, threads=threads, budget={"steps": steps}, **CASES[case]):
        run, solved = evogi.load(result.folder), solved + result.solved
        sample, target = run.task.training(run.task.stages()[-1], run.seed), run.task.target(run.seed)
        for name in EXTRACTORS:
            extractor = Registry().get(evogi.Extractor, name)()
            if not extractor.refusal(run.network.architecture):
                began = time.process_time()
                with suppress(evogi.InputError):  # A search that passes its limit is a miss.
                    exact[name] += extractor.extract(run.network, sample, run.seed).counterexample(target) is None
                seconds[name].append(time.process_time() - began)
    cells = (f"{exact[name]} ({statistics.median(times):.2f} s)" if times else "" for name, times in seconds.items())
    return f"| {case} | {solved} | {' | '.join(cells)} |"


def main() -> None:
    parser = arguments(__doc__, seeds=20)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--steps", type=float, default=1e9, help="The budget of each run.")
    options = parser.parse_args()
    print(f"{machine()}; {len(options.seeds)} seeds\n")
    print(f"| Case | Solved | {' | '.join(EXTRACTORS)} |\n{'|---' * (len(EXTRACTORS) + 2)}|")
    for case in options.cases:
        print(row(case, options.seeds, options.steps, options.threads), flush=True)


if __name__ == "__main__":
    main()
