"""Cells that can be read two ways keep their meaning in a file of predictions."""

import pandas as pd
import pytest

import foldwise
from tests.data.tables import clean_frame

PATIENTS = "age;weight;born\n61;1,824;03/04/1960\n72;-2,130;05/05/1950\n"


@pytest.fixture(scope="module")
def model():
    return foldwise.compare(clean_frame(), "died", predictors=["age"], models="logistic", repeats=1).model()


@pytest.mark.parametrize(
    ("answers", "weight", "born"),
    [
        ({}, ["1,824", "-2,130"], "03/04/1960"),
        ({"reading:weight": "comma", "reading:born": "month"}, ["1.824", "-2.13"], "1960-03-04"),
    ],
)
def test_they_are_written_as_typed_or_as_the_user_said(tmp_path, model, answers, weight, born):
    (tmp_path / "new.csv").write_text(PATIENTS)
    model.predict(tmp_path / "new.csv", answers=answers, out=tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv", sep=";", dtype=str)
    assert (list(written.weight), list(written.born)) == (weight, [born, "1950-05-05"])
