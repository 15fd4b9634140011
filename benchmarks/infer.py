"""`evogi infer` beside AALpy's RPNI and EDSM, on public samples and on drawn ones.

DATA is a folder with tomita/tomitaN.train; mlregtest/NAME_Train.txt with NAME_TestLA.txt and NAME.att; the same
without .att in mlregtest-more, of which every second language is set aside from tuning; and abbadingo/NAME.train with
NAME.test. Without it, only the drawn samples are tried. A file is tried with the first seed.
"""

import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import evogi
from evogi.automata.dfa import Dfa
from evogi.automata.readers import read_dfa
from evogi.machines import Machine
from evogi.samples import NEGATIVE, POSITIVE, Sample
from evogi.samples.readers import read_sample
from evogi.tasks import Task, accuracy
from harness import arguments, machine


class Case(NamedTuple):
    name: str
    seed: int
    training: Sample
    test: Sample | None
    target: Dfa | None


class Score(NamedTuple):
    cpu: float
    accuracy: float | None = None
    """None if the learner gave no answer."""
    exact: bool | None = False


def task_of(**options: Any) -> Task:
    return evogi.problem(task=options).task


def drawn(name: str, seeds: range, /, **options: Any) -> Iterator[Case]:
    task = task_of(**options)
    for seed in seeds:
        yield Case(name, seed, task.training(task.stages()[-1], seed), task.test(seed), task.target(seed))


def tomita(data: Path, seeds: range) -> Iterator[Case]:
    for grammar in range(1, 8):
        task, path = task_of(name="tomita", grammar=grammar), data / "tomita" / f"tomita{grammar}.train"
        yield Case(path.stem, seeds[0], read_sample(path), task.test(seeds[0]), task.target(seeds[0]))


def mlregtest_case(path: Path, seed: int) -> Case:
    name = path.name.removesuffix("_Train.txt")
    target, test = path.with_name(f"{name}.att"), read_sample(path.with_name(f"{name}_TestLA.txt"))
    return Case(name, seed, read_sample(path), test, read_dfa(target) if target.exists() else None)


def mlregtest(data: Path, seeds: range) -> Iterator[Case]:
    return (mlregtest_case(path, seeds[0]) for path in sorted(data.glob("mlregtest/*_Train.txt")))


def mlregtest_aside(data: Path, seeds: range) -> Iterator[Case]:
    return (mlregtest_case(path, seeds[0]) for path in sorted(data.glob("mlregtest-more/*_Train.txt"))[1::2])


def abbadingo(data: Path, seeds: range) -> Iterator[Case]:
    for path in sorted((data / "abbadingo").glob("*.train")):
        yield Case(path.stem, seeds[0], read_sample(path), read_sample(path.with_suffix(".test")), None)


def noisy(_: Path, seeds: range) -> Iterator[Case]:
    for grammar in (3, 4, 7):
        yield from drawn(f"tomita{grammar}", seeds, name="tomita", grammar=grammar, size=1000, max_length=15, noise=0.1)


def random_dfa(_: Path, seeds: range) -> Iterator[Case]:
    return drawn("10 states", seeds, name="random-dfa", states=10, size="all", max_length=9)


def reber(_: Path, seeds: range) -> Iterator[Case]:
    return drawn("500 positives", seeds, name="reber", size=500)


FROM_FILES = {"tomita": tomita, "mlregtest": mlregtest, "mlregtest-aside": mlregtest_aside, "abbadingo": abbadingo}
SUITES = FROM_FILES | {"noisy": noisy, "random-dfa": random_dfa, "reber": reber}


def by_evogi(*, networks: bool) -> Callable[[Case, Any], tuple[Machine | None, str]]:
    def learn(case: Case, options: Any) -> tuple[Machine | None, str]:
        budget = {"steps": options.steps} if options.steps else None
        with tempfile.TemporaryDirectory() as folder:
            settings = {"seed": case.seed, "threads": options.threads, "budget": budget, "out": Path(folder, "run")}
            inferred = evogi.infer(case.training, inference={"networks": networks}, **settings)
            shown = ("kind", "verdict", "mislabelled", "held_out_accuracy", "found_by")
            facts = " ".join(f"{key}={inferred.metrics.get(key)}" for key in shown)
            return inferred.machine, f"stop={inferred.stop} wall={inferred.seconds:.1f} {facts}"

    return learn


def by_aalpy(name: str) -> Callable[[Case, Any], tuple[Dfa | None, str]]:
    def learn(case: Case, options: Any) -> tuple[Dfa | None, str]:
        from aalpy import learning_algs

        def give_up(*_: object) -> None:
            raise TimeoutError

        if not (case.training.labels == NEGATIVE).any():
            return None, "it needs rejected strings"
        data = list(zip(case.training, (case.training.labels == POSITIVE).tolist(), strict=True))
        signal.signal(signal.SIGPROF, give_up)
        signal.setitimer(signal.ITIMER_PROF, options.peer_seconds)
        try:
            model = getattr(learning_algs, f"run_{name}")(data, automaton_type="dfa", print_info=False)
        except TimeoutError:
            return None, "out of time"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        arcs = {(state, symbol): target for state in model.states for symbol, target in state.transitions.items()}
        accepting = [state for state in model.states if state.is_accepting]
        return Dfa.from_arcs(arcs, model.initial_state, accepting, case.training.alphabet), ""

    return learn


LEARNERS = {
    "evogi": by_evogi(networks=True),
    "no-networks": by_evogi(networks=False),
    "rpni": by_aalpy("RPNI"),
    "edsm": by_aalpy("EDSM"),
}


def measure(case: Case, learner: str, options: Any) -> Score:
    start = time.process_time()
    found, remark = LEARNERS[learner](case, options)
    score = Score(time.process_time() - start)
    if found is not None:
        dfa = found.regular()
        exact = None if case.target is None else dfa is not None and dfa.counterexample(case.target) is None
        score = Score(score.cpu, accuracy(found, case.test), exact)
        remark = f"{found.sizes()} fit={accuracy(found, case.training):.3f} test={score.accuracy:.4f} {exact=} {remark}"
    print(f"{case.name} seed={case.seed} {learner}: cpu={score.cpu:.1f} {remark}", file=sys.stderr, flush=True)
    return score


def cell(scores: list[Score]) -> str:
    answered = [score for score in scores if score.accuracy is not None]
    if not answered:
        return "no answer"
    missing = f", no answer in {len(scores) - len(answered)}" if len(answered) < len(scores) else ""
    if all(score.exact is None for score in answered):  # There is no target to compare with.
        exact = f"no test error in {sum(score.accuracy == 1 for score in answered)} of {len(scores)}"
    else:
        exact = f"exact in {sum(bool(score.exact) for score in scores)} of {len(scores)}"
    return f"{mean(s.accuracy for s in answered):.1%}, {exact}, {mean(s.cpu for s in answered):.1f} s{missing}"


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("data", nargs="?", type=Path, metavar="DATA")
    parser.add_argument("--suites", nargs="+", choices=SUITES)
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--steps", type=float, help="A budget that repeats exactly, in place of evogi's 60 s.")
    parser.add_argument("--peer-seconds", type=float, default=60, help="CPU seconds that a peer may take.")
    options = parser.parse_args()
    suites = options.suites or [suite for suite in SUITES if options.data or suite not in FROM_FILES]
    if not options.data and FROM_FILES.keys() & suites:
        parser.error("these suites need DATA")
    print(f"{machine()}. Mean test accuracy, exact results, and mean CPU seconds.\n")
    print(f"| Sample | {' | '.join(options.learners)} |\n|---|{'---|' * len(options.learners)}")
    for suite in suites:
        rows: dict[str, list[list[Score]]] = {}
        for case in SUITES[suite](options.data, options.seeds):
            scores = [measure(case, learner, options) for learner in options.learners]
            rows.setdefault(f"{suite}: {case.name}", []).append(scores)
        if len(rows) > 1:
            rows[f"{suite}: all"] = [scores for row in rows.values() for scores in row]
        for name, row in rows.items():
            print(f"| {name} | {' | '.join(cell(list(column)) for column in zip(*row, strict=True))} |", flush=True)


if __name__ == "__main__":
    main()
