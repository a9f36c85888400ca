"""Riley's sample size for the time to an event."""

import math

from scipy.special import xlogy

from foldwise.cohort import Cohort
from foldwise.outcomes.riley import RISK_MARGIN, Criterion, SampleSize, likelihood_criteria
from foldwise.outcomes.survival.censoring import horizon_of


def _max_r2(cohort: Cohort) -> float:
    """The event rate times the mean follow-up is the share of patients seen to have the event."""
    events = float((cohort.y[:, 1] == 1).mean())
    return 1 - math.exp(2 * (xlogy(events, events) - events))


def _for_overall_risk(cohort: Cohort) -> int:
    """With a constant hazard, the fewest patients for which both limits of the risk are within the margin."""
    time, status = cohort.y.T
    events = float((status == 1).mean())
    hazard = events / float(time.mean()) * horizon_of(cohort.target)  # cumulative, at the horizon
    # The lower limit is the further one. The hazard's standard error is hazard / √(events in all).
    leeway = hazard + math.log(math.exp(-hazard) + RISK_MARGIN)
    return math.ceil((1.96 * hazard / leeway) ** 2 / events)


def _criteria(cohort: Cohort, parameters: int, r2: float) -> tuple[Criterion, ...]:
    return (
        *likelihood_criteria(parameters, r2, _max_r2(cohort)),
        Criterion(
            "The overall risk by the horizon is known to within 5 percentage points",
            _for_overall_risk(cohort),
        ),
    )


SAMPLE_SIZE = SampleSize(r2_label="Cox-Snell R²", max_r2=_max_r2, criteria=_criteria)
