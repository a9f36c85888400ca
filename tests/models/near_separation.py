"""Synthetic tables on the edge of separation, and whether a linear programme finds them separated."""

import numpy as np
from scipy.optimize import linprog

from tests.models.cohorts import cohort_of


def table(seed):
    """Few patients or strong effects, with skewed numbers, rare flags and near copies of the outcome."""
    rng = np.random.default_rng(seed)
    kind = ("binary", "survival", "binary", "multiclass")[seed % 4]
    n, p = rng.choice([30, 60, 150] if kind == "survival" else [30, 60, 150, 600]), rng.integers(2, 9)
    z = rng.normal(size=(n, p))
    x = np.where(np.arange(p) % 3 == 1, np.exp(1.5 * z), np.where(np.arange(p) % 3 == 2, z > 1.5, z))
    score = x @ rng.normal(size=p) * rng.choice([0.5, 2, 10])
    score -= np.median(score)
    if kind == "binary":
        y = score + rng.logistic(size=n) > rng.choice([0, 2])
    elif kind == "multiclass":
        y = (np.c_[score, -score, 0 * score] + rng.gumbel(size=(n, 3))).argmax(axis=1)
        y[:3] = 0, 1, 2
    else:
        rank = (np.log(rng.exponential(size=n)) - score).argsort().argsort()
        y = np.c_[(rank // rng.choice([1, 3]) + 1) / n * 2, rng.random(n) < 0.7]
    if seed % 3 == 0:
        x[:, 0] = (y[:, 0] if kind == "survival" else y) + rng.normal(size=n) * rng.choice([0.02, 0.2])
    return cohort_of(kind, x, y)


def is_separated(cohort):
    """Whether some direction of the coefficients helps some patient's likelihood and harms nobody's."""
    x = (cohort.x - cohort.x.mean(axis=0)) / np.maximum(cohort.x.std(axis=0), 1e-9)
    if cohort.target.kind == "survival":
        time, status = cohort.y.T
        gains = np.vstack([x[i] - x[time >= time[i]] for i in np.flatnonzero(status)])
    else:
        classes, x = np.eye(len(cohort.target.classes)), np.c_[np.ones(len(x)), x]
        gains = np.vstack([np.kron(classes[int(k)] - classes, row) for k, row in zip(cohort.y, x)])
    return -linprog(-gains.sum(axis=0), -gains, np.zeros(len(gains)), bounds=(-1, 1)).fun > 1e-5
