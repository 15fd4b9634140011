"""The trials of one setting's runs, as columns of figures."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from evogi.reports.lengths.trials import Trial


class Setting(NamedTuple):
    values: dict[str, Any]
    """Those of a sweep's varied keys, but for the seed."""
    lengths: np.ndarray
    trials: list[Trial]
    """One for each seed."""

    @property
    def trained(self) -> tuple[int, int] | None:
        """The lengths that any of its runs was trained on."""
        ranges = [trial.trained for trial in self.trials if trial.trained]
        return (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else None

    def columns(self, over_seeds: bool) -> dict[str, np.ndarray]:
        """Counts are sums over the runs, and shares are means. A share of no strings is NaN."""
        tried, right = np.array([trial.tried for trial in self.trials]), np.array([t.right for t in self.trials])
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            accuracies, runs = right.sum(axis=2) / tried.sum(axis=2), np.count_nonzero(tried.sum(axis=2), axis=0)
            mean, by_kind = np.nanmean(accuracies, axis=0), np.nanmean(right / tried, axis=0)
            baseline = np.nanmean(tried.max(axis=2) / tried.sum(axis=2), axis=0)
            reach = stdtrit(runs - 1, 0.975) * np.nanstd(accuracies, axis=0, ddof=1) / np.sqrt(runs)
        interval = {"low": np.maximum(mean - reach, 0), "high": np.minimum(mean + reach, 1), "runs": runs}
        low, high = self.trained or (np.nan, np.nan)
        return {
            "length": self.lengths,
            "accuracy": mean,
            **(interval if over_seeds else {}),
            "baseline": baseline,
            "member_accuracy": by_kind[:, 0],
            "near_miss_accuracy": by_kind[:, 1],
            "members": tried[..., 0].sum(axis=0),
            "near_misses": tried[..., 1].sum(axis=0),
            "trained": ((low <= self.lengths) & (self.lengths <= high)) * (1 if self.trained else np.nan),
        }

    def pooled(self, points: int) -> "Setting":
        """At the lengths that have members, with neighbours joined until there are no more than so many points.

        At the others, rejecting everything is right. Fewer are joined among the short lengths, where most machines
        fail, and none across the end of the training range.
        """
        kept = np.flatnonzero(sum(trial.tried[:, 0] for trial in self.trials))
        lengths, ranks = self.lengths[kept], np.arange(len(kept))
        bins = ranks if len(kept) <= points else np.floor(points * np.sqrt(ranks / len(kept)))
        bins = bins + (lengths > (self.trained or (0, np.inf))[1])
        firsts = np.flatnonzero(np.diff(bins, prepend=-1))

        def sums(counts: np.ndarray) -> np.ndarray:
            return np.add.reduceat(counts[kept], firsts)

        trials = [Trial(sums(trial.tried), sums(trial.right), trial.trained) for trial in self.trials]
        middles = sums(self.lengths) / sums(np.ones_like(self.lengths)) if len(firsts) < len(kept) else lengths
        return Setting(self.values, middles, trials)


def rows_of(settings: list[Setting], over_seeds: bool) -> list[dict[str, Any]]:
    """A row for each setting and length, of plain numbers. Shares have six places, and None stands for NaN."""
    rows = []
    for setting in settings:
        columns = setting.columns(over_seeds)
        for cells in zip(*(np.round(column, 6).tolist() for column in columns.values()), strict=True):
            rows.append(setting.values | {k: v if v == v else None for k, v in zip(columns, cells, strict=True)})
    return rows
