"""How often the rules that are read from the demons generate the target language, compared up to length 12.

Name a task or a recipe, and any options: `demons.py task=postfix model.demons=3`. With none, it runs the four
grammars of Das and Mozer at their defaults.
"""

import statistics

import numpy as np

import evogi
from evogi.cli.arguments import leading_file
from evogi.engine.saved import Run
from evogi.tables import from_words, nest
from evogi_tasks.strings import all_strings
from harness import arguments, machine, runs

LANGUAGES = ("parentheses", "anbn", "postfix", "pseudo-nlp")
LONGEST = 12


def errors(run: Run) -> int:
    target = run.task.target(run.seed)
    every = all_strings(target.alphabet, range(LONGEST + 1))
    return int(np.count_nonzero(run.automaton.classify(every) != target.classify(every)))


def measure(words: list[str], seeds: range, threads: int) -> None:
    recipe, pairs = leading_file(words)
    options = nest({"model": "demons", "extractor": "rules", "threads": threads} | from_words(pairs))
    rows = [(result, errors(evogi.load(result.folder))) for result in runs(seeds, recipe, **options)]
    results, wrong = zip(*rows, strict=True)
    seconds, networks = [result.seconds for result in results], [result.metrics["test_errors"] for result in results]
    print(
        f"{' '.join(words)}: right rules in {wrong.count(0)} of {len(seeds)}, solved {sum(r.solved for r in results)}"
    )
    print(f"  errors of the rules {list(wrong)}; of the network, on longer strings {networks}")
    print(f"  seconds: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}", flush=True)


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("words", nargs="*")
    options = parser.parse_args()
    print(machine(), flush=True)
    for words in [options.words] if options.words else [[f"task={name}"] for name in LANGUAGES]:
        measure(words, options.seeds, options.threads)


if __name__ == "__main__":
    main()
