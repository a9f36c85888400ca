"""Brant's (1990) test of proportional odds: do separate logistic models of the cuts share their slopes?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit

from foldwise.arrays import Floats, Ints
from foldwise.models.likelihoods import BINOMIAL
from foldwise.models.solver import solve_path
from foldwise.models.unpenalised import NO_PENALTY, TIGHT

FEWEST = 10  # patients between two tested cuts; rarer levels are joined to their neighbours
UNSTABLE = 25  # the variance of a standardised coefficient, beyond which it has run off under separation


def tested_cuts(y: Floats) -> list[int]:
    """Each as the lowest level above it."""
    cuts, below = [], 0
    for level in np.unique(y)[1:].astype(int).tolist():
        under = int(np.count_nonzero(y < level))
        if under - below >= FEWEST and len(y) - under >= FEWEST:
            cuts.append(level)
            below = under
    return cuts


@dataclass(frozen=True, eq=False)
class CutModels:
    beta: Floats  # by cut and row of z
    covariance: Floats  # by cut, row of z, cut and row of z

    @classmethod
    def of(cls, z: Floats, y: Floats, cuts: list[int]) -> "CutModels":
        start, free = np.zeros((1, len(z))), np.ones((1, len(z)), dtype=bool)
        events = [np.array(y >= cut, dtype=float, ndmin=2) for cut in cuts]
        fits = [
            solve_path(BINOMIAL, z, event, start, free, NO_PENALTY, NO_PENALTY, TIGHT) for event in events
        ]
        beta = np.concatenate(fits)[:, 0]
        risk = expit(beta @ z)
        # How far each patient's outcome moves each cut's coefficients.
        levers = [np.linalg.pinv((z * p * (1 - p)) @ z.T, rcond=1e-14, hermitian=True) @ z for p in risk]
        covariance = np.empty((*beta.shape, *beta.shape))
        for low, high in zip(*np.triu_indices(len(cuts))):
            block = (levers[low] * risk[high] * (1 - risk[low])) @ levers[high].T
            covariance[low, :, high], covariance[high, :, low] = block, block.T
        return cls(beta, covariance)

    @property
    def variance(self) -> Floats:
        return self.covariance.reshape(self.beta.size, -1).diagonal().reshape(self.beta.shape)

    def test(self, terms: Ints) -> tuple[float, int, float]:
        """Chi-square, its degrees of freedom and P, for these rows of z, over the cuts that have a value."""
        contrasts = []
        for term in terms:
            stable = np.flatnonzero(self.variance[:, term] < UNSTABLE)
            for cut in stable[1:]:
                contrast = np.zeros(self.beta.shape)
                contrast[[stable[0], cut], term] = 1, -1
                contrasts.append(contrast.ravel())
        if not contrasts:
            return 0.0, 0, 1.0
        rows = np.array(contrasts)
        gap, covariance = (
            rows @ self.beta.ravel(),
            rows @ self.covariance.reshape(self.beta.size, -1) @ rows.T,
        )
        # With sparse levels the covariance can have negative directions, which hold no evidence.
        variances, directions = np.linalg.eigh(covariance)
        real = variances > 1e-10 * variances[-1]
        statistic, df = float(((gap @ directions[:, real]) ** 2 / variances[real]).sum()), int(real.sum())
        return statistic, df, float(chdtrc(df, statistic)) if df else 1.0
