"""Plain and penalised regression against statsmodels and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.preprocessing import scale

from foldwise.errors import FitError
from foldwise.models.fitting import fit_path
from foldwise.study import ModelSpec
from tests.models.cohorts import VARIANTS, cohort_of, fitted, learner_of, synthetic, with_column

PEERS = {"binary": sm.Logit, "continuous": sm.OLS, "multiclass": sm.MNLogit}


@pytest.mark.parametrize("visits", [1, 4])
@pytest.mark.parametrize("variant", PEERS)
def test_coefficients_and_standard_errors(variant, visits):
    cohort = replace(synthetic(variant, 1200), patient=np.arange(1200) // visits)
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": cohort.patient, "use_correction": False}}
    peer = PEERS[variant](cohort.y, sm.add_constant(cohort.x)).fit(disp=0, **robust if visits > 1 else {})
    equation, first = fitted(cohort).equation, int(variant == "multiclass")
    assert_allclose(equation.coefficients[first:].squeeze(), peer.params.T, atol=1e-6)
    assert_allclose(equation.standard_errors[first:].squeeze(), peer.bse.T, rtol=1e-6)
    assert equation.clustered == (visits > 1)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("key", ["linear", "elastic-net", "boosting"])
def test_units_do_not_matter(key, unit):
    cohort = synthetic("continuous", 60)
    scaled = replace(cohort, x=cohort.x * unit, y=cohort.y * unit)
    got = fitted(scaled, key, recalibrate=True).predict(scaled.x) / unit
    assert_allclose(
        got, fitted(cohort, key, recalibrate=True).predict(cohort.x), rtol=1e-2 if key == "boosting" else 1e-6
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_redundant_predictor_is_left_out_and_named(variant):
    cohort = synthetic(variant)
    longer = with_column(cohort, cohort.x[:, 0] - 2 * cohort.x[:, 1], "score")
    model = fitted(longer)
    assert model.warnings == ("“score” follows exactly from other predictors, so it was left out.",)
    assert_allclose(model.predict(longer.x), fitted(cohort).predict(cohort.x), rtol=1e-6)
    assert_allclose(model.equation.standard_errors, fitted(cohort).equation.standard_errors, rtol=1e-6)


@pytest.mark.parametrize("n", [100, 20_000])
@pytest.mark.parametrize("variant", ["binary", "multiclass", "survival"])
def test_a_rare_category_without_events_is_separation(variant, n):
    cohort = synthetic(variant, n)
    spared = (cohort.y[:, 1] == 0) & (cohort.y[:, 0] > 0.5) if variant == "survival" else cohort.y == 0
    rare = spared & (spared.cumsum() <= 2)
    marked = with_column(cohort, rare, "rare", ("no", "yes"))
    model, others = fitted(marked), cohort.take((~rare).nonzero()[0])
    assert "separation" in model.warnings[0]
    assert model.equation.standard_errors is None
    assert_allclose(model.predict(marked.x[~rare]), fitted(others).predict(others.x), atol=0.01)


def test_an_extreme_patient_is_not_separation():
    cohort = synthetic("binary", 300)
    cohort.x[cohort.y.argmax(), 0] = 2000
    model = fitted(cohort)
    assert model.warnings == ()
    rest = cohort.take(np.delete(np.arange(300), cohort.y.argmax()))
    assert_allclose(model.equation.coefficients, fitted(rest).equation.coefficients, rtol=1e-5)


def test_too_many_coefficients_are_refused_even_if_rows_repeat():
    cohort = synthetic("continuous", 20, 25).take(np.arange(60) % 20)
    with pytest.raises(FitError, match="cannot estimate 25 coefficients from 20 rows"):
        fitted(cohort)


def test_a_model_too_large_for_the_inner_folds_is_never_the_best():
    assert fitted(synthetic("continuous", 20, 17), inner_loss=True).inner_loss == np.inf


def test_firth_adds_a_half_to_each_cell_of_a_table():
    exposed, y = np.repeat([0, 0, 1], [12, 5, 6]), np.repeat([0, 1, 1], [12, 5, 6])
    coefficients = fitted(cohort_of("binary", exposed, y), "firth").equation.coefficients[0]
    assert_allclose(coefficients, [np.log(5.5 / 12.5), np.log(6.5 / 0.5 * 12.5 / 5.5)], rtol=1e-6)


def test_firth_maximises_the_penalised_likelihood():
    cohort = synthetic("binary", 40, 3, signal=3)
    design = sm.add_constant(scale(cohort.x))
    peer = sm.Logit(cohort.y, design)
    best = minimize(lambda b: -peer.loglike(b) - np.linalg.slogdet(-peer.hessian(b))[1] / 2, np.zeros(4))
    assert_allclose(fitted(cohort, "firth").predict(cohort.x), expit(design @ best.x), atol=1e-5)


@pytest.mark.parametrize(("n", "p"), [(200, 10), (300, 130), (40, 150)])
@pytest.mark.parametrize(("key", "alpha"), [("lasso", 1), ("elastic-net", 0.5), ("ridge", 0)])
def test_gaussian_penalties(key, alpha, n, p):
    cohort = synthetic("continuous", n, p)
    l1, l2 = 0.5 * alpha, 0.5 * (1 - alpha) / cohort.y.std()
    peer = ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), tol=1e-12, max_iter=10**5).fit(
        scale(cohort.x), cohort.y
    )
    assert_allclose(
        fitted(cohort, key, fixed=0.5).predict(cohort.x), peer.predict(scale(cohort.x)), rtol=1e-4
    )


@pytest.mark.parametrize(("n", "p"), [(200, 10), (40, 110)])
@pytest.mark.parametrize("variant", ["binary", "multiclass"])
@pytest.mark.parametrize(("key", "alpha"), [("lasso", 1), ("elastic-net", 0.5), ("ridge", 0)])
def test_logistic_penalties(variant, key, alpha, n, p):
    cohort = synthetic(variant, n, p)
    peer = LogisticRegression(
        C=1 / (n * 0.04), l1_ratio=alpha, solver="saga", tol=1e-7, max_iter=10**5, random_state=0
    )
    wanted = peer.fit(scale(cohort.x), cohort.y).predict_proba(scale(cohort.x))
    got = fitted(cohort, key, fixed=0.04).predict(cohort.x)
    assert_allclose(got, wanted if variant == "multiclass" else wanted[:, 1], atol=5e-4)


@pytest.mark.parametrize("variant", ["binary", "continuous", "multiclass"])
@pytest.mark.parametrize("seed", range(3))
def test_every_point_of_a_wide_lasso_path_is_optimal(variant, seed):
    cohort = synthetic(variant, 50, 400, seed)
    cohort.x[:] += 2 * seed * cohort.x[:, -1:]
    learner = learner_of(cohort, "lasso")
    path = fit_path(learner, ModelSpec("lasso"), cohort, 0)
    residuals = learner.family.labels(cohort) - path.predict(cohort.x).reshape(30, 50, -1).transpose(0, 2, 1)
    pull = residuals @ scale(cohort.x) / 50 / path.grid[:, None, None]
    beta = path.coefficients()[..., 1:]
    assert not beta[0].any() and beta[1].any()
    assert np.abs(pull).max() < 1.01
    assert_allclose(pull[beta != 0], np.sign(beta[beta != 0]), atol=0.01)


@pytest.mark.parametrize("key", ["baseline", "logistic", "lasso", "forest"])
def test_the_true_prevalence_shifts_every_log_odds(key):
    cohort = synthetic("binary", 100)
    sampled = replace(cohort, target=replace(cohort.target, prevalence=0.02))
    shifted, plain = fitted(sampled, key), fitted(cohort, key)
    shift = logit(shifted.predict(cohort.x)) - logit(plain.predict(cohort.x))
    assert_allclose(shift, logit(0.02) - logit(cohort.y.mean()))
    assert (shifted.equation is None) == (key == "forest")
