"""Corrected cells. They change the table that is analysed, and never the file."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldwise.choices import Correction, DataChoices, Filter
from foldwise.data.column import Column
from foldwise.data.level_order import sorted_levels
from foldwise.data.numbers import plain_number, typed_date
from foldwise.data.table import Table
from foldwise.errors import InputError
from foldwise.intake.filters import meets
from foldwise.names import folded, tidy
from foldwise.wording import counted

_WRITTEN = re.compile(r"([^=]+)=(.*)\swhere\s([^=]+)=(.+)", re.IGNORECASE)


def with_correction(
    choices: DataChoices, table: Table, column: str, row: int, new: str, external: bool = False
) -> DataChoices:
    """`table` is the file as it was read. Typing the file's own value again takes the correction back."""
    cells = table.column(column)
    made = Correction(cells.name, row, old=cells.text(row), new=_as_shown(cells, new), external=external)
    others = tuple(each for each in choices.corrections if _cell(each) != _cell(made))
    return replace(choices, corrections=others if made.new == made.old else (*others, made))


def _cell(correction: Correction) -> tuple[str, int, bool]:
    return folded(correction.column), correction.row, correction.external


def parse_correction(text: str, table: Table, external: bool = False) -> Correction:
    """From text such as "height = 172 where MRN = H105" or "height = 172 where row = 6"."""
    if not (found := _WRITTEN.fullmatch(text)):
        raise InputError(f"“{text}” is not a correction. Write it like “height = 172 where MRN = H105”.")
    name, new, key, value = (part.strip() for part in found.groups())
    if folded(key) == "row" and table.find(key) is None:
        rows = [int(value) - 1] if value.isdecimal() and 0 < int(value) <= len(table) else []
    else:
        rows = np.flatnonzero(meets(table.column(key), Filter(key, "is", (value,)), strict=False)).tolist()
    if len(rows) != 1:
        raise InputError(
            f"{table.name} has {counted(len(rows), 'row')} where {key} is {value}, and a correction is for "
            "exactly one. Name a column that identifies the patient, or write “where row = 6”."
        )
    cells = table.column(name)
    return Correction(cells.name, rows[0], cells.text(rows[0]), _as_shown(cells, new), external)


def corrected(table: Table, corrections: Sequence[Correction]) -> Table:
    by_column: dict[str, dict[int, str]] = {}
    for each in corrections:
        column = table.column(each.column)
        if not (0 <= each.row < len(table) and column.text(each.row) == each.old):
            raise InputError(
                f"The correction of {column.name} in row {each.row + 1:,} was made for another file: that "
                f"cell of {table.name} holds something else. Remove the correction, or make it again."
            )
        by_column.setdefault(column.name, {})[each.row] = each.new
    columns = (_with_cells(c, by_column[c.name]) if c.name in by_column else c for c in table.columns)
    return replace(table, columns=tuple(columns))


def _as_shown(column: Column, text: str) -> str:
    """What was typed, as a cell of this column would show it."""
    if not (text := tidy(text)):
        return ""
    return (
        column.level_for(text) or text if column.storage == "category" else column.show(_value(column, text))
    )


def _value(column: Column, text: str) -> float:
    """What could be read two ways, such as 1,500 or 03/04/2020, is refused."""
    value = typed_date(text) if column.storage == "date" else plain_number(text)
    if not np.isfinite(value):
        form = "a date, as 2024-12-31" if column.storage == "date" else "a plain number, such as 1500 or 7.5"
        raise InputError(
            f"“{text}” cannot stand in {column.name}. Write {form}, or nothing if it is missing."
        )
    return float(value)


def _with_cells(column: Column, cells: dict[int, str]) -> Column:
    rows, texts = list(cells), [_as_shown(column, text) for text in cells.values()]
    if column.storage == "category":
        return _with_levels(column, rows, texts)
    new = [_value(column, text) if text else np.nan for text in texts]
    values, readings = column.values.copy(), {key: each.copy() for key, each in column.readings.items()}
    for each in (values, *readings.values()):
        each[rows] = new
    words = {word: left for word, found in column.words.items() if len(left := np.setdiff1d(found, rows))}
    return replace(column, values=values, readings=readings, words=words)


def _with_levels(column: Column, rows: list[int], texts: list[str]) -> Column:
    """As if the file had been corrected: a new level takes its place, and one that no row has goes."""
    levels = list(dict.fromkeys((*column.levels, *filter(None, texts))))
    values = column.values.copy()
    values[rows] = [levels.index(text) if text else np.nan for text in texts]
    changed = replace(column, values=values, levels=tuple(levels))
    left = changed.occurring()
    if left == list(column.levels):
        return changed
    order, ordered = sorted_levels(left)
    if column.ordered and not ordered:  # the file's own order
        order, ordered = left, True
    return replace(changed.relevel(levels, order), ordered=ordered)
