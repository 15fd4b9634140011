"""What tasks share when a network must tell positive strings from negative ones (Alquézar, 1997, section 4.2.2)."""

from copy import copy
from typing import Any

import numpy as np

from evogi.models import Network
from evogi.samples import POSITIVE, Sample
from evogi.samples.presentation import Classification
from evogi.tasks import Task

_FIELDS = Classification.model_fields


class Classifying(Task):
    """A task with the options of `Classification`. Supply `training`, and `test` for the held-out figures."""

    tolerance: float = copy(_FIELDS["tolerance"])  # type: ignore[assignment]
    accept: float = copy(_FIELDS["accept"])  # type: ignore[assignment]
    reject: float = copy(_FIELDS["reject"])  # type: ignore[assignment]
    end_symbol: bool = copy(_FIELDS["end_symbol"])  # type: ignore[assignment]

    def presentation(self) -> Classification:
        return Classification(**{name: getattr(self, name) for name in _FIELDS})

    def metrics(self, network: Network, seed: int) -> dict[str, Any]:
        figures = scores("train", network, self.training(self.stages()[-1], seed))
        test = self.test(seed)
        return figures if test is None else figures | scores("test", network, test)


def scores(name: str, network: Network, sample: Sample) -> dict[str, Any]:
    """The share of strings that `network` labels rightly, and the number that it labels wrongly."""
    wrong = network.classify(sample) != (sample.labels == POSITIVE)
    return {f"{name}_accuracy": 1 - float(np.mean(wrong)), f"{name}_errors": int(np.count_nonzero(wrong))}
