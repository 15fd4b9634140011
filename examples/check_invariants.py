"""Confirm a proof by invariants, with Z3 and nothing of evogi's: python check_invariants.py RUN

It reads model.json and proof.json, and knows model=counter on the counting tasks. A configuration is the controls of
the network and of the language, then the units, and then the language's counters. The argument is an induction: the
start satisfies an invariant, each symbol leads from one to another, and in each the two agree on whether to accept.
"""

import json
import sys
from pathlib import Path

import z3

REJECTED = -1


def require(condition, fault):
    if not condition:
        raise ValueError(fault)


def dot(row, values):
    require(all(type(number) is int for number in row), "a number is not whole")
    return z3.Sum([z3.IntVal(0), *(number * value for number, value in zip(row, values, strict=True))])


def either(allowed, control, counters):
    """One that has rejected stays so, with its counters at 0."""
    return z3.If(allowed, control, REJECTED), [z3.If(allowed, counter, 0) for counter in counters]


def units_after(w, units, x):
    sums = [dot([own[x], *row], [1, *units]) for own, row in zip(w["input"], w["recurrent"], strict=True)]
    return [z3.If(total > 0, total, 0) for total in sums]


def network_step(saved, control, units, x):
    """The control counts the opening runs. After those it is `free` + 1 + the last input, and x must be predicted."""
    w, free = saved["weights"], saved["presentation"].get("free_runs", 1)
    if control > free:
        scores = [dot([d[control - free - 1], *o], [1, *units]) for d, o in zip(w["direct"], w["output"], strict=True)]
        allowed = z3.And([scores[x] > score for k, score in enumerate(scores) if k != x])
    else:
        allowed = z3.BoolVal(control != REJECTED and x in (control - 1, control) and x < len(saved["alphabet"]))
    return either(allowed, x + 1 if x < free and control <= free else free + 1 + x, units_after(w, units, x))


def language_step(language, control, counters, x):
    """The control counts the runs. The counters are what this run has had and owes, and the opening runs' lengths."""
    (read, owed, *openings), free = counters, len(language["factors"][0])
    stays, allowed = x == control - 1, z3.BoolVal(control != REJECTED and x in (control - 1, control))
    if x < free:
        return either(allowed, x + 1, [read * int(stays) + 1, 0, *(n + int(k == x) for k, n in enumerate(openings))])
    if stays:
        return either(z3.And(allowed, owed > 0), control, [read + 1, owed - 1, *openings])
    length = dot(language["factors"][x - free], openings) if x < len(language["alphabet"]) else 0
    return either(z3.And(allowed, owed == 0), x + 1, [1, length - 1, *openings])


def satisfies(invariant, controls, values):
    facts = [control == wanted for control, wanted in zip(controls, invariant["controls"], strict=True)]
    facts += [x >= low for x, low in zip(values, invariant["low"], strict=True) if low is not None]
    facts += [x <= high for x, high in zip(values, invariant["high"], strict=True) if high is not None]
    return z3.And(facts + [dot(row, [1, *values]) == 0 for row in invariant["equations"]])


def check(saved, proof):
    """Raise ValueError unless the network accepts just the strings of the language `proof["reference"]`."""
    require((proof["status"], proof["method"]) == ("proved", "invariants"), "it is no proof by invariants")
    language, invariants = proof["reference"], proof["invariants"]
    known = (saved["model"], saved["presentation"]["kind"], language["kind"]) == ("counter", "marked", "runs")
    require(known and language["alphabet"] == saved["alphabet"], "such a claim is unknown here")
    size, end = len(saved["weights"]["input"]), len(saved["alphabet"])
    values = [z3.Int(f"x{i}") for i in range(size + 2 + len(language["factors"][0]))]
    controls = z3.Ints("ours theirs")
    somewhere = z3.Or([satisfies(invariant, controls, values) for invariant in invariants])

    def inside(*configuration):
        terms = (z3.IntVal(term) if isinstance(term, int) else term for term in configuration)
        return z3.substitute(somewhere, *zip([*controls, *values], terms, strict=True))

    def follows(premise, conclusion, fault):
        solver = z3.Solver()
        solver.add(premise, z3.Not(conclusion))
        require(solver.check() == z3.unsat, fault)

    first = units_after(saved["weights"], [0] * size, end)
    follows(True, inside(0, 0, *first, *[0] * (len(values) - size)), "the start satisfies no invariant")
    for pair in {tuple(invariant["controls"]) for invariant in invariants}:
        require(all(type(control) is int and control >= REJECTED for control in pair), f"there are no controls {pair}")
        for x in range(end + 1):
            ours, units = network_step(saved, pair[0], values[:size], x)
            theirs, counters = language_step(language, pair[1], values[size:], x)
            goal = (ours == REJECTED) == (theirs == REJECTED) if x == end else inside(ours, theirs, *units, *counters)
            follows(inside(*pair, *values), goal, f"the invariants of the controls {pair} fail on input {x}")


if __name__ == "__main__":
    try:
        saved, proof = (json.loads(Path(sys.argv[1], name).read_bytes()) for name in ("model.json", "proof.json"))
        check(saved, proof)
    except (OSError, ValueError, LookupError, TypeError, z3.Z3Exception) as fault:
        sys.exit(f"not confirmed: {fault!r}")
    print(f"confirmed: the network accepts the same strings as {json.dumps(proof['reference'])}")
