"""Success rates and costs over a sweep's seeds."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from evogi.store.result import Result
from evogi.sweeps.grid import label
from evogi.wording import counted


@dataclass(frozen=True)
class Row:
    """Where one run of a sweep stands."""

    folder: Path
    point: dict[str, Any]
    """Its values of the varied keys."""
    result: Result | None = None
    """How it ended, if it has."""
    error: str | None = None
    """Why it failed, if it did."""


@dataclass(frozen=True)
class Rate:
    """How the runs of one setting went."""

    setting: dict[str, Any]
    """The values of the varied keys, but for the seed."""
    runs: int
    """How many have ended. One that failed counts as unsolved."""
    solved: int
    failed: int
    steps: float | None
    seconds: float | None
    """The median costs of the solved runs."""
    metrics: dict[str, float]
    """The median of each numeric metric, over the runs that have it."""
    test_accuracy: float | None = None
    baseline: float | None = None
    """The medians of the accuracy on held-out strings, and of what always giving the commoner label scores there."""
    at_chance: int = 0
    """Solved runs whose test accuracy is near that baseline, or below it."""
    without_baseline: int = 0
    """Solved runs that make errors on their test, and record no baseline to judge those by."""
    proved: int = 0
    """Solved runs that are proved equal to the task's language."""
    refuted: int = 0
    tested_length: int | None = None
    """The least length to which the other solved runs were tested, if that is known of all of them."""

    @property
    def evidence(self) -> str:
        """For the solved runs."""
        tested = "not proved" if self.tested_length is None else f"tested to length {self.tested_length:,}"
        counts = {"proved": self.proved, "refuted": self.refuted, tested: self.solved - self.proved - self.refuted}
        parts = [word if count == self.solved else f"{count:,} {word}" for word, count in counts.items() if count]
        return ", ".join(parts) or "-"

    @property
    def interval(self) -> tuple[float, float]:
        """The exact 95% interval for the chance of success (Clopper and Pearson, 1934)."""
        from scipy.special import betaincinv

        wins, losses = self.solved, self.runs - self.solved
        low = betaincinv(wins, losses + 1, 0.025) if wins else 0
        return float(low), float(betaincinv(wins + 1, losses, 0.975) if losses else 1)


@dataclass
class Totals:
    """The counts of all settings together, in a sweep of `size` runs."""

    size: int
    runs: int = 0
    solved: int = 0
    failed: int = 0
    at_chance: int = 0
    without_baseline: int = 0

    def add(self, rate: Rate) -> None:
        for count in vars(self).keys() - {"size"}:
            setattr(self, count, getattr(self, count) + getattr(rate, count))

    def headline(self) -> str:
        solved = f"{self.solved:,} of {counted(self.runs, 'run')} solved"
        if self.at_chance:
            solved += f" in training, but {self.at_chance:,} of those at or near chance on the test"
        counts = ((self.failed, "failed"), (self.size - self.runs, "still to do"))
        sentence = "; ".join([solved, *(f"{count:,} {what}" for count, what in counts if count)]) + "."
        if self.without_baseline:
            sentence += f" Of the solved, {self.without_baseline:,} erred on the test, with no baseline to judge by."
        return sentence


def rate(setting: dict[str, Any], rows: Iterable[Row]) -> Rate:
    counts = dict.fromkeys(("runs", "solved", "failed", "at_chance", "without_baseline", "proved", "refuted"), 0)
    lengths: set[int | None] = set()
    steps, seconds, accuracies, baselines = (array("d") for _ in range(4))
    metrics: dict[str, array[float]] = defaultdict(lambda: array("d"))
    for row in rows:
        counts["failed"] += row.error is not None
        counts["runs"] += row.error is not None or row.result is not None
        if not (result := row.result):
            continue
        accuracy, baseline = result.test_score or (None, None)
        accuracies.extend([] if accuracy is None else [accuracy])
        baselines.extend([] if baseline is None else [baseline])
        if result.solved:
            counts["solved"] += 1
            if result.refuted_length is not None or result.proved == "language":
                counts["proved" if result.refuted_length is None else "refuted"] += 1
            else:
                lengths.add(result.tested_length)
            steps.append(result.steps)
            seconds.append(result.seconds)
            counts["at_chance"] += result.at_chance
            counts["without_baseline"] += accuracy is not None and accuracy < 1 and baseline is None
        for name, value in result.metrics.items():
            if isinstance(value, int | float) and not isinstance(value, bool):
                metrics[name].append(value)
    return Rate(
        setting,
        steps=_median(steps),
        seconds=_median(seconds),
        metrics={name: median(values) for name, values in metrics.items()},
        test_accuracy=_median(accuracies),
        baseline=_median(baselines),
        tested_length=min(length or 0 for length in lengths) if lengths and None not in lengths else None,
        **counts,
    )


def _median(values: Sequence[float]) -> float | None:
    return median(values) if values else None


def table(rates: Sequence[Rate], metrics: Sequence[str] = ()) -> list[list[str]]:
    """A header, and a row of text for each setting. Medians of `metrics` come last."""
    tested = any(each.test_accuracy is not None for each in rates)
    chance, failures = any(each.at_chance for each in rates), any(each.failed for each in rates)
    header = [*rates[0].setting, "solved", "rate", "95% interval", "median steps", "median seconds", "evidence"]
    header += ["test accuracy", "baseline"] * tested + ["solved at chance"] * chance + ["failed"] * failures
    rows = [header + [name.replace("_", " ") for name in metrics]]
    for each in rates:
        share = [f"{each.solved / each.runs:.0%}", "{:.0%}-{:.0%}".format(*each.interval)] if each.runs else ["-", "-"]
        row = [*map(label, each.setting.values()), f"{each.solved}/{each.runs}", *share]
        row += [rounded(each.steps), rounded(each.seconds), each.evidence]
        row += [_percentage(each.test_accuracy), _percentage(each.baseline)] * tested
        row += [str(each.at_chance)] * chance + [str(each.failed)] * failures
        rows.append(row + [rounded(each.metrics.get(name), digits=4) for name in metrics])
    return rows


def _percentage(share: float | None) -> str:
    """It is 100% only with no error at all."""
    return "-" if share is None else "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def rounded(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}g}".replace("e+0", "e").replace("e+", "e")


def headline(rates: Iterable[Rate], total: int) -> str:
    """The outcome of a sweep of `total` runs, in a sentence."""
    totals = Totals(total)
    for each in rates:
        totals.add(each)
    return totals.headline()
