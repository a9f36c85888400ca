"""The patients' own cells keep their meaning in a file of predictions."""

import pandas as pd
import pytest

import foldwise
from tests.data.tables import clean_frame

PATIENTS = "age;weight;born\n61;1,824;3-4-1960\n72;-2,130;05/05/1950\n"


@pytest.fixture(scope="module")
def model():
    return foldwise.compare(clean_frame(), "died", predictors=["age"], models="logistic", repeats=1).model()


@pytest.mark.parametrize(
    ("answers", "weight", "born"),
    [
        ({}, ["1,824", "-2,130"], ["3-4-1960", "05/05/1950"]),
        (
            {"reading:weight": "comma", "reading:born": "month"},
            ["1.824", "-2.13"],
            ["1960-03-04", "1950-05-05"],
        ),
    ],
)
def test_they_are_written_as_typed_or_as_the_user_said(tmp_path, model, answers, weight, born):
    (tmp_path / "new.csv").write_text(PATIENTS)
    model.predict(tmp_path / "new.csv", answers=answers, out=tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv", sep=";", dtype=str)
    assert (list(written.weight), list(written.born)) == (weight, born)


def test_a_leading_zero_comes_back_though_the_number_is_used(tmp_path, model):
    (tmp_path / "new.csv").write_text("age,postcode\n061,01234\n072,\n080,90210\n")
    model.predict(tmp_path / "new.csv", out=tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv", dtype=str).fillna("")
    assert list(written.postcode) == ["01234", "", "90210"]
    plain = model.predict(pd.DataFrame({"age": [61, 72, 80]}))
    assert list(written.iloc[:, 2].astype(float)) == pytest.approx(list(plain.iloc[:, 0]))


def test_a_lone_titre_is_matched_with_its_level_and_comes_back(tmp_path):
    frame = clean_frame().assign(titre=["1:20", "1:40", "1:80"] * 50)
    model = foldwise.compare(frame, "died", predictors=["titre"], models="logistic", repeats=1).model()
    alone = model.predict(frame[["titre"]][1:2], out=tmp_path / "out.csv")
    assert alone.iloc[0, 0] == model.predict(frame[["titre"]]).iloc[1, 0]
    assert list(pd.read_csv(tmp_path / "out.csv").titre) == ["1:40"]
