"""What `infer` has found, measured."""

import json
import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from evogi.config import Config
from evogi.engine.answers import answer_fields, answer_metrics
from evogi.engine.doubts import GROWING, Diagnostics
from evogi.engine.extraction import WINNER_PREFIX, automaton_metrics
from evogi.engine.leaderboard import Leaderboard
from evogi.engine.output_doubts import OutputDiagnostics
from evogi.engine.search import Conclusion
from evogi.engine.verdict import DECISIVE_BITS, Evidence, verdict
from evogi.kernels.trie import new_prefixes
from evogi.machines import Machine
from evogi.models import Network
from evogi.samples.answers import wrong_answers
from evogi.samples.copies import agreed, first_copies
from evogi.samples.sample import NEGATIVE, Sample
from evogi.samples.text import join_string
from evogi.store.result import Stop, baseline_fields, plain
from evogi.tasks import accuracy, majority_baseline

MISLABELLED, MISLABELLED_FORMAT = "mislabelled.jsonl", 1

_LINES_IN_METRICS = 1000
_LONG_FAILURES, _TIMES_USUAL = 0.3, 3
_MOST_NETWORK_WORK = 2 * 10**9
"""Multiply-adds, about a second's worth: the network is a means, and its figures must not hold up the answer."""
_WORK_PER_OUTPUT = 20
"""For a softmax, beside the weights."""

logger = logging.getLogger(__name__)


class FinalState(NamedTuple):
    """Where the search stopped."""

    full: Leaderboard
    training: Leaderboard | None
    """That of the second search, which went without `held_out` and `longest`."""
    held_out: Sample
    longest: Sample
    network: Network | None
    searched: bool
    """Whether any method has finished."""


def conclude(final: FinalState, stop: Stop, config: Config) -> Conclusion:
    leader, sample = final.full.leader, final.full.sample
    machine, different = leader.machine, agreed(sample)
    labelled = sample.question != "strings"
    saving = final.full.inference.saving(machine, sample)
    answered = final.searched and stop != "interrupted"
    # Where all strings are accepted, each copy is evidence.
    size = len(different if labelled else sample)
    if sample.question == "outputs":
        size = int(new_prefixes(sample.symbols, sample.bounds).sum())
    trial = _held_out_metrics(final, labelled) | _length_metrics(final)
    diagnostics = (OutputDiagnostics if sample.outputs else Diagnostics)(
        final.full, final.training, saving, config.settings.seed, _outgrown(trial)
    )
    doubts = list(diagnostics.doubts()) if answered and saving >= DECISIVE_BITS else []
    judged = verdict(Evidence(size, saving, bool(doubts), answered, ended=stop in ("solved", "stalled")))
    wrong = np.flatnonzero(~machine.right(sample))
    entries, blamed = blame(machine, sample, wrong if judged == "supported" else wrong[:0])
    metrics = {
        "verdict": judged,
        "doubts": doubts or [GROWING] * (answered and diagnostics.growing),
        "growing": answered and diagnostics.growing,
        "kind": machine.kind,
        "states": final.full.best_dfa.dfa.states,
        "method": leader.methods[0],
        "found_by": ", ".join(dict.fromkeys(leader.methods)),
        "smallest_languages": leader.smallest,
        "description_bits": leader.bits,
        "bits_saved": saving,
        **_coverage(sample, different),
        **trial,
        "exceptions": len(wrong),
        **blamed,
        **answer_metrics(machine, final.training.leader.machine if final.training else None, sample),
        **_task_metrics(final, config, with_network=stop != "interrupted"),
    }
    description = final.network and final.network.model.describe(final.network)
    fields = {"metrics": plain(metrics), "description": description}
    return Conclusion({MISLABELLED: entries}, fields | baseline_fields(config.task.test(config.settings.seed)))


def blame(machine: Machine, sample: Sample, rows: np.ndarray) -> tuple[bytes, dict[str, Any]]:
    """The content of mislabelled.jsonl for these rows, and their metrics."""
    lines = rows + 1 if sample.lines is None else sample.lines[rows]
    metrics = {"mislabelled": len(rows), "mislabelled_lines": lines[:_LINES_IN_METRICS].tolist()}
    return b"".join(_entries(machine, sample.take(rows), lines)), metrics


def _coverage(sample: Sample, different: Sample) -> dict[str, Any]:
    count = len(np.unique(first_copies(sample)))
    return {
        "strings": len(sample),
        "rejected_strings": np.count_nonzero(sample.labels == NEGATIVE),
        "different_strings": count,
        "tied_strings": count - len(different),
        "shortest_length": sample.lengths.min(),
        "longest_length": sample.lengths.max(),
    }


def _held_out_metrics(final: FinalState, labelled: bool) -> dict[str, Any]:
    """Each different string counts once, and only if the second search never saw it."""
    if not (training := final.training):
        return {}
    held = agreed(final.held_out) if labelled else agreed(final.held_out, excluded=training.sample)
    if not len(held):
        return {}
    return {
        "held_out_strings": len(held),
        "held_out_accuracy": accuracy(training.leader.machine, held),
        "majority_baseline": majority_baseline(held),
        "held_out_states": training.best_dfa.dfa.states,
        "held_out_same_automaton": training.agrees_with(final.full),
    }


def _length_metrics(final: FinalState) -> dict[str, Any]:
    if not final.training or not len(longest := agreed(final.longest)):
        return {}
    machine, wanted = final.training.leader.machine, longest.outputs
    wrong = wrong_answers(machine.translate(longest), wanted) if wanted else ~machine.right(longest)
    return {
        "long_strings": len(longest),
        **({"long_answers": len(wrong)} if wanted else {}),
        "long_errors": np.count_nonzero(wrong),
        "long_from_length": longest.lengths.min(),
    }


def _outgrown(trial: dict[str, Any]) -> bool:
    """Whether what was learned from the shorter strings fails on the longest, and had to be changed for them."""
    if not trial.get("long_errors") or trial.get("held_out_same_automaton", True):
        return False
    usual = 1 - trial["held_out_accuracy"]
    return trial["long_errors"] >= max(
        2, trial.get("long_answers", trial["long_strings"]) * max(_LONG_FAILURES, _TIMES_USUAL * usual)
    )


def _task_metrics(final: FinalState, config: Config, *, with_network: bool) -> dict[str, Any]:
    task, seed, board = config.task, config.settings.seed, final.full
    test, dfa, winner = task.test(seed), board.best_dfa.dfa, board.leader.machine
    network = final.network if with_network else None
    if network and _work_of(network, [board.sample, test]) > _MOST_NETWORK_WORK:
        logger.info("The network is not scored on so large a sample. `evogi eval` does that.")
        network = None
    metrics = {} if winner.translates else automaton_metrics(dfa, network, task, seed)
    if winner is not dfa:
        metrics |= automaton_metrics(winner, None, task, seed, WINNER_PREFIX)
    if network:
        return metrics | task.metrics(network, seed)
    if config.inference and config.inference.networks and not winner.translates:  # Programs of 0.1.0 look these up.
        names = ("automaton_network_agreement", "train_accuracy", *["test_accuracy"] * (test is not None))
        metrics |= dict.fromkeys(names)
    return metrics


def _work_of(network: Network, samples: list[Sample | None]) -> int:
    ports = network.architecture.ports
    state = network.model.state_size(ports)
    steps = sum(len(sample.symbols) + len(sample) for sample in samples if sample is not None)
    return steps * (state * state + ports.outputs * (state + _WORK_PER_OUTPUT))


def _entries(machine: Machine, blamed: Sample, lines: np.ndarray) -> Iterator[bytes]:
    labels = ({"label": label} for label in blamed.labels.tolist())
    fields = answer_fields(machine, blamed) if blamed.outputs else labels
    for string, line, own in zip(blamed, lines.tolist(), fields, strict=True):
        entry = {"format": MISLABELLED_FORMAT, "line": line, "string": join_string(string, blamed.alphabet), **own}
        yield json.dumps(entry).encode() + b"\n"
