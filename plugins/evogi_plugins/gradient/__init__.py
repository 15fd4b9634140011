"""Learners that follow a gradient."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_learners() -> list[type]:
    from evogi_plugins.gradient.bfgs import Bfgs
    from evogi_plugins.gradient.bptt import Bptt
    from evogi_plugins.gradient.rtrl import Rtrl
    from evogi_plugins.gradient.schmidhuber import Schmidhuber
    from evogi_plugins.gradient.truncated import Truncated

    return [Bptt, Rtrl, Schmidhuber, Truncated, Bfgs]
