"""State merging on sparse samples of large random DFAs: greedy EDSM, the method `beam` alone, and all of `evogi infer`.

DATA is a folder with abbadingo/one/4.train and 5.train, of which each seed holds out another fifth. The other problems
are drawn as Abbadingo One's were, and are named by their states and strings.
"""

import math
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

import evogi
from evogi.automata.dfa import Dfa
from evogi.engine.leaderboard import Leaderboard
from evogi.inference import Work
from evogi.kernels.random import derive_key, generator
from evogi.methods import Attempt, Outlook
from evogi.samples import Sample
from evogi.samples.readers import read_sample
from evogi.tasks import accuracy
from evogi_plugins.inference.edsm import merge_states
from evogi_plugins.inference.regrowing import Regrowing
from evogi_plugins.inference.shortest import Shortest
from harness import arguments, machine

PROBLEMS = ("4", "5", "64:2499", "128:7553", "256:19834", "512:60000")
"""The drawn ones have the sizes of the problems 4, 5, 6 and S. For that of 7, ask for 64:1521."""
TEST_STRINGS, STEPS, STEPS_PER_SEARCH = 1800, 6 * 10**10, 10**9


def depth_of(dfa):
    reached, depth = {dfa.start}, 0
    while len(reached) < dfa.states:
        reached, depth = reached | set(dfa.transitions[list(reached)].ravel().tolist()), depth + 1
    return depth


def drawn(states, size, rng):
    """A target of about so many states and of the usual depth, and different strings up to 5 symbols longer."""
    depth, nodes, target = 2 * round(math.log2(states)) - 2, 5 * states // 4, None
    while target is None or depth_of(target) != depth:
        target = Dfa(("0", "1"), rng.integers(nodes, size=(nodes, 2)), rng.random(nodes) < 0.5).minimised()
    numbers = 1 + rng.choice(2 ** (depth + 6) - 1, size + TEST_STRINGS, replace=False)
    strings = [f"{number:b}"[1:] for number in numbers.tolist()]
    return Sample.of(strings, target.classify(strings), target.alphabet), np.arange(len(strings)) >= size


def problem(name, data, seed):
    rng = generator(seed, name)
    if ":" in name:
        sample, held = drawn(*map(int, name.split(":")), rng)
    else:
        sample = read_sample(data / "abbadingo" / "one" / f"{name}.train")
        held = rng.permutation(len(sample)) < len(sample) // 5
    return sample.take(~held), sample.take(held)


def by_edsm(sample, seed, threads):
    return merge_states(sample, Work(STEPS)) or Shortest().guess(sample)


def by_beam(sample, seed, threads):
    """Its searches one after another, until it gives up or has had a run's steps."""
    method, board, memos, spent, round = Regrowing(), Leaderboard.opened(Shortest(), sample), [], 0, 1
    while spent < STEPS:
        outlook = Outlook(sample=sample, best=board.hypotheses, round=round, inference=board.inference, memos=memos)
        if not (shares := method.plan(outlook).shares):
            break
        memos, round = [], round + 1
        for number, share in enumerate(shares):
            work, key = Work(int(share * STEPS_PER_SEARCH)), derive_key(seed, round, number)
            attempt = Attempt(**vars(outlook), work=work, seed=key, parts=None, number=number, kept=memos)
            board = board.joined([board.scored(finding, method.name) for finding in method.search(attempt)])
            spent += work.spent
    return board.leader.machine


def by_infer(sample, seed, threads):
    with tempfile.TemporaryDirectory() as folder:
        return evogi.infer(sample, seed=seed, threads=threads, out=Path(folder, "run")).machine


LEARNERS = {"edsm": by_edsm, "beam": by_beam, "infer": by_infer}


def cell(learner, name, options):
    scores, seconds = [], []
    for seed in options.seeds:
        (training, test), start = problem(name, options.data, seed), time.process_time()
        found = LEARNERS[learner](training, seed, options.threads)
        seconds.append(time.process_time() - start)
        scores.append(accuracy(found, test))
        print(f"{name} {seed=} {learner}: {found.sizes()} {scores[-1]:.4f} {seconds[-1]:.1f} s", file=sys.stderr)
    solved = sum(score >= 0.99 for score in scores)
    return f"{solved} of {len(scores)}, {median(scores):.1%}, {median(seconds):.1f} s"


def main():
    parser = arguments(__doc__, seeds=2)
    parser.add_argument("data", nargs="?", type=Path, metavar="DATA")
    parser.add_argument("--problems", nargs="+", default=PROBLEMS, help="4, 5 or STATES:STRINGS.")
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=["edsm", "beam"])
    options = parser.parse_args()
    for learner in options.learners:
        LEARNERS[learner](problem("32:2000", None, 0)[0], 0, options.threads)  # So that compiling is not timed.
    print(f"{machine()}. Seeds with 99% on the test strings, median accuracy, and median CPU seconds.\n")
    print(f"| Problem | {' | '.join(options.learners)} |\n|---|{'---|' * len(options.learners)}")
    for name in (name for name in options.problems if options.data or ":" in name):
        print(f"| {name} | {' | '.join(cell(learner, name, options) for learner in options.learners)} |", flush=True)


if __name__ == "__main__":
    main()
