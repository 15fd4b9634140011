"""Asking a machine for outputs, classes or reasons, and measuring it on a sample that has outputs or classes."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.errors import InputError
from evogi.machines import Machine
from evogi.samples.answers import NO_ANSWER, commonest_share, share_right, spelt, wrong_answers, wrong_strings
from evogi.samples.origin import Choices, Origin
from evogi.samples.sample import UNLABELLED, Sample
from evogi.samples.text import AUTO, CHARACTERS

Answer: TypeAlias = list[str | None] | str | None
"""A string's outputs, or its class."""


def answers_of(machine: Machine, sample: Sample) -> list[Answer]:
    if not (outputs := machine.translate(sample)):
        raise InputError(f"This {machine.kind} gives no outputs or classes. It accepts or rejects: use accepts.")
    return list(spelt(outputs, sample))


def check_accepts(machine: Machine) -> None:
    if machine.translates:
        raise InputError(
            "This machine gives outputs or classes, and neither accepts nor rejects. Use translate(string). "
            "Whether it has every answer for a string is .machine.accepts(string)."
        )


def last_answer(machine: Machine, sample: Sample) -> str:
    """In words, what it gives at the end of the sample."""
    outputs = machine.translate(sample)
    if not (outputs and len(outputs.values) and outputs.values[-1] != NO_ANSWER):
        return "no answer"
    return repr(outputs.alphabet[outputs.values[-1]])


def failure_of(machine: Machine, string: Sequence[str]) -> str | None:
    if not (replay := machine.replay(string)):
        advice = "An automaton can: give use=automaton, if the run has one, or see `evogi infer`."
        raise InputError(f"A {machine.kind} cannot say why it rejects a string. {advice}")
    return replay.failure


def origin_for(machine: Machine, origin: Origin | None) -> Origin | None:
    """How to read a file for a machine. One that came from no file can still say what the file's last column holds."""
    if origin or not (outputs := machine.translates and machine.translate(Sample.of([], alphabet=machine.alphabet))):
        return origin
    return Origin(AUTO, CHARACTERS, choices=Choices(outputs=outputs.stepwise, classes=not outputs.stepwise))


def answered(machine: Machine) -> Dfa | None:
    """For a Mealy or Moore machine: the minimal DFA of the strings for which it has every answer."""
    if not (diagram := machine.translates and machine.diagram()):
        return None
    stepwise = diagram.type == "mealy"
    arcs = {(arc.source, arc.read): arc.target for arc in diagram.transitions if arc.output or not stepwise}
    ends = [state for state in range(diagram.states) if stepwise or diagram.outputs[state]]
    return Dfa.from_arcs(arcs, diagram.start, ends, machine.alphabet)


def answer_scores(machine: Machine, sample: Sample, name: str) -> dict[str, Any]:
    """The figures of `evogi eval`. `name` is that of the sample's file."""
    sample = sample.take(sample.labels != UNLABELLED)
    given, wanted = machine.translate(sample), sample.outputs
    if not given:
        cause = f"{name} has {sample.question}, but a {machine.kind} only accepts and rejects."
        raise InputError(f"{cause} For its verdicts, use `evogi predict`.")
    if not (wanted and len(sample) and wanted.stepwise == given.stepwise):
        what = "outputs" if given.stepwise else "classes"
        raise InputError(f"{name} has no {what} to compare with. For the answers alone, use `evogi predict`.")
    wrong = wrong_answers(given, wanted)
    return {
        "strings": len(sample),
        "accuracy": share_right(given, wanted),
        "majority_baseline": commonest_share(wanted),
        "wrong_strings": int(wrong_strings(given, sample, wanted).sum()),
        "wrong_answers": int((wrong & (given.values != NO_ANSWER)).sum()),
        "missing_answers": int((wrong & (given.values == NO_ANSWER)).sum()),
    }


def answer_metrics(machine: Machine, second: Machine | None, sample: Sample) -> dict[str, Any]:
    """What `infer` adds to its metrics for such a sample. `second` is the second search's machine."""
    if not (wanted := sample.outputs):
        return {}
    return {
        "question": sample.question,
        "answers": np.count_nonzero(wanted.values != NO_ANSWER),
        "wrong_answers": np.count_nonzero(wrong_answers(machine.translate(sample), wanted)),
        **machine.sizes(),
        **({f"held_out_{name}": size for name, size in second.sizes().items()} if second else {}),
    }


def answer_fields(machine: Machine, sample: Sample) -> Iterator[dict[str, Any]]:
    """For mislabelled.jsonl: what each string has, what the machine gives, and where they differ, from 1."""
    assert sample.outputs
    for found, expected in zip(spelt(sample.outputs, sample), answers_of(machine, sample), strict=True):
        if isinstance(found, list) and isinstance(expected, list):
            positions = [place for place, (a, b) in enumerate(zip(found, expected, strict=True), 1) if a != b]
            yield {"output": found, "expected": expected, "positions": positions}
        else:
            yield {"label": found, "expected": expected}
