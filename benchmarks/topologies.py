"""learner=neat beside neat-python: how often a run makes no test error, and how many genomes it evaluates a second.

Name the parts to run. Times are CPU seconds of all threads; evogi's include its test and its files, but no compiling.
neat-python runs on one core, and is given `--seconds` times `--threads` of it.
"""

import math
import re
import statistics
import time
from dataclasses import replace

import numpy as np

import evogi
from evogi.engine.config import resolve
from evogi.registry import Registry
from evogi.tables import from_words, nest
from harness import arguments, machine, runs

TOMITA = [f"task=tomita task.grammar={grammar}" for grammar in range(1, 8)]
OTHERS = ["task=reber", "task=embedded-reber", "task=anbn", "task=anbncn"]
PARTS = ("tomita", "others", "peer", "speed")
SECONDS_FOR_SPEED, YOUNG = 4, 60


def configured(case, seed):
    return resolve(nest({"learner": "neat", "seed": seed} | from_words(case.split())), Registry())


def ours(case, options):
    budget = {"steps": int(options.steps)} if options.steps else {"seconds": options.seconds}
    table = nest({"learner": "neat", "threads": options.threads} | from_words(case.split()))
    list(runs([0], **table, budget={"steps": 1}))  # This compiles.
    results, times, proved, begun = [], [], 0, time.process_time()
    for result in runs(options.seeds, **table, budget=budget):
        results.append(result)
        times.append(time.process_time() - begun)
        proved += case in TOMITA and evogi.verify(result).status == "proved"
        begun = time.process_time()
    errors = [result.metrics.get("test_errors") for result in results]
    units, _, links = np.median([list(map(int, re.findall(r"\d+", result.description))) for result in results], axis=0)
    steps = statistics.median(result.steps for result in results)
    scores = _scores([result.solved for result in results], errors, times)
    return [*scores, f"{steps:.1e}", f"{units:g}, {links:g}", str(proved) if case in TOMITA else ""]


def theirs(case, options):
    import neat_peer as peer  # The other parts need no neat-python.

    outcomes = []
    for seed in options.seeds:
        config = configured(case, seed)
        table = peer.settings(config.architecture.ports.inputs)
        outcomes.append(peer.solve(config.task, seed, table, options.seconds * options.threads))
    return _scores(*zip(*outcomes, strict=True))


def _scores(solved, errors, times):
    flawless = "" if None in errors else f"{errors.count(0)} of {len(errors)}"
    return [f"{sum(solved)} of {len(solved)}", flawless, f"{statistics.median(times):.1f}, {max(times):.1f}"]


def speeds(strings):
    """Whole generations on the leading strings of Tomita 3, with no pruning and no judging.

    neat-python does not get far in the time, so its networks stay small. evogi is therefore timed twice: starting
    afresh every `YOUNG` generations, and going on while its networks grow.
    """
    import neat_peer as peer

    config = configured("task=tomita task.grammar=3 learner.polish=0", 1)
    lesson, learner = config.problem().lesson(1), config.learner
    lesson = replace(lesson, tape=lesson.tape.take(np.arange(strings)))

    def rate(seconds, lifetime):
        generations, age, begun = 0, lifetime, time.process_time()
        while time.process_time() - begun < seconds:
            if age >= lifetime:
                weights = config.architecture.initial(np.random.default_rng(generations))
                state, age = learner.start(lesson, weights, generations), 0
            made = learner.advance(state, lesson, generations, 1).generations
            generations, age = generations + made, age + made
        return generations * learner.population / (time.process_time() - begun)

    rate(0.01, 1)  # This compiles.
    table = peer.settings(config.architecture.ports.inputs, learner.population)
    rates = [rate(SECONDS_FOR_SPEED, lifetime) for lifetime in (YOUNG, math.inf)]
    rates += [peer.evaluations_a_second(lesson.tape, table, SECONDS_FOR_SPEED, own=own) for own in (True, False)]
    return [f"{each:,.0f}" for each in rates]


def show(header, cases, cells):
    print(f"\n| {' | '.join(header)} |\n" + "|---" * len(header) + "|")
    for case in cases:
        print(f"| `{case}` | {' | '.join(cells(case))} |", flush=True)


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--seconds", type=float, default=30, help="The budget of a run.")
    parser.add_argument("--steps", type=float, help="For evogi, a budget in steps instead.")
    options = parser.parse_args()

    print(f"{machine()}; {len(options.seeds)} seeds")
    scores = ["Solved", "No test error", "CPU seconds: median, most"]
    for part, cases in (("tomita", TOMITA), ("others", OTHERS)):
        if part in options.parts:
            header = ["evogi", *scores, "Median steps", "Median hidden units, links", "Proved"]
            show(header, cases, lambda case: ours(case, options))
    if "peer" in options.parts:
        show(["neat-python", *scores], TOMITA, lambda case: theirs(case, options))
    if "speed" in options.parts:
        header = ["Strings", "evogi, young", "evogi, grown", "neat-python, its own networks", "neat-python with NumPy"]
        show(header, [32, 1023], speeds)


if __name__ == "__main__":
    main()
