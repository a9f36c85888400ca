"""Turns the cells of a text file or a sheet into a Table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from foldwise.arrays import Flags
from foldwise.data.cells import Cells, cell_text, missing_words, type_cells
from foldwise.data.layout import blank_rows, name_columns
from foldwise.data.notes import note_rows
from foldwise.data.table import Progress, ReadOptions, Table
from foldwise.errors import InputError, Notice
from foldwise.stopping import checkpoint
from foldwise.wording import counted, listed

MOST_REMARKS = 60
READING = 0.7  # the share of the wait that passes before the columns are typed


@dataclass(frozen=True, eq=False)
class Grid:
    header: Sequence[object]
    columns: list[Cells]
    options: ReadOptions  # with what the reader decided filled in
    above: Sequence[Sequence[object]] = ()  # the rows above the data, the header among them
    usual_decimal: str | None = "."  # None if nothing in the file tells
    gap_word: str = ""  # what the gaps in columns of floats were written as
    sheets: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    as_text: Callable[[], list[Cells]] | None = None  # the columns again, where a parser has made numbers


def tabulate(name: str, grid: Grid, progress: Progress) -> Table:
    named, renamings = name_columns(grid.header, grid.columns)
    blank = blank_rows(list(named.values())) if named else np.ones(0, dtype=bool)
    if blank.all():
        raise InputError(
            f"{name} has no rows of patients. It needs a row of column names, then one row a patient."
        )
    notes = note_rows(named, blank) if grid.options.skip_notes else {}
    keep = ~blank
    keep[list(notes)] = False
    titles = [
        at
        for at, row in enumerate(grid.above, 1)
        if at != grid.options.header_row and any(map(cell_text, row))
    ]
    skipped = dict.fromkeys(titles, "above the table") | {
        len(grid.above) + at + 1: why for at, why in notes.items()
    }
    notices = [*grid.notices, *_skipping(skipped, int(blank.sum())), *renamings]
    if grid.options.header_row == 0:
        notices.append(
            Notice("warning", "The first row holds values, not names, so the columns were numbered.")
        )
    remarked: list[Notice] = []
    columns, rows = [], slice(None) if keep.all() else keep
    for at, (title, cells) in enumerate(named.items()):
        checkpoint()
        if at % (len(named) // 50 + 1) == 0:
            progress(READING + (1 - READING) * at / len(named))
        column, remarks = type_cells(title, cells[rows], grid.options, grid.usual_decimal)
        if (
            grid.gap_word
            and cells.dtype.kind == "f"
            and (gaps := np.flatnonzero(np.isnan(column.values))).size
        ):
            column = replace(column, words={grid.gap_word: gaps})
            remarks = missing_words(column)
        columns.append(column)
        remarked += remarks
    notices += remarked[:MOST_REMARKS]
    if more := {notice.column for notice in remarked[MOST_REMARKS:]}:
        notices.append(
            Notice("info", f"Cells were tidied in the same ways in {counted(len(more), 'more column')}.")
        )
    options = replace(
        grid.options, decimal=grid.options.decimal or ("," if grid.usual_decimal == "," else ".")
    )
    used = set(map(id, named.values()))
    places = [at for at, cells in enumerate(grid.columns) if id(cells) in used]
    return Table(
        name,
        tuple(columns),
        options,
        sheets=grid.sheets,
        notices=tuple(notices),
        skipped=len(skipped),
        as_typed=partial(_as_typed, grid.as_text or grid.columns.copy, places, keep),
    )


def _as_typed(read: Callable[[], list[Cells]], places: list[int], rows: Flags) -> list[Cells]:
    columns = read()
    return [columns[at][rows] for at in places]


def _skipping(skipped: dict[int, str], blank: int) -> list[Notice]:
    notices = []
    for why in dict.fromkeys(skipped.values()):
        rows = [str(row) for row in sorted(skipped) if skipped[row] == why]
        notices.append(Notice("info", f"Skipped {'rows' if rows[1:] else 'row'} {listed(rows)}: {why}."))
    return notices + ([Notice("info", f"Skipped {counted(blank, 'empty row')}.")] if blank else [])
