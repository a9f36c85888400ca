"""The report stays true where features meet."""

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.exhibits import Text
from foldwise.models.score_card import score_card
from foldwise.reporting.document import Heading
from foldwise.reporting.report import write_report
from tests.project.synthetic import compare, patients
from tests.reporting.test_report import prose

PUBLISHED = {"compute": {"old": "logistic(-5 + 0.07 * age + 0.02 * crp)"}}
UPDATE = foldwise.ModelSpec("update", score="old", how="slope")


def test_updating_a_published_model_leaves_a_markers_answer_alone():
    alone, beside = (
        compare("binary", models, added_value="age", scores="old", **PUBLISHED).to_dict()["added_value"]
        for models in (["logistic"], ["logistic", UPDATE])
    )
    assert beside == alone


def test_an_update_counts_only_its_own_predictor_and_admits_the_rows_that_it_lost():
    table = patients()
    table.loc[1::9, "stage"] = None
    document = write_report(compare("binary", [UPDATE], table, **PUBLISHED).results)
    text = prose(document)
    assert "to 168 patients, with 1 candidate predictor." in text
    assert "Only patients with a value of old could be analysed." in text
    assert "No patient was left out" not in text and "A missing predictor was replaced" not in text
    assert "decisions" not in [block.table.key for block in document.tables]


def test_pooled_ratios_are_reported_beside_a_model_that_has_no_intervals():
    results = compare("binary", ["logistic", "flexible"]).use("flexible").results
    titles = [block.table.title for block in write_report(results).tables]
    assert "Crude and adjusted odds ratios: Logistic regression" in titles


def test_an_external_file_hides_no_answer_and_miscounts_no_level():
    study = compare("ordinal", ["ordinal"], added_value="age", external=patients(1, 150))
    document = write_report(study.results)
    abstract = document.blocks[: document.blocks.index(Heading("Introduction"))]
    assert any("Adding age to the other predictors gave P" in block.text for block in abstract)
    grades = patients(1, 150).grade
    fewer = max(min((grades <= cut).sum(), (grades > cut).sum()) for cut in range(4))
    assert f"Only {fewer} external patients were on the emptier side" in prose(document)
    tests = [block.table for block in document.tables if block.table.key.startswith("added-value-test")]
    assert [table.title for table in tests] == ["Effect of age, given the other predictors"]


def test_the_card_of_a_chosen_score_quotes_the_figure_that_allows_for_the_choice():
    specs = [foldwise.ModelSpec("points", items=items) for items in (1, 2, 3)]
    study = compare("binary", specs, folds=5)
    lead = study.results.plan.outcome.lead
    quoted, own = (lead.text(study.estimate(key, "auc")) for key in ("best", study.chosen))
    card = study.view("score-card").exhibits[0]
    assert quoted != own
    assert quoted in " ".join(mark.text for mark in card.marks if isinstance(mark, Text))


@pytest.mark.parametrize("kind", ["binary", "ordinal", "survival"])
def test_patients_with_the_same_total_of_points_tie(kind):
    study = compare(kind, ["points"], patients(count=400).dropna(), validation="apparent")
    results = study.results
    totals = score_card(results.final().fitted, results.plan.cohort).scored.round()
    predicted = results.sample("points", "apparent").p
    assert len(np.unique(predicted, axis=0)) == len(np.unique(totals))


def test_a_shared_model_says_for_which_prevalence_its_risks_are():
    study = compare("binary", ["logistic"], prevalence=0.05)
    assert "prevalence of 5%" in " ".join(study.model().final.card.history)


def test_without_validation_no_choice_is_said_to_be_validated():
    study = compare("binary", ["logistic", "lasso"], validation="apparent")
    assert "luck in being picked" not in study.verdict
    assert "validated too" not in prose(write_report(study.results))


def test_what_was_fitted_to_the_development_data_is_never_titled_external():
    choices = {"added_value": "age", "external": patients(2, 80), "validation": "apparent", **PUBLISHED}
    document = write_report(compare("binary", ["logistic", UPDATE], **choices).results)
    titles = {block.table.title for block in document.tables}
    assert {"Effect of age, given the other predictors", "The new equation"} <= titles


def test_the_card_of_ordered_levels_has_each_levels_risk():
    rng = np.random.default_rng(0)
    age = rng.normal(60, 10, 300).round()
    grade = np.array(["Mild", "Moderate", "Severe"])[np.digitize(age + rng.normal(0, 10, 300), [55, 68])]
    study = foldwise.compare(pd.DataFrame({"age": age, "grade": grade}), "grade", models="points", repeats=1)
    card, _, totals = study.view("score-card").exhibits
    lines = {}
    for mark in card.marks:
        if isinstance(mark, Text):
            lines.setdefault(mark.y, []).append(mark.text)
    for row in (totals.header, *([cell.text for cell in row] for row in totals.rows)):
        assert list(row) in lines.values()
