"""evogi: a neuroevolution engine for grammatical inference.

The names below are the public interface. Each is imported when it is first used, which keeps `evogi --help` quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

_HOMES = {
    "evogi.api": ("run", "infer", "resume", "problem"),
    "evogi.opening": ("load", "score"),
    "evogi.fitness.running": ("evolve",),
    "evogi.estimator": ("DfaClassifier",),
    "evogi.sweeps.runner": ("sweep", "resume_sweep"),
    "evogi.reports": ("report", "accuracy_by_length"),
    "evogi.exports": ("export",),
    "evogi.verifying": ("verify",),
    "evogi.errors": ("EvogiError", "InputError"),
    "evogi.hookspecs": ("hookimpl",),
    "evogi.tasks": ("Task",),
    "evogi.models": ("Model",),
    "evogi.learners": ("Learner", "AskTell", "Turn"),
    "evogi.learners.losses": ("Loss",),
    "evogi.extractors": ("Extractor",),
    "evogi.inference": ("Inference",),
    "evogi.machines": ("Machine",),
    "evogi.methods": ("Method", "Finding"),
    "evogi.provers": ("Prover",),
    "evogi.samples": ("Sample",),
    "evogi.kernels.random": ("generator",),
}

__all__ = [name for names in _HOMES.values() for name in names]

if TYPE_CHECKING:
    from evogi.api import infer as infer
    from evogi.api import problem as problem
    from evogi.api import resume as resume
    from evogi.api import run as run
    from evogi.errors import EvogiError as EvogiError
    from evogi.errors import InputError as InputError
    from evogi.estimator import DfaClassifier as DfaClassifier
    from evogi.exports import export as export
    from evogi.extractors import Extractor as Extractor
    from evogi.fitness.running import evolve as evolve
    from evogi.hookspecs import hookimpl as hookimpl
    from evogi.inference import Inference as Inference
    from evogi.kernels.random import generator as generator
    from evogi.learners import AskTell as AskTell
    from evogi.learners import Learner as Learner
    from evogi.learners import Turn as Turn
    from evogi.learners.losses import Loss as Loss
    from evogi.machines import Machine as Machine
    from evogi.methods import Finding as Finding
    from evogi.methods import Method as Method
    from evogi.models import Model as Model
    from evogi.opening import load as load
    from evogi.opening import score as score
    from evogi.provers import Prover as Prover
    from evogi.reports import accuracy_by_length as accuracy_by_length
    from evogi.reports import report as report
    from evogi.samples import Sample as Sample
    from evogi.sweeps.runner import resume_sweep as resume_sweep
    from evogi.sweeps.runner import sweep as sweep
    from evogi.tasks import Task as Task
    from evogi.verifying import verify as verify


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("evogi")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(home), name)
    raise AttributeError(f"module 'evogi' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
