"""How often an NNPDA yields a right PDA: on all strings up to length 11, and on 10,000 of up to length 1,001.

Name a task or a recipe, and any options: `pushdown.py task=palindrome model.order=linear`. With none, it runs the
three languages at their defaults.
"""

import statistics
import time

import numpy as np

import evogi
from evogi.cli.arguments import leading_file
from evogi.engine.saved import Run
from evogi.samples import POSITIVE
from evogi.tables import from_words, nest
from evogi_tasks.strings import all_strings, joined, labelled
from harness import arguments, machine, runs

LANGUAGES = ("palindrome", "parentheses", "anbn")
SHORT, LONG = 11, 10_000


def errors(run: Run) -> tuple[int, int]:
    """Those of the PDA on the whole test, and those of the network on the strings up to length 9."""
    grammar = run.task.target(run.seed)
    short = all_strings(grammar.alphabet, range(SHORT + 1))
    test = joined(labelled(short, grammar.classify(short)), run.task.long_strings(LONG, run.seed))
    shortest = test.take(np.flatnonzero(short.lengths <= 9))
    pairs = (run.automaton, test), (run.network, shortest)
    return tuple(np.count_nonzero(judge.classify(sample) != (sample.labels == POSITIVE)) for judge, sample in pairs)


def measure(words: list[str], seeds: range, threads: int) -> None:
    recipe, pairs = leading_file(words)
    options = nest({"model": "nnpda", "extractor": "pda", "threads": threads} | from_words(pairs))
    rows, started = [], time.process_time()
    for result in runs(seeds, recipe, **options):
        seconds, run = time.process_time() - started, evogi.load(result.folder)
        rows.append((result.solved, *errors(run), run.automaton.states, result.steps, seconds))
        started = time.process_time()
    solved, of_pda, of_network, states, steps, cpu = zip(*rows, strict=True)
    print(f"{' '.join(words)}: right PDA in {of_pda.count(0)} of {len(seeds)}, solved {sum(solved)}")
    print(f"  PDA errors {list(map(int, of_pda))}, states {list(states)}")
    print(f"  network errors up to length 9 {list(map(int, of_network))}")
    print(f"  steps: median {statistics.median(steps):.2g}, most {max(steps):.2g}")
    print(f"  CPU seconds: median {statistics.median(cpu):.1f}, most {max(cpu):.1f}", flush=True)


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("words", nargs="*")
    options = parser.parse_args()
    print(machine(), flush=True)
    for words in [options.words] if options.words else [[f"task={name}"] for name in LANGUAGES]:
        measure(words, options.seeds, options.threads)


if __name__ == "__main__":
    main()
