"""Nothing about a test patient reaches the model that predicts them."""

from dataclasses import replace

import numpy as np
import pytest

from foldwise.study import ModelSpec
from foldwise.validation.schemes import SCHEMES
from foldwise.validation.splits import SplitRole
from tests.validation.runs import cohort, planned, ran

VALIDATING = [key for key in SCHEMES if key != "apparent"]
ONE_NEIGHBOUR = ModelSpec("knn", fixed=1)
MODELS = (
    ModelSpec("logistic", screen=3, recalibrate=True, imputation="iterative"),
    *map(ModelSpec, ("lasso", "ridge", "elastic-net", "knn", "forest", "boosting")),
)


def first_fold(results):
    return {key: evidence.folds(SplitRole.TEST)[0].held_out for key, evidence in results.evidence.items()}


def test_changing_a_folds_outcomes_or_its_other_patients_leaves_its_predictions_identical():
    patients = replace(cohort(), fold=np.arange(90) % 2)
    patients.x[::7, 1] = np.nan
    tested, x = patients.fold == 0, patients.x.copy()
    x[2::2] = x[2::2] * 50 + 9
    before = first_fold(ran(patients, MODELS))
    other_outcomes = first_fold(
        ran(replace(patients, y=np.where(tested, 1 - patients.y, patients.y)), MODELS)
    )
    other_patients = first_fold(ran(replace(patients, x=x), MODELS))
    assert len(before) == len(MODELS) + 2
    for model, predicted in before.items():
        assert np.array_equal(other_outcomes[model], predicted), model
        assert other_patients[model][0] == predicted[0], model


@pytest.mark.parametrize("scheme", VALIDATING)
def test_a_patient_is_never_on_both_sides(scheme):
    patients = cohort(rows_each=3)
    patients = replace(patients, centre=np.where(np.arange(270) == 0, 1, patients.centre))  # one has moved
    for split in planned(patients, scheme=scheme, learning_curve=True).splits:
        trained = patients.patient[split.training(270)]
        assert len(trained) and not np.isin(patients.patient[split.test], trained).any()


def test_every_model_averages_chance_on_wide_noise():
    models = (ModelSpec("logistic", screen=4), "lasso", "ridge", "elastic-net", "knn", "forest", "boosting")
    runs = [ran(cohort(60, "none", seed, predictors=120), models, folds=3, jobs=2) for seed in range(12)]
    for model in runs[0].plan.models:
        aucs = [results.estimate(model.key, "validated", "auc").value for results in runs]
        assert np.mean(aucs) == pytest.approx(0.5, abs=0.07), model.key  # 3 standard errors
    assert np.mean([results.estimate("logistic", "apparent", "auc").value for results in runs]) > 0.75


@pytest.mark.parametrize("scheme", ["bootstrap", "632", "632plus"])
def test_the_bootstrap_is_not_fooled_by_a_model_that_memorises(scheme):
    runs = [ran(cohort(100, "none", seed, predictors=10), [ONE_NEIGHBOUR], scheme) for seed in range(15)]
    assert np.mean([results.estimate("knn", "validated", "auc").value for results in runs]) < 0.53
    assert np.mean([results.estimate("knn", "optimism_corrected", "auc").value for results in runs]) > 0.75
    assert "memorise" in runs[0].estimate("knn", "validated", "auc").note


def test_leave_one_out_leaves_the_baseline_at_chance():
    results = ran(cohort(50), scheme="loo")
    assert results.estimate("baseline", "validated", "auc").value == 0.5
    assert results.estimate("baseline", "pooled", "auc").value == pytest.approx(0)


def test_one_worker_and_two_give_the_same_digits():
    one, two = (ran(cohort(), MODELS, folds=3, learning_curve=True, jobs=jobs) for jobs in (1, 2))
    assert [(f.model, f.split, f.held_out.tobytes()) for f in one.folds] == [
        (f.model, f.split, f.held_out.tobytes()) for f in two.folds
    ]
    assert one.estimate("best", "validated", "auc") == two.estimate("best", "validated", "auc")
