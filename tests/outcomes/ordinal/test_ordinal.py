from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from scipy.stats import chi2
from statsmodels.miscmodels.ordinal_model import OrderedModel

import foldwise
from foldwise.errors import Unanswered
from foldwise.exhibits import Ink
from foldwise.models.fitting import fit_path
from foldwise.outcomes.assumption import Regression
from foldwise.outcomes.ordinal.learners import LEARNERS
from foldwise.outcomes.ordinal.proportionality import PROPORTIONAL_ODDS
from foldwise.study import ModelSpec
from tests.models.cohorts import cohort_of, fitted, synthetic

QUICK = {"folds": 3, "repeats": 1, "jobs": 1}


def patients(levels, name="result", n=120):
    rng = np.random.default_rng(0)
    age = rng.normal(60, 10, n).round()
    rank = pd.Series(age / 10 + rng.logistic(size=n)).rank(pct=True)
    return pd.DataFrame({"age": age, name: np.array(levels)[(rank * len(levels) - 1e-9).astype(int)]})


def kind_of(table, **choices):
    return foldwise.compare(table, table.columns[1], **QUICK, **choices).results.plan.outcome.key


@pytest.mark.parametrize(
    ("levels", "name"),
    [(["none", "mild", "moderate", "severe"], "pain"), (range(7), "mRS_90d"), (range(1, 9), "GOSE")],
)
def test_an_obvious_scale_is_recognised(levels, name):
    assert kind_of(patients(levels, name), models="lasso") == "ordinal"


@pytest.mark.parametrize("levels", [range(5), ["1_Death", "2_Worse", "3_Better"]])
def test_codes_and_numbered_names_are_asked_about(levels):
    with pytest.raises(Unanswered, match="ordinal"):
        kind_of(patients(levels), models="lasso")


def test_labels_for_its_levels_leave_a_scale_ordered():
    columns = {"mRS": {"level_labels": {"0": "No symptoms", "3": "Dead"}}}
    found = foldwise.compare(patients(range(4), "mRS"), "mRS", models="lasso", columns=columns, **QUICK)
    target = found.results.plan.cohort.target
    assert (target.kind, target.classes) == ("ordinal", ("No symptoms", "1", "2", "Dead"))


def test_naming_a_model_that_only_one_kind_has_settles_the_kind():
    assert kind_of(patients(range(5)), models="ordinal") == "ordinal"
    assert kind_of(patients(["1_Dead", *["2_Ill"] * 15, *["3_Well"] * 15]), models="ordinal") == "ordinal"
    assert kind_of(patients(range(5)), models="linear") == "continuous"
    assert kind_of(patients(["mild", "moderate", "severe"]), models="logistic") == "multiclass"


@pytest.mark.parametrize("rare", [0, 2, 4])
def test_a_level_with_one_patient_is_fine(rare):
    table = patients([level for level in range(5) if level != rare])
    table.loc[0, "result"] = rare
    comparison = foldwise.compare(table, "result", kind="ordinal", models=["ordinal", "tree"], **QUICK)
    assert comparison.estimate("ordinal", "c_index").lower > 0.5
    risks = comparison.predict(table).iloc[:, :5].to_numpy()
    np.testing.assert_allclose(risks.sum(axis=1), 1)
    assert risks[:, rare].mean() == pytest.approx(1 / len(table), rel=0.2)


@pytest.mark.parametrize("absent", [0, 1, 3])
def test_a_level_that_training_lacks_leaves_the_other_risks_as_they_are(absent):
    cohort = synthetic("ordinal")
    place = np.minimum(cohort.y, 2)
    three = fitted(cohort_of("ordinal", cohort.x, place, classes=("a", "b", "c"))).predict(cohort.x)
    four = fitted(cohort_of("ordinal", cohort.x, place + (place >= absent))).predict(cohort.x)
    np.testing.assert_allclose(np.delete(four, absent, axis=1), three, atol=1e-3)


def test_the_lasso_meets_the_conditions_for_an_optimum():
    cohort, penalty = synthetic("ordinal", p=6), 0.03
    path = fit_path(LEARNERS["lasso"], ModelSpec("lasso"), cohort, 0, np.array([0.2, penalty]))
    z, beta, level = path.recipe.apply(cohort.x), path.model.beta[1, 0], cohort.y.astype(int)

    def log_likelihood(beta):
        cuts = np.r_[np.inf, path.model.shifts[1], -np.inf]
        return np.log(expit(beta @ z + cuts[level]) - expit(beta @ z + cuts[level + 1])).mean()

    pull = np.array([log_likelihood(beta + h) - log_likelihood(beta - h) for h in 1e-6 * np.eye(7)]) / 2e-6
    kept = beta[1:] != 0
    assert 0 < kept.sum() < 6
    np.testing.assert_allclose(pull[1:][kept], penalty * np.sign(beta[1:][kept]), atol=1e-4)
    assert np.all(np.abs(pull[1:][~kept]) < penalty)


def brant_rows(cohort):
    model = Regression("", Ink(0), fitted(cohort), cohort)
    return {row[0]: row for row in PROPORTIONAL_ODDS.draw(model, {"term": ""}).exhibits[1].rows}


def test_brant_against_statsmodels():
    cohort = synthetic("ordinal", 300, 2)
    cohort = replace(cohort, y=np.array([0.0, 1, 1, 2])[cohort.y.astype(int)])
    cohort = replace(cohort, target=replace(cohort.target, classes=("a", "b", "c")))
    x = sm.add_constant((cohort.x - 20) / 5)
    risks = OrderedModel(cohort.y, x[:, 1:], distr="logit").fit(method="newton", disp=0).predict()
    low, high = 1 - risks[:, 0], risks[:, 2]
    first, second = (
        sm.WLS(((cohort.y >= cut) - p) / (p * (1 - p)), x, p * (1 - p)).fit()
        for cut, p in ((1, low), (2, high))
    )
    between = first.normalized_cov_params @ (x.T * high * (1 - low)) @ x @ second.normalized_cov_params
    covariance = (first.normalized_cov_params + second.normalized_cov_params - between - between.T)[1:, 1:]
    gap = (first.params - second.params)[1:]
    wanted = gap @ np.linalg.solve(covariance, gap)
    found = [cell.value for cell in brant_rows(cohort)["All together"][1:]]
    assert found == pytest.approx([wanted, 2, chi2.sf(wanted, 2)], rel=1e-4)


def test_true_models_are_seldom_rejected_where_patients_are_few():
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(100):
        x = rng.random((110, 6)) < 0.2
        y = np.searchsorted([-1.2, 0, 1.2], x @ [1.5, -1, 0.5, 0, 0, 0] + rng.logistic(size=110))
        rejected += brant_rows(cohort_of("ordinal", x, y))["All together"][3].value < 0.05
    assert rejected <= 11  # 5 are expected, with an SD of 2.2


def test_the_check_names_a_predictor_that_acts_on_one_cut_alone():
    table, rng = patients(range(3), n=900), np.random.default_rng(1)
    table["marker"] = rng.normal(size=900) + 1.2 * np.array([0, 1, 0])[table.result]
    comparison = foldwise.compare(table, "result", kind="ordinal", models="ordinal", **QUICK)
    assert "odds ratio of marker differs" in comparison.view("proportional-odds").finding


def test_worse_means_lower_where_the_first_level_is_death():
    table = patients(["1_Death", "2_Ill", "3_Well"])
    comparison = foldwise.compare(table, "result", kind="ordinal", models="ordinal", **QUICK)
    rows = comparison.view("calibration-detail").exhibits[-1].rows
    assert [(row[0], row[1].value) for row in rows] == [
        ("result 1_Death to 2_Ill", 80),
        ("result 1_Death", 40),
    ]
