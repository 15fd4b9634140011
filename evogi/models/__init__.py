"""What a model supplies, and the network that a model becomes with weights."""

from evogi.models.base import Model, Ports
from evogi.models.network import Network

__all__ = ["Model", "Network", "Ports"]
