"""Labelled strings, and how they are laid out for a network."""

from evogi.samples.sample import NEGATIVE, POSITIVE, UNLABELLED, Sample

__all__ = ["NEGATIVE", "POSITIVE", "UNLABELLED", "Sample"]
