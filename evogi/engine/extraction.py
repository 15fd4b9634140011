"""Running an extractor on a network, and scoring what it finds."""

from pathlib import Path
from typing import Any

import numpy as np

from evogi.automata import Acceptor
from evogi.extractors import Extractor
from evogi.models import Network
from evogi.store.files import write_bytes
from evogi.tasks import Task, accuracy

AUTOMATON = "automaton.json"


def extract_into(folder: Path, extractor: Extractor, network: Network, task: Task, seed: int) -> dict[str, Any]:
    """Extract from the final stage's training data, save the result, and return its metrics."""
    acceptor = extractor.extract(network, task.training(task.stages()[-1], seed), seed)
    save_acceptor(folder, acceptor)
    return acceptor_metrics(acceptor, network, task, seed)


def save_acceptor(folder: Path, acceptor: Acceptor) -> None:
    for name, content in acceptor.files().items():
        write_bytes(folder / name, content)


def acceptor_metrics(acceptor: Acceptor, network: Network, task: Task, seed: int) -> dict[str, Any]:
    training = task.training(task.stages()[-1], seed)
    metrics = {
        "automaton_network_agreement": float(np.mean(acceptor.classify(training) == network.classify(training))),
        "automaton_training_accuracy": accuracy(acceptor, training),
    }
    if (test := task.test(seed)) is not None:
        metrics["automaton_test_accuracy"] = accuracy(acceptor, test)
    return metrics
