"""The report of a run of `evolve`."""

import tomli_w

from evogi.fitness.picture import curve_of, draw_curve
from evogi.fitness.result import EvolvedRun
from evogi.reports.drawing import canvas
from evogi.reports.figures import Chart
from evogi.reports.page import Page, Section
from evogi.store.evolved import BEST
from evogi.store.folder import CONFIG
from evogi.store.journal import read_history

_MOST_ROWS, _MOST_POINTS = 200, 5000


def fitness_page(run: EvolvedRun) -> Page:
    result, rows = run.result, read_history(run.folder)
    if result:
        rows.append({"steps": result.steps, "loss": result.loss})
    outcome = str(result).partition("\nbest: ")[0].replace("\n", ". ") + "."
    unended = "This run has not ended. The figures are those of its last checkpoint."
    title = f"fitness={run.options.get('fitness')} learner={run.options.get('learner', {}).get('name')}"
    curve = curve_of(rows[:: -1 - len(rows) // _MOST_POINTS][::-1])
    sections = [*([_learning_section(curve)] if curve else []), _best_section(run), _options_section(run)]
    return Page(title, str(run.folder), outcome if result else unended, sections)


def _learning_section(curve: dict[int, float]) -> Section:
    draw_curve(figure := canvas(3.0), curve)
    caption = "The lowest loss so far, over all restarts. An evaluation is one row given to the fitness."
    return Section("learning", "Learning", caption, Chart(figure, ["evaluations", "loss"], curve.items()))


def _best_section(run: EvolvedRun) -> Section:
    best = run.best.tolist()
    caption = f"Its loss is {run.loss!r}."
    caption += f" These are the first {_MOST_ROWS} of {len(best):,} numbers; see {BEST}." * (len(best) > _MOST_ROWS)
    rows = [[str(index), repr(value)] for index, value in enumerate(best[:_MOST_ROWS])]
    return Section("best", "The best vector", caption, table=[["index", "value"], *rows])


def _options_section(run: EvolvedRun) -> Section:
    caption = "The folder holds no code, so going on takes the same function again."
    call = f'evogi.resume({str(run.folder)!r}, fitness=FUNCTION, budget={{"evaluations": N}})'
    return Section("repeat", "Go on with this run", caption, code=call, details=(CONFIG, tomli_w.dumps(run.options)))
