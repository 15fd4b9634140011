"""Loss and stage against steps."""

from contextlib import suppress

from matplotlib.ticker import MaxNLocator
from pydantic import BaseModel, Field, ValidationError

from evogi.engine.saved import Run
from evogi.reports.drawing import canvas, colour, logarithmic
from evogi.reports.figures import Chart
from evogi.reports.page import Section
from evogi.store.folder import CONFIG
from evogi.store.journal import METRICS

_MOST_ROWS = 5000
_SMALLEST_LOSS, _LARGEST_LOSS = 1e-30, 1e30


class _Row(BaseModel):
    steps: int = Field(ge=1, le=2**63)
    stage: int = Field(ge=0, le=2**63)
    loss: float | None


def learning_section(run: Run) -> Section | None:
    if not (rows := _history(run)):
        return None
    staged = run.result.final_stage > 1 if run.result else any(row.stage > 1 for row in rows)
    finite = [(row.steps, row.loss) for row in rows if row.loss is not None and abs(row.loss) < _LARGEST_LOSS]
    positive = [point for point in finite if point[1] > _SMALLEST_LOSS]
    losses = positive or finite  # The margin loss may be 0 from the first row on.
    if not losses and not staged:
        return None
    figure = canvas(3.0)
    panels = list(figure.subplots(1, bool(losses) + staged, squeeze=False)[0])
    if losses:
        panels[0].plot(*zip(*losses, strict=True), marker=".", markersize=4, linewidth=1.2)
        panels[0].set(ylabel="loss")
        if positive:
            logarithmic(panels[0].yaxis)
    if staged:
        stages = [row.stage for row in rows]
        panels[-1].step([row.steps for row in rows], stages, where="post", marker=".", markersize=4, color=colour(2))
        panels[-1].set(ylabel="stage passed", ylim=(0, max(stages) * 1.05 + 1))
        panels[-1].yaxis.set_major_locator(MaxNLocator(integer=True))
    for panel in panels:
        panel.set(xlabel="steps")
        panel.grid()
        logarithmic(panel.xaxis)
    caption = "The best network so far, in float64. A step is one network reading one symbol."
    if (run.folder / CONFIG).is_file() and "inference" in run.options:
        caption = "The best machine's description length in bits. A step is about one DFA reading one symbol."
    caption += " Its loss is that on the stage that it has yet to pass, so it jumps at each new one." if staged else ""
    chart = Chart(figure, ["steps", "loss", "stage"], [(row.steps, row.loss, row.stage) for row in rows])
    return Section("learning", "Learning", caption, chart)


def _history(run: Run) -> list[_Row]:
    rows = []
    with suppress(FileNotFoundError), (run.folder / METRICS).open("rb") as file:
        for line in file:
            with suppress(ValidationError):  # A kill may have cut the last line short.
                rows.append(_Row.model_validate_json(line))
    return rows[:: 1 + len(rows) // _MOST_ROWS]
