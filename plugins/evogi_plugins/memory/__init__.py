"""Machines with counters, stacks and queues, and the search that evolves them."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_machines() -> list[type]:
    from evogi_plugins.memory.machine import MemoryMachine

    return [MemoryMachine]


@hookimpl
def evogi_methods() -> list[type]:
    from evogi_plugins.memory.method import EvolveMemory

    return [EvolveMemory]
