"""Quasi-Newton learning on the gradient of the whole sample (Watrous and Kuhn, 1992), by SciPy."""

import warnings
from typing import Any

import numpy as np
from pydantic import Field

from evogi.learners.base import PATIENCE, Learner, State, Turn
from evogi.learners.differentiation import checked_backward, differentiate, undifferentiable
from evogi.learners.lesson import Lesson
from evogi.models.architecture import Architecture
from evogi.options import Choice, Table

MAX_DENSE = 500
"""SciPy multiplies whole matrices to update the inverse Hessian, which with more weights costs more than a gradient."""


class Bfgs(Learner):
    """BFGS with a line search, in float64, on the gradient that BPTT gives. Above 500 weights it is L-BFGS."""

    name = "bfgs"
    patience: int = Field(100, ge=0, le=10**12, description=f"{PATIENCE} A generation is an iteration.")
    chunk: int = Field(20, ge=1, le=10**4, description="Iterations between pauses. L-BFGS forgets its past at each.")
    decay: float = Field(0.0, ge=0, le=1, description="Add half this times the squared weights to the loss.")

    def refusal(self, architecture: Architecture) -> str | None:
        if not architecture.model.exact_gradient:
            return "its line search needs the true gradient, and that model gives only a stand-in"
        return undifferentiable(architecture)

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        return {"loss": "cross-entropy"}

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        import scipy.optimize  # noqa: F401  SciPy's own BLAS must be loaded before the run limits it to one thread.

        checked_backward(lesson)
        return {"weights": weights, "inverse_hessian": np.eye(lesson.size if lesson.size <= MAX_DENSE else 0)}

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        """One chunk, whatever `steps` is: SciPy cannot be paused inside one."""
        from scipy.optimize import minimize

        def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = differentiate(lesson, weights)
            return loss + 0.5 * self.decay * (weights @ weights), gradient + self.decay * weights

        dense = lesson.size <= MAX_DENSE
        options: dict[str, Any] = {"hess_inv0": _usable(state["inverse_hessian"], lesson.size)} if dense else {}
        options |= {"maxiter": self.chunk, "gtol": 0.0}
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # A line search may try huge weights.
            found = minimize(
                objective, state["weights"], jac=True, method="BFGS" if dense else "L-BFGS-B", options=options
            )
        if np.isfinite(found.fun) and np.isfinite(found.x).all():
            state["weights"] = found.x
        if dense:  # A chunk ends early where the line search fails, and then the estimate is of no more use.
            state["inverse_hessian"] = found.hess_inv if found.nit == self.chunk else np.eye(lesson.size)
        return Turn(state["weights"], found.nfev * lesson.tape.steps, self.chunk, promising=True)


def _usable(estimate: np.ndarray, size: int) -> np.ndarray | None:
    """SciPy takes only a symmetric, positive definite matrix, and rounding can spoil both."""
    from scipy.linalg import cholesky

    try:
        symmetric = (estimate + estimate.T).reshape(size, size) / 2
        cholesky(symmetric)
    except (ValueError, np.linalg.LinAlgError):
        return None
    return symmetric
