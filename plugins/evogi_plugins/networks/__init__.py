"""The recurrent networks of Alquézar's thesis (1997, section 4.1), the LSTM and the GRU."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_models() -> list[type]:
    from evogi_plugins.networks.aslrnn import Aslrnn
    from evogi_plugins.networks.discrete import Discrete
    from evogi_plugins.networks.dolce import Dolce
    from evogi_plugins.networks.fsrn import Fsrn
    from evogi_plugins.networks.gru import Gru
    from evogi_plugins.networks.lstm import Lstm
    from evogi_plugins.networks.slrnn import Slrnn
    from evogi_plugins.networks.twolayer import TwoLayer

    return [Slrnn, Aslrnn, Fsrn, TwoLayer, Discrete, Dolce, Lstm, Gru]
