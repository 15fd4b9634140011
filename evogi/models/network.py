"""One network, run in float64."""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evogi.kernels.drivers import trace_driver
from evogi.models.architecture import Architecture
from evogi.samples.response import Link, Response
from evogi.samples.sample import Sample
from evogi.samples.tape import Tape
from evogi.samples.writing import one_string

MODEL_FORMAT = 1
_SCORES_AT_ONCE = 2**21


class Network:
    """A model with its weights, its alphabet and the way in which it is shown strings."""

    def __init__(self, architecture: Architecture, weights: ArrayLike, link: Link) -> None:
        self.architecture, self.link = architecture, link
        self.model, self.alphabet = architecture.model, architecture.alphabet
        self.presentation = architecture.presentation
        flat = architecture.rows(weights, 1).astype(np.float64)
        self.flat = np.rint(flat) if self.model.integer else flat

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return self.architecture.name(self.flat)

    def respond(self, strings: Sample | Tape, *, states: bool = False) -> Response:
        """Read a tape, or a sample over this network's alphabet, recording the units too if `states`."""
        architecture = self.architecture
        tape = architecture.check(strings if isinstance(strings, Tape) else self.presentation.tape(strings))
        scores = np.zeros((tape.steps, architecture.ports.outputs, 1))
        units = np.zeros((tape.steps, self.model.unit_count(architecture.ports_for(tape)) if states else 0, 1))
        work, sizes = architecture.workspace(tape, exact=True)
        trace_driver(architecture.circuit)(self.flat.reshape(-1, 1), work, sizes, tape, scores, units)
        response = Response(tape, scores[..., 0], units[..., 0], self.link)
        self.model.verify(self, response)
        return response

    def describe(self) -> str | None:
        """This network in a few readable lines, if its model can give them."""
        return self.model.describe(self)

    def classify(self, sample: Sample) -> np.ndarray:
        """For each string on its own, whether it is accepted. One with a symbol outside the alphabet is not."""
        known, spelt = sample.over(self.alphabet)
        batch = (known.bounds[:-1] + np.arange(len(known))) * self.architecture.ports.outputs // _SCORES_AT_ONCE
        edges = [0, *np.flatnonzero(np.diff(batch)) + 1, len(known)]
        verdicts = np.zeros(len(sample), np.bool_)
        batches = (known.take(np.arange(*span)) for span in pairwise(edges))
        verdicts[spelt] = np.concatenate([self.presentation.judge(self, strings) for strings in batches])
        return verdicts

    def accepts(self, string: str | Sequence[str]) -> bool:
        """Whether this string of characters, or sequence of tokens, is accepted."""
        return bool(self.classify(one_string(string, self.alphabet))[0])

    def to_json(self) -> dict[str, Any]:
        """The content of model.json."""
        number = np.int64 if self.model.integer else np.float64
        return {
            "format": MODEL_FORMAT,
            "model": self.model.name,
            "options": self.model.table(),
            "alphabet": list(self.alphabet),
            "presentation": {"kind": self.presentation.kind, **self.presentation.table()},
            "link": self.link,
            "weights": {name: block.astype(number).tolist() for name, block in self.weights.items()},
        }

    def save(self, path: str | Path) -> None:
        """Write this network to a .json file, or as model.json into a folder, which is made if need be."""
        path = Path(path) if Path(path).suffix == ".json" else Path(path, "model.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(self.to_json()) + "\n", encoding="utf-8")
