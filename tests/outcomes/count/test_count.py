import numpy as np
import pandas as pd
import pytest
from scipy import stats

import foldwise
from foldwise.errors import InputError, Unanswered
from tests.models.cohorts import cohort_of, fitted

QUICK = {"folds": 3, "repeats": 1, "jobs": 1}


def patients(name="admissions", n=200, seed=0):
    rng = np.random.default_rng(seed)
    age, days = rng.normal(60, 10, n).round(), rng.integers(100, 900, n)
    mean = days / 150 * np.exp((age - 60) / 12)
    return pd.DataFrame({"age": age, "days": days, name: rng.poisson(mean * rng.gamma(2, 0.5, n))})


def test_a_count_is_recognised_by_its_name_and_otherwise_asked_about():
    comparison = foldwise.compare(patients(), "admissions", predictors="age", models="lasso", **QUICK)
    assert comparison.results.plan.outcome.key == "count"
    with pytest.raises(Unanswered, match="whole numbers from 0"):
        foldwise.compare(patients("y"), "y", predictors="age", models="lasso", **QUICK)


def test_the_verdict_says_how_many_patients_the_range_held():
    comparison = foldwise.compare(patients(), "admissions", predictors="age", models="lasso", **QUICK)
    held = comparison.estimate("lasso", "range_coverage").value
    assert f"Inside the 90% range: {held:.0%} of patients." in comparison.verdict


@pytest.mark.parametrize("model", ["negative-binomial", "flexible", "tree"])
def test_the_unit_of_exposure_only_scales_the_prediction(model):
    table, choices = patients(), {"kind": "count", "time": "days", "models": model, **QUICK}
    daily, yearly = (foldwise.compare(table, "admissions", horizon=each, **choices) for each in (None, 365))
    np.testing.assert_allclose(365 * daily.predict(table).iloc[:, 0], yearly.predict(table).iloc[:, 0], 1e-3)
    assert yearly.predict(table).columns[0] == "Predicted admissions per 365 days"


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [("admissions", 1.5, "whole numbers"), ("admissions", -2, "whole numbers"), ("days", 0, "days > 0")],
)
def test_what_cannot_be_a_count_or_an_exposure_is_refused(column, value, message):
    table = patients().astype(float)
    table.loc[3, column] = value
    with pytest.raises(InputError, match=message):
        foldwise.compare(table, "admissions", kind="count", time="days", **QUICK)


def test_counts_that_vary_less_than_poisson_get_the_poisson_fit():
    group = np.arange(60) % 2
    count = 2 + 3 * group + (np.arange(60) // 2) % 2
    equation = fitted(cohort_of("count", group, np.c_[count, np.ones(60)])).equation
    np.testing.assert_allclose(np.exp(equation.coefficients[0]), [2.5, 5.5 / 2.5])
    assert equation.standard_errors[0, 1] == pytest.approx(np.sqrt(1 / 75 + 1 / 165))


@pytest.mark.parametrize("horizon", [200, 500, 3000])
def test_the_range_holds_over_the_horizon_however_long_the_follow_up_was(horizon):
    frame = patients(n=1500)
    choices = {"predictors": "age", "time": "days", "horizon": horizon, "models": "negative-binomial"}
    ranges = foldwise.compare(frame, "admissions", **choices, **QUICK).predict(frame)
    truth = stats.nbinom(2, 2 / (2 + horizon / 150 * np.exp((frame.age - 60) / 12)))
    held = truth.cdf(ranges["90% range, to"]) - truth.cdf(ranges["90% range, from"] - 1)
    assert held.mean() == pytest.approx(0.9, abs=0.025)


def test_the_verdict_says_which_time_the_errors_are_for():
    choices = {"predictors": "age", "models": "negative-binomial"} | QUICK
    assert "own follow-up" in foldwise.compare(patients(), "admissions", time="days", **choices).verdict
    assert "own follow-up" not in foldwise.compare(patients(), "admissions", **choices).verdict
