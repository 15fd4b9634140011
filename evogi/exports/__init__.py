"""A machine in a form that other programs take."""

from evogi.exports.exporting import export

__all__ = ["export"]
