"""An outcome that is a number."""

import numpy as np

from foldwise.outcomes.continuous.learners import LEARNERS
from foldwise.outcomes.continuous.measures import MEAN_ERROR, MEASURES, MSE
from foldwise.outcomes.continuous.pictures import PICTURES
from foldwise.outcomes.continuous.sample_size import SAMPLE_SIZE
from foldwise.outcomes.continuous.target import READER
from foldwise.outcomes.outcome import Outcome

OUTCOME = Outcome(
    "continuous",
    "A number",
    READER,
    LEARNERS,
    MEASURES,
    MSE,
    PICTURES,
    strata=lambda cohort: np.searchsorted(np.unique(np.quantile(cohort.y, [0.25, 0.5, 0.75])), cohort.y),
    scarcest=lambda cohort: cohort.patients // 2,
    is_prediction=lambda values: True,
    level=MEAN_ERROR,
    sample_size=SAMPLE_SIZE,
)
