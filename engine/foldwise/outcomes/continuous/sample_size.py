"""Riley's sample size for a number."""

import math
from bisect import bisect_left

from foldwise.cohort import Cohort
from foldwise.outcomes.riley import (
    LITTLE_OPTIMISM,
    LITTLE_OVERFITTING,
    OPTIMISM,
    SHRINKAGE,
    Criterion,
    SampleSize,
)

FOR_RESIDUAL_SD = 234


def _criteria(cohort: Cohort, parameters: int, r2: float) -> tuple[Criterion, ...]:
    def shrinkage(n: int) -> float:
        apparent = (r2 * (n - parameters - 1) + parameters) / (n - 1)
        return 1 + (parameters - 2) / (n * math.log1p(-apparent))

    ample = math.ceil(parameters / ((SHRINKAGE - 1) * math.log1p(-r2)))
    sizes = range(parameters + 2, parameters + 3 + ample)
    return (
        Criterion(LITTLE_OVERFITTING, sizes[bisect_left(sizes, SHRINKAGE, key=shrinkage)]),
        Criterion(LITTLE_OPTIMISM, math.ceil(round(1 + parameters * (1 - r2) / OPTIMISM, 6))),
        Criterion("The spread of the errors is known to within 10%", FOR_RESIDUAL_SD + parameters),
    )


SAMPLE_SIZE = SampleSize("R²", lambda cohort: 1.0, _criteria)
