"""Brant's (1990) test of proportional odds: do separate logistic models of the cuts share their slopes?

Each cut's model is one Newton step from the ordinal fit, with that fit's variances, as in a score test.
Fitted to the end, their risks cross where patients are few, and the test rejects true models far too often.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit

from foldwise.arrays import Floats, Ints

FEWEST = 10  # patients between two tested cuts; rarer levels are joined to their neighbours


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
    def of(cls, z: Floats, events: Floats, common: Floats) -> "CutModels":
        """`events` flags the patients above each cut, and `common` is the ordinal fit, by cut."""
        risk = expit(common @ z)
        # How far each patient's outcome moves each cut's coefficients.
        levers = [np.linalg.pinv((z * p * (1 - p)) @ z.T, hermitian=True) @ z for p in risk]
        beta = common + [lever @ residual for lever, residual in zip(levers, events - risk)]
        covariance = np.empty((*beta.shape, *beta.shape))
        for low, high in zip(*np.triu_indices(len(beta))):
            block = (levers[low] * risk[high] * (1 - risk[low])) @ levers[high].T
            covariance[low, :, high], covariance[high, :, low] = block, block.T
        return cls(beta, covariance)

    @property
    def variance(self) -> Floats:
        return self.covariance.reshape(self.beta.size, -1).diagonal().reshape(self.beta.shape)

    def test(self, terms: Ints) -> tuple[float, int, float]:
        """Chi-square, its degrees of freedom and P, for these rows of z."""
        cuts, rows = self.beta.shape
        contrasts = np.kron(np.diff(np.eye(cuts), axis=0), np.eye(rows)[terms])
        gap, covariance = contrasts @ self.beta.ravel(), self.covariance.reshape(self.beta.size, -1)
        statistic = float(gap @ np.linalg.pinv(contrasts @ covariance @ contrasts.T, hermitian=True) @ gap)
        return statistic, len(gap), float(chdtrc(len(gap), statistic))
