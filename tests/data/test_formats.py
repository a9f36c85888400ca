from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from foldwise.data import ReadOptions, read_table, reading, table, table_from_text
from foldwise.errors import InputError
from tests.data.tables import FILES, cells, sample


@pytest.mark.parametrize("name", ["clean.xls", "clean.ods"])
def test_older_and_open_workbooks(name):
    assert [cells(column) for column in sample(name).columns] == [
        cells(c) for c in sample("clean.csv").columns
    ]


def test_a_filter_hidden_rows_and_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["centre", "age", "died"])
        for row in range(1, 7):
            sheet.write_row(row, 1, [50 + row, row % 2])
        sheet.merge_range(1, 0, 3, 0, "North")
        sheet.merge_range(4, 0, 6, 0, "South")
        sheet.autofilter(0, 0, 6, 2)
        sheet.filter_column(2, "x == 1")
        sheet.set_row(2, options={"hidden": True})
    centre, age, _ = read_table(tmp_path / "book.xlsx").columns
    assert (cells(centre), age.values.tolist()) == (["North"] * 3 + ["South"] * 3, list(range(51, 57)))


def test_text_that_is_named_as_a_workbook(tmp_path):
    (tmp_path / "export.xls").write_bytes((FILES / "utf16_tab.txt").read_bytes())
    assert len(read_table(tmp_path / "export.xls")) == 150


def test_stata_missing_codes_are_not_numbers(tmp_path):
    frame = pd.DataFrame({"age": [50.5, "a", 61.0], "sex": [1, 2, "b"]})
    labels = {"sex": {1: "Female", 2: "Male", "b": "Refused"}}
    missing = {"age": ["a"], "sex": ["b"]}
    pyreadstat.write_dta(frame, tmp_path / "a.dta", missing_user_values=missing, variable_value_labels=labels)
    assert [cells(c) for c in read_table(tmp_path / "a.dta").columns] == [
        ["50.5", "", "61"],
        ["Female", "Male", ""],
    ]


def test_single_precision_gives_the_number_that_was_typed(tmp_path):
    pd.DataFrame({"ferritin": np.float32([344.6, 0.1])}).to_stata(tmp_path / "a.dta", write_index=False)
    assert read_table(tmp_path / "a.dta").columns[0].values.tolist() == [344.6, 0.1]


def test_spss_missing_ranges_and_labelled_ends_of_a_scale(tmp_path):
    frame = pd.DataFrame({"pain": [*range(11), 97, 99], "ward": ["A", "B", "X", *"A" * 10]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        missing_ranges={"pain": [{"lo": 97, "hi": 99}], "ward": ["X"]},
        variable_value_labels={"pain": {0: "None", 10: "Worst"}},
    )
    pain, ward = read_table(tmp_path / "a.sav").columns
    assert (pain.type, pain.missing, ward.levels, ward.missing) == ("number", 2, ("A", "B"), 1)


@pytest.mark.parametrize(
    "name", ["workbook.xlsx", "clean.xls", "clean.ods", "spss.sav", "stata.dta", "sas.xpt"]
)
@pytest.mark.parametrize("kept", [0.03, 0.5])
def test_a_file_cut_short_is_refused(tmp_path, name, kept):
    raw = (FILES / name).read_bytes()
    (tmp_path / name).write_bytes(raw[: int(kept * len(raw)) + 3])
    with pytest.raises(InputError, match="damaged"):
        read_table(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n\n,,\n", "every cell is empty"),
        (b"age,sex\n", "no rows of patients"),
        (np.random.default_rng(0).bytes(5000), "damaged"),
        (b"<html><table><tr><td>1</td></tr></table>", "not a plain table"),
    ],
    ids=["empty", "blank", "header", "noise", "html"],
)
def test_what_is_not_a_table_is_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "a.csv")


def test_other_refusals_name_their_cause(tmp_path, monkeypatch):
    for path, options, message in [
        (FILES / "password.xlsx", {}, "protected by a password"),
        (tmp_path / "gone.csv", {}, "There is no file"),
        (tmp_path, {}, "is a folder"),
        (FILES / "workbook.xlsx", {"sheet": "Labs"}, "Choose “Notes” or “Patients”"),
        (FILES / "semicolon_cp1252.csv", {"encoding": "utf-8"}, "cannot be read as utf-8"),
        (FILES / "clean.csv", {"encoding": "runes"}, "cannot be read as runes"),
        (FILES / "clean.csv", {"header_row": 900}, "cannot be in row 900"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(path, ReadOptions(**options))
    with pytest.raises(InputError, match="no table to paste"):
        table_from_text(" ")

    def locked(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(InputError, match=r"locked.*Close it"):
        read_table(FILES / "clean.csv")


@pytest.mark.parametrize("name", ["clean.csv", "workbook.xlsx", "spss.sav"])
def test_past_the_limits_a_file_is_refused(monkeypatch, name):
    monkeypatch.setattr(table, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="1,000 cells"):
        sample(name)
    monkeypatch.setattr(reading, "MAX_BYTES", 100)
    monkeypatch.setattr(reading, "MAX_WORKBOOK_BYTES", 100)
    with pytest.raises(InputError, match="opens files of this kind up to"):
        sample(name)
