"""Riley's sample size for the time to an event."""

import math

from scipy.special import xlogy

from foldwise.cohort import Cohort
from foldwise.outcomes.riley import Criterion, SampleSize, likelihood_criteria


def _max_r2(cohort: Cohort) -> float:
    """The event rate times the mean follow-up is the share of patients seen to have the event."""
    events = float((cohort.y[:, 1] == 1).mean())
    return 1 - math.exp(2 * (xlogy(events, events) - events))


def _criteria(cohort: Cohort, parameters: int, r2: float) -> tuple[Criterion, ...]:
    return likelihood_criteria(parameters, r2, _max_r2(cohort))


SAMPLE_SIZE = SampleSize("Cox-Snell R²", _max_r2, _criteria)
