"""Running an extractor on a network, and scoring what it finds."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from evogi.engine.pairing import build, check_partner
from evogi.errors import InputError
from evogi.extractors import Extractor
from evogi.kernels.random import generator
from evogi.machines import Machine
from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.options import Table
from evogi.registry import Registry
from evogi.samples import POSITIVE, Sample
from evogi.samples.sample import bounds_of
from evogi.tasks import Task, accuracy

METRIC_PREFIX, WINNER_PREFIX = "automaton_", "machine_"
_POOR = 0.9

logger = logging.getLogger(__name__)


def default_extractor(architecture: Architecture, registry: Registry) -> Extractor:
    """Of the extractors that need no options and can read such a network, the one of the highest priority."""
    reasons = []
    for kind in sorted(registry.all(Extractor).values(), key=lambda kind: -kind.priority):
        if not any(field.is_required() for field in kind.model_fields.values()):
            if not (reason := (extractor := kind.parse({})).refusal(architecture)):
                return extractor
            reasons.append(reason)
    # The reason that most extractors give is about the network, rather than about one of them.
    reason = max(reasons, key=reasons.count, default="none is installed")
    cause = f"No extractor can read this network of model={architecture.model.name}: {reason}."
    raise InputError(f"{cause} `evogi predict` and `evogi report` need none.")


def chosen_extractor(
    given: dict[str, Any], usual: Table | None, architecture: Architecture, registry: Registry
) -> Extractor:
    """The one that the options of `evogi extract` ask for. By default it is the run's `usual` one, if there is one."""
    options = given.pop("extractor", {})
    for key in given:
        own = any(key in kind.model_fields for kind in registry.all(Extractor).values())
        hint = f"Did you mean 'extractor.{key}'?" if own else ""
        raise InputError(f"extract takes extractor=NAME and extractor.OPTION=VALUE, not {key!r}. {hint}".strip())
    if "name" not in options:
        options = {**(usual or {"name": default_extractor(architecture, registry).name}), **options}
    extractor = build(Extractor, options, registry)
    check_partner(Extractor, extractor, architecture, registry)
    return extractor


def extract(extractor: Extractor, network: Network, task: Task, seed: int) -> tuple[Machine, dict[str, Any]]:
    """What `extractor` finds with the final stage's training data, and its metrics."""
    automaton = extractor.extract(network, task.training(task.stages()[-1], seed), seed)
    metrics = automaton_metrics(automaton, network, task, seed)
    agreement, fit = (metrics[METRIC_PREFIX + name] for name in ("network_agreement", "training_accuracy"))
    if agreement < _POOR and (fit < _POOR or network.presentation.predicts):
        logger.warning(
            "The automaton agrees with the network on only %.0f%% of strings. `predict` will use it, unless given "
            "use=network. Another extractor may do better.",
            100 * agreement,
        )
    return automaton, metrics


def automaton_metrics(
    automaton: Machine, network: Network | None, task: Task, seed: int, prefix: str = METRIC_PREFIX
) -> dict[str, Any]:
    """The figures of a symbolic machine of any kind."""
    training = task.training(task.stages()[-1], seed)
    metrics: dict[str, Any] = {"network_agreement": _agreement(automaton, network, training, seed)} if network else {}
    metrics["training_accuracy"] = accuracy(automaton, training)
    if (test := task.test(seed)) is not None:
        metrics["test_accuracy"] = accuracy(automaton, test)
    metrics |= automaton.sizes()
    if (target := task.target(seed)) is not None and automaton.comparable(target):
        metrics["exact"] = automaton.counterexample(target) is None
    return {prefix + name: value for name, value in metrics.items()}


def _agreement(automaton: Machine, network: Network, training: Sample, seed: int) -> float:
    """On accepted strings alone, an automaton that accepts everything would agree. So each is also tried damaged."""
    samples = [training]
    if (training.labels == POSITIVE).all():
        filled = training.take(training.lengths > 0)
        dropped = filled.bounds[:-1] + generator(seed, "agreement").integers(filled.lengths)
        samples.append(
            replace(filled, symbols=np.delete(filled.symbols, dropped), bounds=bounds_of(filled.lengths - 1))
        )
    return float(np.mean(np.concatenate([automaton.classify(s) == network.classify(s) for s in samples])))
