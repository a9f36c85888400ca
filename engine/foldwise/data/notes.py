"""Rows below the header that are not patients: units, repeated headers, totals and footnotes."""

import re

import numpy as np
import pandas as pd

from foldwise.arrays import Flags
from foldwise.data.cells import Cells, cell_text
from foldwise.data.layout import FOOT, WIDE, all_names, is_value
from foldwise.data.numbers import is_number, parse_number
from foldwise.data.vocabulary import MISSING

SEARCHED_LABELS = 2000
TOTAL = re.compile(
    r"(?:grand |sub ?)?(?:totals?|totaal|totale|totalt|sum|summe|gesamt)\b.{0,30}|.{1,30} total", re.I
)
STATISTIC = re.compile(
    r"(?:mean|average|avg|median|mittelwert|moyenne|sd|std|stdev|min|max|minimum|maximum|count|n ?=.*)\W*",
    re.I,
)


def note_rows(named: dict[str, Cells], blank: Flags) -> dict[int, str]:
    """The rows below the header that are not patients, each with what it is instead."""
    names, columns = list(named)[:WIDE], list(named.values())[:WIDE]
    rows = np.flatnonzero(~blank)

    def texts(row: int) -> list[str]:
        return [cell_text(cells.item(row)) for cells in columns]

    def is_header(row: list[str]) -> bool:
        """Blank and repeated names have been changed, so not all need match."""
        return sum(text == name for text, name in zip(row, names)) >= max(2, len(names) / 2)

    notes = {}
    top = [texts(row) for row in rows[:FOOT]]
    if len(top) > 2 and (all_names(top[0], top[1:]) or set(top[0]) <= {"", "-", "–"}):
        notes[int(rows[0])] = "units or labels"
    usual = np.median([sum(map(bool, row)) for row in top])

    def filled(row: int) -> list[tuple[str, Cells]]:
        return [(text, cells) for text, cells in zip(texts(row), columns) if text]

    if columns[0].dtype == object:
        index, cells = pd.factorize(columns[0])
        for at, cell in enumerate(cells[:SEARCHED_LABELS].tolist()):
            if isinstance(cell, str) and (cell == names[0] or TOTAL.fullmatch(cell)):
                for row in np.flatnonzero(index == at)[:SEARCHED_LABELS].tolist():
                    if len(columns) > 1 and is_header(texts(row)):
                        notes[row] = "the header again"
                    elif len(filled(row)) < usual and _is_subtotal(filled(row)[1:], row):
                        notes[row] = "totals"
    for row in rows[:1:-1][:FOOT].tolist():
        found = filled(row)
        if row in notes or not found:
            continue
        label, apart = found[0][0], blank[max(row - 5, rows[0]) : row].any()
        sparse = len(found) <= min(2, usual / 2) and _is_new(*found[0], row)
        if _is_summary(found, row) or _sums_up(found, row, least=1 if len(found) < usual else 2):
            notes[row] = "totals"
        elif sparse and (apart or " " in label or not label[-1].isdigit()):
            notes[row] = "a footnote"
        else:
            break
    return notes


def _is_new(text: str, cells: Cells, row: int) -> bool:
    """Words that no row above has in this column."""
    return not is_value(text) and text.casefold() not in MISSING and not (cells[:row] == cells[row]).any()


def _is_summary(filled: list[tuple[str, Cells]], row: int) -> bool:
    """Labelled as one, and without the sex or centre that a patient with a "Total" gastrectomy would have."""
    (label, cells), *rest = filled
    if not (TOTAL.fullmatch(label) or STATISTIC.fullmatch(label)):
        return False
    return _is_new(label, cells, row) and all(
        is_value(text) or _is_new(text, cells, row) for text, cells in rest
    )


def _is_subtotal(filled: list[tuple[str, Cells]], row: int) -> bool:
    """Only numbers, and one of them the sum of some rows just above."""
    if not all(is_number(text) for text, _ in filled):
        return False
    sums = ((parse_number(text), _numbers(cells[:row])[::-1].cumsum()[2:]) for text, cells in filled)
    return any(total > 5 and np.isclose(total, running, rtol=1e-6).any() for total, running in sums)


def _sums_up(filled: list[tuple[str, Cells]], row: int, least: int) -> bool:
    """Whether each number in this row is the sum, or each the mean, of the column above it."""
    numbers = [(parse_number(text), cells) for text, cells in filled if parse_number(text) > 1]

    def each_is(statistic: str) -> bool:
        return all(
            np.isclose(total, _numbers(cells[:row]).agg(statistic), rtol=1e-4)
            and not (cells[:row] == cells[row]).any()
            for total, cells in numbers
        )

    # A patient may be average in one measurement by chance.
    return row > 4 and len(numbers) >= least and (each_is("sum") or (len(numbers) > 1 and each_is("mean")))


def _numbers(cells: Cells) -> "pd.Series[float]":
    return pd.to_numeric(pd.Series(cells), errors="coerce")
