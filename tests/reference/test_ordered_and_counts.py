"""Ordered levels and counts against rms::orm, MASS::polr, MASS::glm.nb and glmnet."""

from functools import cache

import numpy as np
import pytest

import foldwise
from foldwise.models.fitting import fit_path
from foldwise.outcomes import OUTCOMES
from foldwise.outcomes.ordinal.pictures import Cut, at_cut
from foldwise.study import ModelSpec
from tests.shared import assert_matches, r_values, reference_csv

INPUTS, WANTED = r_values("synthetic/ordered_and_counts")
CHOICES = {
    "ordinal": {"outcome": "grade", "models": "ordinal"},
    "count": {"outcome": "visits", "time": "years", "models": "negative-binomial"},
}


@cache
def compared(kind):
    return foldwise.compare(
        reference_csv(INPUTS["development"]),
        external=reference_csv(INPUTS["external"]),
        kind=kind,
        predictors=["age", "marker", "stage"],
        validation="apparent",
        **CHOICES[kind],
    )


def final(kind):
    return compared(kind).results.handed_over.fitted


def test_proportional_odds_fit():
    equation, wanted = final("ordinal").equation, WANTED["ordinal"]
    (intercept, *slopes), errors = equation.coefficients[0], equation.standard_errors[0]
    assert_matches(slopes, wanted["slopes"], 1e-7)
    assert_matches(slopes, wanted["slopes_by_polr"], 1e-5)
    assert_matches([intercept + each for each in equation.thresholds.values()], wanted["intercepts"], 1e-6)
    assert_matches(errors[1:], wanted["se"], 1e-6)
    assert_matches(
        final("ordinal").predict(compared("ordinal").results.plan.external.x), wanted["risks"], 1e-7
    )


def test_negative_binomial_fit():
    equation, wanted = final("count").equation, WANTED["count"]
    assert_matches(equation.coefficients[0], wanted["coefficients"]["estimate"], 1e-6)
    assert_matches(equation.standard_errors[0], wanted["coefficients"]["se"], 1e-6)
    assert_matches(final("count").predict(compared("count").results.plan.external.x), wanted["rate"], 1e-6)
    _, theta, p, *_ = (cell.value for _, cell in compared("count").view("overdispersion").exhibits[1].rows)
    assert theta == pytest.approx(wanted["theta"], rel=1e-5)
    assert p == pytest.approx(wanted["p_against_poisson"], rel=1e-4, abs=0)


def test_negative_binomial_lasso():
    cohort, wanted = compared("count").results.plan.cohort, WANTED["count"]
    path = fit_path(OUTCOMES["count"].learners["lasso"], ModelSpec("lasso"), cohort, 0, wanted["penalties"])
    assert_matches(path.coefficients()[:, 0], wanted["lasso"], 1e-3)


@pytest.mark.parametrize(
    ("kind", "measure"),
    [
        *(("ordinal", key) for key in ("c_index", "rps", "log_loss", "calibration_slope", "mean_difference")),
        *(
            ("count", key)
            for key in ("deviance", "deviance_explained", "calibration_slope", "oe_ratio", "mae")
        ),
    ],
)
def test_measures_on_other_patients(kind, measure):
    found = compared(kind).estimate(CHOICES[kind]["models"], measure, "external")
    assert_matches(found.value, WANTED[kind][measure], 1e-6)
    assert found.lower < found.value < found.upper


@pytest.mark.parametrize("kind", CHOICES)
def test_the_apparent_slope_is_one(kind):
    found = compared(kind).estimate(CHOICES[kind]["models"], "calibration_slope", "apparent")
    assert np.isclose(found.value, 1, atol=1e-6)


def test_a_level_or_worse_is_a_yes_or_no_outcome():
    auc = at_cut(OUTCOMES["binary"].lead, Cut(4, 6))
    found = compared("ordinal").results.estimate("ordinal", "external", auc)
    assert_matches(found.value, WANTED["ordinal"]["auc_4_to_6"], 1e-9)
