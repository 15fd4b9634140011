"""Languages that take a small program with memory: copying, reversing, counting, sorting and adding."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_tasks() -> list[type]:
    from evogi_tasks.algorithmic.languages import Addition, Copy, Majority, Reversal, Sorting

    return [Copy, Reversal, Majority, Sorting, Addition]
