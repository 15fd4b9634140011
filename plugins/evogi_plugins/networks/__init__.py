"""The recurrent networks of Alquézar's thesis (1997, section 4.1), and the LSTM."""

from evogi.hookspecs import hookimpl
from evogi.models import Model
from evogi_plugins.networks.aslrnn import Aslrnn
from evogi_plugins.networks.slrnn import Slrnn


@hookimpl
def evogi_models() -> list[type[Model]]:
    return [Slrnn, Aslrnn]
