"""A published model: typed in, validated and updated."""

import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import foldwise
from foldwise import ModelSpec
from foldwise.choices import DataChoices
from foldwise.cli import main
from foldwise.data import table_from_frame
from foldwise.formulas.published import (
    Form,
    Published,
    Start,
    completed_term,
    doubt_about,
    guess_form,
    guess_term,
    read_lines,
)
from foldwise.models.links import LINKS
from foldwise.outcomes import OUTCOMES
from foldwise.study import Study
from foldwise.validation.planning import plan_from
from foldwise.validation.published import with_published
from foldwise.views.runs import side_by_side
from tests.shared import assert_matches, r_values, reference_csv, reference_path

DATA = "synthetic/data/external.csv"
TERMS = (("age - 60", 0.08), ('stage == "III"', 1.1), ('sex == "M"', 0.6))
CASES = {
    "binary": (
        {"outcome": "died"},
        Published(link="logit", form=Form.COEFFICIENTS, terms=TERMS, start_value=-2),
    ),
    "survival": (
        {"outcome": "status", "time": "days", "horizon": 730},
        Published(link="cloglog", form=Form.COEFFICIENTS, terms=TERMS, start=Start.SURVIVAL, start_value=0.9),
    ),
}
BOTH = [ModelSpec("update", score="old", how=how) for how in ("intercept", "slope")]


def updated(case="binary", table=None, models=BOTH, formula=None, **choices):
    outcome, published = CASES[case]
    usual = {"predictors": ["age", "sbp"], "folds": 3, "repeats": 1, "jobs": 1} | outcome
    table = reference_csv(DATA) if table is None else table
    return foldwise.compare(
        table, models=models, compute={"old": formula or published.formula}, **usual | choices
    )


def by_hand(table):
    return 0.08 * (table.age - 60) + 1.1 * (table.stage == "III") + 0.6 * (table.sex == "M")


@pytest.mark.parametrize("kind", CASES)
def test_updates_agree_with_r_and_predict_from_the_published_models_inputs(kind, tmp_path):
    found, wanted = updated(kind), r_values("synthetic/updating")[1][kind]
    for key, how in (("update", "intercept"), ("update-2", "slope")):
        found.model(key).save(tmp_path / f"{key}.foldwise-model")
        model = foldwise.open_model(tmp_path / f"{key}.foldwise-model")
        assert_matches(
            model.predict(reference_csv(DATA)[["age", "stage", "sex"]]).iloc[:, 0], wanted[how], 1e-6
        )
    before, intercept, slope = found.view("published-model").exhibits[0].rows
    assert before[2].value > 1.5 and intercept[2].value == pytest.approx(1, abs=0.15)
    constant, age, *_ = found.view("published-model").exhibits[1].rows
    assert [cell.value for cell in age[1:3]] == pytest.approx([0.08, 0.08]) and age[0] == "age"
    equation = {term: cells[-1].value for term, *cells in found.view("published-model").exhibits[1].rows}
    table = reference_csv(DATA)
    score = equation.pop(constant[0]) + sum(value * table.eval(term) for term, value in equation.items())
    assert_allclose(LINKS[CASES[kind][1].link].prediction(score.to_numpy()), wanted["slope"], atol=1e-6)
    assert "too low on the whole" in found.view("published-model").finding
    found.save(tmp_path / "study.foldwise")
    assert (
        foldwise.open_study(tmp_path / "study.foldwise").view("published-model").exhibits[0].rows[2] == slope
    )


def test_with_a_competing_event_a_new_intercept_gives_the_observed_incidence(tmp_path):
    found = updated(
        "survival", outcome="first_event", time="first_days", event=["1"], answers={"status:2": "competing"}
    )
    assert found.estimate("update", "oe_ratio", "apparent").value == pytest.approx(1)
    assert len(found.view("published-model").exhibits[0].rows) == 3
    found.report(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Updated intercept: shifted so that the mean risk equalled" in text
    assert "Updated intercept and slope: Cox regression" in text


def test_an_amount_is_shifted_by_its_mean_error():
    table, found = reference_csv(DATA), updated(outcome="walk", formula="600 - 2 * age")
    shift = (table.walk - (600 - 2 * table.age)).mean()
    assert_allclose(found.predict(table, "update").iloc[:, 0], 600 - 2 * table.age + shift)
    assert found.view("published-model").exhibits[1].rows[0][2].value == pytest.approx(600 + shift)


ORDERED, ORDERED_TERMS = "synthetic/data/ordered_external.csv", (("age - 60", 0.02), ('stage == "b"', 0.5))


def test_a_count_is_updated_as_by_poisson_and_negative_binomial_regression():
    table, wanted = reference_csv(ORDERED), r_values("synthetic/updating")[1]["count"]
    published = Published(
        link="log", form=Form.COEFFICIENTS, terms=ORDERED_TERMS, start=Start.RATE, start_value=0.8
    )
    choices = {"outcome": "visits", "kind": "count", "time": "years", "predictors": ["age"]}
    found = updated(table=table, formula=published.formula, **choices)
    for key, how in (("update", "intercept"), ("update-2", "slope")):
        assert_allclose(found.predict(table, key).iloc[:, 0], wanted[how], rtol=1e-5)
    constant = found.view("published-model").exhibits[1].rows[0]
    assert constant[1].value == pytest.approx(math.log(0.8) - 0.02 * 60)


def test_ordered_levels_get_new_thresholds_and_a_slope():
    table, published = (
        reference_csv(ORDERED),
        Published(link="cumulative", form=Form.POINTS, terms=ORDERED_TERMS),
    )
    choices = {"outcome": "grade", "kind": "ordinal", "predictors": ["age"]}
    found = updated(table=table, models=BOTH[1:], formula=published.formula, **choices)
    wanted = r_values("synthetic/updating")[1]["ordinal"]["slope"]
    assert_allclose(found.predict(table, "update").iloc[:, 0], wanted, atol=1e-5)
    assert found.view("published-model").exhibits[1].rows[-1][0] == "Threshold of 6"


def test_what_has_no_meaning_is_refused_with_a_reason():
    with pytest.raises(foldwise.InputError, match="one class as the event"):
        updated(outcome="discharge")
    with pytest.raises(foldwise.InputError, match="Give the intercept"):
        _ = Published(link="log", form=Form.RATIOS, terms=TERMS).formula


def test_a_sum_without_an_intercept_is_no_risk_though_it_lies_between_0_and_1():
    table = foldwise.read_table(reference_path(DATA))
    published = Published(link="logit", form=Form.COEFFICIENTS, terms=(("age", 0.004), TERMS[2]))
    study = Study(DataChoices(outcome="died", predictors=("age", "sex")))
    plan = plan_from(table, with_published(study, OUTCOMES["binary"], published, table.columns))
    assert 0 < plan.cohort.scores["Published model"].min() < plan.cohort.scores["Published model"].max() < 1
    assert plan.model("Published model").is_marker
    assert plan.model("update").spec.predictors == ("value of Published model",)


def test_rows_that_lack_an_input_are_counted_in_the_answer_and_the_paper():
    table = reference_csv(DATA)
    table.loc[:6, "stage"] = None
    panel = updated(table=table).view("published-model")
    assert "for 7 rows with gaps" in panel.finding and "for 7 rows with gaps" in panel.passage.results[1]


def test_other_models_are_not_given_the_score():
    alone, beside = updated(models=["logistic"]), updated(models=["logistic", *BOTH])
    assert alone.estimate("logistic", "auc") == beside.estimate("logistic", "auc")


def test_points_are_given_a_slope_but_have_no_intercept_to_move():
    points = Published(
        link="logit", form=Form.POINTS, terms=(("age >= 65", 2), ('stage == "III"', 1))
    ).formula
    found = updated(models=BOTH[1:], formula=points)
    assert found.estimate("update", "calibration_slope", "apparent").value == pytest.approx(1)
    assert "only its ranking" in found.view("published-model").finding
    with pytest.raises(foldwise.InputError, match="no intercept"):
        updated(formula=points)


@pytest.mark.parametrize(
    ("name", "written", "understood"),
    [
        ("risk_pct", "{:.0f}", True),
        ("Predicted risk", "{:.1f}", True),
        ("euroscore", "{:.1f}%", True),
        ("LVEF (%)", "{:.1f}", False),
        ("risk score", "{:.1f}", False),
    ],
)
def test_percentages(name, written, understood):
    table = reference_csv(DATA)
    table[name] = (100 * stats.logistic.cdf(by_hand(table) - 1)).round(0 if "0f" in written else 1)
    wanted = np.mean((table[name] / 100 - table.died) ** 2)
    table[name] = table[name].map(written.format)
    found = foldwise.score(table, "died", [name]).estimate(name, "brier").value
    assert found == (pytest.approx(wanted) if understood else None)
    said = foldwise.score(table, "died", [name], answers={f"percent:{name}": "percent"})
    assert said.estimate(name, "brier").value == pytest.approx(wanted)


def test_percentages_are_updated_like_risks():
    table, risks = reference_csv(DATA), updated()
    formula = f"100 * {CASES['binary'][1].formula}"
    percentages = updated(formula=formula, scores=["old"], answers={"percent:old": "percent"})
    assert_allclose(
        percentages.predict(table, "update").iloc[:, 0], risks.predict(table, "update").iloc[:, 0]
    )


def test_the_command_line(capsys):
    options = ["--outcome", "died", "--predictors", "age", "--compute", f"old = {CASES['binary'][1].formula}"]
    options += ["--models", "update:score=old:how=intercept", "--folds", "3", "--repeats", "1", "--json"]
    assert not main(["compare", str(reference_path(DATA)), *options])
    models = json.loads(capsys.readouterr().out)["models"]
    assert (
        models["update"]["validated"]["brier"]["estimate"] < models["old"]["validated"]["brier"]["estimate"]
    )


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (ModelSpec("update"), "score=COLUMN"),
        (ModelSpec("update", score="absent"), "no column"),
        (ModelSpec("lasso", score="old"), "no other setting"),
    ],
)
def test_refusals(spec, message):
    with pytest.raises(foldwise.InputError, match=message):
        updated(models=[spec])


@pytest.mark.parametrize(
    ("published", "wanted"),
    [
        (
            {"link": "logit", "form": Form.RATIOS, "start": Start.RISK, "start_value": 0.2},
            lambda x: 1 / (1 + 4 / 1.5**x),
        ),
        (
            {
                "link": "cloglog",
                "form": Form.COEFFICIENTS,
                "start": Start.SURVIVAL,
                "start_value": 0.9,
                "centre": 2,
            },
            lambda x: 1 - 0.9 ** np.exp(1.5 * x - 2),
        ),
        (
            {"link": "cloglog", "form": Form.RATIOS, "start": Start.RISK, "start_value": 0.1},
            lambda x: 1 - 0.9 ** (1.5**x),
        ),
        (
            {"link": "logit", "form": Form.POINTS, "start_value": -3, "per_point": 0.5},
            lambda x: 1 / (1 + math.e ** (3 - 0.75 * x)),
        ),
    ],
)
def test_each_way_of_printing_a_model(published, wanted):
    table, formula = reference_csv(DATA), Published(terms=(("log(marker)", 1.5),), **published).formula
    found = foldwise.score(table, "died", ["old"], compute={"old": formula})
    assert_allclose(found.results.plan.cohort.scores["old"], wanted(np.log(table.marker)))


def test_words_that_turn_a_term_round_or_rescale_it_are_left_to_the_user(tmp_path):
    (path := tmp_path / "a.csv").write_text("age,sex,diabetes,smoker\n50,0,0,1\n61,1,1,2\n72,1,0,2\n")
    columns = foldwise.read_table(path).columns
    doubtful = ("No diabetes", "Female sex", "Smoker", "Age, per decade", "Age per 5 years decrease")
    assert [guess_term(words, columns) for words in doubtful] == [""] * len(doubtful)
    plain = ("History of diabetes", "Age (years)", "Age, per 5 years increase")
    assert [guess_term(words, columns) for words in plain] == ["diabetes", "age", "age / 5"]


def test_a_pasted_table_is_read_and_mapped_without_guessing():
    columns = foldwise.read_table(reference_path(DATA)).columns
    pasted = """Predictor\tOR (95% CI)
    (Intercept)  −2.5
    Age, per 10 years\t1.34 (1.1–1.6)\t<0.001
    Stage III vs I: 2,5 (95% CI 1.2 to 5.0) 0.01
    SBP < 100 mmHg = -0.4
    log marker 0.7
    Age 60-69 1.2
    Male 1.9
    nodes .05"""
    first, *lines = read_lines(pasted)
    assert first.is_intercept and first.value == -2.5
    assert [(guess_term(line.words, columns), line.value) for line in lines] == [
        ("age / 10", 1.34),
        ('stage == "III"', 2.5),
        ("sbp < 100", -0.4),
        ("", 0.7),
        ("", 1.2),
        ("", 1.9),
        ("nodes", 0.05),
    ]
    with pytest.raises(foldwise.InputError, match="has no number"):
        read_lines("age 1.2\nsex")


@pytest.mark.parametrize(
    ("printed", "words", "value"),
    [
        ("Age 1.05 1.02–1.08 0.001", "Age", 1.05),
        ("Age 1.05 1.02 to 1.08 <0.001", "Age", 1.05),
        ("Age 1.05, P = 0.03", "Age", 1.05),
        ("Age 1.05; 95% CI 1.02-1.08", "Age", 1.05),
        ("Age 0.052 (0.011) 0.03", "Age", 0.052),
        ("Age\t1·05 (1·02–1·08)", "Age", 1.05),
        ("Platelets\t−1.2 × 10⁻³", "Platelets", -0.0012),
        ("Age (40-60) 1.5 (1.1-2.0)", "Age (40-60)", 1.5),
        ("Creatinine 1.2 to 1.9 1.5", "Creatinine 1.2 to 1.9", 1.5),
        ("Troponin < 0.04 0.5", "Troponin < 0.04", 0.5),
        ("Stage 2 (1.5) 3", "Stage 2 (1.5)", 3),
    ],
)
def test_a_terms_own_number_is_read_as_journals_print_it(printed, words, value):
    assert [(line.words, line.value) for line in read_lines(printed)] == [(words, value)]


@pytest.mark.parametrize(
    "printed", ["Age 0.052 0.011 0.03", "Age 0.05 1.05 (1.02-1.08)", "Age\t40-60\t1.5", "Age 1.05 a year"]
)
def test_a_doubtful_line_is_neither_guessed_at_nor_taken_for_a_heading(printed):
    with pytest.raises(foldwise.InputError, match="only"):
        read_lines(f"{printed}\nMale 1.9")


def test_ratios_are_not_taken_for_coefficients_unawares():
    headings = {
        "Predictor\tOR (95% CI)\tP": Form.RATIOS,
        "Variable  Hazard ratio": Form.RATIOS,
        "Variable\tβ\tOdds ratio": Form.COEFFICIENTS,
        "Item\tPoints": Form.POINTS,
        "Term\tlog odds ratio": None,
        "HR > 100\t0.4": None,
    }
    assert {heading: guess_form(f"{heading}\nage\t1.2") for heading in headings} == headings

    columns = table_from_frame(pd.DataFrame({"pulse": [60, 70, 95], "shock": [0, 1, 0]})).columns

    def doubt(text, *terms):
        lines = read_lines(text)
        weighted = tuple(zip(terms, (line.value for line in lines)))
        return doubt_about(Published(link="logit", form=Form.COEFFICIENTS, terms=weighted), lines, columns)

    assert "look like ratios" in doubt("age 1.04\nCRP 1.5", "age", "crp")
    assert "transformed" in doubt("age 0.04\nlog CRP 0.5", "age", "crp")
    assert not doubt("age 0.04\nlog CRP 0.5", "age", "log(crp)")
    assert "says “per 10”" in doubt("Heart rate (per 10 bpm) 0.2", "pulse")
    assert "says “>= 90”" in doubt("Heart rate ≥ 90 0.2", "pulse")
    assert not doubt("Heart rate (per 10 bpm) 0.2\nPressure < 90 0.4", "pulse / 10", "shock")


def test_the_published_score_is_not_counted_among_the_candidate_predictors(tmp_path):
    updated(models=["logistic", *BOTH]).report(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "with 2 candidate predictors." in text
    assert "We considered 2 candidate predictors: age and sbp." in text


def test_the_score_that_an_update_derives_is_not_listed_among_the_predictors():
    result = updated()
    assert result.to_dict()["predictors"] == ["age", "sbp"]
    assert ("Predictors", "2") in side_by_side([result.results]).rows


def test_a_pasted_mean_is_not_taken_for_a_term():
    columns = foldwise.read_table(reference_path(DATA)).columns
    assert [guess_term(words, columns) for words in ("Age", "Mean age")] == ["age", ""]


def test_cutoff_tables_count_censored_patients_as_they_were_seen():
    table = reference_csv(DATA).dropna(subset="age")
    event = (table.status == 1) & (table.days <= 730)
    panel = foldwise.score(table, "status", ["age"], time="days", horizon=730).view(
        "cut-off", cutoff="55 to 65"
    )
    _, _, confusion, groups, others = panel.exhibits
    assert [(row[1].value, row[2].value) for row in groups.rows] == [
        (group.sum(), (group & event).sum())
        for group in (table.age < 55, (table.age >= 55) & (table.age < 65), table.age >= 65)
    ]
    assert [row[1].value for row in others.rows] == [(table.age >= row[0].value).sum() for row in others.rows]
    assert "if every patient were followed" in confusion.notes[0]


def test_the_paper_is_about_the_published_model_and_says_which_way_it_errs(tmp_path):
    too_high = replace(CASES["binary"][1], start_value=1).formula
    updated(models=["logistic", *BOTH], formula=too_high).report(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Validation and updating of an existing model" in text
    assert "were too high on the whole" in text
    assert "no external validation of the updates" in text


def test_an_update_is_not_compared_with_its_source_by_rank():
    results = updated(models=["logistic", *BOTH]).results
    update, refit = (results.plan.candidates[at].key for at in (1, 0))
    assert results.difference(update, "old", "validated", "auc").value is None
    assert results.difference(update, "old", "validated", "brier").value is not None
    assert results.difference(refit, "old", "validated", "auc").value is not None


@pytest.mark.parametrize(
    ("words", "term"),
    [
        ("Heart rate (per 10 bpm)", "x / 10"),
        ("Systolic BP ≤ 90 mmHg", "x <= 90"),
        ("eGFR (mL/min per 1.73 m2)", "x"),
        ("Platelets, per 10^9/L", "x"),
        ("Age 65 to <75", "x"),
        ("WBC < 4 or > 12", "x"),
        ("SBP per 10 mmHg decrease", "x"),
        ("BMI < 18,5", "x"),
    ],
)
def test_a_picked_column_is_completed_only_where_the_words_leave_no_doubt(words, term):
    assert completed_term(words, "x", table_from_frame(pd.DataFrame({"x": [1, 5, 9]})).columns) == term


def test_an_update_that_turns_a_model_round_is_compared_with_it():
    results = updated(models=BOTH[1:], formula=f"1 - {CASES['binary'][1].formula}").results
    assert results.difference(results.plan.candidates[0].key, "old", "validated", "auc").value > 0.2
