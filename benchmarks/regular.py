"""How often a run on a Reber or Tomita task makes no error on its test, within 30 s.

Name the groups to run, or give one case as options: `regular.py task=tomita task.grammar=2 model=lstm`.
"""

import statistics

from evogi.tables import from_words, nest
from harness import arguments, machine, runs

MODELS = (
    "srn",
    "slrnn",
    "slrnn model.order=1",
    "aslrnn model.order=1",
    "aslrnn model.layers=3",
    "fsrn",
    "twolayer",
    "discrete",
    "dolce",
    "rcc",
    "lstm",
)
GROUPS = {
    "reber": [f"task=reber {part}" for part in ("learner=bptt", "learner=rtrl", "learner=schmidhuber", "model=rcc")],
    "embedded-reber": ["task=embedded-reber", "task=embedded-reber model=rcc"],
    "no-hints": ["task=embedded-reber task.threshold_hint=false budget.steps=5e7"],
    "rcc": [f"task=tomita task.grammar={grammar} model=rcc" for grammar in (3, 5, 7)],
    "tomita": [f"task=tomita task.grammar={grammar}" for grammar in (1, 2, 3, 4, 5, "5p", 6, 7)],
    "gru": [f"task=tomita task.grammar={grammar} model=gru" for grammar in range(1, 8)],
    "models": [f"task=tomita task.grammar={grammar} model={model}" for model in MODELS for grammar in (1, 2, 4)],
}


def row(case: str, seeds: range, threads: int) -> str:
    options = nest({"threads": threads, "budget.seconds": 30} | from_words(case.split()))
    results = list(runs(seeds, **options))
    errors, seconds = [result.metrics["test_errors"] for result in results], [result.seconds for result in results]
    cells = (
        f"{sum(result.solved for result in results)}",
        f"{errors.count(0)}",
        f"{statistics.median(errors):g}, {max(errors)}",
        f"{statistics.median(result.steps for result in results):.1e}",
        f"{statistics.median(seconds):.1f}, {max(seconds):.1f}",
    )
    return f"| `{case}` | {' | '.join(cells)} |"


def main() -> None:
    parser = arguments(__doc__, seeds=20)
    parser.add_argument("words", nargs="*", default=list(GROUPS), help=", ".join(GROUPS))
    options = parser.parse_args()
    named = set(options.words) <= set(GROUPS)
    cases = [case for group in options.words for case in GROUPS[group]] if named else [" ".join(options.words)]
    print(f"{machine()}; {len(options.seeds)} seeds\n")
    print("| Case | Solved | No test error | Errors: median, most | Median steps | Seconds: median, most |")
    print("|---" * 6 + "|")
    for case in cases:
        print(row(case, options.seeds, options.threads), flush=True)


if __name__ == "__main__":
    main()
