"""Rubin's rules: one estimate, and its uncertainty, from a fit to each imputation."""

from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Pooled:
    """Coefficients of the standardised terms. Their covariances are flattened, as a single fit's is."""

    beta: Floats
    within: Floats  # the mean of the fits' covariances
    between: Floats  # the covariance of their coefficients
    imputations: int
    complete_df: float  # the residual degrees of freedom if nothing were missing


def total_covariance(within: Floats, between: Floats, imputations: int) -> Floats:
    return within + (1 + 1 / imputations) * between


def barnard_rubin_df(within: Floats, between: Floats, imputations: int, complete_df: float) -> Floats:
    """For each coefficient, from its two variances (Barnard and Rubin 1999)."""
    total = total_covariance(within, between, imputations)
    lost = 1 - np.divide(within, total, out=np.ones_like(total), where=total > 0)
    observed_df = (complete_df + 1) / (complete_df + 3) * complete_df * (1 - lost)
    return np.asarray(observed_df / (observed_df * lost**2 / (imputations - 1) + 1))
