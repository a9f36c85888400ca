"""Riley's sample size for a yes/no outcome."""

import math

from scipy.special import xlogy

from foldwise.cohort import Cohort
from foldwise.outcomes.riley import Criterion, SampleSize, likelihood_criteria

MARGIN = 0.05


def _max_r2(cohort: Cohort) -> float:
    share = float(cohort.y.mean())
    return 1 - math.exp(2 * (xlogy(share, share) + xlogy(1 - share, 1 - share)))


def _criteria(cohort: Cohort, parameters: int, r2: float) -> tuple[Criterion, ...]:
    share = float(cohort.y.mean())
    precise = math.ceil((1.96 / MARGIN) ** 2 * share * (1 - share))
    return (
        *likelihood_criteria(parameters, r2, _max_r2(cohort)),
        Criterion("The overall risk is known to within 5 percentage points", precise),
    )


SAMPLE_SIZE = SampleSize("Cox-Snell R²", _max_r2, _criteria)
