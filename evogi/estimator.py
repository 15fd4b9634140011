"""`evogi.infer` in the form that scikit-learn expects. It needs no scikit-learn itself."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from evogi import api
from evogi.errors import InputError, suggestion
from evogi.options import Table
from evogi.samples.sample import Sample
from evogi.samples.text import split_string
from evogi.samples.writing import plain_string
from evogi.tables import overlay

_PARAMETERS = ("seconds", "seed", "threads", "options")


class DfaClassifier:
    """Classifies strings, or sequences of tokens, by an inferred DFA.

    `options` are those of `evogi.infer`. Fitting leaves no files, and sets `automaton_`, `metrics_` and `classes_`,
    of which the second is the class that the automaton accepts.
    """

    _estimator_type = "classifier"

    def __init__(
        self, seconds: float = 60, seed: int = 0, threads: int | None = None, options: Table | None = None
    ) -> None:
        self.seconds, self.seed, self.threads, self.options = seconds, seed, threads, options

    def fit(self, X: Iterable[Any], y: ArrayLike | None = None) -> Self:
        """Without `y`, every string is accepted."""
        classes, labels = (np.array([0, 1]), None) if y is None else _two_classes(y)
        own = {"budget.seconds": self.seconds, "seed": self.seed, "threads": self.threads, "inference.holdout": 0}
        with tempfile.TemporaryDirectory() as folder:
            options: dict[str, Any] = overlay(own, self.options or {}) | {"out": Path(folder, "run")}
            inferred = api.infer(_strings(X), labels, **options)
            self.classes_, self.automaton_, self.metrics_ = classes, inferred.automaton, inferred.metrics
        return self

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        """A string with a symbol that `fit` did not see gets the first class."""
        if not hasattr(self, "automaton_"):
            raise InputError("This DfaClassifier is not fitted yet. Call fit first.")
        alphabet = self.automaton_.alphabet
        strings = (split_string(s, alphabet) if isinstance(s, str) else s for s in _strings(X))
        return self.classes_[self.automaton_.classify(Sample.of(strings)).astype(int)]

    def score(self, X: Iterable[Any], y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the strings that get their label."""
        predicted, labels = self.predict(X), np.ravel(y)
        if len(predicted) != len(labels):
            raise InputError(f"There are {len(predicted):,} strings and {len(labels):,} labels.")
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        return float(np.average(predicted == labels, weights=weights))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _PARAMETERS}

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            if name not in _PARAMETERS:
                raise InputError(f"DfaClassifier has no parameter {name!r}. {suggestion(name, _PARAMETERS)}")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        return f"DfaClassifier({', '.join(f'{name}={value!r}' for name, value in self.get_params().items())})"

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this."""
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=False),
            classifier_tags=ClassifierTags(multi_class=False),
            input_tags=InputTags(one_d_array=True, string=True),
        )


def _strings(X: Any) -> list[str | list[str]]:
    """A table of one column of text holds a string in each row. In any other table, a row is a string of tokens."""
    if isinstance(X, str):
        raise InputError("X is a list of strings, and not one string.")
    if getattr(X, "ndim", 1) == 2:
        X = np.asarray(X)
        X = X[:, 0] if X.shape[1] == 1 and X.dtype.kind in "OUT" else X
    return [plain_string(string) for string in X]


def _two_classes(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    labels = np.ravel(y)
    classes = np.unique(labels)
    if classes.tolist() == [1]:
        classes = np.array([0, 1], classes.dtype)
    if len(classes) != 2:
        raise InputError(f"A DFA tells two classes apart, but y has {len(classes):,}.")
    return classes, labels == classes[1]
