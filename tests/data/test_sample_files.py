import json

import numpy as np
import pandas as pd
import pytest

from foldwise.data import ReadOptions, describe, read_table
from tests.data.tables import FILES, cells, clean_frame, said, sample
from tests.project.saving import reopened

SAME_TABLE = [
    "clean.csv",
    "utf8_bom.csv",
    "utf16_tab.txt",
    "sep_line.csv",
    "semicolon_cp1252.csv",
    "title_and_totals.csv",
    "workbook.xlsx",
    "spss.sav",
    "stata.dta",
    "sas.xpt",
    "mixed_spellings.csv",
    "duplicate_blank_headers.csv",
    "trap_formula_html_names.csv",
]


@pytest.mark.parametrize("name", SAME_TABLE)
def test_holds_the_values_that_pandas_reads_from_the_clean_file(name):
    table, frame = sample(name), clean_frame()
    types = ["number", "number", "category", "number", "ordered", "category", "date", "category"]
    assert [column.type for column in table.columns] == types
    for column, (_, wanted) in zip(table.columns, frame.items()):
        if column.type == "number":
            np.testing.assert_array_equal(column.values, wanted)
        else:
            assert cells(column) == wanted.tolist()
    assert not said(table, "warning")


@pytest.mark.parametrize("name", SAME_TABLE[:-2])
def test_keeps_the_names(name):
    assert [title.lower() for title in sample(name).names] == list(clean_frame())


@pytest.mark.parametrize("name", SAME_TABLE[:5])
def test_says_nothing_when_nothing_was_changed(name):
    assert sample(name).notices == ()


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("title_and_totals.csv", ["rows 1 and 2: above", "row 156: totals", "row 158: a footnote"]),
        ("workbook.xlsx", ["Sheet “Patients” was opened", "also has “Notes”"]),
        ("spss.sav", ["ferritin, the file declares 12 values to be missing"]),
        ("mixed_spellings.csv", ["“YES” with “Yes”", "In sex, spellings", "12 cells of"]),
        ("lab_limits_thousands.csv", ["“1,394.2” were read as 1394.2"]),
        ("duplicate_blank_headers.csv", ["“value (2)” and “Column 5”", "trimmed", "dropped: 2"]),
    ],
)
def test_lists_what_it_did(name, phrases):
    assert [phrase for phrase in phrases if phrase not in said(sample(name))] == []


def test_names_stay_literal():
    names = sample("trap_formula_html_names.csv").names
    assert {"=1+1", "<b>ferritin</b> & <i>iron</i>", "stage <III or >=III"} <= set(names)


def test_each_change_can_be_undone():
    def read(name, **options):
        return read_table(FILES / name, ReadOptions(**options))

    assert len(read("title_and_totals.csv", skip_notes=False)) == 152
    assert read("title_and_totals.csv", header_row=1).names[0] == "Ferritin cohort"
    assert len(read("mixed_spellings.csv", merge_spellings=False).column("died").levels) == 6
    assert read("spss.sav", value_labels=False).column("sex").type == "number"
    assert np.sum(read("spss.sav", declared_missing=False).column("ferritin").values == 999) == 12
    assert read("workbook.xlsx", sheet="notes").options.sheet == "Notes"
    assert "Hôpital Cœur" not in read("semicolon_cp1252.csv", encoding="latin_1").column("centre").levels
    assert len(read("clean.csv", separator=";").columns) == 1


@pytest.mark.parametrize(
    "name", ["title_and_totals.csv", "semicolon_cp1252.csv", "workbook.xlsx", "sep_line.csv"]
)
def test_the_options_as_used_read_the_same_table(name):
    table = sample(name)
    assert describe(read_table(FILES / name, table.options)) == describe(table)


def test_variable_labels_are_kept():
    assert all(sample(name).column("ferritin").label for name in ("spss.sav", "stata.dta"))


@pytest.mark.parametrize("name", ["spss.sav", "lab_limits_thousands.csv", "workbook.xlsx"])
def test_survives_saving_as_json_and_plain_arrays(name):
    table = sample(name)
    again = reopened(table)
    assert describe(again) == describe(table)
    assert [(cells(c), c.codes) for c in again.columns] == [(cells(c), c.codes) for c in table.columns]


def test_describes_a_table_in_json():
    described = json.loads(json.dumps(describe(sample("clean.csv")), allow_nan=False))
    columns = pd.DataFrame(described["columns"]).set_index("name")
    assert described["rows"] == 150
    assert columns.role[["id", "age", "admitted", "died"]].tolist() == [
        "unused",
        "predictor",
        "unused",
        "outcome",
    ]
    assert columns.missing["ferritin"] == 12
    assert columns["mean"]["ferritin"] == pytest.approx(405.01, abs=0.005)
    assert (columns.levels["stage"], columns.counts["stage"]) == (["I", "II", "III", "IV"], [44, 55, 31, 20])
