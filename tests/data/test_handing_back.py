"""The patients' own cells keep their meaning in a file of predictions."""

from datetime import datetime

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import foldwise
from tests.data.tables import clean_frame

HEADER = "age;id;subject;icd9;sample;phone;born;admitted;smoker"
ROWS = [
    "61;2.1;01;038.9;12E3;+447700900123;3-4-1960;2020-06-01T00:30:00+02:00;YES",
    "72;2.10;02;250.00;13E3;+447700900124;05/05/1950;2020-06-02T00:30:00+02:00;Yes",
]
PATIENTS = "\n".join([HEADER, ROWS[0], "", HEADER, ROWS[1]])


@pytest.fixture(scope="module")
def model():
    return foldwise.compare(clean_frame(), "died", predictors=["age"], models="logistic", repeats=1).model()


def predicted(folder, model, text, name):
    (folder / "new.csv").write_text(text)
    model.predict(folder / "new.csv", out=folder / name)
    return folder / name


def test_text_comes_back_as_typed_on_its_own_row(tmp_path, model):
    lines = predicted(tmp_path, model, PATIENTS, "out.csv").read_text("utf-8-sig").splitlines()
    assert [line.rsplit(";", 2)[0] for line in lines] == [HEADER, *ROWS]


def test_a_workbook_has_numbers_only_where_they_lose_nothing(tmp_path, model):
    book = CalamineWorkbook.from_path(predicted(tmp_path, model, PATIENTS, "out.xlsx"))
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    for row, typed in zip(rows[1:], (row.split(";") for row in ROWS), strict=True):
        assert row[: len(typed)] == [float(typed[0]), *typed[1:]]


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


def test_dates_that_a_spreadsheet_swapped_go_back_as_the_user_said(tmp_path, model):
    frame = pd.DataFrame({"age": [61, 72], "seen": [datetime(2020, 8, 1), "15/01/2020"]})
    model.predict(frame, answers={"reading:seen": "swapped"}, out=tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv").seen) == ["2020-01-08", "15/01/2020"]
