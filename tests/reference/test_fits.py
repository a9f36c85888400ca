"""Unpenalised fits against R's glm, lm, lrm, coxph and multinom."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from foldwise.cohort import Predictor
from tests.models.cohorts import KINDS, cohort_of, fitted, from_formula, learner_of, logged
from tests.shared import assert_matches, r_values, reference_csv

PUBLIC = ("pima", "saheart", "birthwt_low", "birthwt_grams", "prostate", "heart", "ist")
cox_cases = pytest.mark.parametrize("case", ["synthetic/survival", "survival_gbsg"])


def assert_coefficients(equation, table, first=0):
    assert_matches(equation.coefficients[0, first:], table["estimate"], 1e-6)
    assert_matches(equation.standard_errors[0, first:], table["se"], 1e-6)


@pytest.mark.parametrize(
    "case", ["synthetic/fit_binary", "synthetic/fit_continuous", *(f"fit_{name}" for name in PUBLIC)]
)
def test_regression(case):
    inputs, wanted = r_values(case)
    kind = KINDS[inputs["family"]]
    cohort = from_formula(kind, inputs["data"], inputs["formula"], inputs["rows"])
    model = fitted(cohort)
    assert model.warnings == ()
    assert len(cohort) == wanted["summary"]["n"]
    assert_coefficients(model.equation, wanted["coefficients"])
    names = [term.name.replace(" = ", "") for term in model.equation.terms]
    assert names == wanted["coefficients"]["term"][1:]
    samples = {"apparent": cohort}
    if "test" in wanted:
        samples["test"] = from_formula(kind, inputs["test_data"], inputs["formula"], inputs["test_rows"])
    for key, sample in samples.items():
        error = np.mean((sample.y - model.predict(sample.x)) ** 2)
        assert_matches(error, wanted[key]["brier" if kind == "binary" else "mse"], 1e-6)
    if kind == "binary":
        eta = stats.logistic.ppf(model.predict(cohort.x))[None]
        assert_matches(learner_of(cohort).family.deviance(eta, cohort), wanted["summary"]["deviance"], 1e-6)


@pytest.mark.parametrize("case", ["synthetic/splines", "splines_pima", "splines_saheart"])
def test_splines(case):
    inputs, wanted = r_values(case)
    cohort = from_formula("binary", inputs["data"], inputs["formula"])
    knots = {name: int(count) for name, count in re.findall(r"rcs\((\w+), (\d)\)", inputs["formula"])}
    model = fitted(cohort, splines=knots)
    equation = model.equation
    for predictor, places in wanted["knots"].items():
        assert_matches(equation.curves[predictor].knots, places, 1e-9)
    assert_matches(model.recipe.terms.expand(cohort.x[:5].T.copy())[1:].T, wanted["design_first_rows"], 1e-9)
    assert_coefficients(equation, wanted["coefficients"])
    assert_matches(model.predict(cohort.x), wanted["fitted"], 1e-6)
    slopes = equation.coefficients[0, 1:]
    wald = slopes @ np.linalg.solve(equation.covariance[1:, 1:], slopes)
    assert_matches(wald, wanted["wald_tests"]["chi2"][-1], 1e-6)


def test_tables_of_the_elements_of_statistical_learning():
    formulas, tables = r_values("published_esl")
    prostate, heart = tables.values()
    men = from_formula("continuous", "data/prostate.csv", formulas["table_3_3"])
    men = replace(men, x=stats.zscore(men.x, ddof=1))
    train = reference_csv("data/prostate.csv")["train"].to_numpy() == 1
    model = fitted(men.take(train.nonzero()[0]))
    errors = (men.y - model.predict(men.x))[~train] ** 2
    logistic = fitted(from_formula("binary", "data/saheart.csv", formulas["table_4_2"])).equation
    for got, wanted in [
        (model.equation.coefficients[0], prostate["coefficients"]),
        (errors.mean(), prostate["test_error"]),
        (stats.sem(errors), prostate["test_error_se"]),
        (logistic.coefficients[0], heart["coefficients"]),
        (logistic.standard_errors[0], heart["se"]),
    ]:
        assert_matches(got, wanted["printed"], 0.0005)


def test_imputation_is_learnt_from_the_other_centres():
    inputs, wanted = r_values("centres_heart")
    table = reference_csv(inputs["data"])
    names = inputs["formula"].split(" ~ ")[1].split(" + ")
    text = {name: table[name].astype("category").cat for name in table[names].select_dtypes(exclude="number")}
    x = table[names].assign(**{name: each.codes.replace(-1, np.nan) for name, each in text.items()})
    predictors = [Predictor(name, tuple(text[name].categories) if name in text else ()) for name in names]
    cohort = cohort_of("binary", x, table["disease"], predictors)
    for centre, scores in wanted["imputed"]["per_centre"].items():
        out = (table["centre"] == centre).to_numpy()
        risk = fitted(cohort.take((~out).nonzero()[0]), imputation="simple").predict(cohort.x[out])
        assert_matches(np.mean((cohort.y[out] - risk) ** 2), scores["brier"], 1e-6)


@cox_cases
@pytest.mark.parametrize("place", [0, 1])
def test_cox(case, place):
    inputs, wanted = r_values(case)
    horizon = inputs["horizons"][place]
    cohort = from_formula("survival", inputs["data"], inputs["formula"], horizon=horizon)
    model = fitted(cohort, log=logged(inputs["formula"]))
    assert_coefficients(model.equation, wanted["cox_efron"], first=1)
    assert_matches(
        np.exp(model.equation.coefficients[0, 0]), wanted["baseline_cumulative_hazard"][place], 1e-6
    )
    external = from_formula("survival", inputs["test_data"], inputs["formula"])
    assert_matches(model.predict(external.x), reference_csv(inputs["predictions"])[f"risk_{horizon}"], 1e-6)
    eta = model.model.beta[0, :, 1:] @ model.recipe.apply(cohort.x)[1:]
    likelihoods = [-learner_of(cohort).family.deviance(each, cohort) / 2 for each in (0 * eta, eta)]
    assert_matches(likelihoods, list(wanted["log_partial_likelihood"].values()), 1e-9)


@cox_cases
def test_a_vanishing_penalty_gives_the_breslow_fit(case):
    inputs, wanted = r_values(case)
    cohort = from_formula("survival", inputs["data"], inputs["formula"], horizon=inputs["horizons"][1])
    equation = fitted(cohort, "ridge", log=logged(inputs["formula"]), fixed=1e-10).equation
    assert_matches(equation.coefficients[0, 1:], wanted["cox_breslow"]["estimate"], 1e-4)


@pytest.mark.parametrize("horizon", [365, 730])
def test_cause_specific_cox(horizon):
    inputs, wanted = r_values("synthetic/competing")
    model = fitted(from_formula("survival", inputs["data"], inputs["formula"], horizon=horizon))
    assert_matches(model.equation.coefficients[:, 1:], [own["estimate"] for own in wanted["causes"]], 1e-6)
    assert_matches(model.equation.standard_errors[:, 1:], [own["se"] for own in wanted["causes"]], 1e-6)
    external = from_formula("survival", inputs["test_data"], inputs["formula"])
    assert_matches(model.predict(external.x), reference_csv(inputs["predictions"])[f"risk_{horizon}"], 1e-6)


@pytest.mark.parametrize("case", ["synthetic/multiclass", "multiclass_stroke"])
def test_multinomial(case):
    inputs, wanted = r_values(case)
    cohort = from_formula("multiclass", inputs["data"], inputs["formula"], inputs["rows"])
    model = fitted(cohort)
    assert model.equation.outputs == tuple(inputs["classes"])
    assert_matches(model.equation.coefficients[1:], wanted["coefficients"], 1e-6)
    assert_matches(model.equation.standard_errors[1:], wanted["se"], 1e-6)
    eta = np.log(model.predict(cohort.x)).T
    assert_matches(learner_of(cohort).family.deviance(eta, cohort), wanted["deviance"], 1e-6)
    external = from_formula(
        "multiclass", inputs.get("test_data", inputs["data"]), inputs["formula"], inputs["test_rows"]
    )
    assert_matches(model.predict(external.x), reference_csv(inputs["predictions"])[inputs["classes"]], 1e-6)
