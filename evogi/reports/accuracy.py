"""Accuracy against string length."""

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evogi.engine.saved import Run
from evogi.models import Network
from evogi.reports import strings
from evogi.reports.curves import Curve, draw_curves, mark_training
from evogi.reports.drawing import canvas
from evogi.reports.figures import Chart
from evogi.reports.page import Section

_MOST_WORK = 5 * 10**8
"""Multiply-adds for each curve."""
_MOST_SYMBOLS = 500_000
_MOST_POINTS = 60


def accuracy_section(run: Run, network: Network | None) -> Section | None:
    training, test = strings.training(run), run.task.test(run.seed)
    trained = int(training.lengths.max(initial=0))
    others = strings.further(run) if test is None else test
    symbols = min(_MOST_SYMBOLS, _MOST_WORK // network.architecture.size) if network else _MOST_SYMBOLS
    samples = {"training": training, "longer" if test is None else "held-out": others}
    judges = {"network": network, "automaton": run.automaton}
    if run.automaton is not None and run.machine is not run.automaton:
        judges[run.machine.kind] = run.machine
    if training.outputs:  # The DFA only says where there are answers.
        del judges["automaton"]

    curves: list[Curve] = []
    rows: list[tuple[str, str, float, float]] = []
    for judge_name, judge in judges.items():
        for kind, whole in samples.items():
            if judge is None or whole is None or not len(sample := strings.thinned(run, whole, symbols)):
                continue
            shown = sample.lengths > (trained if kind == "longer" else -1)
            if shown.any():
                lengths, right = sample.lengths[shown], judge.right(sample)[shown]
                name = f"{judge_name}, {kind} strings: {right.sum():,} of {len(right):,}"
                curves.append(curve := Curve(name, *_by_length(lengths, right)))
                rows += [(judge_name, kind, *point) for point in zip(curve.x, curve.y, strict=True)]
    if not curves:
        return None
    figure = canvas(3.0)
    panel = figure.subplots()
    handles = draw_curves(panel, curves)
    mark_training(panel, int(training.lengths.min()), trained)
    panel.set(xlabel="string length", ylabel="whole strings right", ylim=(-0.05, 1.05))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    panel.grid(axis="y")
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    stream = run.task.shown.is_stream
    caption = (
        f"A string is right if {'all its scored steps are predicted' if stream else 'it is judged as it is labelled'}. "
        "The shaded lengths are those of the training strings, up to the last stage that was passed."
    )
    chart = Chart(figure, ["machine", "strings", "length", "accuracy"], rows)
    return Section("accuracy", "Accuracy by length", caption, chart)


def _by_length(lengths: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean length and accuracy, for each length or, where there are many, for each run of neighbouring ones."""
    distinct, rank = np.unique(lengths, return_inverse=True)
    bins = rank * min(_MOST_POINTS, len(distinct)) // len(distinct)
    counts = np.bincount(bins)
    return np.bincount(bins, lengths) / counts, np.bincount(bins, right) / counts
