"""Where a patient's amount is likely to fall, learnt from held-out errors (conformal prediction).

Errors often grow with the prediction, so each is divided by the size usual at its prediction. The range runs
between two quantiles of those ratios, which keeps any skew.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.models.family import Family

COVERAGE = 0.9
LEAST_SIZE = 0.25  # of the mean absolute error: a straight line must not promise next to none


@dataclass(frozen=True, kw_only=True)
class Range:
    """size = max(intercept + slope × prediction, least); each limit is prediction + its quantile × size."""

    intercept: float
    slope: float
    least: float
    quantiles: tuple[float, float]
    floor: float  # no limit is below it
    whole: bool  # the limits are rounded inwards, for an outcome in whole numbers
    at_horizon: "Range | None" = None  # for counts whose follow-up was not the time that a prediction covers

    @property
    def for_new_patients(self) -> "Range":
        return self.at_horizon or self

    def size(self, expected: Floats) -> Floats:
        return np.maximum(self.intercept + self.slope * expected, self.least)

    def limits(self, expected: Floats) -> Floats:
        """By patient, the lower and the upper."""
        limits = np.maximum(expected[:, None] + np.outer(self.size(expected), self.quantiles), self.floor)
        if self.whole:
            limits[:, 1] = np.floor(limits[:, 1])
            limits[:, 0] = np.minimum(np.ceil(limits[:, 0]), limits[:, 1])
        return limits


def floor_of(family: Family, cohort: Cohort) -> float:
    """An outcome that is never negative is never predicted negative."""
    return 0.0 if family.labels(cohort).min() >= 0 else -math.inf


def learn_range(family: Family, cohort: Cohort, predicted: Floats) -> Range:
    """`predicted` must not have been fitted to these patients."""
    exposure, floor = family.weights(cohort), floor_of(family, cohort)
    predicted = np.maximum(predicted, floor)
    own = _from_errors(family.labels(cohort)[0] * exposure, predicted * exposure, floor)
    if (carried := family.carried_to_horizon(cohort, predicted)) is None:
        return own
    return replace(own, at_horizon=_from_errors(carried.ravel(), np.tile(predicted, len(carried)), floor))


def _from_errors(observed: Floats, expected: Floats, floor: float) -> Range:
    errors, centred = observed - expected, expected - expected.mean()
    sizes, spread = np.abs(errors), float(centred @ centred)
    slope = float(centred @ sizes) / spread if spread > 1e-20 * float(expected @ expected) else 0.0
    intercept, least = float(sizes.mean() - slope * expected.mean()), LEAST_SIZE * float(sizes.mean()) or 1.0
    ratios = errors / np.maximum(intercept + slope * expected, least)
    # With ranks at p (n + 1), a new patient falls between the two with just the stated chance.
    low, high = np.quantile(ratios, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], method="weibull").tolist()
    whole = np.allclose(observed, observed.round(), rtol=0, atol=1e-9)
    return Range(
        intercept=intercept, slope=slope, least=least, quantiles=(low, high), floor=floor, whole=whole
    )
