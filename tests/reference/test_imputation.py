"""Pooled coefficients against R's mice."""

import numpy as np
import pytest

import foldwise
from foldwise.models.rubin import barnard_rubin_df, total_covariance
from tests.shared import assert_matches, r_values, reference_csv

OUTCOMES = {
    "binary": {"outcome": "died", "models": "logistic"},
    "survival": {"outcome": "status", "time": "days", "horizon": 730, "models": "cox"},
}


@pytest.mark.parametrize("kind", OUTCOMES)
def test_rubins_rules(kind):
    inputs, results = r_values("synthetic/imputation")
    r, count = results[kind], inputs["imputations"]
    within, between = np.array([r["within"], r["between"]])
    assert_matches(np.sqrt(total_covariance(within, between, count)), r["se"], 1e-9)
    assert_matches(barnard_rubin_df(within, between, count, r["complete_df"][0]), r["df"], 1e-6)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_pooled_coefficients_agree_within_monte_carlo_error(kind):
    inputs, results = r_values("synthetic/imputation")
    r, count = results[kind], inputs["imputations"]
    found = foldwise.compare(
        reference_csv(inputs["data"]),
        predictors=inputs["predictors"],
        missing="multiple",
        imputations=count,
        validation="apparent",
        **OUTCOMES[kind],
    )
    fitted = found.results.final().fitted
    equation = fitted.inference
    assert fitted.pooled.complete_df == r["complete_df"][0]
    for at, term in enumerate(equation.terms, 1):
        own = r["term"].index(term.name.replace(" = ", ""))
        by_chance = np.sqrt(2 * r["between"][own] / count)
        assert equation.coefficients[0, at] == pytest.approx(r["estimate"][own], abs=3 * by_chance)
        assert equation.standard_errors[0, at] == pytest.approx(r["se"][own], rel=0.07)
