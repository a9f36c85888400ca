"""The verdict, and the differences that it reads."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import norm, pearsonr, rankdata, t

import foldwise
from foldwise.measures.measure import Estimate
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from foldwise.validation.association import association_p
from foldwise.validation.differences import Reading, reading
from foldwise.validation.record import Finding
from foldwise.validation.verdict import verdict
from tests.shared import REFERENCE, needs_reference
from tests.validation.runs import cohort, planned, ran

AUC, BRIER = map(OUTCOMES["binary"].measure, ("auc", "brier"))
WEAK = ModelSpec("logistic", "Weak", ("x5",))


def test_a_difference_is_widened_by_its_own_instability():
    fewer = ModelSpec("logistic", predictors=("x1", "x2", "x3"))
    results = ran(cohort(150), ["logistic", fewer], repeats=3, folds=5)
    full, part = (results.sample(key, "validated") for key in ("logistic", "logistic-2"))
    scores = [(logit(each.p) - logit(each.p).mean()) / logit(each.p).std() for each in (full, part)]
    gap = pd.Series(scores[0] - scores[1])
    instability = 5 * gap.groupby(full.rows).var().mean() / gap.var(ddof=0)
    assert 0 < instability < 2
    first, second = (results.assess(key, "validated", AUC) for key in ("logistic", "logistic-2"))
    error = np.linalg.norm(first.influence - second.influence) * np.sqrt(1 + 1.5 * instability)
    found = results.difference("logistic", "logistic-2", "validated", "auc")
    assert found.upper - found.value == pytest.approx(t.ppf(0.975, results.plan.cohort.y.sum() - 1) * error)


@pytest.mark.parametrize(
    ("measure", "lower", "upper", "wanted"),
    [
        (AUC, 0.004, 0.06, Reading.BETTER),
        (AUC, -0.06, -0.004, Reading.WORSE),
        (AUC, 0.0004, 0.06, Reading.UNCLEAR),  # printed as 0.000
        (AUC, -0.01, 0.015, Reading.SAME),
        (AUC, 0.001, 0.004, Reading.SLIGHTLY_BETTER),
        (BRIER, 0.004, 0.06, Reading.WORSE),
        (BRIER, -0.01, 0.015, Reading.UNCLEAR),
    ],
)
def test_a_reading_agrees_with_the_interval_as_printed(measure, lower, upper, wanted):
    assert reading(Estimate((lower + upper) / 2, lower, upper), measure, Estimate(0.2)) is wanted


def test_a_clear_winner_is_named_and_its_nested_figure_quoted():
    results = ran(cohort(400), [WEAK, "logistic"])
    found = verdict(results)
    assert (found.winner, results.handed_over.key, results.quoted.key) == ("logistic-2", "logistic-2", "best")
    assert found.comparisons == ("Weak does clearly worse than Logistic regression.",)
    assert AUC.text(results.estimate("best", "validated", "auc")) in found.aspects[0].answer


def test_a_picked_model_gets_its_own_verdict_with_the_cautions_that_it_earns():
    results = ran(cohort(400), [WEAK, "logistic"]).picking("logistic")
    found = verdict(results)
    assert AUC.text(results.estimate("logistic", "validated", "auc")) in found.aspects[0].answer
    assert "It is outdone by Logistic regression." in found.cautions
    assert any("picked after seeing" in caution for caution in found.cautions)
    assert verdict(results.picking(None)) is results.record.verdict


def test_nearly_identical_models_have_no_winner():
    assert verdict(ran(cohort(200), ["ridge", "logistic"])).winner is None


def test_noise_is_too_few_to_tell_when_small_and_useless_when_large():
    small, large = (verdict(ran(cohort(patients, "none"))) for patients in (100, 3000))
    assert (small.finding, large.finding) == (Finding.UNCLEAR, Finding.USELESS)
    assert "too few patients to tell" in small.headline
    assert small.aspects[2].answer == large.aspects[2].answer == "Not shown to help"


def test_three_centres_give_no_interval_but_still_show_a_clear_signal():
    results = ran(cohort(300), scheme="groups")
    found, auc = verdict(results), results.estimate("logistic", "validated", "auc")
    assert auc.lower is None
    assert found.headline == "Logistic regression predicts better than chance in these centres."
    assert auc.note in found.cautions


def test_apparent_figures_get_no_verdict():
    found = verdict(ran(cohort(), scheme="apparent"))
    assert (found.finding, found.aspects) == (Finding.NOT_VALIDATED, ())


def test_an_existing_score_has_a_sentence_of_its_own_and_is_never_handed_over():
    patients = cohort(400)
    results = ran(replace(patients, scores={"old": patients.x[:, :4] @ [3, 3, -2, -2]}), [WEAK])
    found = verdict(results)
    assert (results.handed_over.label, found.winner) == ("Weak", "old")
    [sentence] = found.comparisons
    assert AUC.text(results.difference("old", "logistic", "validated", "auc")) in sentence


def test_with_one_predictor_the_test_of_association_is_van_der_waerdens():
    patients = replace(cohort(60, "weak", seed=2), centre=None)
    wanted = pearsonr(norm.ppf(rankdata(patients.x[:, 0]) / 61), patients.y).pvalue
    assert 0.005 < wanted < 0.5
    found = association_p(planned(patients, [ModelSpec("logistic", predictors=("x0",))]))
    assert found == pytest.approx(wanted, rel=0.3)


def test_what_foretells_only_the_competing_event_is_no_association():
    rng = np.random.default_rng(0)
    age = rng.normal(70, 10, 300)
    relapse, death = rng.exponential(20, 300), rng.exponential(10 * np.exp((70 - age) / 10))
    end = np.where(relapse < death, "relapse", "death")
    table = pd.DataFrame({"age": age, "years": np.minimum(relapse, death), "end": end})

    def p(event, other):
        choices = {"time": "years", "horizon": 5, "event": event, "answers": {f"status:{other}": "competing"}}
        study = foldwise.compare(table, "end", models="cox", validation="apparent", jobs=1, **choices)
        return association_p(study.results.plan)

    assert p("death", "relapse") < 0.001
    assert p("relapse", "death") > 0.05


def test_what_only_marks_the_centre_is_no_association():
    patients = cohort(300, "none")
    y = (np.random.default_rng(0).random(300) < 0.15 + 0.3 * patients.centre).astype(float)
    patients = replace(patients, x=patients.x + patients.centre[:, None], y=y)
    assert association_p(planned(replace(patients, centre=None))) < 0.001
    assert association_p(planned(patients)) > 0.05


@needs_reference
@pytest.mark.parametrize("models", [["linear"], ["linear", "ridge", "knn"]])
def test_birth_weight_is_a_clear_signal_whatever_is_ticked(models):
    table = pd.read_csv(REFERENCE / "data" / "birthwt.csv").drop(columns="low")
    found = verdict(foldwise.compare(table, "bwt", models=models, repeats=2).results)
    assert found.finding in (Finding.BEATS_CHANCE, Finding.ASSOCIATED)
    assert "better than chance" in found.headline
