"""Filling gaps by regression, and multiple imputation, inside one fit."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from foldwise.models.multiple_imputation import imputations_for
from foldwise.models.regression_imputation import learn_regressions
from tests.models.cohorts import VARIANTS, fitted, synthetic, with_column
from tests.simulations.missing_ratios import SCENARIOS, study


def with_gaps(variant="binary", n=300, **choices):
    """`twin` follows x0, and `high` follows x1."""
    cohort, rng = synthetic(variant, n, 3), np.random.default_rng(1)
    cohort = with_column(cohort, cohort.x[:, 0] + rng.normal(0, 3, n), "twin")
    cohort = with_column(cohort, cohort.x[:, 1] + rng.normal(0, 5, n) > 20, "high", ("no", "yes"))
    cohort.x[: n // 4, 0] = cohort.x[n // 8 : n // 3, 4] = np.nan
    return replace(cohort, **choices)


def test_one_incomplete_predictor_gets_least_squares_however_its_gaps_depend_on_the_others():
    rng = np.random.default_rng(0)
    raw = rng.normal(size=(3, 20_000)) * [[1], [10], [100]] + 50
    raw[0] += 0.1 * raw[1] - 0.005 * raw[2]
    raw[0, raw[1] + rng.normal(0, 10, 20_000) > 55] = np.nan
    known = ~np.isnan(raw[0])
    wanted = np.linalg.lstsq(np.c_[np.ones(known.sum()), raw[1:, known].T], raw[0, known])[0]
    assert_allclose(learn_regressions(raw, {}).coefficients[0, [0, 2, 3]], wanted, rtol=0.015)


def test_the_filling_never_sees_the_outcome():
    cohort = with_gaps()
    first, second = (fitted(replace(cohort, y=y)).recipe.apply(cohort.x) for y in (cohort.y, cohort.y[::-1]))
    assert np.array_equal(first, second)


@pytest.mark.parametrize("missing", ["regression", "multiple"])
def test_a_patient_gets_the_same_prediction_alone_as_among_others(missing):
    cohort = with_gaps(missing=missing, imputations=3)
    model, x = fitted(cohort), np.r_[cohort.x[:60], np.full((1, 5), np.nan)]
    assert model.predict(x).tolist() == [model.predict(row[None])[0] for row in x]


def test_a_category_is_filled_as_it_would_be_if_it_were_written_as_0_and_1():
    named = with_gaps()
    coded = replace(named, predictors=(*named.predictors[:4], replace(named.predictors[4], levels=())))
    for key in ("logistic", "naive-bayes"):
        assert_allclose(fitted(named, key).predict(named.x), fitted(coded, key).predict(coded.x), rtol=1e-8)
    assert_allclose(fitted(named).inference.coefficients, fitted(coded).inference.coefficients, rtol=1e-6)


def test_a_model_needs_no_predictor_that_it_dropped():
    cohort = with_gaps()
    model = fitted(cohort, "lasso", fixed=0.08)
    assert model.kept == ("x0", "x1")
    bare = np.where(np.arange(5) < 2, cohort.x, np.nan)
    assert np.array_equal(model.predict(bare), model.predict(cohort.x))


def test_the_filling_holds_no_value_of_one_patient_nor_average_of_a_few():
    cohort = with_column(with_gaps(), np.arange(300) < 3, "rare", ("no", "yes"))
    cohort = with_column(cohort, np.arange(300) >= 3, "rare reference", ("no", "yes"))
    cohort = with_column(cohort, np.r_[7.5, 8.5, np.full(298, np.nan)], "scarce")
    imputer = fitted(cohort, "ridge", fixed=1).recipe.imputer
    regressions = imputer.regressions
    kept = np.concatenate([imputer.fill, regressions.mean, regressions.low, regressions.high])
    assert not np.isin(kept, [*cohort.x[:, :4].ravel(), 7.5, 8, 8.5]).any()
    assert regressions.low[1] == pytest.approx(np.sort(cohort.x[:, 1])[:5].mean())
    assert regressions.terms.source[-2:].tolist() == [5, 6]
    assert not regressions.covariance[-2:, :-2].any()


@pytest.mark.parametrize("variant", VARIANTS)
def test_without_gaps_the_choice_changes_nothing(variant):
    cohort = synthetic(variant)
    median = fitted(replace(cohort, missing="median"))
    for missing in ("regression", "multiple", "complete"):
        model = fitted(replace(cohort, missing=missing))
        assert np.array_equal(model.predict(cohort.x), median.predict(cohort.x))
        assert np.array_equal(model.inference.covariance, median.equation.covariance)


@pytest.mark.parametrize("variant", VARIANTS)
def test_multiple_imputation_gives_one_equation_and_the_default_reports_the_same(variant):
    cohort = with_gaps(variant, imputations=4)
    default, multiple = fitted(cohort), fitted(replace(cohort, missing="multiple"))
    assert_allclose(multiple.equation.coefficients, multiple.inference.coefficients)
    assert_allclose(default.inference.coefficients, multiple.inference.coefficients)
    assert default.equation.covariance is None and default.inference.imputations == 4
    assert np.corrcoef(default.predict(cohort.x).ravel(), multiple.predict(cohort.x).ravel())[0, 1] > 0.98


@pytest.mark.parametrize("key", ["lasso", "flexible", "knn", "tree", "svm", "lda", "firth"])
def test_other_learners_are_fitted_to_the_imputations(key):
    cohort = with_gaps(imputations=3)
    once, multiple = (
        fitted(replace(cohort, missing=way), key).predict(cohort.x) for way in ("regression", "multiple")
    )
    assert 0.8 < np.corrcoef(once, multiple)[0, 1] < 1 - 1e-9
    assert multiple.mean() == pytest.approx(cohort.y.mean(), abs=0.03)


def test_a_models_own_setting_goes_before_the_studys():
    cohort = with_gaps(missing="multiple")
    for own, way in (("simple", "median"), ("iterative", "regression")):
        wanted = fitted(replace(cohort, missing=way), "ridge").predict(cohort.x)
        assert np.array_equal(fitted(cohort, "ridge", imputation=own).predict(cohort.x), wanted)


@pytest.mark.parametrize(("incomplete", "wanted"), [(1, 10), (61, 31), (200, 100)])
def test_the_number_of_imputations_follows_the_incomplete_rows(incomplete, wanted):
    assert imputations_for(np.arange(200)[:, None] < [incomplete, 1], None) == wanted


@pytest.mark.parametrize("missing", ["regression", "multiple"])
def test_more_predictors_than_patients(missing):
    cohort = replace(synthetic("binary", 40, 300), missing=missing, imputations=2)
    cohort.x[np.random.default_rng(0).random(cohort.x.shape) < 0.02] = np.nan
    assert np.isfinite(fitted(cohort, "ridge").predict(cohort.x)).all()


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_reported_effects_are_those_that_the_whole_data_would_give(scenario):
    whole, gappy = study(replace(SCENARIOS[scenario], patients=12_000), seed=0)
    wanted, pooled = fitted(whole).inference, fitted(replace(gappy, imputations=3)).inference
    assert_allclose(pooled.coefficients[0, 1:], wanted.coefficients[0, 1:], atol=0.07)
    assert pooled.standard_errors[0, 1] > wanted.standard_errors[0, 1]
    median = fitted(replace(gappy, missing="median")).inference
    assert abs(median.coefficients[0, 1] - wanted.coefficients[0, 1]) > 0.1


def test_an_interaction_survives_imputation():
    rng = np.random.default_rng(0)
    x = np.c_[rng.normal(size=6000), rng.random(6000) < 0.5]
    y = x[:, 0] * (2 * x[:, 1] - 1) + rng.normal(size=6000)
    x[::3, 0] = np.nan
    cohort = replace(synthetic("continuous", 6000, 2), x=x, y=y, imputations=3)
    equation = fitted(cohort, interactions=(("x0", "x1"),)).inference
    assert equation.coefficients[0, -1] == pytest.approx(2, abs=0.08)


@pytest.mark.parametrize("variant", VARIANTS)
def test_only_what_was_estimated_varies_between_imputations(variant):
    cohort = synthetic(variant, 160, 3)
    cohort.x[::9, 1] = np.nan
    pooled = fitted(cohort).pooled
    assert pooled.between.trace() < 0.2 * pooled.within.trace()
    slopes = np.arange(len(pooled.within)) % pooled.beta.shape[-1] > 0
    assert np.array_equal(pooled.between.diagonal()[slopes] > 0, pooled.within.diagonal()[slopes] > 0)
