"""Damaged files for each parser. Each must give an InputError, or else a result that is safe to use.

NUMBA_BOUNDSCHECK=1 python benchmarks/fuzz.py [PARSER...] --inputs 100000 2>/dev/null  # Graphviz names each error.
"""

import argparse
import faulthandler
import json
import logging
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from random import Random
from types import FrameType
from typing import NamedTuple

import numpy as np

from evogi.engine.answers import failure_of
from evogi.engine.scorers import scorer_from
from evogi.engine.targets import comparison, read_target
from evogi.errors import InputError
from evogi.exports.exporting import FORMATS
from evogi.machines import Machine
from evogi.machines.base import json_file, tagged
from evogi.machines.loading import read_machine, rebuilt
from evogi.queries.answers import Answers
from evogi.queries.spelling import Spelling
from evogi.registry import Registry
from evogi.samples.account import account
from evogi.samples.readers import Reading, read_sample
from evogi.samples.sample import Sample
from evogi.store.proof_file import read_proof
from evogi.store.scoring_file import read_scoring
from fuzz_files import LOGS, OTHERS, machines, written_as
from mutations import mutated

CPU_SECONDS = 5
"""For one input."""
MEMORY = 4 * 2**30
_KEPT, _LARGEST_KEPT = 200, 3000
"""So many inputs that were read, of up to so many bytes, are damaged further."""
_IN_FULL, _QUICK_FORMATS = 0.03, ("regex", "dot", "jflap")
"""The share of new machines that are laid out by Graphviz and exported in the other formats, which takes longest."""

REGISTRY = Registry()
READINGS = [
    Reading(**options)
    for options in (
        *[{}] * 8, {"classes": True}, {"accept": "yes"}, {"day_first": True}, {"lifecycle": "joined"},
        {"case_column": "none"}, {"time_column": "none"}, {"case_column": 1, "event_column": 2, "time_column": 3},
    )
]  # fmt: skip


class Parser(NamedTuple):
    file: str
    valid: Callable[[], list[bytes]]
    read: Callable[[Path, Random], object]


class Tally(NamedTuple):
    read: int
    faults: dict[str, bytes]
    """By the exception and its place, the shortest input that raised it."""


def read_log(path: Path, rng: Random) -> None:
    sample = read_sample(path, rng.choice(READINGS), rng.choice([None, None, ("open", "pay")]))
    assert account(sample) and len(sample.labels) == len(sample) and sample.bounds[-1] == len(sample.symbols)
    assert (sample.symbols >= 0).all() and (sample.symbols < len(sample.alphabet)).all()


def strings_over(alphabet: tuple[str, ...], rng: Random) -> Sample:
    known = [rng.choices(alphabet, k=length) for length in (1, 2, 2, 3, 4, 9) if alphabet]
    return Sample.of([[], ["unknown"], *known])


def score(path: Path, rng: Random) -> None:
    winner, odds = (_valid_machine(kind) for kind in ("dfa", "pfa"))
    scorer = scorer_from(read_scoring(path.parent), winner, odds)
    scores = scorer(strings_over(winner.alphabet, rng), rng.choice([None, 0.01, 0.5]))
    assert np.isfinite(scores.bits).all()


@cache
def _valid_machine(kind: str) -> Machine:
    return rebuilt(json.loads(machines(kind)[0]), REGISTRY)


_used: set[int] = set()


def use(machine: Machine, rng: Random) -> None:
    """All that a command may ask of it, once for each different machine. A clear refusal of one use is no fault."""
    if (key := hash(saved := json_file(tagged(machine)))) in _used:
        return
    sample = strings_over(machine.alphabet, rng)
    uses = [machine.describe, machine.notes, machine.sizes, machine.bits, machine.counters, machine.picture]
    uses += [partial(each, sample) for each in (machine.classify, machine.translate, machine.guesses, machine.contexts)]
    uses += [partial(failure_of, machine, sample.string(len(sample) - 1)), partial(comparison, machine, machine, "")]
    in_full = rng.random() < _IN_FULL
    uses += [partial(FORMATS[name].write, machine, None) for name in (FORMATS if in_full else _QUICK_FORMATS)]
    uses += [machine.files] * in_full
    for each in uses:
        with suppress(InputError):
            each()
    assert not machine.weighs or np.isfinite(machine.surprises(sample)).all()
    try:
        rebuilt(json.loads(saved), REGISTRY)
    except InputError as error:
        raise AssertionError(f"It cannot be loaded once it is saved: {error}") from None
    _used.add(key)


def use_saved(path: Path, rng: Random) -> None:
    use(read_machine(path, REGISTRY), rng)


def use_drawn(path: Path, rng: Random) -> None:
    use(read_target(path, REGISTRY, rng.choice([None, ("a", "b"), ("a,b", "a/b")])), rng)


def show_proof(path: Path, _: Random) -> None:
    str(read_proof(path.parent)).encode()


def read_answers(path: Path, rng: Random) -> None:
    sample = Answers(path.parent, Spelling(rng.choice([("a", "b"), ("a", "b", "ab", 1)]))).sample()
    assert len(list(sample)) == len(sample.labels)


PARSERS = {
    **{name: Parser(f"log.{name}", LOGS[name].copy, read_log) for name in LOGS},
    "jflap": Parser("machine.jff", partial(written_as, "jflap"), use_drawn),
    "dot": Parser("machine.dot", partial(written_as, "dot"), use_drawn),
    **{kind: Parser("machine.json", partial(machines, kind), use_saved) for kind in REGISTRY.all(Machine)},
    "scoring": Parser("scoring.json", OTHERS["scoring"].copy, score),
    "proof": Parser("proof.json", OTHERS["proof"].copy, show_proof),
    "queries": Parser("queries.jsonl", OTHERS["queries"].copy, read_answers),
}


class Hang(BaseException):
    """No handler of the code under test may catch it."""


def _out_of_time(_: int, frame: FrameType | None) -> None:
    if not any("numba" in each.f_code.co_filename for each, _ in traceback.walk_stack(frame)):  # Else it is compiling.
        raise Hang


@contextmanager
def _strictly() -> Iterator[None]:
    """NumPy's warnings of overflow and the like count as faults. The timer is not the one that pytest uses."""
    before = signal.signal(signal.SIGPROF, _out_of_time)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
        logging.disable(logging.NOTSET)


def fuzz(name: str, inputs: int, seed: int, folder: Path) -> Tally:
    """After a crash, or a hang in compiled code, the input is still in `folder`."""
    parser, rng, read, faults = PARSERS[name], Random(f"{name} {seed}"), 0, dict[str, bytes]()
    valid, path = parser.valid(), folder / parser.file
    kept = list(valid)
    with _strictly():
        for _ in range(inputs):
            path.write_bytes(content := mutated(rng.choice(rng.choice([valid, kept])), rng))
            try:
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS, CPU_SECONDS)
                parser.read(path, Random(content))
            except InputError:
                continue
            except (Exception, Hang) as error:
                place = [each for each in traceback.extract_tb(error.__traceback__) if "/site-" not in each.filename]
                fault = f"{type(error).__name__} at {Path(place[-1].filename).name}:{place[-1].lineno}"
                faults[fault] = min(content, faults.get(fault, content), key=len)
                continue
            read += 1
            if len(content) <= _LARGEST_KEPT:
                at = rng.randrange(_KEPT)
                kept[at : at + 1] = [content]
    return Tally(read, faults)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parsers", nargs="*", default=list(PARSERS), help=" ".join(PARSERS))
    options.add_argument("--inputs", type=int, default=5000)
    options.add_argument("--seed", type=int, default=1000)
    given, folder, failed = options.parse_args(), Path(tempfile.mkdtemp(prefix="fuzz")), False
    faulthandler.enable(sys.stdout)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    print(
        f"Inputs are in {folder}.\n\n| Parser | Inputs | Read | Kinds of fault | CPU seconds |\n|---|---|---|---|---|"
    )
    for name in given.parsers:
        start = time.process_time()
        read, faults = fuzz(name, given.inputs, given.seed, folder)
        print(
            f"| {name} | {given.inputs:,} | {read:,} | {len(faults)} | {time.process_time() - start:.0f} |", flush=True
        )
        for number, (fault, content) in enumerate(faults.items()):
            (path := folder / f"{name}-{number}-{PARSERS[name].file}").write_bytes(content)
            print(f"  {fault}: {path}", flush=True)
            failed = True
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
