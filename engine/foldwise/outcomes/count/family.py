"""Fitting a count. Regression is negative binomial; trees predict the rate, weighted by the exposure."""

import math

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.cohort import Cohort
from foldwise.errors import FitError
from foldwise.models.family import Family, invert
from foldwise.models.likelihoods import NEGATIVE_BINOMIAL
from foldwise.models.solver import Start
from foldwise.outcomes.count import negative_binomial
from foldwise.outcomes.count.negative_binomial import expected_counts, log_rate, with_dispersion
from foldwise.prose import Cited

LAWLESS_1987 = "Lawless JF. Negative binomial and mixed Poisson regression. Can J Stat 1987;15:209–225."
DRAWS = 2_000  # over all patients
LEAST, LARGEST_COUNT = 1e-9, 1e15  # which keep the draws within what arithmetic can hold


def response_of(y: Floats, weight: Floats) -> Floats:
    """From the columns of `Cohort.y`, with the dispersion still to be found."""
    return np.array([*y.T, weight, np.zeros(len(y))])


def _information_and_scores(beta: Floats, z: Floats, training: Cohort) -> tuple[Floats, Floats]:
    """The expected information, in which the coefficients are independent of the dispersion."""
    y = with_dispersion(response_of(training.y, np.ones(len(training))), beta[0] @ z)
    expected = expected_counts(beta[0] @ z, y)
    damped = z / (1 + y[3] * expected)
    return (damped * expected) @ z.T, damped * (y[0] - expected)


class NegativeBinomial(Family):
    link = label_link = "log"
    likelihood = NEGATIVE_BINOMIAL
    loss_label = "Poisson deviance"
    fitted_by = Cited("maximum likelihood, with a log link and an estimated dispersion", (LAWLESS_1987,))

    def labels(self, cohort: Cohort) -> Floats:
        return np.array(cohort.y[:, 0] / cohort.y[:, 1], ndmin=2)

    def weights(self, cohort: Cohort) -> Floats:
        return cohort.y[:, 1].copy()

    def carried_to_horizon(self, cohort: Cohort, predicted: Floats) -> Floats | None:
        """A longer follow-up is thinned. A shorter one goes on at the patient's own rate, given their count.

        A range learnt over 100 days would hold only 70% of the counts over a year.
        """
        count, exposure = cohort.y.T
        if (exposure == 1).all():
            return None
        rate, rng = np.maximum(predicted, LEAST), np.random.default_rng(0)
        dispersion = with_dispersion(response_of(cohort.y, np.ones(len(cohort))), np.log(rate))[3, 0]
        shape, size = 1 / max(dispersion, LEAST), (math.ceil(DRAWS / len(cohort)), len(cohort))
        frailty = rng.gamma(shape + count, 1 / (shape + rate * exposure), size)
        kept = rng.binomial(count.astype(np.int64), np.minimum(1 / exposure, 1), size)
        further = np.minimum(frailty * rate * np.maximum(1 - exposure, 0), LARGEST_COUNT)
        return np.asarray(kept + rng.poisson(further), dtype=float)

    def response(self, cohort: Cohort) -> Floats:
        """With the dispersion of the model without predictors."""
        y = response_of(cohort.y, np.ones(len(cohort)))
        return with_dispersion(y, np.full(len(cohort), log_rate(y)))

    def strata(self, cohort: Cohort) -> Ints:
        return (cohort.y[:, 0] > np.median(cohort.y[:, 0])).astype(np.int64)

    def check(self, training: Cohort) -> None:
        if not training.y[:, 0].any():
            raise FitError("Every training patient has a count of 0. Use fewer folds or more patients.")

    def average(self, cohort: Cohort) -> Floats:
        return np.exp([log_rate(response_of(cohort.y, np.ones(len(cohort))))])

    def effort(self, cohort: Cohort) -> float:
        return 2.0

    def losses(self, cohort: Cohort, predicted: Floats) -> Floats:
        return negative_binomial.poisson_deviance(cohort.y[:, 0], predicted[..., 0, :] * cohort.y[:, 1])

    def residuals(self, cohort: Cohort) -> Floats:
        y = self.response(cohort)
        expected = self.average(cohort) * y[1]
        residuals = (y[0] - expected) / (1 + y[3] * expected)
        return np.array(residuals - residuals.mean(), ndmin=2)

    def solve(
        self,
        z: Floats,
        training: Cohort,
        usable: Flags,
        l1: Floats,
        l2: Floats,
        tolerance: float,
        start: Start | None = None,
    ) -> Floats:
        y = response_of(training.y, np.ones(len(training)))
        return negative_binomial.fit_counts(z, y, usable, l1, l2, tolerance, start)

    def deviance(self, eta: Floats, training: Cohort) -> float:
        y = with_dispersion(response_of(training.y, np.ones(len(training))), eta[0])
        return -2 * float(negative_binomial.log_likelihood(y[0], expected_counts(eta[0], y), y[3, 0]).sum())

    def information(self, beta: Floats, z: Floats, training: Cohort) -> Floats:
        return _information_and_scores(beta, z, training)[0]

    def covariance(self, beta: Floats, z: Floats, training: Cohort, usable: Flags) -> Floats:
        return invert(*_information_and_scores(beta[:, usable], z[usable], training), usable, training)
