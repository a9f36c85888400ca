from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import metrics

from foldwise.cohort import Target
from foldwise.measures.intervals import measured
from foldwise.measures.sample import Sample
from foldwise.outcomes import OUTCOMES


def draw(seed, unit=1.0):
    rng = np.random.default_rng(seed)
    p = rng.normal(10, 2, 120)
    return Sample.of(Target("continuous", "y", "y"), unit * (0.8 * p + rng.normal(1, 2, 120)), unit * p)


def of(key, sample):
    return measured(OUTCOMES["continuous"].measure(key), sample)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_against_scikit_learn_and_statsmodels_in_any_unit(unit):
    sample = draw(0, unit)
    line = sm.OLS(sample.y, sm.add_constant(sample.p)).fit(use_t=False)
    wanted = {
        "mse": metrics.mean_squared_error(sample.y, sample.p),
        "rmse": metrics.root_mean_squared_error(sample.y, sample.p),
        "mae": metrics.mean_absolute_error(sample.y, sample.p),
        "r2": metrics.r2_score(sample.y, sample.p),
        "mean_difference": np.mean(sample.y - sample.p),
        "calibration_slope": line.params[1],
    }
    assert {key: of(key, sample).value for key in wanted} == pytest.approx(wanted, rel=1e-9, abs=0)
    slope = of("calibration_slope", sample)
    assert [slope.lower, slope.upper] == pytest.approx(line.conf_int()[1])


def test_slope_over_folds_has_one_intercept_in_each():
    sample = replace(draw(1), fold=np.arange(120) % 4)
    line = sm.OLS(sample.y, np.column_stack([sample.p, np.eye(4)[sample.fold]])).fit()
    assert of("calibration_slope", sample).value == pytest.approx(line.params[0] + 2 * line.bse[0] ** 2)
    assert of("calibration_slope", replace(sample, p=sample.fold * 0.1 + 3)).value is None


def test_slope_over_repeats_evens_the_models_and_not_their_patients():
    once = draw(1)
    once.p[0], once.y[0] = 60, 50
    rows = np.tile(np.arange(120), 2)
    fold = np.concatenate([np.arange(120) % 4, 4 + np.arange(120) // 30])
    p = once.p[rows] * np.repeat([0.2, 0.8], 120)
    twice = replace(once.take(rows), p=p, fold=fold, share=np.full(240, 0.5), equal_folds=True)
    line = sm.OLS(twice.y, np.column_stack([0.4 * once.p[rows], np.eye(8)[fold]])).fit()
    assert of("calibration_slope", twice).value == pytest.approx(line.params[0])


def test_slope_over_folds_takes_the_sandwich_variance_where_that_is_larger():
    sample = replace(draw(3), fold=np.arange(120) % 2)
    sample.p[:4], sample.y[:4] = (30, 30, -10, -10), (60, 20, 0, -40)
    design = np.column_stack([sample.p, np.eye(2)[sample.fold]])
    line = sm.OLS(sample.y, design).fit(cov_type="HC3")
    found = of("calibration_slope", sample)
    assert (found.upper - found.lower) / 2 == pytest.approx(1.96 * line.bse[0], rel=0.03)


def test_each_folds_intercept_costs_the_slope_a_patient_and_not_a_row():
    sample = replace(draw(4), patient=np.arange(120) % 12, fold=np.arange(120) % 4)
    folds, centres = (of("calibration_slope", replace(sample, equal_folds=even)) for even in (True, False))
    ratio = (folds.upper - folds.lower) / (centres.upper - centres.lower)
    assert ratio**2 == pytest.approx((1 - 4 / 120) / (1 - 4 / 12))


def test_interval_of_the_mse_by_hand():
    sample = draw(2)
    squares = (sample.y - sample.p) ** 2
    step = np.exp(1.959964 * squares.std() / np.sqrt(120) / squares.mean())
    found = of("mse", sample)
    assert [found.lower, found.upper] == pytest.approx([squares.mean() / step, squares.mean() * step])
