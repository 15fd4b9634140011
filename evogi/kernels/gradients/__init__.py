"""Drivers that differentiate a model's loss. Like the forward ones, each closes over a circuit."""
