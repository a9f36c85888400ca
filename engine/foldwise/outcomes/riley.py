"""What the sample-size criteria of all kinds of outcome share (Riley et al., BMJ 2020;368:m441)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from foldwise import references
from foldwise.arrays import Floats
from foldwise.cohort import Cohort

SHRINKAGE = 0.9
OPTIMISM = 0.05
RISK_MARGIN = 0.05
LITTLE_OVERFITTING = "Effects are exaggerated by at most 10%"
LITTLE_OPTIMISM = "The apparent R² is at most 0.05 too high"


@dataclass(frozen=True)
class Criterion:
    aim: str
    patients: int
    counted: bool = True  # towards the size needed; one that is not is shown for information


@dataclass(frozen=True, kw_only=True)
class SampleSize:
    r2_label: str
    max_r2: Callable[[Cohort], float]
    criteria: Callable[[Cohort, int, float], tuple[Criterion, ...]]  # from the parameters and the R²
    references: tuple[str, ...] = (references.RILEY_2020,)
    left_out: Callable[[Cohort, int], str] = lambda cohort, parameters: ""  # which criterion is, and why


def largest_r2(shares: Floats) -> float:
    """Cox and Snell's, for classes that make up these shares."""
    return 1 - math.exp(2 * float(np.sum(xlogy(shares, shares))))


def likelihood_criteria(parameters: int, r2: float, max_r2: float) -> tuple[Criterion, ...]:
    """`r2` is Cox and Snell's."""

    def patients(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log1p(-r2 / shrinkage)))

    return (
        Criterion(LITTLE_OVERFITTING, patients(SHRINKAGE)),
        Criterion(LITTLE_OPTIMISM, patients(r2 / (r2 + OPTIMISM * max_r2))),
    )
