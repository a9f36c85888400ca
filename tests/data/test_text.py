import csv
import io
from threading import Event

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.data import ReadOptions, read_table, table_from_frame, table_from_text
from foldwise.data.numbers import parse_number
from foldwise.errors import InputError
from foldwise.stopping import Stopped, stoppable
from tests.data.tables import FILES, cells, clean_frame, said

CLEAN = (FILES / "clean.csv").read_text(encoding="utf-8").splitlines()
WORDS = ["Süd", "St Mary's", "left, upper", "a;b", '5" tall', "Øst", "µg", "Cœur", "two words", "x|y", "None"]


def column_of(*texts, separator=";"):
    rows = "".join(f"a{separator}{text}\n" for text in texts)
    return table_from_text(f"group{separator}value\n{rows}").column("value")


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from([[], ["Cohort of 2023"], ["Exported today, by the clinic; final", ""]]),
    shape=st.tuples(st.integers(8, 60), st.sampled_from([2, 3, 10, 150]), st.integers(0, 2)),
    seed=st.integers(0, 10_000),
)
def test_any_usual_way_of_saving_gives_the_values_back(
    tmp_path_factory, separator, decimal, encoding, quoting, line_end, title, shape, seed
):
    (rows, numeric, textual), rng = shape, np.random.default_rng(seed)
    numbers = rng.normal(0, 500, (rows, numeric + 1)).round(2)
    words = rng.choice(rng.choice(WORDS, 3), (rows, textual)).tolist()
    text = io.StringIO("", newline="")
    text.writelines(line + line_end for line in title)
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerow(
        [f"{rng.choice(['weight, kg', 'x', 'mean value'])} {at}" for at in range(numeric + 1 + textual)]
    )
    writer.writerows(
        [*(f"{n:.2f}".replace(".", decimal) for n in row), *more] for row, more in zip(numbers, words)
    )
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    columns = read_table(path).columns
    np.testing.assert_array_equal(np.transpose([column.values for column in columns[: numeric + 1]]), numbers)
    assert [cells(column) for column in columns[numeric + 1 :]] == [list(each) for each in zip(*words)]


@pytest.mark.parametrize(
    ("texts", "wanted"),
    [
        (["0,435", "1,250", "12,100"], [0.435, 1.25, 12.1]),
        (["1.394,2", "1.200", "3,5"], [1394.2, 1200, 3.5]),
        (["1,394.2", "1,200", "3.5"], [1394.2, 1200, 3.5]),
        (["1 394,2", "1'200", "−3,5"], [1394.2, 1200, -3.5]),
        (["12.5", "13.25", "12,5"], [12.5, 13.25, 12.5]),
        (["1.5E+03", "2e-2", "３４"], [1500, 0.02, 34]),
        ([f"{n}%" for n in range(10, 18)], range(10, 18)),
        ([f"{n},5 kg" for n in range(60, 68)], np.arange(60.5, 68)),
    ],
)
def test_numbers_as_people_write_them(texts, wanted):
    column = column_of(*texts)
    assert (column.values.tolist(), column.readings) == (list(wanted), {})


@pytest.mark.parametrize("text", ["1,2,3", "1_000", "inf", "nan", "1.2.3", "12 34", "0x10", "1e999", ""])
def test_these_are_not_numbers(text):
    assert np.isnan([parse_number(text, "."), parse_number(text, ",")]).all()


@pytest.mark.parametrize(("mark", "point", "comma"), [(",", 1234, 1.234), (".", 1.234, 1234)])
def test_an_ambiguous_number_keeps_both_readings(mark, point, comma):
    readings = column_of(f"1{mark}234", f"2{mark}500", "7").readings
    assert (readings["point"][0], readings["comma"][0]) == (point, comma)


@pytest.mark.parametrize(
    "texts",
    [
        ("07/01/2023", "26/12/2022"),
        ("1/7/2023", "12/26/2022"),
        ("7/1/2023 00:00", "26/12/2022 12:00 AM"),
        ("07.01.2023", "26.12.22"),
        ("2023/01/07", "2022-12-26T00:00:00"),
        ("7 Jan 2023", "26-Dec-2022"),
        ("January 7, 2023", "26DEC2022"),
    ],
)
def test_dates_as_people_write_them(texts):
    assert cells(column_of(*texts)) == ["2023-01-07", "2022-12-26"]


def test_an_ambiguous_date_keeps_both_readings():
    column = column_of("01/02/2024", "03/04/2024")
    shown = {key: column.show(days[0]) for key, days in column.readings.items()}
    assert shown == {"day": "2024-02-01", "month": "2024-01-02"}


@pytest.mark.parametrize(
    ("texts", "levels"),
    [
        (["0", "1", "2", "3+"], ("0", "1", "2", "3+")),
        (["<=20", "20-50", ">50"], ("<=20", "20-50", ">50")),
        (["Yes", "y", "1", "No", "0", "Yes", "No."], ("No", "Yes")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["T", "F", "N"], ("F", "N", "T")),
        (["severe", "mild", "none", "moderate"], ("none", "mild", "moderate", "severe")),
        (["IX", "V", "IIa", "IIb"], ("IIa", "IIb", "V", "IX")),
        (["12345678901234567891", "12345678901234567892"], ("12345678901234567891", "12345678901234567892")),
    ],
)
def test_categories(texts, levels):
    assert column_of(*texts).levels == levels


def test_names_with_digits_and_hashes_survive():
    assert table_from_text("# nodes,30day,2019,id#\n1,2,3,4\n5,6,7,8\n4,4,4,4\n").names == (
        "# nodes",
        "30day",
        "2019",
        "id#",
    )


def test_a_nul_left_by_a_fixed_width_export_is_ignored():
    table = table_from_text("\n".join(CLEAN).replace("Süd", "Süd\0", 1))
    assert cells(table.column("centre")) == clean_frame().centre.tolist()


def test_an_identifier_keeps_its_leading_zeros_and_an_amount_does_not():
    table = table_from_text("patient_id,age\n007,054\n0012345,061\n88,101\n")
    assert [cells(column) for column in table.columns] == [["007", "0012345", "88"], ["54", "61", "101"]]


def test_spaces_may_separate():
    table = table_from_text('age sex   weight\n54 "Male" 70.5\n61 "Female"  64.1\n70 "Male" 81.0\n')
    assert table.column("weight").values.tolist() == [70.5, 64.1, 81.0]


def test_a_single_column_is_not_split():
    assert cells(table_from_text("tumour size\n12\n13.5\n9\n").column("tumour size")) == ["12", "13.5", "9"]


def test_a_file_without_a_header_loses_no_patient():
    table = table_from_text("\n".join(CLEAN[1:]))
    assert (len(table), table.names[0]) == (150, "Column 1")
    assert "holds values, not names" in said(table, "warning")


def test_row_names_written_by_r_do_not_shift_the_names():
    table = table_from_text('"age","sex"\n"1",54,"M"\n"2",61,"F"\n"3",70,"F"\n')
    assert table.column("age").values.tolist() == [54, 61, 70]


@pytest.mark.parametrize(
    ("at", "line", "why"),
    [
        (1, ",years,,µg/L,,,,", "units"),
        (1, "-,-,-,µg/L,-,-,-,-", "units"),
        (1, ",-,,-,,,,", "units"),
        (60, CLEAN[0], "header again"),
        (4, f"Subtotal,{clean_frame().age[:3].sum()},,,,,,", "totals"),
        (151, ",9269,,55891.3,,,,", "totals"),
        (151, "Mean,61.8,,405,,,,", "totals"),
        (151, "Source: the registry", "footnote"),
    ],
)
def test_rows_that_are_not_patients_are_skipped_aloud(at, line, why):
    table = table_from_text("\n".join([*CLEAN[:at], line, *CLEAN[at:]]))
    assert table.column("age").values.tolist() == clean_frame().age.tolist()
    assert f"row {at + 1}:" in said(table)
    assert why in said(table)


@pytest.mark.parametrize("last", ["Total,71,Male,1", "Max Berg,71,Male,1", "Total,71,Male,", "P17,,,"])
def test_a_last_patient_is_not_taken_for_a_total(last):
    rows = [f"Partial,{50 + row},{'Male' if row % 2 else 'Female'},{row % 2}" for row in range(12)]
    assert len(table_from_text("\n".join(["operation,age,sex,died", *rows, last]))) == 13


@pytest.mark.parametrize("at", [3, 140])
def test_a_separator_inside_a_value_is_refused_by_line(at):
    lines = [*CLEAN[:at], "1,54,Male,344,6,II,Klinik,2023-01-07,No", *CLEAN[at:]]
    with pytest.raises(InputError, match=f"Line {at + 1} has 9 cells, but the header has 8"):
        table_from_text("\n".join(lines))


def test_a_short_row_is_pointed_out():
    assert "line 151" in said(table_from_text("\n".join([*CLEAN[:-1], "1150,66,Female,III"])), "warning")


@pytest.mark.parametrize("rows", [[5], [5, 9]])
def test_a_stray_quotation_mark_does_not_swallow_rows(rows):
    lines = [
        line.replace("Male", '"Male').replace("Female", '"Female') if at in rows else line
        for at, line in enumerate(CLEAN)
    ]
    with pytest.raises(InputError, match="quotation mark"):
        table_from_text("\n".join(lines))


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    numbers = np.random.default_rng(0).normal(size=(40_000, 8)).round(5)
    numbers[::7, 1] = np.nan
    frame = pd.DataFrame(numbers).add_prefix("x").assign(region=["NA", "EU"] * 20_000)
    frame.loc[39_999, "region"] = "Süd"
    path = tmp_path_factory.mktemp("long") / "long.csv"
    frame.to_csv(path, index=False, na_rep="NA", encoding="cp1252")
    return path, numbers


def test_a_long_file_is_read_like_a_short_one(long_file):
    path, numbers = long_file
    shares = []
    table = read_table(path, progress=shares.append)
    np.testing.assert_array_equal(np.transpose([column.values for column in table.columns[:8]]), numbers)
    assert table.column("region").levels == ("EU", "NA", "Süd")
    assert "5,715 cells of “NA”" in said(table)
    assert len(set(shares)) > 5
    assert shares == sorted(shares)


def test_stop_ends_a_read_midway(long_file):
    stop, shares = Event(), []

    def watch(share):
        shares.append(share)
        if share > 0.2:
            stop.set()

    with stoppable(stop), pytest.raises(Stopped):
        read_table(long_file[0], progress=watch)
    assert max(shares) < 0.5


def test_a_chosen_decimal_mark_and_date_order_settle_doubt():
    table = table_from_text(
        "a;b\n1,234;01/02/2024\n2,500;03/04/2024\n", ReadOptions(decimal=",", day_first=False)
    )
    assert [cells(column)[0] for column in table.columns] == ["1.234", "2024-01-02"]


def test_a_data_frame_keeps_its_types():
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["small", "large", None], ["small", "large"], ordered=True),
            "nodes": pd.array([1, None, 3], dtype="Int64"),
            "seen": pd.to_datetime(["2024-01-02", None, "2024-03-04"]),
            "smoker": [True, False, True],
        }
    )
    size, nodes, seen, smoker = table_from_frame(frame).columns
    assert (size.type, size.levels, size.missing) == ("ordered", ("small", "large"), 1)
    assert (cells(nodes), cells(seen)) == (["1", "", "3"], ["2024-01-02", "", "2024-03-04"])
    assert cells(smoker) == ["True", "False", "True"]


def test_a_year_of_two_digits_is_not_in_the_future():
    column = column_of("25/03/55", "13-Nov-68", "14/03/21 10:30", "25/03/98", "25/03/2055")
    dates = ["1955-03-25", "1968-11-13", "2021-03-14 10:30:00", "1998-03-25", "2055-03-25"]
    assert [column.text(row) for row in range(5)] == dates
    assert "running from 1955 to 2021" in said(table_from_text("id;born\n1;25/03/55\n2;14/03/21\n"))
