"""How often a network is proved equal to the true language, and how long `verify` takes.

Name the groups to run, or give one case as options: `proofs.py task=tomita task.grammar=2 model=lstm proof=true`.
Options after a group's name are added to each of its cases.
"""

import statistics
import time
from collections import Counter

import evogi
from evogi.tables import from_words, nest
from harness import arguments, machine, runs


def tomita(options: str) -> list[str]:
    return [f"task=tomita task.grammar={grammar} {options}" for grammar in range(1, 8)]


GROUPS = {
    "plain": tomita(""),
    **{model: tomita(f"model={model} proof=true") for model in ("aslrnn", "slrnn", "srn", "lstm")},
    "maes": tomita("learner=maes proof=true"),
    "counters": [f"task={task} model=counter" for task in ("anbn", "anbncn", "anbncndn", "anb2n", "anbmcnm")],
}


def row(case: str, seeds: range, threads: int) -> str:
    counts, training, verifying = Counter(), [], []
    for result in runs(seeds, **nest({"threads": threads} | from_words(case.split()))):
        began = time.perf_counter()
        status = evogi.verify(result).status
        verifying.append(time.perf_counter() - began)
        training.append(result.seconds)
        counts.update([status, "solved"] if result.solved else [status])
    outcomes = (str(counts[name]) for name in ("solved", "proved", "refuted", "unknown"))
    times = (f"{statistics.median(seconds):.1f}, {max(seconds):.1f}" for seconds in (training, verifying))
    return f"| `{case}` | {' | '.join([*outcomes, *times])} |"


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("words", nargs="*", default=list(GROUPS), help=", ".join(GROUPS))
    options = parser.parse_args()
    given = " ".join(word for word in options.words if word not in GROUPS)
    cases = [f"{case} {given}".strip() for word in options.words for case in GROUPS.get(word, ())] or [given]
    print(f"{machine()}; {len(options.seeds)} seeds; seconds are the median and the most\n")
    print("| Case | Solved | Proved | Refuted | Unknown | Training | `verify` |")
    print("|---" * 7 + "|")
    for case in cases:
        print(row(case, options.seeds, options.threads), flush=True)


if __name__ == "__main__":
    main()
