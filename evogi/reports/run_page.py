"""The report of one run. A figure that does not apply is left out."""

import logging
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from evogi.engine.account import account, accuracy_line, findings_of
from evogi.engine.saved import Run
from evogi.errors import InputError
from evogi.machines import Machine
from evogi.models import Network
from evogi.reports import strings
from evogi.reports.accuracy import accuracy_section
from evogi.reports.anatomy import graph_section, stack_section, weights_section
from evogi.reports.clusters import clusters_section
from evogi.reports.figures import MachineFigure
from evogi.reports.learning import learning_section
from evogi.reports.odd_cases import odd_cases_section
from evogi.reports.page import Page, Section
from evogi.reports.proof import proof_section
from evogi.reports.replays import replay_sections
from evogi.reports.states import Walk
from evogi.reports.trajectory import trajectory_section
from evogi.samples import Sample
from evogi.store.folder import CONFIG
from evogi.store.model_file import MODEL
from evogi.store.reading_file import read_reading
from evogi.sweeps.rates import rounded
from evogi.tables import PARTS
from evogi.wording import counted

_STEPS_DRAWN, _SCORES_KEPT = 3000, 2**23

Part = TypeVar("Part")

logger = logging.getLogger(__name__)


def run_page(run: Run, lengths: Section | None = None) -> Page:
    omissions: list[str] = []

    def attempt(make: Callable[..., Part | None], *needs: Any) -> Part | None:
        """A report is wanted even where the data file has gone, or a plugin is not at hand."""
        try:
            return None if any(need is None for need in needs) else make(*needs)
        except InputError as error:
            if str(error) not in omissions:
                omissions.append(str(error))
                logger.warning("Some figures are left out: %s", error)
            return None

    configured = run if (run.folder / CONFIG).is_file() else None
    named = [part for part in PARTS if configured and part in run.options and part != "loss"]
    names = {part: str(run.options[part].get("name")) for part in named}
    automaton = attempt(lambda: run.automaton)
    network = attempt(lambda: run.network) if run.has_network else None
    winner = attempt(lambda: None if run.machine is automaton or run.machine is network else run.machine)
    odds = None if winner and winner.weighs else attempt(lambda: run.odds)
    sample = attempt(_drawn_strings, configured, network)
    walk = attempt(Walk.of, network, sample)
    inferred = "inference" in names
    machines = [
        attempt(_machine_section, winner, "machine", "The shortest machine"),
        attempt(_machine_section, automaton, "automaton", _automaton_title(winner, inferred)),
        attempt(_machine_section, odds, "odds", "The machine with probabilities"),
    ]
    answer = next(filter(None, machines), None) if inferred else None
    sections = [
        answer,
        _findings_section(run),
        attempt(lambda run: proof_section(run, walk), run),
        attempt(odd_cases_section, configured),
        attempt(_reading_section, run),
        None if inferred else _metrics_section(run),
        *(attempt(lambda winner, run: replay_sections(winner, strings.training(run)), winner, configured) or ()),
        *(section for section in machines if section is not answer),
        learning_section(run),
        attempt(lambda run: accuracy_section(run, None if sample is None else network), configured),
        lengths,
        attempt(trajectory_section, walk),
        attempt(lambda walk: clusters_section(walk, automaton), walk),
        attempt(stack_section, network, sample),
        attempt(graph_section, network),
        attempt(weights_section, network),
        _metrics_section(run) if inferred else None,
        attempt(_repeat_section, configured),
    ]
    parts = " ".join(f"{part}={name}" for part, name in names.items())
    title = f"The machine behind {_source(run)}" if inferred else parts or run.folder.resolve().name
    outcome = _outcome(run, winner or automaton)
    return Page(title, str(run.folder), outcome, [section for section in sections if section], omissions)


def _source(run: Run) -> str:
    task = run.options["task"]
    return str(task.get("function") or Path(str(task.get("path", ""))).name or f"task={task.get('name')}")


def _automaton_title(winner: Machine | None, inferred: bool) -> str:
    if winner and winner.translates:
        return "The strings that it has every answer for"
    return "The best DFA" if inferred else "What was extracted"


def _drawn_strings(run: Run, network: Network) -> Sample:
    sample = strings.training(run)
    if sample.alphabet != network.alphabet or run.task.shown != network.presentation:
        raise InputError(f"{run.folder / MODEL} is not a network for the task in {run.folder / CONFIG}.")
    return strings.thinned(run, sample, min(_STEPS_DRAWN, _SCORES_KEPT // network.architecture.ports.outputs))


def _outcome(run: Run, answer: Machine | None) -> str:
    if (result := run.result) is None:
        return "This run has not ended. The figures are those of its last checkpoint."
    if findings_of(result):
        headline = [answer.describe().splitlines()[0].partition(", which")[0].rstrip(":.") + "."] if answer else []
        return " ".join([*headline, f"The verdict is: {result.metrics.get('verdict')}."])
    stage = f", with stage {result.stage} of {result.final_stage} passed," if result.final_stage > 1 else ","
    cost = f"{rounded(result.steps)} steps, {counted(result.restarts, 'restart')}"
    evidence = [f"It was {result.evidence}."] if result.evidence else []
    ending = f"{result.outcome}{stage} after {cost} and {result.seconds:.1f} s."
    return " ".join([ending, *evidence, *accuracy_line(result)])


def _findings_section(run: Run) -> Section | None:
    if not (run.result and (found := findings_of(run.result))):
        return None
    return Section("findings", "How far to trust it", code=account(run.result, found, run.method_titles))


def _reading_section(run: Run) -> Section | None:
    reading = read_reading(run.folder)
    return Section("reading", "How the file was read", code="\n".join(reading.summary)) if reading else None


def _metrics_section(run: Run) -> Section | None:
    if not (run.result and run.result.metrics):
        return None
    rows = [[name, rounded(v, 6) if isinstance(v, float) else str(v)] for name, v in run.result.metrics.items()]
    return Section("metrics", "Metrics", table=[["metric", "value"], *rows])


def _machine_section(machine: Machine, name: str, title: str) -> Section:
    # The picture is drawn afresh, since anyone may have written the one in the folder.
    return Section(name, title, figure=MachineFigure(machine), code=machine.describe())


def _repeat_section(run: Run) -> Section:
    timed = run.result is not None and run.result.stop == "seconds"
    caption = "On the same type of CPU and the same library versions, this gives the same result"
    caption += ", but for where the clock stops it." if timed else "."
    command = shlex.join(["evogi", "run", str(run.folder / CONFIG)])
    if function := run.options.get("task", {}).get("function"):  # A black box, which only `infer` asks.
        command = f"evogi infer {shlex.quote(str(function))} ...  # with the options below"
    return Section("repeat", "Repeat this run", caption, code=command, details=(CONFIG, tomli_w.dumps(run.options)))
