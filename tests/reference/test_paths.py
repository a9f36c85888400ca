"""Penalty paths, their cross-validation and nested cross-validation against glmnet."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest

from foldwise.models.fitting import fit, fit_path
from foldwise.models.learner import Problem
from foldwise.models.penalised import largest_penalty, solve_penalised
from foldwise.models.recipe import RecipeBuilder
from foldwise.study import ModelSpec
from tests.models.cohorts import KINDS, from_formula, learner_of, logged
from tests.shared import assert_matches, r_values, reference_csv

NESTED = [
    *(f"synthetic/glmnet_{name}" for name in ("continuous", "binary", "wide")),
    *(f"glmnet_{name}" for name in ("prostate", "pima", "saheart", "colon_genes")),
]
DATA = [
    *NESTED,
    "synthetic/glmnet_survival",
    "synthetic/glmnet_multiclass",
    "glmnet_rotterdam",
    "glmnet_stroke",
]
every_case = pytest.mark.parametrize(
    ("name", "penalty", "tight"),
    [
        (name, penalty, tight)
        for name in DATA
        for penalty in ("lasso", "elastic_net", "ridge")
        for tight in (0, 1)
    ],
)


@cache
def load(name):
    inputs, results = r_values(name)
    cohort = from_formula(
        KINDS[inputs["family"]], inputs["data"], inputs["formula"], inputs["rows"], horizon=1826
    )
    spec = ModelSpec("", log=logged(inputs["formula"]))
    return cohort, spec, reference_csv(inputs["folds"]), results


def prepare(name, penalty, tight):
    cohort, spec, folds, results = load(name)
    wanted, learner = results[penalty], learner_of(cohort, penalty.replace("_", "-"))
    if tight:
        learner = replace(learner, solve=partial(solve_penalised, wanted["alpha"], tolerance=1e-14))
    return learner, spec, cohort, folds, wanted, 1e-5 if tight else 1e-3


@every_case
def test_path(name, penalty, tight):
    learner, spec, cohort, _, case, tolerance = prepare(name, penalty, tight)
    path, wanted = fit_path(learner, spec, cohort, 0, case["lambda"]), case["path_converged"]
    if cohort.target.kind == "multiclass":
        assert_matches(path.predict(cohort.x[:5]), wanted["probability_first_rows"], tolerance)
        if tight and penalty != "lasso":  # otherwise a shift of all classes is not pinned down
            beta = np.stack(list(wanted["beta"].values()), axis=1) / path.recipe.gain
            assert_matches(path.coefficients(standardised=True)[..., 1:], beta, tolerance)
        return
    beta = path.coefficients()[:, 0]
    rows = len(wanted["link_first_rows"][0])
    terms = path.recipe.terms.expand(cohort.x[:rows].T.copy())
    terms[0] = cohort.target.kind != "survival"
    assert_matches(beta @ terms, wanted["link_first_rows"], tolerance)
    if "beta" in wanted:
        assert_matches(beta[:, 1:] / path.recipe.gain, wanted["beta"] / path.recipe.gain, tolerance)
        assert np.count_nonzero(beta[:, 1:], axis=1).tolist() == wanted["nonzero"]


@every_case
def test_cross_validation(name, penalty, tight):
    learner, spec, cohort, folds, case, tolerance = prepare(name, penalty, tight)
    wanted = case["cv_converged"]
    deviance = 1 if cohort.target.kind in ("continuous", "survival") else 2
    for rule in ("min", "1se"):
        given = {"grid": case["lambda"], "inner_folds": folds["fold"].to_numpy()}
        tuning = fit(learner, replace(spec, rule=rule), cohort, 0, **given).tuning
        assert_matches(deviance * tuning.inner_loss, wanted["cvm"], tolerance)
        assert_matches(deviance * tuning.inner_se, wanted["cvsd"], tolerance)
        assert tuning.value == wanted[f"lambda_{rule}"]


@pytest.mark.parametrize("name", DATA)
def test_largest_penalty(name):
    learner, spec, cohort, _, case, _ = prepare(name, "lasso", False)
    recipe, z = RecipeBuilder(learner.family, spec, cohort).learn(cohort)
    assert_matches(largest_penalty(Problem(learner.family, recipe, z, cohort, 0)), case["lambda_max"], 1e-6)


@pytest.mark.parametrize("rule", ["min", "1se"])
@pytest.mark.parametrize("name", NESTED)
def test_nested_cross_validation(name, rule):
    learner, spec, cohort, folds, case, _ = prepare(name, "lasso", False)
    wanted, predicted = case["nested_cv"][f"lambda_{rule}"], np.empty(len(cohort))
    for outer in range(1, 6):
        held = folds["outer"].to_numpy() == outer
        given = {"grid": case["lambda"], "inner_folds": folds[f"inner_{outer}"][~held].to_numpy(int)}
        model = fit(learner, replace(spec, rule=rule), cohort.take((~held).nonzero()[0]), 0, **given)
        assert model.tuning.value == wanted["chosen"][outer - 1]
        predicted[held] = model.predict(cohort.x[held])
    assert_matches(predicted, wanted["predictions"], 1e-3)
