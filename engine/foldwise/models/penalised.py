"""Lasso, ridge and elastic net on glmnet's scale, for any family."""

from functools import partial

import numpy as np

from foldwise.arrays import Floats
from foldwise.models.family import Family
from foldwise.models.learner import TUNED_STEPS, Hyperparameter, Learner, Problem, Solution
from foldwise.models.model import with_ones

PENALTIES = 30
TOLERANCE = 3e-8


def largest_penalty(problem: Problem) -> float:
    """The least at which the lasso keeps no predictor."""
    pull = problem.family.residuals(problem.training) @ problem.z[1:].T
    return float(np.abs(pull).max(initial=0)) / len(problem.training)


def _grid(alpha: float, problem: Problem) -> Floats:
    top = max(largest_penalty(problem), 1e-8 * problem.family.spread(problem.training)) * (1 + 1e-7)
    wide = len(problem.z) > len(problem.training)
    if alpha == 0:
        first, last = (3000.0, 0.03) if wide else (500.0, 0.001)
    else:
        first, last = 1 / alpha, (0.01 if wide else 0.001) / alpha
    return np.asarray(top * first * (last / first) ** (np.arange(PENALTIES) / (PENALTIES - 1)))


def solve_penalised(alpha: float, problem: Problem, grid: Floats, tolerance: float = TOLERANCE) -> Solution:
    family, z, training = problem.family, problem.z, problem.training
    l1, l2 = alpha * grid, (1 - alpha) * grid / family.spread(training)
    if alpha == 0 and len(z) > len(training):
        # Ridge does not mind a rotation, and the patients span fewer directions than there are terms.
        variances, directions = np.linalg.eigh(z[1:].T @ z[1:])
        real = variances > 1e-10 * variances[-1]
        length, directions = np.sqrt(variances[real])[:, None], directions[:, real].T
        rotated = with_ones(directions * length)
        short = family.solve(rotated, training, np.ones(len(rotated), dtype=bool), l1, l2, tolerance)
        beta = np.concatenate([short[..., :1], short[..., 1:] @ (directions / length) @ z[1:].T], axis=-1)
    else:
        usable = np.concatenate([[True], problem.recipe.gain > 0])
        beta = family.solve(z, training, usable, l1, l2, tolerance)
    return Solution(family.model(beta, z, training), withheld="They are not valid after a penalty.")


def _penalised(family: Family, alpha: float, key: str, label: str, sentence: str) -> Learner:
    return Learner(
        key,
        label,
        sentence,
        family,
        partial(solve_penalised, alpha),
        lambda n, p: 1e-3 + n * p * (1.7e-7 + 3e-10 * min(n, p)),
        Hyperparameter("Penalty", partial(_grid, alpha), lowest=1e-10, whole=False),
        TUNED_STEPS,
        penalised=True,
        default=alpha == 1,
        effort=family.effort,
    )


def penalised(family: Family) -> tuple[Learner, ...]:
    return (
        _penalised(family, 1, "lasso", "Lasso", "Regression that shrinks effects and drops weak predictors."),
        _penalised(family, 0, "ridge", "Ridge", "Regression that shrinks effects and keeps every predictor."),
        _penalised(
            family,
            0.5,
            "elastic-net",
            "Elastic net",
            "Between the lasso and ridge: it tends to keep or drop related predictors together.",
        ),
    )
