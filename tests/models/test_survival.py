"""Cox models and the estimates without a model. R's values were made from the same synthetic patients."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from foldwise.errors import FitError
from foldwise.models.fitting import fit, fit_path
from foldwise.outcomes.survival import family
from foldwise.outcomes.survival.estimators import aalen_johansen, censoring_weights, kaplan_meier
from foldwise.study import ModelSpec
from tests.models.cohorts import fitted, learner_of, synthetic

COMPETING = synthetic("competing", 120, 3, seed=5)


@pytest.mark.parametrize("unit", [0.1, 1, 100])
def test_cox_with_tied_times(unit):
    cohort = synthetic("survival", 1100)
    cohort.y[:, 0] = np.ceil(cohort.y[:, 0] / unit)
    peer = sm.PHReg(cohort.y[:, 0], cohort.x, cohort.y[:, 1], ties="efron").fit()
    equation = fitted(cohort).equation
    assert_allclose(equation.coefficients[0, 1:], peer.params, atol=1e-7)
    assert_allclose(equation.standard_errors[0, 1:], peer.bse, rtol=1e-6)


def test_the_cox_lasso_is_optimal_for_breslows_likelihood():
    cohort = synthetic("survival", 60, 120)
    beta = fitted(cohort, "lasso", fixed=0.1).model.beta[0, 0, 1:]
    peer = sm.PHReg(cohort.y[:, 0], (cohort.x - cohort.x.mean(0)) / cohort.x.std(0), cohort.y[:, 1])
    pull = peer.score(beta) / 60
    assert np.abs(pull).max() < 0.1005
    assert_allclose(pull[beta != 0], 0.1 * np.sign(beta[beta != 0]), atol=5e-4)


def test_cause_specific_cox_against_riskregression():
    model = fitted(COMPETING)
    coefficients = [
        [0.19514077175, -0.12099179079, 0.04566624052],
        [-0.09724283074, -0.00607756364, 0.04865061143],
    ]
    errors = [[0.03592798014, 0.03250460476, 0.02735631460], [0.03569465904, 0.03238298369, 0.03155541002]]
    risks = [0.33246410318, 0.31908229099, 0.36044879397, 0.83893249564, 0.06278484208, 0.05797862387]
    assert model.equation.outputs == ("event", "other")
    assert_allclose(model.equation.coefficients[:, 1:], coefficients, atol=1e-7)
    assert_allclose(model.equation.standard_errors[:, 1:], errors, rtol=1e-6)
    assert_allclose(model.predict(COMPETING.x[:6]), risks, atol=1e-6)


def test_cluster_robust_errors_against_coxph():
    equation = fitted(replace(COMPETING, patient=np.arange(120) // 3)).equation
    assert_allclose(equation.standard_errors[0, 1:], [0.03521514033, 0.03581147718, 0.02579991366], rtol=1e-6)


def test_merging_event_times_hardly_moves_the_incidence(monkeypatch):
    cohort = synthetic("competing", 8000)
    cohort.y[:, 0] -= np.random.default_rng(0).random(8000) / 10
    merged = fitted(cohort)
    monkeypatch.setattr(family, "MOST_STEPS", 10**6)
    exact = fitted(cohort)
    assert len(merged.equation.times) <= 2000 < len(exact.equation.times)
    assert_allclose(merged.predict(cohort.x[:500]), exact.predict(cohort.x[:500]), atol=5e-4)


def test_the_baseline_is_aalen_johansen_against_survfit():
    assert_allclose(fitted(COMPETING, "baseline").predict(COMPETING.x[:2]), 0.4014522525)
    assert_allclose(kaplan_meier(*COMPETING.y.T).at(1.0), 0.2322698066)


def test_censoring_weights_by_hand():
    time, status = np.array([1.0, 2, 2, 3, 4, 5]), np.array([0.0, 1, 0, 2, 0, 1])
    assert_allclose(censoring_weights(time, status, 4), [0, 6 / 5, 0, 8 / 5, 0, 16 / 5])


@pytest.mark.parametrize("horizon", [0.1, 1.0, 2.05, 99])
def test_weighted_events_add_up_to_the_incidence(horizon):
    time, status = COMPETING.y.T
    weighted = censoring_weights(time, status, horizon) * (status == 1) * (time <= horizon)
    assert weighted.mean() == pytest.approx(aalen_johansen(time, status).at(horizon))


@pytest.mark.parametrize("key", ["cox", "lasso", "tree", "forest"])
def test_risks_allow_for_censoring_and_competition(key):
    cohort = synthetic("competing", 1500)
    cohort = replace(cohort, target=replace(cohort.target, horizon=2.0))
    observed = aalen_johansen(*cohort.y.T).at(2.0)
    assert fitted(cohort, key).predict(cohort.x).mean() == pytest.approx(observed, abs=0.015)


def test_no_events_by_the_horizon():
    with pytest.raises(FitError, match="by the horizon"):
        fitted(replace(COMPETING, target=replace(COMPETING.target, horizon=0.01)))


def test_a_wide_lasso_path_meets_the_conditions_for_an_optimum():
    cohort = synthetic("survival", 80, 600)
    path = fit_path(learner_of(cohort, "lasso"), ModelSpec("lasso"), cohort, 0)
    z, (time, event) = (cohort.x - cohort.x.mean(axis=0)) / cohort.x.std(axis=0), cohort.y.T
    at_risk = time >= time[:, None]
    for penalty, beta in zip(path.grid, path.coefficients(standardised=True)[:, 0, 1:]):
        share = np.exp(z @ beta)
        slope = z.T @ (event - share * ((event / (at_risk @ share)) @ at_risk)) / len(z)
        excess = np.where(beta != 0, np.abs(slope - penalty * np.sign(beta)), np.abs(slope) - penalty)
        assert excess.max() < 0.01 * penalty


@pytest.mark.parametrize("key", ["lasso", "ridge", "flexible"])
def test_each_cause_is_shrunk_as_if_it_were_fitted_alone(key):
    cohort = synthetic("competing", 300)
    rare = (cohort.y[:, 1] == 1) & (np.arange(300) % 3 > 0)
    cohort.y[rare, 1] = 0
    learner, folds = learner_of(cohort, key), np.arange(300) % 5

    def slopes(patients):
        return fit(learner, ModelSpec(key), patients, 1, inner_folds=folds).model.beta[0, :, 1:]

    for cause, together in zip((1, 2), slopes(cohort)):
        alone = replace(cohort, y=np.c_[cohort.y[:, 0], cohort.y[:, 1] == cause])
        np.testing.assert_allclose(together, slopes(alone)[0], atol=2e-3)
