"""Fitting a yes/no outcome."""

import numpy as np
from scipy.special import logit

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.models.family import Family
from foldwise.models.likelihoods import BINOMIAL


class Binomial(Family):
    link = label_link = "logit"
    likelihood = BINOMIAL

    def labels(self, cohort: Cohort) -> Floats:
        return np.array(cohort.y, dtype=float, ndmin=2)

    def offset(self, training: Cohort) -> float:
        prevalence = training.target.prevalence
        return 0.0 if prevalence is None else float(logit(prevalence) - logit(training.y.mean()))

    def deviance(self, eta: Floats, training: Cohort) -> float:
        return 2 * float(np.logaddexp(0, (1 - 2 * training.y) * eta[0]).sum())
