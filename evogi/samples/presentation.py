"""The ways of showing strings to a network, and of reading its verdict. Marks take the index after the alphabet's."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from evogi.errors import InputError
from evogi.options import Options
from evogi.samples import plain_judges
from evogi.samples.answers import NO_ANSWER, renumbered
from evogi.samples.calibration import calibrated, decisive
from evogi.samples.counters import CounterAutomaton, IntegerNetwork, MarkedCounting
from evogi.samples.criterion import Criterion
from evogi.samples.response import Responder, Response
from evogi.samples.sample import POSITIVE, Outputs, Sample, bounds_of, count_by_string
from evogi.samples.tape import UNSCORED, Tape
from evogi.traits import PresentationTraits

PRESENTATIONS: dict[str, type["Presentation"]] = {}
"""Every subclass by its kind, those of plugins included."""


class Presentation(PresentationTraits, Options):
    """Saved with a network, so that it can judge strings without its task."""

    kind: ClassVar[str]
    """Its name in model.json."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "kind" in vars(cls):
            PRESENTATIONS[cls.kind] = cls

    @abstractmethod
    def tape(self, sample: Sample) -> Tape: ...

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **self.table()}

    def suiting(self, training: Callable[[], Sample]) -> "Presentation":
        """Itself, or the like of it that a task's training strings call for."""
        return self

    def translated(self, network: Responder, sample: Sample) -> Outputs | None:
        """If it `translates`: what `network` answers to these strings."""
        return None

    def learned(self, response: Response) -> np.ndarray:
        """For each training string, whether the network did all that was asked of it."""
        return response.predicted()

    def accepted(self, response: Response, sample: Sample) -> np.ndarray:
        """For each string, whether the network takes it to be in the language."""
        return self.learned(response)

    def output_names(self) -> tuple[str, ...]:
        """If it `translates`: what each output stands for."""
        return ()

    def judge(self, network: Responder, sample: Sample) -> np.ndarray:
        """Whether `network` accepts each string on its own. Override this if what it reads depends on what it does."""
        tape = self.tape(sample)
        return self.accepted(network.respond(tape._replace(resets=np.ones_like(tape.resets))), sample)

    def judge_after(self, network: Responder, earlier: Sample, sample: Sample) -> np.ndarray:
        """Whether `network` accepts each string where it stands as in training, after the same row of `earlier`."""
        return self.judge(network, sample)

    def python(self) -> str | None:
        """For an exported network: source that defines `judge(string)` for a list of indices. See docs/export.md."""
        return None

    @property
    def judges_by_threshold(self) -> bool:
        """Whether `judge` only holds outputs to `decision_threshold`, just as `classifies` or `predicts` says."""
        return False

    def counters(self, network: IntegerNetwork, alphabet: tuple[str, ...]) -> CounterAutomaton | None:
        """What `judge` does with such a network, if that too takes only comparisons of integers."""
        return None

    def _judges_as(self, base: type["Presentation"]) -> bool:
        """A proof about the base is none about a subclass that reads or judges in its own way."""
        return all(
            getattr(type(self), name) is getattr(base, name) for name in ("tape", "judge", "accepted", "learned")
        )

    def passed(self, network: Responder, response: Response, criterion: Criterion) -> bool:
        """Whether a stage is passed, given the response to its tape. This is decided nowhere else."""
        return self.fits(response, criterion) and all(
            self.sure(network.respond(probe), criterion) for probe in criterion.probes()
        )

    def fits(self, response: Response, criterion: Criterion) -> bool:
        """Whether the training strings themselves are learned well enough."""
        missed = ~self.learned(response) & (True if criterion.trusted is None else criterion.trusted)
        return bool(np.count_nonzero(missed) <= criterion.misses)

    def sure(self, response: Response, criterion: Criterion) -> bool:
        """Whether the answers on a probe leave no doubt."""
        return bool(self.learned(response).all())


class Stream(Presentation):
    """Counting strings end to end, with no marker and no reset (Chalup and Blair, 1999, section 4)."""

    kind = "stream"
    is_counting: ClassVar[bool] = True
    is_stream: ClassVar[bool] = True
    free_runs: int = Field(1, ge=1, description="How many opening runs have a length that cannot be predicted.")

    def ports(self, symbols: int) -> tuple[int, int]:
        return symbols, symbols

    def tape(self, sample: Sample) -> Tape:
        targets = np.append(sample.symbols[1:], 0)[: len(sample.symbols)]
        ends_free_run = (targets != sample.symbols) & (_run_numbers(sample) < self.free_runs)
        return Tape.of(sample.symbols, np.where(ends_free_run, UNSCORED, targets), sample.bounds, resets=False)

    def accepted(self, response: Response, sample: Sample) -> np.ndarray:
        raise InputError(
            "This network was trained on one unbroken stream, so it judges no single strings. "
            "Train it with task.framing=marked."
        )

    def judge_after(self, network: Responder, earlier: Sample, sample: Sample) -> np.ndarray:
        """As between markers. The next string's first symbol stands for the closing one, so none may end in it."""
        lengths = np.append(earlier.lengths, sample.lengths)
        symbols, rows = np.append(earlier.symbols, sample.symbols), np.arange(len(lengths))
        tape = self.tape(Sample(sample.alphabet, symbols, bounds_of(lengths), np.ones_like(rows)))
        tape.targets[tape.bounds[1:][lengths > 0] - 1] = 0
        pairs = tape.take(rows.reshape(2, -1).T.ravel())
        pairs.resets[::2] = True
        last = np.append(0, sample.symbols)[sample.bounds[1:]]
        return network.respond(pairs).predicted()[1::2] & _opens_rightly(sample, self.free_runs) & (last != 0)

    def python(self) -> str:
        return plain_judges.STREAM


class Marked(Presentation):
    """Counting strings one at a time between markers. What follows the opening runs must be predicted."""

    kind = "marked"
    is_counting: ClassVar[bool] = True
    opens_with_marker: ClassVar[bool] = True
    free_runs: int = Field(1, ge=1, description="How many opening runs have a length that cannot be predicted.")

    def ports(self, symbols: int) -> tuple[int, int]:
        return symbols + 1, symbols + 1

    def tape(self, sample: Sample) -> Tape:
        symbols, targets, bounds = _between_markers(sample)
        scored = np.insert(_run_numbers(sample) >= self.free_runs, sample.bounds[:-1], False)
        return Tape.of(symbols, np.where(scored, targets, UNSCORED), bounds, resets=True)

    def accepted(self, response: Response, sample: Sample) -> np.ndarray:
        return response.predicted() & _opens_rightly(sample, self.free_runs)

    def python(self) -> str:
        return plain_judges.MARKED

    def counters(self, network: IntegerNetwork, alphabet: tuple[str, ...]) -> CounterAutomaton | None:
        return MarkedCounting(network, alphabet, self.free_runs) if self._judges_as(Marked) else None


class Prediction(Presentation):
    """Next-symbol prediction between markers, from positive strings alone (Alquézar, 1997, section 4.2.1)."""

    kind = "prediction"
    predicts: ClassVar[bool] = True
    opens_with_marker: ClassVar[bool] = True
    threshold: float = Field(0.3, gt=0, lt=1, description="A symbol is predicted when its output is above this.")
    reset: bool = Field(True, description="In training, start each string from the initial state.")

    @property
    def starts_afresh(self) -> bool:
        return self.reset

    @property
    def decision_threshold(self) -> float:
        return self.threshold

    @property
    def judges_by_threshold(self) -> bool:
        return self.reset and self._judges_as(Prediction)

    def ports(self, symbols: int) -> tuple[int, int]:
        return symbols + 1, symbols + 1

    def tape(self, sample: Sample) -> Tape:
        return Tape.of(*_between_markers(sample), resets=self.reset)

    def learned(self, response: Response) -> np.ndarray:
        return response.tape.by_string(~(response.at_targets(response.outputs) > self.threshold)) == 0

    def fits(self, response: Response, criterion: Criterion) -> bool:
        fitted = super().fits(response, criterion) if criterion.margin is None else self.sure(response, criterion)
        return fitted and (
            criterion.slack is None or calibrated(response, self.threshold, criterion.slack, rough=criterion.rough)
        )

    def sure(self, response: Response, criterion: Criterion) -> bool:
        return decisive(response, self.threshold, criterion.margin or 0.0)

    def judge(self, network: Responder, sample: Sample) -> np.ndarray:
        """Trained on a stream, a network knows no fresh start. It reads each string twice, and the second counts."""
        if self.reset:
            return super().judge(network, sample)
        twice = self.tape(sample).take(np.repeat(np.arange(len(sample)), 2))
        twice.resets[::2] = True
        return self.learned(network.respond(twice))[1::2]

    def python(self) -> str:
        return plain_judges.PREDICTION


class Classification(Presentation):
    """One output, read after the last symbol (Alquézar, 1997, section 4.2.2)."""

    kind = "classification"
    classifies: ClassVar[bool] = True
    tolerance: float = Field(0.5, gt=0, le=0.5, description="A string is learned when its output is this near 0 or 1.")
    accept: float = Field(1.0, gt=0.5, le=1, description="The squared loss's target for a positive string.")
    reject: float = Field(0.0, ge=0, lt=0.5, description="The squared loss's target for a negative string.")
    end_symbol: bool = Field(False, description="Follow each string with an end symbol.")

    @property
    def closes_with_marker(self) -> bool:
        return self.end_symbol

    @property
    def least_target_output(self) -> float:
        return 1 - self.tolerance

    @property
    def judges_by_threshold(self) -> bool:
        return self._judges_as(Classification)

    def ports(self, symbols: int) -> tuple[int, int]:
        return symbols + self.end_symbol, 1

    def tape(self, sample: Sample) -> Tape:
        if sample.outputs:
            raise InputError("These strings have outputs or classes, but the network only accepts and rejects.")
        steps = _read_at_the_end(sample, sample.labels != POSITIVE, self.end_symbol)
        return Tape.of(*steps, resets=True, low=self.reject, high=self.accept)

    def suiting(self, training: Callable[[], Sample]) -> Presentation:
        """Strings with several classes, or with outputs, need an output of the network for each."""
        if not (outputs := training().outputs):
            return self
        if outputs.stepwise:
            return Transduction(outputs=outputs.alphabet, tolerance=self.tolerance)
        return Classes(outputs=outputs.alphabet, tolerance=self.tolerance, end_symbol=self.end_symbol)

    def learned(self, response: Response) -> np.ndarray:
        last = response.tape.bounds[1:] - 1
        outputs = response.outputs[last, 0]
        return np.where(response.tape.targets[last] == 0, outputs > 1 - self.tolerance, outputs <= self.tolerance)

    def accepted(self, response: Response, sample: Sample) -> np.ndarray:
        return response.outputs[response.tape.bounds[1:] - 1, 0] > 0.5

    def python(self) -> str:
        return plain_judges.CLASSIFICATION

    def within(self, tolerance: float | None) -> "Classification":
        """The same, with another tolerance if one is given."""
        return self if tolerance is None else self.model_copy(update={"tolerance": tolerance})

    def fits(self, response: Response, criterion: Criterion) -> bool:
        if criterion.confidence:
            tape = response.tape
            ends = tape.bounds[1:][np.diff(tape.bounds) > 1] - 1
            if not (response.outputs[ends[tape.targets[ends] == 0]] >= criterion.confidence).all():
                return False
        return Presentation.fits(self.within(criterion.tolerance), response, criterion)

    def sure(self, response: Response, criterion: Criterion) -> bool:
        """Right or wrong. A state that drifts passes through middling outputs on its way to a wrong one."""
        outputs = response.outputs[response.tape.targets != UNSCORED]
        return bool((np.abs(outputs - 0.5) >= 0.5 - self.within(criterion.tolerance).tolerance).all())


class Transduction(Presentation):
    """An output of the network for each output of the sample, read after every symbol."""

    kind = "transduction"
    translates: ClassVar[bool] = True
    stepwise: ClassVar[bool] = True
    outputs: tuple[str, ...] = Field(min_length=1, description="What the network's outputs stand for.")
    tolerance: float = Field(
        0.5, gt=0, le=0.5, description="Below 0.5, the right output must be this near 1, as well as the highest."
    )

    @property
    def least_target_output(self) -> float:
        return 1 - self.tolerance

    def output_names(self) -> tuple[str, ...]:
        return (*self.outputs, "?")

    def ports(self, symbols: int) -> tuple[int, int]:
        """A lone output would be taken for a classifier's, so it gets a rival."""
        return symbols + self.closes_with_marker, max(len(self.outputs), 2)

    def tape(self, sample: Sample) -> Tape:
        """Strings without outputs are read out all the same. An output that the network lacks is not scored."""
        answers = len(sample.symbols if self.stepwise else sample.labels)
        fitting = sample.outputs and sample.outputs.stepwise == self.stepwise
        targets = renumbered(sample.outputs, self.outputs) if sample.outputs and fitting else np.zeros(answers)
        return Tape.of(*self._steps(sample, targets), resets=True)

    def _steps(self, sample: Sample, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return sample.symbols, targets, sample.bounds

    def translated(self, network: Responder, sample: Sample) -> Outputs:
        response = network.respond(self.tape(replace(sample, outputs=None)))
        scores = response.scores[response.tape.targets != UNSCORED]
        best = scores.argmax(axis=1)
        decided = (scores < scores.max(axis=1, keepdims=True)).sum(axis=1) == scores.shape[1] - 1
        return Outputs(self.outputs, np.where(decided & (best < len(self.outputs)), best, NO_ANSWER), self.stepwise)

    def learned(self, response: Response) -> np.ndarray:
        if self.tolerance == 0.5:
            return response.predicted()
        unsure = ~(response.at_targets(response.outputs) > self.least_target_output)
        return response.predicted() & (response.tape.by_string(unsure) == 0)

    def judge(self, network: Responder, sample: Sample) -> np.ndarray:
        """As for any machine that translates: whether there are answers."""
        return np.ones(len(sample), np.bool_)

    def python(self) -> str:
        return plain_judges.TRANSDUCTION


class Classes(Transduction):
    """An output of the network for each class, read after the last symbol."""

    kind = "classes"
    stepwise: ClassVar[bool] = False
    end_symbol: bool = Field(False, description="Follow each string with an end symbol.")

    @property
    def closes_with_marker(self) -> bool:
        return self.end_symbol

    def _steps(self, sample: Sample, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _read_at_the_end(sample, targets, self.end_symbol)

    def python(self) -> str:
        return plain_judges.CLASSES


def _read_at_the_end(sample: Sample, last: np.ndarray, end_symbol: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inputs, targets that are `last` at each string's last step, and their bounds."""
    # Without an end symbol, the empty string still needs a step at which to be read out.
    extended = (sample.lengths == 0) | end_symbol
    symbols = np.insert(sample.symbols, sample.bounds[1:][extended], len(sample.alphabet) if end_symbol else -1)
    bounds = bounds_of(sample.lengths + extended)
    targets = np.full(len(symbols), UNSCORED, np.int32)
    targets[bounds[1:] - 1] = last
    return symbols, targets, bounds


def _between_markers(sample: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inputs that open with the marker, targets that close with it, and their bounds."""
    marker = len(sample.alphabet)
    symbols = np.insert(sample.symbols, sample.bounds[:-1], marker)
    return symbols, np.insert(sample.symbols, sample.bounds[1:], marker), bounds_of(sample.lengths + 1)


def _opens_rightly(sample: Sample, free_runs: int) -> np.ndarray:
    """No prediction covers the first symbol of a free run, or of the run after them: those must be a, b and so on."""
    runs = _run_numbers(sample)
    stray = count_by_string((runs <= free_runs) & (sample.symbols != runs), sample.bounds)
    return (stray == 0) & (count_by_string(runs == free_runs, sample.bounds) > 0)


def _run_numbers(sample: Sample) -> np.ndarray:
    """For each symbol, how many runs of equal symbols come before its own in its string."""
    changes = bounds_of(np.diff(sample.symbols) != 0)
    firsts = np.repeat(sample.bounds[:-1], sample.lengths)
    return changes[: len(firsts)] - changes[firsts]
