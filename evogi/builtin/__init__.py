"""The core's own model, learners, losses, machines and methods, which register as any plugin's do."""

from evogi.automata.dfa import Dfa
from evogi.automata.grammar import Grammar
from evogi.automata.pda import Pda
from evogi.builtin.network_method import TrainAndExtract
from evogi.builtin.polish import Polish
from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi.learners.anneal import Anneal
from evogi.learners.hillclimb import HillClimb
from evogi.learners.juggle import Juggle
from evogi.learners.losses import USUAL_LOSSES, Loss
from evogi.machines import Machine
from evogi.methods import Method
from evogi.models import Model, Network
from evogi.models.srn import Srn
from evogi.queries.task import BlackBox
from evogi.tasks import Task


@hookimpl
def evogi_tasks() -> list[type[Task]]:
    return [BlackBox]


@hookimpl
def evogi_models() -> list[type[Model]]:
    return [Srn]


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [HillClimb, Anneal, Juggle]


@hookimpl
def evogi_losses() -> list[type[Loss]]:
    return list(USUAL_LOSSES.values())


@hookimpl
def evogi_machines() -> list[type[Machine]]:
    return [Network, Dfa, Pda, Grammar]


@hookimpl
def evogi_methods() -> list[type[Method]]:
    return [Polish, TrainAndExtract]
