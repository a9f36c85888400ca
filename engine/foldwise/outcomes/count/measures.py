"""The measures of a count. A prediction is for one unit of exposure, so each is scaled by the patient's."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from foldwise.measures.measure import SQUARES_WIDENING, Measure
from foldwise.measures.sample import Sample
from foldwise.measures.score import Score, Undefined, mean
from foldwise.models.family import information_and_scores
from foldwise.models.likelihoods import NEGATIVE_BINOMIAL
from foldwise.models.unpenalised import NO_PENALTY, TIGHT
from foldwise.outcomes.binary import measures as binary
from foldwise.outcomes.continuous import measures as continuous
from foldwise.outcomes.count.family import response_of
from foldwise.outcomes.count.negative_binomial import fit_counts, poisson_deviance, with_dispersion
from foldwise.outcomes.slope_terms import slope_score, slope_terms
from foldwise.prose import Cited

CAMERON_1996 = (
    "Cameron AC, Windmeijer FAG. R-squared measures for count data regression models with applications to "
    "health-care utilization. J Bus Econ Stat 1996;14:209–220."
)


def as_amounts(sample: Sample) -> Sample:
    """The observed and the expected count of each row."""
    return replace(sample, y=sample.y[:, 0], p=sample.p * sample.y[:, 1])


def of_amounts(score: Callable[[Sample], Score]) -> Callable[[Sample], Score]:
    return lambda sample: score(as_amounts(sample))


def _observed(sample: Sample) -> Score:
    if not sample.y[:, 0].any():
        raise Undefined("Every one of these patients has a count of 0.")
    return mean(sample.y[:, 0], sample.weight)


def deviance(sample: Sample) -> Score:
    amounts = as_amounts(sample)
    return mean(poisson_deviance(amounts.y, amounts.p), sample.weight)


def deviance_explained(sample: Sample) -> Score:
    rate = _observed(sample).value / mean(sample.y[:, 1], sample.weight).value
    guessing = deviance(replace(sample, p=np.full(len(sample), rate)))
    if guessing.value < 1e-12:
        raise Undefined("The outcome does not vary among these patients.")
    return 1 - deviance(sample) / guessing


def observed_to_expected(sample: Sample) -> Score:
    return _observed(sample) / mean(as_amounts(sample).p, sample.weight)


def calibration_slope(sample: Sample) -> Score:
    """Negative binomial regression of the count on the logarithm of the predicted rate."""
    _observed(sample)
    z, y = slope_terms(np.log(sample.p), sample), response_of(sample.y, sample.weight)
    free = np.ones((1, len(z)), dtype=bool)
    (beta,) = fit_counts(z, y, free[0], NO_PENALTY, NO_PENALTY, TIGHT)
    y = with_dispersion(y, beta[0] @ z)
    return slope_score(beta[0, 1], z, *information_and_scores(NEGATIVE_BINOMIAL, beta, z, y, free), sample)


DEVIANCE_EXPLAINED = replace(
    continuous.R2,
    key="deviance_explained",
    label="Deviance explained",
    meaning="Like R², for counts: the share of the deviance of giving everyone the same rate that is saved. "
    "0 is none, 1 is all.",
    score=deviance_explained,
    methods=Cited("the share of the Poisson deviance explained", (CAMERON_1996,)),
)
DEVIANCE = Measure(
    key="deviance",
    label="Deviance",
    meaning="The mean Poisson deviance: how far the counts lie from those expected. Lower is better.",
    score=deviance,
    better="lower",
    ideal=0,
    widening=SQUARES_WIDENING,
    scale="log",
    bounds=(0, math.inf),
    digits=None,
    methods=Cited("the mean Poisson deviance"),
)
SLOPE = replace(continuous.SLOPE, score=calibration_slope)
OBSERVED_TO_EXPECTED = replace(
    binary.OBSERVED_TO_EXPECTED,
    meaning="The total count observed over the total expected: 1 is ideal.",
    score=observed_to_expected,
    methods=Cited("the ratio of observed to expected counts"),
)
MAE, RANGE_COVERAGE, RMSE = (
    replace(each, score=of_amounts(each.score))
    for each in (continuous.MAE, continuous.RANGE_COVERAGE, continuous.RMSE)
)

MEASURES = (
    DEVIANCE_EXPLAINED,
    DEVIANCE,
    MAE,
    SLOPE,
    RANGE_COVERAGE,
    OBSERVED_TO_EXPECTED,
    RMSE,
    continuous.RANGE_WIDTH,
)
