"""The closing summary: what was learned, where it is, and what to try next."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from evogi import opening
from evogi.engine.account import accuracy_line
from evogi.engine.inferred import Inferred
from evogi.engine.saved import Run
from evogi.errors import printable
from evogi.fitness.result import Evolved
from evogi.store.reading_file import read_reading
from evogi.store.result import Result


def print_summary(result: Result, plugins: list[Path]) -> None:
    if isinstance(result, Evolved):
        report = f"  evogi report {shlex.quote(str(result.folder))}"
        print(printable("\n".join([str(result), f"Saved in {result.folder}", "Try next:", report])))
        return
    run, inferred = opening.load(result.folder, plugins=plugins), isinstance(result, Inferred)
    lines = [str(result)] if inferred else _training(result, run)
    if reading := read_reading(result.folder):
        lines += reading.summary
    steps = _after_inference(result, run.options) if inferred else _next(result, run.options)
    if function := run.options.get("task", {}).get("function"):  # A black box has to be named again.
        steps = (step + f" function={shlex.quote(str(function))}" * step.startswith("resume") for step in steps)
    loaded = "".join(f" --plugin {shlex.quote(str(plugin))}" for plugin in plugins)
    lines += [f"Saved in {result.folder}", "Try next:", *(f"  evogi {step}{loaded}" for step in steps)]
    print(printable("\n".join(lines)), flush=True)


def _training(result: Result, run: Run) -> list[str]:
    parts = " ".join(f"{key}={run.options.get(key, {}).get('name')}" for key in ("task", "model", "learner"))
    stage = f"stage {result.stage} of {result.final_stage} passed, " if result.final_stage > 1 else ""
    lines = [
        f"{result.outcome}: {parts}" + f", {result.evidence}" * bool(result.evidence),
        f"{stage}{result.steps:.3g} steps, {result.restarts} restarts, {result.seconds:.1f} s",
        *figures(result.metrics),
        *accuracy_line(result),
    ]
    if result.description:
        lines.append(result.description)
    if run.automaton is not None:
        lines.append(run.automaton.describe())
    return lines


def figures(metrics: Mapping[str, Any]) -> Iterator[str]:
    for name, value in metrics.items():
        yield f"  {name}: {round(value, 6) if isinstance(value, float) else value}"


def _after_inference(result: Result, options: Mapping[str, Any]) -> Iterator[str]:
    folder = shlex.quote(str(result.folder))
    if result.stop != "stalled":
        yield from _next(result, options)
    else:
        patience = 4 * max(1, options.get("inference", {}).get("patience", 0))
        yield f"resume {folder} inference.patience={patience} budget.seconds={max(60, 4 * result.seconds):.0f}"
        yield f"predict {folder} STRING..."
    if "surprise_threshold" in result.metrics:
        yield f"score {folder} data=FILE"
    yield f"report {folder}"


def _next(result: Result, options: Mapping[str, Any]) -> Iterator[str]:
    folder, task = shlex.quote(str(result.folder)), options.get("task", {})
    if result.stop == "interrupted":
        yield f"resume {folder}"
        return
    if result.stop == "steps":
        yield f"resume {folder} budget.steps={4 * result.steps:.0e}".replace("e+", "e")
    elif result.stop == "queries":
        yield f"resume {folder} budget.queries={4 * options['budget']['queries']}"
    elif result.stop == "seconds":
        yield f"resume {folder} budget.seconds={max(10, 4 * result.seconds):.0f}"
    elif result.stop == "stalled":
        yield f"run {shlex.quote(str(result.folder / 'config.toml'))} learner.restarts=true"
    elif isinstance(task.get("depth"), int):
        yield f"resume {folder} task.depth={task['depth'] + 5}"
    if result.solved and not result.proved and "inference" not in options:
        yield f"verify {folder}"
    if task.get("framing") == "stream":
        yield f"run task={task.get('name')} task.framing=marked"
    else:
        yield f"predict {folder} STRING..."
