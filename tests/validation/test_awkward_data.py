"""Data on which the obvious method gives a plausible, wrong figure or sentence."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import foldwise
from foldwise.errors import InputError
from foldwise.measures.sample import Sample
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from foldwise.validation.splits import SplitRole
from foldwise.validation.verdict import verdict
from tests.validation.runs import cohort, planned, ran


@pytest.mark.parametrize("kind", ["binary", "survival"])
def test_ranks_within_folds_skip_pairs_of_one_patients_rows(kind):
    visits = cohort(12, kind=kind, rows_each=5)
    y = np.random.default_rng(0).permutation(visits.y)
    sample = replace(
        Sample.of(visits.target, y, expit(visits.x[:, 0]).round(1)),
        patient=visits.patient,
        fold=visits.patient % 2,
    )

    def outranks(i, j):
        return y[i] > y[j] if kind == "binary" else y[i, 1] == 1 and y[i, 0] < y[j, 0]

    wins = [
        [
            (np.sign(sample.p[i] - sample.p[j]) + 1) / 2
            for i, j in product(rows, rows)
            if outranks(i, j) and i // 5 != j // 5
        ]
        for rows in (np.flatnonzero(sample.fold == fold) for fold in (0, 1))
    ]
    wanted = np.mean([np.mean(fold) for fold in wins]) if kind == "binary" else np.mean(np.concatenate(wins))
    assert OUTCOMES[kind].lead.score(sample).value == pytest.approx(wanted)


def test_tiny_given_folds_count_for_little():
    patients = replace(
        cohort(400), fold=np.where(np.arange(400) < 12, 2 + np.arange(400) % 3, np.arange(400) % 2)
    )
    results = ran(patients)
    pooled = results.sample("logistic", "pooled")
    assert results.estimate("logistic", "validated", "auc").value == pytest.approx(
        roc_auc_score(pooled.y, pooled.p), abs=0.01
    )


def test_leave_one_out_does_not_turn_an_empty_model_upside_down():
    patients = cohort(60, "none")
    comparison = foldwise.Comparison(ran(patients, [ModelSpec("lasso", fixed=10)], "loo"))
    found = comparison.at_threshold("lasso", patients.y.mean())
    assert found["sensitivity"].value + found["specificity"].value == pytest.approx(1)
    assert comparison.estimate("lasso", "ici").value is None


def test_the_bootstrap_compares_and_draws_like_with_like():
    comparison = foldwise.Comparison(ran(cohort(200), ["logistic", "knn"], "bootstrap"))
    out_of_bag = [comparison.estimate(model, "auc", "out_of_bag").value for model in ("logistic", "knn")]
    assert comparison.difference("logistic", "knn", "auc").value == pytest.approx(
        out_of_bag[0] - out_of_bag[1]
    )
    curve = comparison.view("roc").exhibits[0].marks[1]
    assert curve.label == f"Logistic regression ({np.trapezoid(curve.y, curve.x):.3f})"


def test_hosmer_lemeshow_is_the_median_of_the_repeats():
    results = ran(cohort(200, "weak"), repeats=3)
    sample, test = results.sample("logistic", "validated"), results.plan.outcome.measure("hosmer_lemeshow_p")
    each = [
        test.score(Sample.of(sample.target, y, p)).value
        for y, p in zip(sample.y.reshape(3, -1), sample.p.reshape(3, -1))
    ]
    assert results.estimate("logistic", "validated", test).value == pytest.approx(np.median(each))


def test_a_score_on_another_scale_is_refused():
    patients, others, number = cohort(), cohort(seed=1), cohort(kind="continuous")
    risks, percentages = {"s": expit(patients.x[:, 0])}, {"s": 100 * expit(others.x[:, 0])}
    with pytest.raises(InputError, match="another scale in the external file"):
        planned(replace(patients, scores=risks), external=replace(others, scores=percentages))
    with pytest.raises(InputError, match="cannot be a prediction in the same units"):
        planned(replace(number, scores={"s": 100 + 40 * number.y}), ["linear"])


def test_copies_of_rows_do_not_narrow_a_sensitivity_of_one():
    patients = replace(cohort(), scores={"s": np.full(90, 0.4)})
    copied = replace(patients.take(np.repeat(np.arange(90), 10)), scores={"s": np.full(900, 0.4)})
    once, often = (foldwise.Comparison(ran(each, [])).at_threshold("s", 0.1) for each in (patients, copied))
    assert often["sensitivity"] == once["sensitivity"]


def test_the_verdict_leads_with_a_failure_in_the_external_file():
    found = verdict(ran(cohort(200), external=cohort(200, "none", seed=3)))
    assert (found.tone, "not clearly in the external file" in found.headline) == ("warning", True)


def test_the_verdict_tells_of_centres_whose_risks_are_off():
    patients = cohort(900)
    shifted = np.random.default_rng(0).random(900) < expit(patients.x[:, 0] + 1.5 * (patients.centre - 1))
    assert (
        "of the 3 centres" in verdict(ran(replace(patients, y=shifted.astype(float)), scheme="groups")).text
    )


def test_a_test_set_without_events_is_refused_and_a_small_one_is_called_rough():
    with pytest.raises(InputError, match="too few patients or events to measure"):
        planned(replace(cohort(), y=(np.arange(90) < 30).astype(float)), scheme="temporal")
    assert "rough" in planned(cohort(), scheme="split").notices[0].text


def test_the_learning_curve_keeps_off_the_test_set():
    plan = planned(cohort(200), scheme="split", learning_curve=True)
    used = [np.append(split.train, split.test) for split in plan.splits if split.role is SplitRole.LEARNING]
    assert not np.isin(plan.design.splits[1].test, np.concatenate(used)).any()


def test_a_rare_event_gets_thresholds_to_match():
    patients = cohort(300)
    comparison = foldwise.Comparison(
        ran(replace(patients, target=replace(patients.target, prevalence=0.003)))
    )
    assert "beats both" in comparison.view("decision-curve").finding
    assert "of 1,000 patients" in comparison.view("threshold").finding
