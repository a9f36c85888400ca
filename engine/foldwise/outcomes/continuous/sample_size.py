"""Riley's sample size for a number."""

import math
from bisect import bisect_left

from scipy.special import stdtrit

from foldwise.cohort import Cohort
from foldwise.measures.intervals import ALPHA
from foldwise.outcomes.riley import (
    LITTLE_OPTIMISM,
    LITTLE_OVERFITTING,
    OPTIMISM,
    SHRINKAGE,
    Criterion,
    SampleSize,
)

FOR_RESIDUAL_SD = 234
MEAN_MARGIN = 0.1  # of the mean outcome
MOST_PATIENTS = 10**9


def _criteria(cohort: Cohort, parameters: int, r2: float) -> tuple[Criterion, ...]:
    def shrinkage(n: int) -> float:
        apparent = (r2 * (n - parameters - 1) + parameters) / (n - 1)
        return 1 + (parameters - 2) / (n * math.log1p(-apparent))

    ample = math.ceil(parameters / ((SHRINKAGE - 1) * math.log1p(-r2)))
    sizes = range(parameters + 2, parameters + 3 + ample)
    criteria = (
        Criterion(LITTLE_OVERFITTING, sizes[bisect_left(sizes, SHRINKAGE, key=shrinkage)]),
        Criterion(LITTLE_OPTIMISM, math.ceil(round(1 + parameters * (1 - r2) / OPTIMISM, 6))),
        Criterion("The spread of the errors is known to within 10%", FOR_RESIDUAL_SD + parameters),
    )
    if _left_out(cohort, parameters):
        return criteria
    unexplained, allowed = float(cohort.y.var(ddof=1)) * (1 - r2), MEAN_MARGIN * abs(float(cohort.y.mean()))

    def precise(n: int) -> bool:
        return bool(stdtrit(n - parameters - 1, 1 - ALPHA / 2) * math.sqrt(unexplained / n) <= allowed)

    sizes = range(parameters + 2, MOST_PATIENTS)
    return *criteria, Criterion(
        "The mean outcome is known to within 10%", sizes[bisect_left(sizes, True, key=precise)]
    )


def _left_out(cohort: Cohort, parameters: int) -> str:
    if cohort.y.min() < 0 < cohort.y.max():
        return (
            "The criterion for the mean outcome is left out: a margin of 10% means nothing on a scale that "
            "crosses zero."
        )
    return ""


SAMPLE_SIZE = SampleSize(r2_label="R²", max_r2=lambda cohort: 1.0, criteria=_criteria, left_out=_left_out)
