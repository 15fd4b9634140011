"""What a contest has found, and how far to trust it."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from evogi.engine.contest import TRIAL, WHOLE, Contest
from evogi.engine.extraction import acceptor_metrics, save_acceptor
from evogi.engine.standings import Standings
from evogi.samples.copies import first_copies
from evogi.samples.sample import NEGATIVE, POSITIVE, Sample
from evogi.samples.text import join_string
from evogi.store.files import write_bytes
from evogi.tasks import accuracy

MISLABELLED, MISLABELLED_FORMAT = "mislabelled.jsonl", 1
DECISIVE_BITS = 10
"""Luck saves so many about once in a thousand samples."""

_LINES_IN_METRICS = 1000
_FEW, _ENOUGH = 50, 100
"""With fewer different strings than the first, no result is trusted. With fewer than the second, no failure is."""


def conclude(folder: Path, contest: Contest) -> dict[str, Any]:
    """Save the leader and the strings that it takes to be mislabelled, and return its metrics."""
    whole, held_out = contest.standings(WHOLE), contest.held_out
    leader, sample = whole.leader, whole.sample
    saving = contest.inference.saving(leader.dfa, sample)
    wrong = np.flatnonzero(leader.dfa.classify(sample) != (sample.labels == POSITIVE))
    # An automaton that explains nothing is no witness against a label.
    doubted = wrong if saving >= DECISIVE_BITS else wrong[:0]
    lines = doubted + 1 if sample.lines is None else sample.lines[doubted]
    save_acceptor(folder, leader.dfa)
    write_bytes(folder / MISLABELLED, b"".join(_entry(sample, *pair) for pair in zip(doubted, lines, strict=True)))
    return {
        "verdict": _verdict(sample, saving),
        "states": leader.dfa.states,
        "method": leader.methods[0],
        "found_by": ", ".join(dict.fromkeys(leader.methods)),
        "smallest_languages": leader.smallest,
        "description_bits": leader.bits,
        "bits_saved": saving,
        "strings": len(sample),
        "rejected_strings": int(np.count_nonzero(sample.labels == NEGATIVE)),
        **(_trial_metrics(contest.standings(TRIAL), whole, held_out) if len(held_out) else {}),
        "exceptions": len(wrong),
        "mislabelled": len(doubted),
        "mislabelled_lines": lines[:_LINES_IN_METRICS].tolist(),
        **acceptor_metrics(leader.dfa, contest.best(), contest.config.task, contest.seed),
    }


def _verdict(sample: Sample, saving: float) -> str:
    # Where all strings are accepted, each copy is evidence.
    size = len(np.unique(first_copies(sample))) if (sample.labels == NEGATIVE).any() else len(sample)
    if size < (_FEW if saving >= DECISIVE_BITS else _ENOUGH):
        return "too small"
    return "supported" if saving >= DECISIVE_BITS else "chance"


def _trial_metrics(trial: Standings, whole: Standings, held_out: Sample) -> dict[str, Any]:
    accepted = float(np.mean(held_out.labels == POSITIVE))
    return {
        "held_out_strings": len(held_out),
        "held_out_accuracy": accuracy(trial.leader.dfa, held_out),
        "majority_baseline": max(accepted, 1 - accepted),
        "held_out_states": trial.leader.dfa.states,
        "held_out_same_automaton": trial.leader.dfa == whole.leader.dfa,
    }


def _entry(sample: Sample, row: int, line: int) -> bytes:
    text = join_string(sample.string(row), sample.alphabet)
    entry = {"format": MISLABELLED_FORMAT, "line": int(line), "string": text, "label": int(sample.labels[row])}
    return json.dumps(entry).encode() + b"\n"
