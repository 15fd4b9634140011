"""The papers' experiments at their published settings, as the recipes give them.

Name the recipes to run, or none for all. Those of Pollack and of Watrous and Kuhn need `--tomita`, a folder with
Tomita's own sets as tomitaN.train. The grids are `evogi sweep miller-giles` and `evogi sweep das-das`.
"""

import statistics
from pathlib import Path

from evogi.tables import from_words, nest
from harness import arguments, machine, runs

OWN_SETS = [f"task.grammar={n} task.path=SET" for n in range(1, 8)]
# For each recipe, the metric that the paper reports, and the variants that it tried.
RECIPES = {
    "chalup-blair-hillclimb": ("depth", [""]),
    "chalup-blair-anneal": ("depth", [""]),
    "chalup-blair-juggle": ("depth", [""]),
    "cleeremans": ("test_errors", ["", "model.hidden=15", "task=embedded-reber model.hidden=15 budget.steps=6e6"]),
    "smith-zipser": ("test_errors", [""]),
    "fahlman": ("test_errors", ["", "task=embedded-reber task.size=256 learner.pool=32"]),
    "castano": ("likelihood_accuracy", [""]),
    "pollack": ("test_errors", OWN_SETS),
    "watrous-kuhn": ("test_strict_errors", OWN_SETS),
    "giles": ("test_errors", [f"model.hidden={n}" for n in (2, 3, 4)]),
    "manolios-fanelli": (
        "test_errors",
        ["task.grammar=1 model.hidden=2", "task.grammar=2 model.hidden=2", "task.grammar=4", "task.grammar=6"],
    ),
    "sun-parentheses": ("automaton_test_accuracy", [""]),
    "sun-anbn": ("automaton_test_accuracy", [""]),
    "sun-palindrome": ("automaton_test_accuracy", [""]),
    "das-mozer": ("automaton_test_accuracy", ["", "task=anbn", "task=postfix", "task=pseudo-nlp model.nonterminals=3"]),
}


def report(recipe: str, variant: str, metric: str, seeds: range, threads: int, tomita: Path | None) -> None:
    options = from_words(variant.split()) | {"threads": threads}
    if "task.path" in options:
        if not tomita:
            return
        options["task.path"] = tomita / f"tomita{options['task.grammar']}.train"
    results = list(runs(seeds, recipe, **nest(options)))
    solved = [result.steps for result in results if result.solved]
    cost = (
        f", in {min(solved):.1e} to {max(solved):.1e} steps, median {statistics.median(solved):.1e}" if solved else ""
    )
    figures = " ".join(f"{result.metrics.get(metric, float('nan')):.4g}{'*' * result.solved}" for result in results)
    print(f"{recipe} {variant}\n  solved {len(solved)} of {len(seeds)}{cost}\n  {metric}: {figures}", flush=True)


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("recipes", nargs="*", default=list(RECIPES), help=", ".join(RECIPES))
    parser.add_argument("--tomita", type=Path)
    options = parser.parse_args()
    if unknown := set(options.recipes) - set(RECIPES):
        parser.error(f"there is no recipe called {min(unknown)}")
    print(f"{machine()}. A star marks a solved run.", flush=True)
    for recipe in options.recipes:
        metric, variants = RECIPES[recipe]
        for variant in variants:
            report(recipe, variant, metric, options.seeds, options.threads, options.tomita)


if __name__ == "__main__":
    main()
