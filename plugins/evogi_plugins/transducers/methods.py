"""The two searches for Mealy and Moore machines."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from evogi.inference import Work
from evogi.machines import Machine
from evogi.methods import Attempt, Finding, Method, Outlook, Plan
from evogi.samples.sample import Question
from evogi_plugins.transducers.machine import Transducer
from evogi_plugins.transducers.merging import MergeSettings, Tree
from evogi_plugins.transducers.repair import Repairer, Scored, bits_of, table_of
from evogi_plugins.transducers.steps import Steps

_NOISES = (0.0, 0.03, 0.1)
_NOISE_RANGE, _JITTER = (0.01, 0.3), 0.2
_WINDOWS = (1, 8, 64)
_MERGINGS = 12
_WORK_PER_STEP_MERGED = 3000
"""Of a sample too large for the work, so many fewer steps are merged. Repair sees them all."""
_PATIENCE, _RESTARTS, _FEW_STATES = 6, 8, 12
_LOST_CAUSES = {"outputs": (1, 1 / 16), "classes": (2, 1 / 8)}
"""From this round on, the search gets this share if nothing has yet been better than the guess."""


class _Search(Method):
    questions: ClassVar[tuple[Question, ...]] = ("outputs", "classes")

    def plan(self, outlook: Outlook) -> Plan:
        round, share = _LOST_CAUSES[outlook.sample.question]
        lost = outlook.round >= round and outlook.inference.saving(outlook.best[0].machine, outlook.sample) <= 0
        return Plan((share if lost else 1.0,))

    def extend(self, machine: Machine, attempt: Attempt) -> Machine:
        assert isinstance(machine, Transducer)
        repairer = Repairer(attempt)
        return repairer.marked(repairer.descended(table_of(machine)).machine)


class MergeOutputs(_Search):
    """Evidence-driven state merging for outputs or classes, at several levels of noise; then repair."""

    name = "merge-outputs"
    title = "evidence-driven state merging, with repair"

    def search(self, attempt: Attempt) -> list[Finding]:
        repairer, work = Repairer(attempt), attempt.work
        tree = Tree(_first(repairer.steps, work.limit // _WORK_PER_STEP_MERGED), len(attempt.sample.alphabet), work)
        found: dict[object, Scored] = {}
        for number, settings in enumerate(_settings(attempt, repairer.rng), 1):
            allowance = Work(work.left // 4, halt=work.halt)
            table = tree.merged(settings, allowance, repairer.rng)
            work.spent += allowance.spent
            if table is not None and len(table) <= repairer.most_states:
                scored = repairer.scored(table)
                again = scored.machine.key() in found
                found[scored.machine.key()] = scored
                if again and scored.bits <= min(map(bits_of, found.values())):
                    break
            if not work.left or (number >= len(_NOISES) and work.spent > work.limit // 2):
                break
        if not (ranked := sorted(found.values(), key=bits_of)):
            return []
        best = min((repairer.descended(table_of(each.machine)) for each in ranked[:2]), key=bits_of)
        best = min(ranked[0], best, key=bits_of)
        # What it would cost to fit every answer is evidence on whether the exceptions are mistakes.
        fitting = [each for each in ranked if best.errors and not each.errors][:1]
        return [Finding(repairer.marked(each.machine)) for each in (best, *fitting)]


class RepairOutputs(_Search):
    """Splits, merges and rewires the states of a Mealy or Moore machine: the best so far, and small random ones."""

    name = "repair-outputs"
    title = "repair"

    def search(self, attempt: Attempt) -> list[Finding]:
        repairer, work, leader = Repairer(attempt), attempt.work, attempt.best[0]
        symbols, limit = len(attempt.sample.alphabet), work.limit
        assert isinstance(leader.machine, Transducer)
        work.limit = limit // 2
        best = repairer.iterated(repairer.descended(table_of(leader.machine)), _PATIENCE)
        work.limit = limit
        # Rules such as parity show nothing of themselves until they are nearly complete, so growth cannot find them.
        for _ in range(_RESTARTS * (attempt.round + 1)):
            if not work.left or not best.errors or best.machine.states > 2 * _FEW_STATES:
                break
            states = min(int(repairer.rng.integers(2, _FEW_STATES + 1)), repairer.most_states)
            table = np.pad(repairer.rng.integers(states, size=(states, symbols)), ((0, 0), (0, 1)))
            best = min(best, repairer.descended(table, (0.0, 0.5, 1.0)), key=bits_of)
        return [Finding(repairer.marked(best.machine))]


def _settings(attempt: Attempt, rng: np.random.Generator) -> Iterator[MergeSettings]:
    """Outputs are dense evidence, and the busiest node can be placed first. Classes must wait for the surest merge."""
    window = _WINDOWS[1 if attempt.sample.question == "outputs" else -1]
    if not attempt.round:
        yield from (MergeSettings(noise, window) for noise in _NOISES)
    for _ in range(_MERGINGS * (attempt.round + 1)):
        noise = float(np.exp(rng.uniform(*np.log(_NOISE_RANGE)))) * (rng.random() < 0.5)
        yield MergeSettings(noise, int(rng.choice(_WINDOWS)), _JITTER)


def _first(steps: Steps, count: int) -> Steps:
    """About so many, the last of them an end."""
    if len(steps.symbols) <= count + 2:
        return steps
    symbols, events = (np.append(array[: count + 1], array[0]) for array in (steps.symbols, steps.events))
    return steps._replace(symbols=symbols, events=events)
