"""Riley's sample size for a yes/no outcome."""

import math

import numpy as np

from foldwise.cohort import Cohort
from foldwise.outcomes.riley import RISK_MARGIN, Criterion, SampleSize, largest_r2, likelihood_criteria

MOST_FOR_MEAN_ERROR = 30  # parameters: van Smeden's formula was not simulated beyond them


def _max_r2(cohort: Cohort) -> float:
    share = float(cohort.y.mean())
    return largest_r2(np.array([share, 1 - share]))


def _criteria(cohort: Cohort, parameters: int, r2: float) -> tuple[Criterion, ...]:
    share = float(cohort.y.mean())
    precise = math.ceil((1.96 / RISK_MARGIN) ** 2 * share * (1 - share))
    criteria = (
        *likelihood_criteria(parameters, r2, _max_r2(cohort)),
        Criterion("The overall risk is known to within 5 percentage points", precise),
    )
    if parameters > MOST_FOR_MEAN_ERROR:
        return criteria
    # Van Smeden's regression of the mean absolute prediction error, solved for the patients.
    error = -0.508 + 0.259 * math.log(min(share, 1 - share)) + 0.504 * math.log(parameters)
    accurate = math.ceil(math.exp((error - math.log(RISK_MARGIN)) / 0.544))
    return *criteria, Criterion(
        "Risks are off by at most 5 percentage points on average", accurate, counted=False
    )


def _left_out(cohort: Cohort, parameters: int) -> str:
    if parameters > MOST_FOR_MEAN_ERROR:
        return (
            "The criterion for the mean error of the risks is left out, since it holds only up to "
            f"{MOST_FOR_MEAN_ERROR} parameters."
        )
    return (
        "The criterion for the mean error of the risks is shown but not counted, as in the pmsampsize "
        "package."
    )


SAMPLE_SIZE = SampleSize(r2_label="Cox-Snell R²", max_r2=_max_r2, criteria=_criteria, left_out=_left_out)
