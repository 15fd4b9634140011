"""What `infer` has found behind a black box, measured."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from evogi.config import Config
from evogi.engine.doubts import Diagnostics
from evogi.engine.findings import MISLABELLED, blame
from evogi.engine.leaderboard import Leaderboard
from evogi.engine.query_state import QueryState
from evogi.engine.search import Conclusion
from evogi.engine.verdict import DECISIVE_BITS, Evidence, Verdict, verdict
from evogi.methods import Finding
from evogi.queries.asking import Purpose
from evogi.queries.box import Box
from evogi.samples.sample import NEGATIVE, POSITIVE, Sample
from evogi.samples.text import join_string
from evogi.store.result import Stop, plain
from evogi.wording import counted

_DIFFERENCES_LISTED = 20
_FEWEST_RARE = 30
_BLIND = (Purpose.RANDOM, Purpose.SKEWED, Purpose.MEMBER, Purpose.NEAR_MISS)
"""Strings that are drawn with no regard to where the machine has failed."""


def conclude(state: QueryState, stop: Stop, config: Config, box: Box) -> Conclusion:
    answers, leader, differences = state.gathered.answers, state.leader, state.differences
    learned, inference = state.gathered.learned, config.inference
    assert inference
    varied = len(np.unique(learned.labels)) > 1
    saving = inference.saving(leader.machine, learned) if varied else 0.0
    judged, doubts = _judged(state, stop, saving, config, box.task.min_length)
    wrong = np.flatnonzero(differences.wrong)
    shortest = answers.take(wrong[np.argsort(answers.lengths[wrong], kind="stable")[:_DIFFERENCES_LISTED]])
    longer = (differences.purposes == Purpose.LONGER) & differences.longer
    entries, blamed = blame(leader.machine, answers, wrong if judged == "supported" else wrong[:0])
    metrics = {
        "verdict": judged,
        "doubts": doubts,
        "kind": leader.machine.kind,
        "states": state.best_dfa.machine.sizes()["states"],
        "method": leader.methods[0],
        "found_by": ", ".join(dict.fromkeys(leader.methods)),
        "smallest_languages": leader.smallest,
        "description_bits": inference.score(leader.machine, learned)[0] if varied else 0.0,
        "bits_saved": saving,
        "queries": len(answers),
        "strings": len(answers),
        "rejected_strings": np.count_nonzero(answers.labels == NEGATIVE),
        "shortest_length": answers.lengths.min() if len(answers) else 0,
        "longest_length": answers.lengths.max(initial=0),
        "complete_length": _complete_length(answers, box.task.min_length),
        **_agreement("fresh", state, np.isin(differences.purposes, _BLIND) & ~differences.longer),
        **_agreement("longer", state, longer),
        "longer_from_length": min(answers.lengths[longer & differences.fresh], default=0),
        "exceptions": len(wrong),
        "differences": [
            {"string": join_string(string, answers.alphabet), "accepted": bool(label)}
            for string, label in zip(shortest, shortest.labels, strict=True)
        ],
        **blamed,
        "remarks": box.notes,
    }
    return Conclusion({MISLABELLED: entries}, {"metrics": plain(metrics)})


def _judged(state: QueryState, stop: Stop, saving: float, config: Config, shortest: int) -> tuple[Verdict, list[str]]:
    """A machine counts as an answer once it has been tested, unless nothing was left to ask."""
    gathered, differences = state.gathered, state.differences
    asked, rare = len(gathered.answers), int(gathered.rare_rows.sum())
    answered, ended = state.lessons > 0 and stop != "interrupted", stop in ("solved", "stalled", "queries")
    saves = answered and saving >= DECISIVE_BITS
    doubts = list(_doubts(state, saving, config)) if saves else []
    judged = verdict(Evidence(asked, saving, bool(doubts), answered, ended))
    if answered and not saves and rare < _FEWEST_RARE:
        return "too small" if ended else "unfinished", [_scarcity(gathered.answers, rare)]
    exhaustive = (_complete_length(gathered.answers, shortest) or 0) >= gathered.horizon
    if judged == "supported" and not exhaustive and (not state.tested or differences.unexplored):
        tests = counted(int(differences.fresh.sum()), "string")
        return "too small" if ended else "unfinished", [f"It was tested on only {tests} after it was found."]
    return judged, doubts


def _doubts(state: QueryState, saving: float, config: Config) -> Iterator[str]:
    differences, machine = state.differences, state.leader.machine
    if differences.outgrown:
        yield "It differs from the box more on longer strings than on those that it was learned from."
    yield from differences.signs()
    if (differences.wrong & ~differences.longer).any() and not state.refuted and config.inference:
        board = Leaderboard(config.inference, state.gathered.learned).rejoined(state.hypotheses)
        board = replace(board, overruled_by=board.scored(Finding(machine), ""))
        yield from Diagnostics(board, None, saving, config.settings.seed, False).of_labels()


def _scarcity(answers: Sample, rare: int) -> str:
    accepted = int(np.count_nonzero(answers.labels == POSITIVE))
    done, others = ("accepted", "accepts") if accepted == rare else ("rejected", "rejects")
    found = f"only {counted(rare, 'string')}" if rare else "no string"
    return f"The box {done} {found}. If it {others} {'others' if rare else 'any'}, give some as examples=."


def _agreement(name: str, state: QueryState, rows: np.ndarray) -> dict[str, Any]:
    """On those of these rows that were asked after the machine was found."""
    rows = rows & state.differences.fresh
    return {
        f"{name}_strings": np.count_nonzero(rows),
        f"{name}_accepted": np.count_nonzero(state.gathered.answers.labels[rows] == POSITIVE),
        f"{name}_agreement": 1 - state.differences.wrong[rows].mean() if rows.any() else None,
    }


def _complete_length(answers: Sample, shortest: int) -> int | None:
    """The length up to which every lawful string was asked."""
    counts, length = np.bincount(answers.lengths).tolist(), shortest
    while length < len(counts) and counts[length] == len(answers.alphabet) ** length:
        length += 1
    return length - 1 if length > shortest else None
