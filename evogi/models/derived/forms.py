"""The programs for the backward form of one forward function.

An input or a target that only picks weights is traced once, as an unknown. Otherwise each gets a program of its own.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from evogi.kernels import channels
from evogi.kernels.gradients.programs import D_NEW, NEW, STATE, WEIGHTS, WIDTH
from evogi.kernels.inputs import NO_SYMBOL
from evogi.models.architecture import Layout
from evogi.models.derived.adjoint import Address, Graph, Node
from evogi.models.derived.assembly import Program, assembled
from evogi.models.plain_view import View, net_of
from evogi.models.tracing import MAX_OPERATIONS, Formula, Record, Untraceable, traceable

_ROOM_FOR_VARIABLES = 2**40
"""They are numbered as they are read, and operations from here on."""


class Form(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[str | float, ...]
    """Numbers, or what each is: `net`, `weights`, `state`, `new`, `scores`, the case (`x` or `target`), or a view that
    it writes (`>state`, `>new` or `>scores`). If it writes none, it returns a number."""


class Programs(NamedTuple):
    distinct: list[Program]
    chosen: list[int]
    """For each case from -1 on, which of them it runs."""

    @property
    def idle(self) -> bool:
        return all(len(program.code) == WIDTH for program in self.distinct)


def programs_of(form: Form, layout: Layout) -> Programs:
    """Raises `Untraceable`."""
    cases = layout.inputs if "x" in form.arguments else max(layout.outputs, 2) * ("target" in form.arguments)
    try:
        distinct, chosen = _for_cases(form, layout, cases)
        if ">scores" in form.arguments:  # The empty string is read out too.
            with suppress(IndexError):  # A model that cannot do that is not asked to.
                return Programs([*distinct, _Trace(form, layout, NO_SYMBOL).program()], [len(distinct), *chosen])
    except Untraceable:
        raise
    except Exception as error:
        name = getattr(form.function, "__name__", "a function")
        raise Untraceable(f"`{name}` cannot be traced in plain Python ({type(error).__name__}: {error}).") from error
    return Programs(distinct, [0, *chosen])


def _for_cases(form: Form, layout: Layout, cases: int) -> tuple[list[Program], list[int]]:
    with suppress(TypeError, AttributeError, IndexError):
        return [_Trace(form, layout, _Unknown(0, 1, cases)).program()], [0] * cases
    limit = MAX_OPERATIONS // max(cases, 1)
    return [_Trace(form, layout, case, limit).program() for case in range(max(cases, 1))], list(range(cases))


class _Unknown:
    """`offset + stride × case`, for any of so many cases. All that would tell them apart raises a TypeError."""

    def __init__(self, offset: int, stride: int, cases: int) -> None:
        self.offset, self.stride, self.cases = offset, stride, cases

    def __add__(self, other: int) -> "_Unknown":
        return _Unknown(self.offset + _whole(other), self.stride, self.cases)

    def __mul__(self, other: int) -> "_Unknown":
        return _Unknown(self.offset * _whole(other), self.stride * other, self.cases)

    def _refuse(self, *others: Any) -> Any:
        raise TypeError

    __radd__, __rmul__ = __add__, __mul__
    __eq__ = __ne__ = __bool__ = __hash__ = _refuse


def _whole(number: Any) -> int:
    if type(number) is not int:
        raise TypeError
    return number


def _channels(x: Any) -> Any:
    return [x] if isinstance(x, _Unknown) else channels(x)


class _Space:
    """Numbers to read, each of which becomes a variable."""

    def __init__(self, trace: "_Trace", space: int, size: int) -> None:
        self._trace, self._space, self._size = trace, space, size

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, place: Any) -> Any:
        first, stride, cases = (place.offset, place.stride, place.cases) if type(place) is _Unknown else (place, 0, 1)
        if not (0 <= first < self._size and 0 <= first + stride * (cases - 1) < self._size):
            raise IndexError("an index is out of bounds")
        return self._trace.variable(Address(self._space, int(first), stride))


class _Trace:
    def __init__(self, form: Form, layout: Layout, case: Any, limit: int = MAX_OPERATIONS) -> None:
        self._record, self._numbers = Record(_ROOM_FOR_VARIABLES, limit), dict[Address, int]()
        weights: Any = _Space(self, WEIGHTS, sum(math.prod(shape) for _, shape in layout.shapes))
        read: dict[str, Any] = {
            "state": (STATE, layout.state),
            "new": (NEW, layout.state),
            "scores": (STATE, layout.outputs),
        }
        known: dict[Any, Any] = {name: View(_Space(self, *place)) for name, place in read.items()}  # type: ignore[arg-type]
        known |= {f">{name}": View([0.0] * size) for name, (_, size) in read.items()}
        known |= {"net": net_of(weights, layout.shapes, layout.scratch), "weights": View(weights)}
        if layout.outputs == 1:
            known["scores"] = View([known["scores"][0], 0.0])
        known |= {"x": case, "target": case}
        returned = traceable(form.function, {channels: _channels})(*(known.get(each, each) for each in form.arguments))
        self._written = next((each for each in form.arguments if str(each).startswith(">")), None)
        self._formula: Formula = self._record.formula(known[self._written].numbers if self._written else [returned])

    def variable(self, address: Address) -> Any:
        return self._record.variable(self._numbers.setdefault(address, len(self._numbers)))

    def program(self) -> Program:
        graph, variables = Graph(), [Node("variable", address=address) for address in self._numbers]
        seed = graph.node("share")
        results = graph.forward(self._formula, variables.__getitem__)
        seeds = [Node("variable", address=Address(D_NEW, k)) if self._written else seed for k in range(len(results))]
        if self._written == ">new":  # The driver has kept it, so it need not be worked out again.
            for k, result in enumerate(results):
                result.address = result.address or Address(NEW, k)
        gradients = graph.backward(zip(results, seeds, strict=True))
        terms = ((address, gradients.get(node)) for address, node in zip(self._numbers, variables, strict=True))
        return assembled(graph, {at._replace(space=at.space + 1): found for at, found in terms if found})
