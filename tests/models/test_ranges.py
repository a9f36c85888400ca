from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.models.ranges import learn_range
from foldwise.outcomes import OUTCOMES
from tests.models.cohorts import cohort_of, fitted


def stays(n, seed):
    """Skewed, and so bent that a straight line goes below 0."""
    rng = np.random.default_rng(seed)
    severity = rng.normal(size=n)
    return pd.DataFrame({"severity": severity, "stay": np.exp(1 + 0.8 * severity + 0.5 * rng.normal(size=n))})


def test_the_limits_by_hand():
    cohort = cohort_of("continuous", np.zeros(19), np.arange(19) + 0.5)
    found = learn_range(OUTCOMES["continuous"].family, cohort, np.full(19, 5.0))
    # Of 19 errors, the least and the greatest hold a twentieth patient with a chance of 90%.
    np.testing.assert_allclose(found.limits(np.array([5.0, 2.0])), [[0.5, 18.5], [0, 15.5]])


def test_an_amount_that_is_never_negative_is_never_predicted_so():
    table = stays(300, 0)
    cohort = cohort_of("continuous", table.severity, table.stay)
    line = np.polyval(np.polyfit(table.severity, table.stay, 1), table.severity)
    assert line.min() < 0
    np.testing.assert_allclose(fitted(cohort).predict(cohort.x), line.clip(0), atol=1e-9)
    np.testing.assert_allclose(fitted(replace(cohort, y=cohort.y - 5)).predict(cohort.x), line - 5)


@pytest.mark.parametrize("model", ["linear", "flexible"])
def test_ranges_hold_nine_new_patients_in_ten_and_the_run_says_so(model, tmp_path):
    new = stays(4000, 1)
    comparison = foldwise.compare(stays(1000, 0), "stay", models=model, external=new, folds=5, repeats=1)
    comparison.model().save(tmp_path / "stay.foldwise-model")
    predicted = foldwise.open_model(tmp_path / "stay.foldwise-model").predict(new)
    inside = new.stay.between(predicted["90% range, from"], predicted["90% range, to"]).mean()
    assert inside == pytest.approx(0.9, abs=0.03)  # one study has an SD of 0.01
    assert comparison.estimate(model, "range_coverage", "external").value == pytest.approx(inside)
    assert comparison.estimate(model, "range_coverage").value == pytest.approx(0.9, abs=0.02)
