"""Fitting one of several classes."""

import numpy as np
from scipy.special import log_softmax

from foldwise.arrays import Flags, Floats
from foldwise.cohort import Cohort
from foldwise.models.family import LOSS_FLOOR, Family
from foldwise.models.likelihoods import MULTINOMIAL
from foldwise.models.solver import solve_path


class Multinomial(Family):
    link = label_link = "softmax"
    likelihood = MULTINOMIAL

    def labels(self, cohort: Cohort) -> Floats:
        return np.asarray(np.arange(len(cohort.target.classes))[:, None] == cohort.y, dtype=float)

    def losses(self, cohort: Cohort, predicted: Floats) -> Floats:
        chance = predicted[..., self.strata(cohort), np.arange(len(cohort))]
        return np.asarray(-np.log(np.clip(chance, LOSS_FLOOR, 1 - LOSS_FLOOR)))

    def solve(
        self, z: Floats, training: Cohort, usable: Flags, l1: Floats, l2: Floats, tolerance: float
    ) -> Floats:
        """Under a penalty every class has coefficients; without one the first is the reference."""
        y = self.labels(training)
        start, free = np.zeros((len(y), len(z))), np.tile(usable, (len(y), 1))
        start[:, 0] = np.log(np.maximum(y.mean(axis=1), 1e-9))
        if l1[0] + l2[0] == 0:
            start[:, 0] -= start[0, 0]
            free[0] = False
            return solve_path(MULTINOMIAL, z, y, start, free, l1, l2, tolerance)
        beta = solve_path(MULTINOMIAL, z, y, start, free, l1, l2, tolerance)
        beta[..., 0] -= beta[..., 0].mean(axis=1, keepdims=True)
        return beta

    def deviance(self, eta: Floats, training: Cohort) -> float:
        return -2 * float((log_softmax(eta, axis=0) * self.labels(training)).sum())
