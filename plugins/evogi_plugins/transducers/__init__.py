"""Mealy and Moore machines, and the methods that learn them."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_machines() -> list[type]:
    from evogi_plugins.transducers.kinds import Mealy, Moore

    return [Mealy, Moore]


@hookimpl
def evogi_methods() -> list[type]:
    from evogi_plugins.transducers.methods import MergeOutputs, RepairOutputs

    return [MergeOutputs, RepairOutputs]
