"""Files that Foldwise 0.1.0 saved from synthetic patients open whole, whatever has changed since."""

import json
import math
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.project.codec import Decoder
from foldwise.project.studies import open_project
from foldwise.views import VIEWS

FOLDER = Path(__file__).parent / "format1"
NEW = FOLDER / "new.csv"
NAMES = ["632plus", "bootstrap", "classes", "competing", "cv", "groups", "loo", "split", "temporal"]
every_study = pytest.mark.parametrize("name", NAMES)


@cache
def study(name):
    return foldwise.open_study(FOLDER / f"{name}.foldwise")


def as_stored(name):
    """The run and a reader of its arrays, straight from the zip: no code of ours is involved."""
    with zipfile.ZipFile(FOLDER / f"{name}.foldwise") as archive:
        (run,) = json.loads(archive.read("contents.json"))["runs"]
        pools = {pool: np.load(archive.open(f"{pool}.npy")) for pool in ("float64", "int64")}
    return run, lambda at: pools[at["pool"]][at["start"] :][: math.prod(at["shape"])].reshape(at["shape"])


def check_arrays(results, name):
    run, array = as_stored(name)
    for fold, stored in zip(results.folds, run["folds"], strict=True):
        assert (fold.model, fold.split) == (stored["model"], stored["split"])
        np.testing.assert_array_equal(fold.held_out, array(stored["held_out"]))
        np.testing.assert_array_equal(fold.in_sample, array(stored["in_sample"]))
        if stored["external"]:
            np.testing.assert_array_equal(fold.external, array(stored["external"]))
    for split, stored in zip(results.plan.splits, run["splits"], strict=True):
        np.testing.assert_array_equal(split.test, array(stored["test"]))


def check_predictions(predicted, file):
    wanted = pd.read_csv(FOLDER / file).filter(regex="^Predicted")
    np.testing.assert_allclose(predicted[list(wanted)], wanted, rtol=1e-9)


def check_estimates(opened, name):
    for (model, column, measure), stored in as_stored(name)[0]["estimates"]:
        found = opened.estimate(model, measure, column)
        assert [found.value, found.lower, found.upper] == [
            None if stored[part] is None else float(stored[part]) for part in ("value", "lower", "upper")
        ]
        assert not found.afresh


@every_study
def test_the_stored_estimates_and_predictions_are_unchanged(name):
    assert study(name).results.complete
    check_estimates(study(name), name)
    check_arrays(study(name).results, name)
    printed, now = json.loads((FOLDER / f"{name}.json").read_text("utf-8")), study(name).to_dict()
    for key in ("outcome", "kind", "patients", "rows", "events", "predictors", "seed"):
        assert now[key] == printed[key]
    for (model, column, measure), _ in as_stored(name)[0]["estimates"]:
        if then := printed["models"][model].get(column, {}).get(measure):
            assert now["models"][model][column][measure]["estimate"] == then["estimate"]


@every_study
def test_each_model_predicts_as_it_did(name):
    keys = {file.name.split(".")[1] for file in FOLDER.glob(f"{name}.*.csv")} - {"saved-model"}
    assert keys >= {model.key for model in study(name).results.plan.candidates}
    for key in keys:
        check_predictions(study(name).predict(NEW, key), f"{name}.{key}.csv")
    alone = foldwise.open_model(FOLDER / f"{name}.foldwise-model")
    check_predictions(alone.predict(NEW), f"{name}.saved-model.csv")


@every_study
def test_what_was_not_stored_is_marked_and_a_prediction_names_its_model(name):
    opened = study(name)
    assert any("afresh" in notice.text for notice in opened.results.notices)
    first, *others = (model.key for model in opened.results.plan.contenders)
    for other in others:
        difference = opened.difference(first, other, opened.results.plan.outcome.lead.key)
        assert difference.afresh or difference.value is None
    predicted = opened.predict(NEW)
    check_predictions(predicted, f"{name}.{predicted.attrs['model']}.csv")
    assert any(opened.model().final.card.label in notice.text for notice in predicted.attrs["notices"])


@every_study
def test_it_gives_its_views_and_a_report(name, tmp_path):
    opened = study(name)
    offered = [view for view in VIEWS if view.offered(opened.results) and not view.refits]
    assert len(offered) >= 5
    for view in offered:
        panel = opened.view(view.key)
        assert panel.exhibits or panel.reading
    (workbook,) = opened.report(tmp_path / "tables.xlsx")
    assert len(pd.ExcelFile(workbook, engine="calamine").sheet_names) >= 5


@every_study
def test_saved_again_it_keeps_its_figures_and_its_mark(name, tmp_path):
    study(name).save(path := tmp_path / "again.foldwise")
    again = foldwise.open_study(path)
    check_estimates(again, name)
    assert (again.verdict, again.results.notices) == (study(name).verdict, study(name).results.notices)


def test_the_table_and_the_choices_are_those_of_the_file():
    project, patients = open_project(FOLDER / "cv.foldwise"), pd.read_csv(FOLDER / "patients.csv")
    assert project.table.names == tuple(patients)
    np.testing.assert_array_equal(project.table.column("marker").values, patients.marker)
    assert [project.table.column("ward").text(row) for row in range(len(patients))] == list(patients.ward)
    assert len(project.external) == len(pd.read_csv(FOLDER / "elsewhere.csv"))
    assert project.study.data.filters == (foldwise.Filter("age", ">=", ("45",)),)
    assert project.study == project.runs[0].plan.study


def test_text_among_numbers_ambiguous_dates_answers_and_merged_classes_survive():
    (run,) = open_project(FOLDER / "untidy.foldwise").runs
    table, (answer,) = run.data.table, run.data.answered
    assert [table.column("crp").text(row) for row in (1, 4)] == ["<1", "<1"]
    day, month = (table.column("seen").readings[first][11] for first in ("day", "month"))
    assert [table.column("seen").show(date) for date in (day, month)] == ["2021-01-12", "2021-12-01"]
    assert (answer.question.id, answer.choice) == ("limit:crp", "limit")
    # Another file's outcome is read by the values that made up the event.
    validated = foldwise.Comparison(run).model("logistic").validate(FOLDER / "untidy.csv")
    assert validated.to_dict()["events"] == (pd.read_csv(FOLDER / "untidy.csv").discharge != "home").sum()


@pytest.mark.parametrize(("name", "kind"), [("temporal", "continuous"), ("classes", "multiclass")])
def test_the_kind_of_outcome_is_not_recognised_afresh(name, kind):
    project = open_project(FOLDER / f"{name}.foldwise")
    assert project.study.data.kind == kind
    assert project.study.data == project.runs[0].plan.study.data == project.runs[0].data.choices


def test_several_runs_with_every_step_of_fitting():
    folder = FOLDER / "several_runs"
    expected = json.loads((folder / "expected.json").read_text())
    for run, wanted in zip(open_project(folder / "study.foldwise").runs, expected, strict=True):
        assert run.software.startswith("Foldwise 0.1.0")
        for name, found in wanted["estimates"].items():
            assert run.estimate(*name.split()) == foldwise.Estimate(**found)
        for key, values in wanted["predictions"].items():
            predicted = foldwise.Comparison(run).predict(folder / "new_patients.csv", key)
            np.testing.assert_allclose(predicted.drop(columns="Caution"), values, rtol=1e-9)


def test_these_checks_notice_reversed_predictions(monkeypatch):
    read = Decoder._record

    def reversing(decoder, value, kind):
        record = read(decoder, value, kind)
        if hasattr(record, "held_out"):
            object.__setattr__(record, "held_out", record.held_out[::-1])
        return record

    monkeypatch.setattr(Decoder, "_record", reversing)
    with pytest.raises(AssertionError, match="not equal"):
        check_arrays(open_project(FOLDER / "groups.foldwise").runs[0], "groups")
