"""The core's own model, learners, losses, machines and methods, which register as any plugin's do."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_tasks() -> list[type]:
    from evogi.queries.task import BlackBox

    return [BlackBox]


@hookimpl
def evogi_models() -> list[type]:
    from evogi.models.srn import Srn

    return [Srn]


@hookimpl
def evogi_learners() -> list[type]:
    from evogi.learners.anneal import Anneal
    from evogi.learners.hillclimb import HillClimb
    from evogi.learners.juggle import Juggle

    return [HillClimb, Anneal, Juggle]


@hookimpl
def evogi_losses() -> list[type]:
    from evogi.learners.losses import USUAL_LOSSES

    return list(USUAL_LOSSES.values())


@hookimpl
def evogi_machines() -> list[type]:
    from evogi.automata.dfa import Dfa
    from evogi.automata.grammar import Grammar
    from evogi.automata.pda import Pda
    from evogi.models import Network

    return [Network, Dfa, Pda, Grammar]


@hookimpl
def evogi_methods() -> list[type]:
    from evogi.builtin.network_method import TrainAndExtract
    from evogi.builtin.polish import Polish

    return [Polish, TrainAndExtract]
