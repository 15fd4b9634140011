"""An ONNX file, for a network whose equations can be traced. The library is imported only when one is written."""

from evogi.errors import InputError
from evogi.exports.format import Export, Format, Unfit
from evogi.machines import Machine
from evogi.models import Network
from evogi.models.tracing import Tracer, Untraceable
from evogi.samples.origin import Origin


def _holds(machine: Machine) -> bool:
    try:
        return isinstance(machine, Network) and bool(Tracer(machine.architecture).trace("step", 0))
    except InputError:
        return False


def _write(machine: Machine, origin: Origin | None) -> Export:
    if not isinstance(machine, Network):
        raise Unfit("it is no network")
    try:
        from evogi.exports.onnx_model import onnx_model
    except ImportError as error:
        raise InputError(f"format=onnx needs an extra: pip install 'evogi[onnx]' ({error}).") from None
    try:
        model = onnx_model(machine)
    except Untraceable as error:
        raise Unfit(error.clause) from None
    note = f"Its input is `symbols`, and its outputs are {', '.join(f'`{each.name}`' for each in model.graph.output)}."
    if machine.model.integer:
        note += " It counts in float64, which is exact up to 2^53."
    return Export(model.SerializeToString(), note, binary=True)


ONNX = Format(_write, _holds, (".onnx",), for_networks=True)
