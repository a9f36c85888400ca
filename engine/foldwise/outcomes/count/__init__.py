"""An outcome that is a count, perhaps over a time that differs between patients."""

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.outcomes.count.learners import LEARNERS
from foldwise.outcomes.count.measures import DEVIANCE, MEASURES, OBSERVED_TO_EXPECTED
from foldwise.outcomes.count.methods import methods, observed
from foldwise.outcomes.count.overdispersion import OVERDISPERSION
from foldwise.outcomes.count.pictures import PICTURES
from foldwise.outcomes.count.target import READER
from foldwise.outcomes.outcome import Outcome

FARTHEST_PREDICTION = 5  # times too high or too low, on the whole


def strata(cohort: Cohort) -> Ints:
    """The quarters of the count, with the zeros apart."""
    count = cohort.y[:, 0]
    return np.searchsorted(np.unique(np.r_[0, np.quantile(count, [0.25, 0.5, 0.75])]), count)


def scarcest(cohort: Cohort) -> int:
    return min(len(np.unique(cohort.patient[cohort.y[:, 0] > 0])), cohort.patients // 2)


def expects_counts(values: Floats, cohort: Cohort) -> bool:
    count, exposure = cohort.y.T
    ratio = float(values @ exposure / count.sum())
    return bool(values.min() > 0 and 1 / FARTHEST_PREDICTION < ratio < FARTHEST_PREDICTION)


OUTCOME = Outcome(
    key="count",
    label="A count",
    reader=READER,
    learners=LEARNERS,
    measures=MEASURES,
    loss=DEVIANCE,
    pictures=PICTURES,
    has_exposure=True,
    strata=strata,
    scarcest=scarcest,
    is_prediction=expects_counts,
    level=OBSERVED_TO_EXPECTED,
    assumption=OVERDISPERSION,
    methods=methods,
    y_names=("count", "exposure"),
    observed=observed,
    main_measures=5,
)
