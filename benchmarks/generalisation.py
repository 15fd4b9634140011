"""How far networks on aⁿbⁿcⁿ hold: in any order, and beyond their training.

Name the parts to run. `any-order` is that recipe. `beyond` is that recipe with its prior and without, as a sweep.
"""

import statistics
import tempfile
from pathlib import Path
from typing import Any

import evogi
from harness import arguments, machine, runs

RELIABLE = 0.99
LENGTHS = sorted({3 * round(1.05**power) for power in range(156)})
"""Those of aⁿbⁿcⁿ for n up to about 2,000, evenly spread on a logarithmic axis."""


def any_order(seeds: range, threads: int, budget: dict[str, Any]) -> None:
    found = []
    for seed, result in zip(seeds, runs(seeds, "anbncn-any-order", threads=threads, **budget), strict=True):
        depth, share = result.metrics["depth"], result.metrics["shuffled_accuracy"]
        found.append((depth, share))
        print(f"  seed {seed}: depth {depth}, {share:.2%} of fresh shuffles, {result.steps:.2g} steps", flush=True)
    depths, shares = zip(*found, strict=True)
    print(f"any order: median depth {statistics.median(depths)}, median {statistics.median(shares):.2%} of shuffles")
    print(f"  {RELIABLE:.0%} or more in {sum(share >= RELIABLE for share in shares)} of {len(seeds)}")


def beyond(seeds: range, threads: int, budget: dict[str, Any], figure: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        grid = {"model": {"saturation": [0, 0.1]}, "seed": seeds, "threads": threads, "workers": 1}
        sweep = evogi.sweep("anbncn-beyond", out=Path(folder, "sweep"), **grid, **budget)
        for saturation in grid["model"]["saturation"]:
            results = [row.result for row in sweep.rows() if row.point["model.saturation"] == saturation]
            depths = sorted(result.metrics["depth"] for result in results)
            steps = [result.steps for result in results]
            print(f"beyond, model.saturation={saturation}: median depth {statistics.median(depths)}, {depths}")
            solved = sum(result.solved for result in results)
            print(f"  {solved} solved; steps: median {statistics.median(steps):.2g}, most {max(steps):.2g}", flush=True)
        if figure:
            evogi.accuracy_by_length(sweep.folder, LENGTHS, strings=10).save(figure)


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("parts", nargs="*", default=["any-order", "beyond"])
    parser.add_argument("--steps", type=float, help="In place of the recipes' minute.")
    parser.add_argument("--figure", type=Path, help="Where to draw the accuracy by length of `beyond`.")
    options = parser.parse_args()
    budget = {"budget": {"steps": options.steps}} if options.steps else {}
    print(machine(), flush=True)
    if "any-order" in options.parts:
        any_order(options.seeds, options.threads, budget)
    if "beyond" in options.parts:
        beyond(options.seeds, options.threads, budget, options.figure)


if __name__ == "__main__":
    main()
