"""Whether a machine's exceptions fall as independent mistakes in the labels would.

Each feature of the strings sorts them into sets. The test looks for the set in which exceptions are most unlike the
rest, by the likelihood ratio, and compares that with what the same search finds once the exceptions are permuted
(Westfall and Young, 1993). They are permuted among the accepted and the rejected strings apart, since noise may be
one-sided. No feature looks at a label, so independent mistakes give a chance below p only once in 1 / p samples.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from evogi.engine.features import Marks, Measures, features, frequency_ranks, step_features
from evogi.machines import Machine
from evogi.samples.answers import NO_ANSWER, wrong_answers
from evogi.samples.sample import POSITIVE, Sample

SHUFFLES = 399
_MOST_STRINGS, _MOST_SYMBOLS = 4000, 200_000
_MOST_STEPS, _MOST_GROUPS = 8000, 12
_MOST_SETS = 1000
"""For each feature."""


class Association(NamedTuple):
    chance: float
    """That independent mistakes would show one as strong."""
    subject: str
    """What the exceptions go with."""


def strongest_association(
    machine: Machine, different: Sample, rng: np.random.Generator, only: str | None = None
) -> Association:
    """For labelled strings, of which no two are the same. With `only`, other subjects are left out."""
    sample = different.take(_manageable(different, ~machine.right(different), rng))
    if sample.outputs and (given := machine.translate(sample)):
        wrong, groups = ~machine.right(sample), _groups(given.values)
    else:
        accepted = machine.classify(sample)
        wrong, groups = accepted != (sample.labels == POSITIVE), accepted.astype(np.int64) * (only is None)
    return _strongest(features(sample, machine.control_states(sample), groups), wrong, groups, rng, only)


def strongest_stepwise_association(machine: Machine, different: Sample, rng: np.random.Generator) -> Association:
    """For strings with an output after each symbol. Here the steps are sorted into sets, by what led up to them."""
    given, wanted = machine.translate(different), different.outputs
    assert given and wanted
    wrong, asked = wrong_answers(given, wanted), wanted.values != NO_ANSWER
    exceptions = rng.permutation(np.flatnonzero(wrong))[: _MOST_STRINGS // 2]
    steps = np.concatenate(
        [exceptions, rng.permutation(np.flatnonzero(asked & ~wrong))[: _MOST_STEPS - len(exceptions)]]
    )
    found = step_features(different, machine.control_states(different), wrong, steps)
    return _strongest(found, wrong[steps], _groups(given.values[steps]), rng, None)


def _groups(answers: np.ndarray) -> np.ndarray:
    """One for each of the commonest answers, and one for the rest."""
    ranks = frequency_ranks(answers + 1)
    return np.minimum(ranks[answers + 1], _MOST_GROUPS - 1)


def _strongest(
    found: Iterable[Marks | Measures], wrong: np.ndarray, groups: np.ndarray, rng: np.random.Generator, only: str | None
) -> Association:
    permuted = [(groups == group, _permutations(wrong[groups == group], rng)) for group in np.unique(groups[wrong])]
    subjects, strengths = [], []
    for feature in found:
        sets = _marked(feature, len(wrong)) if isinstance(feature, Marks) else _tails(feature, groups)
        if sets.shape[1] and only in (None, feature.subject):
            ratios = sum(_log_ratios(sets[np.flatnonzero(members)], rows) for members, rows in permuted)
            # A feature of many sets would otherwise drown the others in its chance findings.
            strengths.append(np.max(ratios, axis=1) - np.log(sets.shape[1]))
            subjects.append(feature.subject)
    if not strengths:
        return Association(1.0, "")
    strongest = np.max(strengths, axis=0)
    return Association(float(np.mean(strongest >= strongest[0] - 1e-9)), subjects[np.argmax(np.array(strengths)[:, 0])])


def _manageable(sample: Sample, wrong: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows within the limits: up to half of them exceptions, and each side drawn without regard to its strings."""
    most = max(2, min(_MOST_STRINGS, int(_MOST_SYMBOLS / (sample.lengths.mean() + 1))))
    exceptions = rng.permutation(np.flatnonzero(wrong))[: most // 2]
    return np.concatenate([exceptions, rng.permutation(np.flatnonzero(~wrong))[: most - len(exceptions)]])


def _permutations(wrong: np.ndarray, rng: np.random.Generator) -> Any:
    """A row of the exceptions as they are, and then rows of them permuted at random."""
    from scipy.sparse import csr_array

    return csr_array(np.vstack([wrong, rng.permuted(np.tile(wrong, (SHUFFLES, 1)), axis=1)]), dtype=np.int32)


def _marked(marks: Marks, strings: int) -> Any:
    """A column for each of the commonest properties that some strings have, but neither one nor all."""
    from scipy.sparse import csr_array

    shape = (strings, int(marks.codes.max(initial=0)) + 1)
    sets = csr_array((np.ones(len(marks.codes), np.bool_), (marks.owners, marks.codes)), shape).astype(np.int32)
    sizes = sets.sum(axis=0)
    telling = np.flatnonzero((sizes > 1) & (sizes < strings))
    return sets[:, telling[np.argsort(-sizes[telling], kind="stable")[:_MOST_SETS]]]


def _tails(measures: Measures, groups: np.ndarray) -> Any:
    """Columns for the highest and the lowest half of each group, its quarter, and so on down to one string."""
    from scipy.sparse import csr_array

    shares = 0.5 ** np.arange(1, len(groups).bit_length() + 1)
    values = np.hstack([measures.values, -measures.values])
    sets = np.zeros((len(groups), len(shares), values.shape[1]), np.bool_)
    for members in (groups == group for group in np.unique(groups)):
        sets[members] = values[members, None] >= np.quantile(values[members], 1 - shares, axis=0, method="higher")
    flat = sets.reshape(len(groups), -1)
    different = np.unique(np.packbits(flat, axis=0), axis=1, return_index=True)[1]
    return csr_array(flat[:, different[~flat[:, different].all(axis=0)]], dtype=np.int32)


def _log_ratios(sets: Any, rows: Any) -> np.ndarray:
    """For each row and set: the log-likelihood that is gained by giving the set a rate of exceptions of its own."""
    strings, total = sets.shape[0], int(rows[[0]].sum())
    counts = np.arange(strings + 1)
    x_log_x = counts * np.log(np.maximum(counts, 1))

    def fit(exceptions: Any, size: Any) -> np.ndarray:
        return x_log_x[exceptions] + x_log_x[size - exceptions] - x_log_x[size]

    inside, sizes = (rows @ sets).toarray(), sets.sum(axis=0)
    return fit(inside, sizes) + fit(total - inside, strings - sizes) - fit(total, strings)
