"""A model fitted to a task's inputs and outputs: the layout of its weights, and what drivers need to run it."""

import functools
import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evogi.errors import InputError
from evogi.kernels.cell import Cell, Circuit
from evogi.kernels.drivers import circuit
from evogi.kernels.views import tile
from evogi.models.base import Model, Ports
from evogi.samples.presentation import Presentation
from evogi.samples.tape import Tape

MAX_WEIGHTS = 2_000_000


class Layout(NamedTuple):
    """All the sizes with which a cell runs."""

    shapes: tuple[tuple[str, tuple[int, ...]], ...]
    state: int
    scratch: int
    inputs: int
    outputs: int

    @property
    def ranks(self) -> tuple[tuple[str, int], ...]:
        return tuple((name, len(shape)) for name, shape in self.shapes)

    @property
    def work(self) -> int:
        return 2 * self.state + self.outputs + self.scratch

    @property
    def sizes(self) -> np.ndarray:
        return np.array([*chain.from_iterable(shape for _, shape in self.shapes), self.state, self.outputs], np.int64)


class Architecture:
    def __init__(self, model: Model, presentation: Presentation, alphabet: tuple[str, ...]) -> None:
        self.model, self.presentation, self.alphabet = model, presentation, alphabet
        self.ports = Ports(*presentation.ports(len(alphabet)), alphabet=alphabet)
        self.shapes = model.shapes(self.ports)
        self.size = sum(map(math.prod, self.shapes.values()))
        self._layouts: dict[int, Layout] = {}
        self._extents: dict[int, tuple[int, np.ndarray]] = {}
        if self.size > MAX_WEIGHTS:
            raise InputError(f"model={model.name} would have {self.size:,} weights; the limit is {MAX_WEIGHTS:,}.")

    @functools.cached_property
    def circuit(self) -> Circuit:
        cell = _fitted(type(self.model), self.model.model_dump_json(), self.ports._replace(alphabet=()))
        return circuit(cell, tuple((name, len(shape)) for name, shape in self.shapes.items()))

    @property
    def unbounded(self) -> bool:
        """Whether the state grows with the string, as one that holds a stack does."""
        short, long = (self.model.state_size(self.ports._replace(longest=steps)) for steps in (1, 1000))
        return short != long

    def ports_for(self, tape: Tape) -> Ports:
        return self.ports._replace(longest=tape.longest)

    def workspace(self, tape: Tape, *, exact: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The `work` tile and the `sizes` array with which a driver reads `tape`."""
        return self.workspace_for(tape.longest, exact=exact)

    def workspace_for(self, longest: int, *, exact: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Likewise for any tape whose longest string has so many steps."""
        if longest not in self._extents:
            self._extents[longest] = self.layout(longest).work, self.layout(longest).sizes
        work, sizes = self._extents[longest]
        return tile(work if exact else work + self._evaluator_room, exact=exact), sizes.copy()

    @functools.cached_property
    def _evaluator_room(self) -> int:
        own = self.model.fitted_evaluator(self.ports)
        return own.room if own else 0

    def layout(self, longest: int) -> Layout:
        if longest not in self._layouts:
            ports, shapes = self.ports._replace(longest=longest), tuple((k, tuple(v)) for k, v in self.shapes.items())
            sizes = self.model.state_size(ports), self.model.scratch_size(ports), ports.inputs, ports.outputs
            self._layouts[longest] = Layout(shapes, *sizes)
        return self._layouts[longest]

    def check(self, tape: Tape) -> Tape:
        """`tape`, once it is certain that no index in it leads a kernel outside its arrays."""
        inputs, outputs = self.ports.inputs, self.ports.outputs
        whole = tape.bounds[0] == 0 and tape.bounds[-1] == tape.steps == len(tape.targets)
        starts, ends = tape.bounds[:-1], tape.bounds[1:]
        ordered = len(starts) == tape.strings == len(tape.shares) and (ends >= starts).all()
        fitting = tape.symbols.max(initial=0) < inputs and tape.targets.max(initial=0) < max(outputs, 2)
        if not (whole and ordered and fitting):
            raise InputError(f"This tape does not fit a network of {inputs} inputs and {outputs} outputs.")
        return tape

    def rows(self, weights: ArrayLike, ndim: int) -> np.ndarray:
        """`weights` as a float array, once it is certain to be one vector (`ndim` 1) or a population (2)."""
        try:
            array = np.asarray(weights)
        except ValueError as error:
            raise InputError(f"Weights must be an array of numbers: {error}") from None
        if array.dtype.kind not in "fiu" or array.ndim != ndim or array.shape[-1] != self.size:
            wanted = f"(P, {self.size})" if ndim == 2 else f"({self.size},)"
            raise InputError(f"Expected numbers of shape {wanted}, not {array.dtype} of shape {array.shape}.")
        return array

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """A random flat vector from the model's own distribution."""
        return self.flatten(self.model.initial(self.ports, rng))

    def flatten(self, named: Mapping[str, ArrayLike]) -> np.ndarray:
        if set(named) != set(self.shapes):
            raise InputError(f"model={self.model.name} has the weights {list(self.shapes)}, not {list(named)}.")
        for name, shape in self.shapes.items():
            if np.shape(named[name]) != shape and 0 not in shape:
                raise InputError(f"The weights {name!r} should have the shape {shape}, not {np.shape(named[name])}.")
        return self.rows(np.concatenate([np.ravel(named[name]) for name in self.shapes], dtype=np.float64), 1)

    def name(self, flat: np.ndarray) -> dict[str, np.ndarray]:
        """Views of a flat vector's blocks."""
        blocks = np.split(flat, list(accumulate(map(math.prod, self.shapes.values()))))
        return {name: block.reshape(shape) for (name, shape), block in zip(self.shapes.items(), blocks, strict=False)}


@functools.cache
def _fitted(model: type[Model], options: str, ports: Ports) -> Cell:
    cell, own = _cell(model, options), model.model_validate_json(options).fitted_evaluator(ports)
    return replace(cell, evaluator=own.build) if own else cell


@functools.cache
def _cell(model: type[Model], options: str) -> Cell:
    """A model may build new closures at each call of `cell`; equal models should share them, and so their drivers."""
    return model.model_validate_json(options).cell()
