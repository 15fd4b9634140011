"""Steps a second of `ga` and `cmaes` beside `hillclimb`, and whether `ga` learns as well as on DEAP's own operators.

Name the parts to run: `rates`, `learning`. A rate is that of whole runs on aⁿbⁿcⁿ, over their seconds of search. With
`--threads 1` those are CPU seconds, which a busy machine changes less.
"""

import statistics
import time
from collections import defaultdict

from scipy.stats import mannwhitneyu

import evogi
from evogi.tables import from_words, nest
from harness import arguments, machine, runs

STEPS = {
    "learner=hillclimb": 3e8,
    "learner=ga": 1e8,
    "learner=ga learner.operators=deap": 2e6,
    "learner=cmaes": 5e7,
}
"""Each takes about as long as the others."""
CASES = ["task=anbn task.depth=100", "task=anbncn task.depth=100", "task=tomita task.grammar=4"]
LEARNING_STEPS = 4e6


class SearchClock:
    """CPU seconds from a run's start to its last progress, which leaves out its final metrics."""

    @evogi.hookimpl
    def evogi_started(self):
        self.begun = time.process_time()

    @evogi.hookimpl
    def evogi_progress(self):
        self.seconds = time.process_time() - self.begun


def table(*words):
    return nest(from_words(" ".join(words).split()))


def rates(seeds, threads):
    print("\n| Millions of steps a second | " + " | ".join(f"`{learner}`" for learner in STEPS) + " |")
    print("|---" * (1 + len(STEPS)) + "|")
    for hidden in (3, 8):
        found, clock = defaultdict(list), SearchClock()
        for seed in [0, *seeds]:  # The first compiles.
            for learner, steps in STEPS.items():
                options = table(f"task=anbncn task.depth=500 model.hidden={hidden} {learner}")
                (run,) = runs([seed], **options, threads=threads, budget={"steps": steps}, plugins=[clock])
                found[learner].append(run.steps / (clock.seconds if threads == 1 else run.seconds) / 1e6)
        medians = [statistics.median(each[1:]) for each in found.values()]
        cells = [f"{medians[0]:.0f}", *(f"{rate:.3g} (1/{medians[0] / rate:.1f})" for rate in medians[1:])]
        print(f"| {hidden} units | {' | '.join(cells)} |", flush=True)


def learning(seeds, steps):
    print(f"\n| After {steps:.0e} steps | Median stage, loss: vectorised | DEAP's | Share of pairs won | p |")
    print("|---" * 5 + "|")
    for case in CASES:
        merits = []
        for operators in ("vectorised", "deap"):
            options = table(case, f"learner=ga learner.operators={operators}")
            ends = [run.history[-1] for run in runs(seeds, **options, threads=1, budget={"steps": steps})]
            merits.append([(end["stage"], -end["loss"]) for end in ends])
        order = sorted({*merits[0], *merits[1]})
        test = mannwhitneyu(*([order.index(merit) for merit in each] for each in merits))
        medians = [f"{stage}, {-loss:.3f}" for stage, loss in map(statistics.median_low, merits)]
        print(
            f"| `{case}` | {' | '.join(medians)} | {test.statistic / len(seeds) ** 2:.2f} | {test.pvalue:.2f} |",
            flush=True,
        )


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("parts", nargs="*", default=["rates", "learning"])
    parser.add_argument("--steps", type=float, default=LEARNING_STEPS, help="The budget of a run in `learning`.")
    options = parser.parse_args()
    print(machine())
    if "rates" in options.parts:
        rates(options.seeds, options.threads)
    if "learning" in options.parts:
        learning(options.seeds, options.steps)


if __name__ == "__main__":
    main()
