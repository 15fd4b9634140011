"""Trying the machines of runs on fresh strings of each length."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from evogi.automata.samplers import sampler_of
from evogi.engine.saved import Run
from evogi.engine.targets import read_target
from evogi.errors import InputError
from evogi.kernels.random import generator
from evogi.models import Network
from evogi.registry import Registry
from evogi.reports import strings
from evogi.reports.lengths.near_misses import Examiner
from evogi.reports.lengths.options import LengthOptions
from evogi.samples import Sample
from evogi.store.folder import CONFIG

MAX_SYMBOLS = 10**11
"""In all the strings that all the machines read: hours."""

Watch: TypeAlias = Callable[[Sequence[int]], Iterable[int]]
"""Hands on the items of a long loop, and may show how far it is."""


class NoLanguage(InputError):
    """There is nothing to draw strings from, which is no fault of the run."""


class Trial(NamedTuple):
    """How one run's machine did. The arrays have a row for each length, of the members and of the near misses."""

    tried: np.ndarray
    right: np.ndarray
    trained: tuple[int, int] | None
    """The lengths of its shortest and its longest training string, if those are known."""


class Subject:
    """A run's machine, about to be tried."""

    def __init__(self, run: Run, options: LengthOptions) -> None:
        self.run, self._machine = run, run.judge(options.use)
        if self._machine.translates:
            cause = "lengths= needs a machine that accepts or rejects, and this gives outputs or classes."
            raise NoLanguage(f"{cause} Measure it with data=FILE or target=FILE.")
        self.stands_in = options.use == "auto" and run.trains_only and not isinstance(self._machine, Network)
        """Whether it was extracted from a network, whose curve may be the one that was meant."""
        self._training, self.trained = None, None
        with suppress(InputError):  # With target=, there need be no task, nor any data file.
            self._training = strings.seen(run)
            self.trained = int(self._training.lengths.min()), int(self._training.lengths.max())
        self.seed = run.seed if (run.folder / CONFIG).is_file() else 0

    def accepts(self, sample: Sample, length: int) -> np.ndarray:
        """A network that knows only one unbroken stream meets each string within one: after a training string."""
        machine = self._machine
        if not (isinstance(machine, Network) and machine.presentation.is_stream and self._training):
            return machine.classify(sample)
        known, accepted = sample.over(machine.alphabet)
        rows = generator(self.seed, "earlier strings", length).integers(len(self._training), size=len(known))
        accepted[accepted] = machine.presentation.judge_after(machine, self._training.take(rows), known)
        return accepted


def examiner_for(subject: Subject, options: LengthOptions, registry: Registry) -> Examiner:
    run, seed = subject.run, subject.seed
    if options.target:
        path = Path(os.path.expanduser(options.target))  # noqa: PTH111 - it never raises.
        target = read_target(path, registry, run.judge(options.use).alphabet)
        if not (sampler := sampler_of(target)):
            raise InputError(f"lengths= draws strings from a DFA or a grammar, and {options.target} holds neither.")
        return Examiner(target, sampler, options.strings, seed)
    remedy = "Name a DFA or a grammar with target=FILE, or test on labelled strings with data=FILE alone."
    if not (run.folder / CONFIG).is_file():
        raise NoLanguage(f"This machine belongs to no run, so lengths= has no language to draw strings from. {remedy}")
    language, sampler = run.task.language(seed), run.task.sampler(seed)
    if language is None or sampler is None:
        raise NoLanguage(f"task={run.task.name} has no language from which lengths= could draw strings. {remedy}")
    return Examiner(language, sampler, options.strings, seed)


def check_work(runs: int, options: LengthOptions) -> None:
    if (symbols := 2 * runs * options.strings * sum(options.lengths)) > MAX_SYMBOLS:
        raise InputError(
            f"That would take {symbols:,} symbols, and the limit is {MAX_SYMBOLS:,}. "
            "Take every hundredth length, as in lengths=100..100000:100, or lower strings=."
        )


def examine(subjects: Sequence[Subject], examiner: Examiner, lengths: Sequence[int], watch: Watch) -> list[Trial]:
    """All on the same strings, which are drawn a length at a time."""
    tried, right = np.zeros((len(lengths), 2), np.int64), np.zeros((len(subjects), len(lengths), 2), np.int64)
    for row in watch(range(len(lengths))):
        for kind, sample in enumerate(examiner.strings(lengths[row])):
            tried[row, kind] = len(sample)
            for index, subject in enumerate(subjects if len(sample) else ()):
                right[index, row, kind] = np.count_nonzero(subject.accepts(sample, lengths[row]) == sample.labels)
    return [Trial(tried, own, subject.trained) for own, subject in zip(right, subjects, strict=True)]
