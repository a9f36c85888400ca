"""Synthetic files that rebuild faults met in public ones, and others of the same kinds."""

import datetime as dt
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from foldwise.data import ReadOptions, read_table, table_from_frame, table_from_text
from foldwise.errors import InputError
from foldwise_gui.data_tab.reading import ENCODINGS
from tests.data.tables import FILES, cells, clean_frame, said, sample


def test_french_in_utf8(tmp_path):
    assert sample("read_french_utf8.csv").names == ("id", "âge", "poids", "statut")
    frame = clean_frame("read_french_utf8.csv")
    for seed in range(12):
        for encoding in ("utf-8", "cp1252"):
            frame.sample(5 + 30 * seed, random_state=seed).to_csv(tmp_path / "t.csv", encoding=encoding)
            assert "âge" in read_table(tmp_path / "t.csv").names


def test_an_accent_far_down_the_file(tmp_path):
    (tmp_path / "t.csv").write_bytes(("town,age\n" + "Bern,50\n" * 40_000 + "Zürich,60\n").encode("cp1252"))
    assert read_table(tmp_path / "t.csv").column("town").levels == ("Bern", "Zürich")


@pytest.mark.parametrize("name", ["BMI", "ID3", "PAR1", "MZ", "OTTO"])
def test_a_first_name_that_starts_like_a_binary_format(tmp_path, name):
    (tmp_path / "t.csv").write_text(f"{name},died\n" + "25,1\n30,0\n" * 20)
    assert read_table(tmp_path / "t.csv").names == (name, "died")


def test_a_table_of_words_without_a_header_keeps_every_patient():
    table = sample("read_no_header.csv")
    assert (len(table), table.options.header_row) == (200, 0)
    assert cells(table.columns[1]) == pd.read_csv(FILES / "read_no_header.csv", header=None)[1].tolist()


def test_a_table_of_words_keeps_its_header_when_that_is_repeated():
    table = table_from_text(("sex,died\n" + "F,no\nM,yes\n" * 5) * 2)
    assert (table.names, len(table)) == (("sex", "died"), 20)


def test_comment_rows():
    table = sample("read_comment_rows.txt")
    assert (table.options.header_row, len(table), table.names[0]) == (5, 200, "PATIENT_ID")


@pytest.mark.parametrize(
    ("top", "first"),
    [
        ("#,age,sex\n", "#"),
        ("# exported today\n#id,age,sex\n", "#id"),
        ("# a, b, c, d, e\n#\nid,age,sex\n", "id"),
    ],
)
def test_a_header_may_start_with_the_comment_sign(top, first):
    table = table_from_text(top + "".join(f"{row},{50 + row},{'FM'[row % 2]}\n" for row in range(9)))
    assert (table.names, len(table)) == ((first, "age", "sex"), 9)


def test_one_impossible_date_is_flagged():
    table = sample("read_year_20016.sav")
    assert (len(table), table.column("seen").type, table.column("seen").missing) == (300, "date", 1)
    assert "the year 20016: see row 5" in said(table, "warning")


def test_dates_by_their_own_format():
    table = sample("read_stata_dates.dta")
    expected = pd.read_stata(FILES / "read_stata_dates.dta", columns=["plain"]).plain.dt.strftime("%Y-%m-%d")
    for name in ("plain", "admitted", "opdate", "discharged", "surgery"):
        assert [cell[:10] for cell in cells(table.column(name))] == expected.tolist()


def test_stata_months_and_quarters(tmp_path):
    frame = pd.DataFrame({name: pd.to_datetime(["2021-04-01", "1955-10-01"]) for name in ("tm", "tq", "tc")})
    frame.to_stata(tmp_path / "t.dta", convert_dates={name: name for name in frame}, write_index=False)
    assert [cells(column) for column in read_table(tmp_path / "t.dta").columns] == [
        ["2021-04-01", "1955-10-01"]
    ] * 3


def test_durations_are_numbers():
    table = sample("read_durations.sav")
    assert [table.column(name).values[0] for name in ("ventilated", "stay", "optime")] == [56, 36, 3.5]
    assert table.column("month").text(0) == str(dt.date(1582, 10, 14) + dt.timedelta(seconds=13_817_606_400))
    assert "stay holds times or durations, which were read as numbers of days" in said(table)


def test_durations_in_text_and_in_a_data_frame():
    assert table_from_text("a,b\n3:30,1\n56:00:00,2\n").column("a").values.tolist() == [3.5, 56]
    frame = pd.DataFrame({"stay": pd.to_timedelta([36, 48], unit="h")})
    assert table_from_frame(frame).column("stay").values.tolist() == [1.5, 2]


def test_times_and_errors_in_a_workbook():
    table = sample("read_excel_kinds.xlsx")
    assert table.column("theatre").values[:3].tolist() == [3.5, 3.5, 4.5]
    assert table.column("ventilated").values[:3].tolist() == [30, 54, 18]
    assert "In bmi, 40 cells of “#DIV/0!” counted as missing" in said(table)


def test_hours_past_a_day_under_a_clock_format(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["hours", 3 / 24, 30 / 24, 2], book.add_format({"num_format": "h:mm"}))
    assert read_table(tmp_path / "t.xlsx").column("hours").values.tolist() == [3, 30, 48]


@pytest.mark.parametrize("encoding", [None, *sorted(ENCODINGS.keys() - {"utf_16"})])
def test_every_listed_encoding_of_an_old_stata_file(tmp_path, encoding):
    word = next(
        w for w in ("Zürich", "Київ", "Αθήνα", "חיפה", "دمشق", "東京") if _fits(w, encoding or "utf-8")
    )
    frame = pd.DataFrame({"town": [word.encode(encoding or "utf-8").decode("latin_1"), "Bern"]})
    frame.to_stata(tmp_path / "t.dta", version=114, write_index=False)
    assert cells(read_table(tmp_path / "t.dta", ReadOptions(encoding=encoding)).column("town")) == [
        word,
        "Bern",
    ]


def _fits(word, encoding):
    return word.encode(encoding, errors="ignore").decode(encoding) == word


def test_utf8_in_stata_13():
    assert cells(sample("read_stata13_utf8.dta").column("town")) == ["Zürich", "Genève", "Köln", "Bern"]


def test_two_data_sets_in_a_transport_file():
    first = sample("read_two_members.xpt")
    assert (first.sheets, first.column("age").values.tolist()) == (("DM", "VS"), [50, 60, 70, 80, 55])
    second = read_table(FILES / "read_two_members.xpt", ReadOptions(sheet="vs"))
    assert second.column("sbp").values.tolist() == [120, 130, 140]


def test_a_stray_cell_costs_no_memory():
    tracemalloc.start()
    table = sample("read_stray_cell.xlsx")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(table), len(table.columns), peak < 50e6) == (200, 4, True)


def test_a_word_in_the_far_corner_is_a_footnote(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for row, values in enumerate([("age", "died"), *((50 + at, at % 2) for at in range(9))]):
            sheet.write_row(row, 0, values)
        sheet.write(1_048_575, 16_383, "checked")
    assert read_table(tmp_path / "t.xlsx").column("age").values.tolist() == list(range(50, 59))


def test_sas_formats_with_a_width_and_a_damaged_catalogue(tmp_path, monkeypatch):
    # No free library writes SAS's own files, so its reader is given an SPSS file's contents.
    frame, meta = pyreadstat.read_sav(FILES / "read_year_20016.sav", usecols=["sex"])
    meta.variable_to_label = {"sex": "$A6."}
    monkeypatch.setattr(pyreadstat, "read_sas7bdat", lambda *_, **__: (frame, meta))
    for name in ("t.sas7bdat", "t.sas7bcat"):
        (tmp_path / name).write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"t\.sas7bcat, which holds the labels"):
        read_table(tmp_path / "t.sas7bdat")
    catalogue = SimpleNamespace(value_labels={"$A": {"F": "Female", "M": "Male"}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda _: (None, catalogue))
    assert read_table(tmp_path / "t.sas7bdat").column("sex").levels == ("Female", "Male")


def test_a_very_long_cell():
    table = table_from_text(f'age,note\n50,"{"word " * 40_000}"\n60,short\n70,brief\n')
    np.testing.assert_array_equal(table.column("age").values, [50, 60, 70])


def test_a_study_file_is_named_as_one(tmp_path):
    (tmp_path / "s.foldwise").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="is a saved study"):
        read_table(tmp_path / "s.foldwise")


def test_more_than_sixty_days_under_a_clock_format(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["hours", 0.25, 59, 70.5], book.add_format({"num_format": "h:mm"}))
    assert read_table(tmp_path / "t.xlsx").column("hours").values.tolist() == [6, 59 * 24, 70.5 * 24]


@pytest.mark.parametrize("day_first", [None, True, False])
def test_a_date_that_starts_with_its_year_has_the_month_next(day_first):
    text = "id,seen\n1,2020-02-03 3:04 PM\n2,2020/02/13 9:00 AM\n"
    seen = table_from_text(text, ReadOptions(day_first=day_first)).column("seen")
    assert cells(seen) == ["2020-02-03 15:04:00", "2020-02-13 09:00:00"]


def test_dates_that_contradict_one_another_are_not_settled_by_a_vote():
    table = table_from_text("id,seen\n1,25/01/2020\n2,26/01/2020\n3,01/27/2020\n4,03/04/2020\n")
    assert list(table.column("seen").readings) == ["day", "month"]
    assert "such as 26/01/2020, and with the month first, such as 01/27/2020" in said(table)
    certain = table_from_text("id,seen\n1,25/01/2020\n2,01/27/2020\n").column("seen")
    assert (cells(certain), certain.readings) == (["2020-01-25", "2020-01-27"], {})


def test_titres_are_not_times():
    frame = pd.DataFrame(
        {"titre": ["1:20", "1:40", "1:40", "1:160"], "took": ["1:20", "1:40", "1:05", "1:59"]}
    )
    table = table_from_frame(frame)
    assert (table.column("titre").levels, table.column("took").unit) == (("1:20", "1:40", "1:160"), "hours")
    low = table_from_frame(pd.DataFrame({"titre": ["1:10", "1:40", "1:20", "1:10"]}))
    assert low.column("titre").levels == ("1:10", "1:20", "1:40")


def test_a_row_of_averages_without_a_label_is_no_patient():
    frame = clean_frame()[["age", "ferritin"]].assign(died=np.arange(150) % 2)
    table = table_from_text(frame.to_csv(index=False) + ",".join(map(str, frame.mean())))
    assert (len(table), table.column("died").distinct) == (len(frame), 2)
