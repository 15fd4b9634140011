"""A network as plain Python: `start(longest)`, `step(state, x)` and `output(state, x)`, and a judge that calls them.

A small network is traced, and written out as equations. One that is large, or has a stack, keeps its model's loops.
"""

import ast
from collections import Counter
from contextlib import suppress

import numpy as np

from evogi.errors import InputError
from evogi.kernels.inputs import NO_SYMBOL
from evogi.machines.base import source_of
from evogi.machines.copying import Copier
from evogi.models import plain_numbers, plain_view
from evogi.models.architecture import Architecture
from evogi.models.tracing import Formula, Part, Slot, Tracer, Untraceable, equations

_MOST_OPERATIONS = 20_000
"""For all inputs together: about 300 kB of source."""
_WIDEST = 400
"""Characters in one expression. Python's compiler recurses through it."""
_LENGTHS = [2**power for power in range(31)]
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "pow": "**", "and_": "&", "or_": "|"}
_SIGNS |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_TEMPLATES = {name: f"({{}} {sign} {{}})" for name, sign in _SIGNS.items()} | {"neg": "(-{})", "not_": "(not {})"}

_TRACED = """
STEPS = [{steps}]
OUTPUTS = [{outputs}]  # The last is for the empty string, where x is -1.


def start(longest=0):
    return {start}(())


def step(state, x):
    return STEPS[x](state)


def output(state, x):
    return OUTPUTS[x](state)
"""

_LOOPED = """
SHAPES = {shapes}
SIZES = {sizes}  # Up to so many steps: the size of the state, and of the scratch space.


def flat(block):
    return [number for part in block for number in flat(part)] if isinstance(block, list) else [float(block)]


WEIGHTS = flat([MACHINE["weights"][name] for name, _ in SHAPES])


def start(longest=0):
    \"\"\"The initial state, with room for `longest` steps.\"\"\"
    size, scratch = next((sizes for steps, *sizes in SIZES if steps >= longest), (None, None))
    if size is None:
        raise ValueError(f"This network reads up to {{SIZES[-1][0]:,}} symbols.")
    net, numbers = net_of(WEIGHTS, SHAPES, scratch), View([0.0] * size)
    {start}(net, numbers)
    return net, numbers


def step(state, x):
    net, numbers = state
    new = View([0.0] * len(numbers))
    {step}(net, numbers, x, new)
    return net, new


def output(state, x):
    scores = View([0.0] * {outputs})
    {output}(*state, x, scores)
    return scores.numbers
"""

_JUDGING = """
INPUTS = {symbol: x for x, symbol in enumerate(MACHINE["alphabet"])}
MARKER = len(INPUTS)
SHOWN = MACHINE["presentation"]


def read(inputs):
    \"\"\"The scores after each input.\"\"\"
    state = start(len(inputs))
    for x in inputs:
        state = step(state, x)
        yield output(state, x)


def link(scores):
    \"\"\"Scores as outputs.\"\"\"
    if MACHINE["link"] == "linear":
        return scores
    if MACHINE["link"] == "tanh":
        return [tanh(score) for score in scores]
    if MACHINE["link"] == "sigmoid" or len(scores) == 1:
        return [sigmoid(score) for score in scores]
    top = max(scores)
    powers = [exp(score - top) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]


def wins(scores, target):
    return all(scores[target] > score for rival, score in enumerate(scores) if rival != target)


def accepts(symbols):
    return all(symbol in INPUTS for symbol in symbols) and judge([INPUTS[symbol] for symbol in symbols])
"""


def network_source(architecture: Architecture, weights: np.ndarray) -> str:
    presentation, model = architecture.presentation, architecture.model
    # One that is only inherited would judge as the parent does.
    if "python" not in vars(type(presentation)) or (judge := presentation.python()) is None:
        raise InputError(f"the presentation {presentation.kind!r} has no method `python`")
    steps = model.python()
    if steps is None:
        with suppress(Untraceable):
            steps = _traced(architecture, weights)
    parts = (source_of(plain_numbers), steps or _looped(architecture), _JUDGING, judge)
    return "\n\n\n".join(part.strip() for part in parts)


def _traced(architecture: Architecture, weights: np.ndarray) -> str:
    tracer, bodies, left = Tracer(architecture, weights), dict[str, str](), _MOST_OPERATIONS

    def named(part: Part, x: int) -> str:
        nonlocal left
        formula = tracer.trace(part, x, left)
        left -= len(formula.operations) + len(formula.results)
        if left < 0:
            raise Untraceable
        return bodies.setdefault(_written(formula), f"{part}_{x}" if x >= 0 else f"{part}_empty")

    inputs = range(architecture.ports.inputs)
    start, steps = named("start", NO_SYMBOL), [named("step", x) for x in inputs]
    outputs = [named("output", x) for x in (*inputs, NO_SYMBOL)]
    functions = (ast.unparse(ast.parse(f"def {name}(state):\n{body}")) for body, name in bodies.items())
    tables = _TRACED.format(start=start, steps=", ".join(steps), outputs=", ".join(outputs))
    return "\n\n\n".join([*functions, tables.strip()])


def _written(formula: Formula) -> str:
    """The body of a function of `state`. What is used once is written where it is used."""
    uses = Counter([*formula.results, *(operand for _, operands in formula.operations for operand in operands)])
    texts, constant = [f"h{i}" for i in range(formula.variables)], Copier().literal
    lines = [f"{', '.join(texts)}, = state"] if texts else []

    def text(operand: Slot | float) -> str:
        return texts[operand.number] if isinstance(operand, Slot) else f"({constant(operand)})"

    for name, operands in formula.operations:
        parts = list(map(text, operands))
        written = _TEMPLATES[name].format(*parts) if name in _TEMPLATES else f"{name}({', '.join(parts)})"
        if uses[Slot(len(texts))] > 1 or len(written) > _WIDEST or name not in _TEMPLATES:
            lines.append(f"t{len(lines)} = {written}")
            written = f"t{len(lines) - 1}"
        texts.append(written)
    return "".join(f"    {line}\n" for line in [*lines, f"return [{', '.join(map(text, formula.results))}]"])


def _looped(architecture: Architecture) -> str:
    model, sizes = architecture.model, {}
    with suppress(InputError):  # A model may have a limit.
        for steps in _LENGTHS:
            ports = architecture.ports._replace(longest=steps)
            sizes[int(model.state_size(ports)), int(model.scratch_size(ports))] = steps
    source, names = equations(architecture.circuit.cell)
    shapes = [(name, tuple(map(int, shape))) for name, shape in architecture.shapes.items()]
    table = [(steps, *each) for each, steps in sizes.items()]
    driver = _LOOPED.format(shapes=shapes, sizes=table, outputs=architecture.ports.outputs, **names)
    return "\n\n\n".join([source_of(plain_view), source, driver.strip()])
