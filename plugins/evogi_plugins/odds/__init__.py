"""Machines that give probabilities, and the methods that learn them."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_machines() -> list[type]:
    from evogi_plugins.odds.pfa import Pfa

    return [Pfa]


@hookimpl
def evogi_methods() -> list[type]:
    from evogi_plugins.odds.baum_welch import BaumWelch
    from evogi_plugins.odds.concurrency import Concurrency
    from evogi_plugins.odds.merging import StateMerging
    from evogi_plugins.odds.mixing import Mix
    from evogi_plugins.odds.tallying import Tally

    return [StateMerging, Concurrency, Tally, Mix, BaumWelch]
