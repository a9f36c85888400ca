"""Computed columns and corrections from the API, through a saved study and a model file."""

import zipfile

import numpy as np
import pytest

import foldwise
from tests.intake.clinic import FORMULAS, by_hand, clinic

QUICK = {"models": "logistic", "repeats": 1, "folds": 3, "jobs": 1}
PREDICTORS = ["age", "bmi", "sex"]


@pytest.fixture(scope="module")
def computed():
    frame = clinic()
    frame.loc[5, "height"] = 1.7654321
    correction = f"height = {clinic().loc[5, 'height']} where mrn = H0-5"
    return foldwise.compare(
        frame, "mace", compute=FORMULAS, correct=correction, predictors=PREDICTORS, name="First", **QUICK
    )


def test_the_digits_are_those_of_columns_made_beforehand_in_new_patients_too(computed, tmp_path):
    before = foldwise.compare(by_hand(clinic()), "mace", predictors=PREDICTORS, **QUICK)
    assert computed.table().equals(before.table())
    computed.save(tmp_path / "a.foldwise")
    foldwise.open_study(tmp_path / "a.foldwise", run="first").model().save(tmp_path / "a.foldwise-model")
    model, new = foldwise.open_model(tmp_path / "a.foldwise-model"), clinic(seed=3)
    expected = before.predict(by_hand(new)).iloc[:, 0]
    np.testing.assert_array_equal(model.predict(new).iloc[:, 0], expected)
    assert model.validate(new).table().equals(before.model().validate(by_hand(new)).table())

    card, table = model.final.card, foldwise.api.sources.table_of(new)
    asked = [each.column.name for each in card.inputs]
    assert asked == ["Weight (kg)", "height", "admitted", "born", "sex"]
    typed = np.column_stack([table.column(name).values for name in asked])
    np.testing.assert_array_equal(model.final.predict(card.coded(typed))[:, 0], expected)


def test_a_model_file_holds_no_correction(computed, tmp_path):
    computed.model().save(tmp_path / "a.foldwise-model")
    with zipfile.ZipFile(tmp_path / "a.foldwise-model") as archive:
        text = b"".join(map(archive.read, archive.namelist()))
    assert b"(height / 100) ^ 2" in text
    assert b"1.7654321" not in text and b"H0-5" not in text and b"old_risk" not in text


def test_follow_up_from_dates_is_the_analysis_of_the_times():
    frame = clinic(follow_up=True)
    settings = QUICK | {"models": "cox", "horizon": 365, "predictors": ["height", "sex"]}
    ours = foldwise.compare(frame, "dead", follow_up=("admitted", "death", "seen"), **settings)
    days = (frame["death"].fillna(frame["seen"]) - frame["admitted"]).dt.days
    theirs = foldwise.compare(
        frame.assign(days=days, dead=frame["death"].notna()), "dead", time="days", **settings
    )
    assert ours.table().equals(theirs.table())
    assert ours.to_dict()["outcome"] == "dead = Yes by 365 days"
