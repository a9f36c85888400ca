"""Finds the table among a file's titles, notes and totals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldwise.arrays import Flags
from foldwise.data.cells import Cells, cell_text
from foldwise.data.numbers import DATE, LIMIT, is_number
from foldwise.data.vocabulary import MISSING
from foldwise.errors import InputError, Notice
from foldwise.names import folded
from foldwise.wording import listed

HEAD = 100  # rows searched for the header
FOOT = 30  # rows searched for totals and footnotes
WIDE = 200  # columns that are enough to judge a row by
HEADING_ROWS = 5  # the most that may stand between a title and the header
COMMENT = "#"


def find_header(head: Sequence[Sequence[object]], chosen: int | None) -> tuple[int, int]:
    """The header's row, counted from 1 (0 if there is none), and the number of rows above the data."""
    if chosen is not None:
        if not 0 <= chosen <= len(head):
            raise InputError(f"The header cannot be in row {chosen}. Choose a row from 1 to {len(head)}.")
        return chosen, chosen
    rows = [[cell_text(cell) for cell in row[:WIDE]] for row in head]
    comments = _comments(rows)
    filled = [sum(map(bool, row)) if at >= comments else 0 for at, row in enumerate(rows)]
    if not any(filled):
        raise InputError(
            "There is no table here: every cell is empty. Choose the file or sheet with the patients."
        )
    usual = np.quantile([count for count in filled if count > 1] or [1], 0.75, method="lower")
    at = next(at for at, count in enumerate(filled) if count > usual / 2)
    # Group headings, or a line such as "Exported, today", stand above a fuller row of names.
    for below in range(at + 1, min(at + 1 + HEADING_ROWS, len(rows))):
        if filled[below] > filled[at] and all_names(rows[below], rows[below + 1 :]):
            at = below
    return (0, at) if _is_data(rows[at], rows[at + 1 :]) else (at + 1, at + 1)


def _comments(rows: Sequence[Sequence[str]]) -> int:
    """How many rows at the top are comments. The last one is the header, if only patients follow it."""
    first = next((at for at, row in enumerate(rows) if any(row) and not row[0].startswith(COMMENT)), 0)
    if not any(map(any, rows[:first])):
        return 0
    last = max(at for at in range(first) if any(rows[at]))
    if not _is_data(rows[first], rows[first + 1 :]):
        return first
    return last if sum(map(bool, rows[last])) > sum(map(bool, rows[first])) / 2 else first


def is_value(text: str) -> bool:
    return is_number(text) or bool(DATE.fullmatch(text))


def _holds_values(column: Sequence[str]) -> bool:
    return sum(map(is_value, column)) > sum(map(bool, column)) / 2


def _columns(rows: Sequence[Sequence[str]], width: int) -> list[list[str]]:
    return [[row[at] for row in rows[:FOOT] if at < len(row)] for at in range(width)]


def all_names(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether this row has no values, but words of its own where the rows below have numbers."""
    if any(map(is_value, row)):
        return False
    pairs = [pair for pair in zip(row, _columns(below, len(row))) if pair[0]]
    words = [
        (text, column)
        for text, column in pairs
        if text.casefold() not in MISSING and not LIMIT.fullmatch(text)
    ]
    over_numbers = any(_holds_values(column) for _, column in words)
    return len(pairs) > 1 and over_numbers and not any(text in column for text, column in words)


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    others = [
        other for other in below if other != row
    ]  # a header that is repeated on each page is no patient
    if not any(map(is_value, row)):
        recurring = [
            any(text in other[at : at + 1] for other in others) for at, text in enumerate(row) if text
        ]
        return len(recurring) > 1 and sum(recurring) > len(recurring) / 2 and not all_names(row, others)
    pairs = [(text, column) for text, column in zip(row, _columns(below, len(row))) if text]
    # Names never recur below, whereas a first patient's sex does; only an identifier may be new.
    new = [column for text, column in pairs if not is_value(text) and text not in column]
    return (
        not any(_holds_values(column) or len(set(column)) < len(column) / 2 for column in new)
        and len(below) > 1
    )


def name_columns(header: Sequence[object], columns: list[Cells]) -> tuple[dict[str, Cells], list[Notice]]:
    """Distinct, tidy names. A column with neither name nor content is dropped."""
    named: dict[str, Cells] = {}
    texts = [cell_text(cell) for cell in header] + [""] * (len(columns) - len(header))
    given, taken = {folded(text) for text in texts}, set()
    renamed, empty = [], 0
    for at, (text, cells) in enumerate(zip(texts, columns), 1):
        if not text and is_blank(cells).all():
            empty += 1
            continue
        name, copy = text or f"Column {at}", 1
        while folded(name) in taken or (name != text and folded(name) in given):
            copy += 1
            name = f"{text or f'Column {at}'} ({copy})"
        if name != text:
            renamed.append(f"“{name}”")
        taken.add(folded(name))
        named[name] = cells
    trimmed = [f"“{cell.strip()}”" for cell in header if isinstance(cell, str) and "" != cell.strip() != cell]
    remarks = {
        f"Columns with a blank or repeated name are now called {listed(renamed)}.": renamed,
        f"Spaces were trimmed from the name of {listed(trimmed)}.": trimmed,
        f"Empty columns without a name were dropped: {empty}.": empty,
    }
    return named, [Notice("info", text) for text, happened in remarks.items() if happened]


def is_blank(cells: Cells) -> Flags:
    if cells.dtype != object:
        return np.asarray(pd.isna(cells))
    return np.array([not cell_text(cell) for cell in cells], dtype=bool)


def blank_rows(columns: list[Cells]) -> Flags:
    rows = np.arange(len(columns[0]))
    for cells in sorted(columns, key=lambda cells: cells.dtype == object):
        if not len(rows := rows[is_blank(cells[rows])]):
            break
    blank = np.zeros(len(columns[0]), dtype=bool)
    blank[rows] = True
    return blank
