"""Slow, plain versions of what the kernels compute. Nothing here imports evogi."""

import numpy as np

SRN_BLOCKS = ("input", "recurrent", "bias", "output", "output_bias")


def srn_weights(flat, hidden, symbols):
    shapes = [(hidden, symbols), (hidden, hidden), (hidden,), (symbols, hidden), (symbols,)]
    blocks = np.split(np.asarray(flat, float), np.cumsum([np.prod(shape) for shape in shapes])[:-1])
    return {name: block.reshape(shape) for name, block, shape in zip(SRN_BLOCKS, blocks, shapes, strict=True)}


def srn_stream(weights, depths):
    """(n, scores, target) at each scored step of the unbroken stream."""
    w = {name: np.array(block) for name, block in weights.items()}
    symbols, state = len(w["output_bias"]), np.zeros(len(w["bias"]))
    for n in depths:
        string = [symbol for symbol in range(symbols) for _ in range(n)]
        for t, (symbol, target) in enumerate(zip(string, [*string[1:], 0], strict=True)):
            state = np.tanh(w["input"][:, symbol] + w["recurrent"] @ state + w["bias"])
            if t != n - 1:
                yield n, w["output"] @ state + w["output_bias"], target


def step_loss(name, scores, target, squash=lambda scores: scores):
    if name == "squared":
        return np.sum((squash(scores) - np.eye(len(scores))[target]) ** 2)
    if name == "margin":
        return max(0, 1 - scores[target] + np.delete(scores, target).max()) ** 2
    return np.logaddexp.reduce(scores) - scores[target]


def srn_loss(weights, depth, name, **options):
    steps = srn_stream(weights, range(2, depth + 1))
    return np.mean([step_loss(name, scores, target, **options) for _, scores, target in steps])


def srn_depth(weights, limit=200):
    steps = srn_stream(weights, range(2, limit + 1))
    return next((n - 1 for n, scores, target in steps if scores[target] <= np.delete(scores, target).max()), limit)


def finite_differences(loss, weights, step=1e-6):
    """The gradient of `loss` by central differences. For a problem, pass `lambda w: problem.gradient(w)[0]`."""
    weights = np.asarray(weights, float)
    return np.array([loss(weights + nudge) - loss(weights - nudge) for nudge in step * np.eye(len(weights))]) / (
        2 * step
    )


def relative_error(found, expected):
    """The largest difference, as a share of the largest expected entry."""
    return np.abs(found - expected).max() / np.abs(expected).max()
