"""Slow, plain versions of what NEAT's kernels compute. Nothing here imports evogi."""

import numpy as np

from reference import step_loss


def graph_scores(weights, outputs, inputs):
    """The scores before any input, and after each. One list of values is overwritten, a unit at a time."""
    values = np.tanh(weights["start"])
    scores = [6 * values[-outputs:]]
    for x in inputs:
        for unit in range(len(values)):
            values[unit] = np.tanh(weights["input"][unit, x] + weights["bias"][unit] + weights["links"][unit] @ values)
        scores.append(6 * values[-outputs:])
    return scores


def graph_loss(weights, outputs, tape, name):
    """The loss, and whether some target is missed. Each scored step is reached anew from the last reset."""
    total, missed, read = 0.0, False, []
    for string in range(len(tape.resets)):
        read = [] if tape.resets[string] else read
        for t in range(tape.bounds[string], tape.bounds[string + 1]):
            read = [*read, tape.symbols[t]] if tape.symbols[t] >= 0 else read
            if (target := tape.targets[t]) >= 0:
                scores = graph_scores(weights, outputs, read)[-1]
                rivalled = np.append(scores, 0.0) if outputs == 1 else scores
                total += tape.shares[string] * step_loss(name, rivalled, target)
                missed |= rivalled.argmax() != target
    return total, missed


def links_of(genomes, row):
    """A genome's genes by innovation number, as (source, target, weight, enabled)."""
    genes = genomes.genes[row, : genomes.members[row]["genes"]]
    return {
        int(gene["innovation"]): (
            int(gene["source"]),
            int(gene["target"]),
            float(gene["weight"]),
            bool(gene["enabled"]),
        )
        for gene in genes
    }


def compatibility(first, second, weight_cost):
    """Equation 1 of Stanley and Miikkulainen (2002), for two results of `links_of`."""
    differences = [abs(first[number][2] - second[number][2]) for number in first.keys() & second.keys()]
    return len(first.keys() ^ second.keys()) + weight_cost * np.mean(differences or [0])
