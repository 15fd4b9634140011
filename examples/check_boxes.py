"""Confirm a proof by boxes, with nothing of evogi's: python check_boxes.py RUN

It reads model.json and proof.json, and knows classifiers of model=srn, aslrnn, slrnn and lstm with tanh units.
An interval is a pair. The argument is an induction on the length of the string: box 0 holds the first state, each
symbol maps each box into the box that `next` names, and every state of a box is judged as the DFA judges its own.
"""

import json
import math
import sys
from pathlib import Path


def require(condition, fault):
    if not condition:
        raise ValueError(fault)


def outward(low, high):
    """Far more than any one operation rounds by."""
    require(math.isfinite(low) and math.isfinite(high), "a bound is not a finite number")
    return low - 1e-14 * abs(low) - 1e-200, high + 1e-14 * abs(high) + 1e-200


def plus(x, y):
    return outward(x[0] + y[0], x[1] + y[1])


def times(x, y):
    return outward(min(a * b for a in x for b in y), max(a * b for a in x for b in y))


def tanh(x):
    return outward(math.tanh(x[0]), math.tanh(x[1]))


def sigmoid(x):
    return outward(*(1 / (1 + math.exp(min(-bound, 700))) for bound in x))


def affine(constants, row, values):
    total = (0.0, 0.0)
    for term in [(c, c) for c in constants] + [times((w, w), x) for w, x in zip(row, values, strict=False)]:
        total = plus(total, term)
    return total


class Network:
    def __init__(self, saved):
        self.model, self.w, options = saved["model"], saved["weights"], saved["options"]
        require(self.model in ("srn", "aslrnn", "slrnn", "lstm"), f"model={self.model} is unknown here")
        odd = options.get("watrous_kuhn") or options.get("single_signal") or options.get("layers", 2) != 2
        require(options.get("activation", "tanh") == "tanh" and not odd, "these options of the model are unknown here")
        require(saved["presentation"]["kind"] == "classification", "it is no classifier")
        self.end = len(saved["alphabet"]) if saved["presentation"].get("end_symbol") else None
        self.threshold = {"linear": 0.5, "tanh": math.atanh(0.5)}.get(saved["link"], 0.0)
        self.rows = len(self.w["recurrent"])

    def start(self):
        if self.model in ("srn", "lstm"):
            return [(0.0, 0.0)] * (self.rows if self.model == "srn" else self.rows // 2)
        return self.fire([(x, x) for x in (self.w["start"] + [1.0] * self.rows)[: self.rows]], None)

    def step(self, state, symbol):
        sums = []
        for k, row in enumerate(self.w["recurrent"]):
            constants = self.w["bias"][k : k + 1] + [inputs[symbol] for inputs in self.w["input"][k : k + 1]]
            sums.append(affine(constants, row[symbol] if isinstance(row[0], list) else row, state))
        return self.fire(sums, state)

    def fire(self, sums, state):
        if self.model == "slrnn":  # The first unit is the output, and its net input is kept last.
            return [sigmoid(sums[0]), *map(tanh, sums[1:]), sums[0]]
        if self.model != "lstm":
            return list(map(tanh, sums))
        n = self.rows // 4
        admit, keep, show = (list(map(sigmoid, sums[gate * n : gate * n + n])) for gate in range(3))
        cells = [plus(times(keep[k], state[n + k]), times(admit[k], tanh(sums[3 * n + k]))) for k in range(n)]
        return [times(show[k], tanh(cells[k])) for k in range(n)] + cells

    def verdict(self, state):
        """None if the box holds states of both kinds."""
        state = state if self.end is None else self.step(state, self.end)
        low, high = state[-1] if self.model == "slrnn" else affine(self.w["output_bias"], self.w["output"][0], state)
        return True if low > self.threshold + 1e-9 else False if high < self.threshold - 1e-9 else None


def check(saved, proof):
    """Raise ValueError unless the network accepts just the strings that the DFA `proof["reference"]` accepts."""
    require((proof["status"], proof["method"]) == ("proved", "boxes"), "it is no proof by boxes")
    network, dfa, boxes = Network(saved), proof["reference"], proof["boxes"]
    require(dfa["alphabet"] == saved["alphabet"], "the alphabets differ")
    bounds = [list(zip(box["low"], box["high"], strict=True)) for box in boxes]

    def holds(number, state, image):
        require(type(number) is int and 0 <= number < len(boxes), f"there is no box {number}")
        require(boxes[number]["state"] == state, f"box {number} should be one of state {state}")
        inside = (low <= x[0] <= x[1] <= high for (low, high), x in zip(bounds[number], image, strict=True))
        require(all(inside), f"box {number} does not hold all that leads to it")

    holds(0, dfa["start"], network.start())
    for number, box in enumerate(boxes):
        verdict = network.verdict(bounds[number])
        require(verdict == (box["state"] in dfa["accepting"]), f"box {number} is not judged as its state is")
        for symbol in range(len(dfa["alphabet"])):
            holds(box["next"][symbol], dfa["transitions"][box["state"]][symbol], network.step(bounds[number], symbol))


if __name__ == "__main__":
    try:
        saved, proof = (json.loads(Path(sys.argv[1], name).read_bytes()) for name in ("model.json", "proof.json"))
        check(saved, proof)
    except (OSError, ValueError, LookupError, TypeError) as fault:
        sys.exit(f"not confirmed: {fault!r}")
    print(f"confirmed: the network accepts the same strings as {json.dumps(proof['reference'])}")
