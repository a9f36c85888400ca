"""Excel and OpenDocument workbooks."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from foldwise.data.cells import Cells, cell_text
from foldwise.data.grid import READING, Grid
from foldwise.data.layout import HEAD, WIDE, find_header
from foldwise.data.numbers import decimal_mark
from foldwise.data.sparse_sheets import compacted
from foldwise.data.table import Progress, ReadOptions, check_size
from foldwise.errors import InputError, Notice
from foldwise.names import folded
from foldwise.stopping import checkpoint
from foldwise.wording import quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

DAY_ZERO = datetime(1899, 12, 31)


def read_workbook(path: Path, options: ReadOptions, progress: Progress) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

    with path.open("rb") as file:
        # The library knows merged cells only in Excel's formats.
        merged = b"opendocument" not in file.read(200)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(compacted(file)) as book:
            names = tuple(
                sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
            )
            sheet = _choose_sheet(book, names, options.sheet, merged)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise InputError(
                f"A sheet of {path.name} spans too many cells. Delete stray cells far from the table, "
                "or copy the table to a new workbook."
            ) from error
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
            raise InputError(
                f"{path.name} is protected by a password. "
                "Open it in Excel and save a copy without the password."
            ) from error
        raise InputError(
            f"{path.name} is damaged, or is not a workbook. Open it in a spreadsheet and save it again."
        ) from error
    progress(READING / 2)
    last_row, last_column = sheet.end or (0, 0)
    check_size(last_row + 1, last_column + 1)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    while len(rows) > 1 and not any(map(cell_text, rows[-1])):
        rows.pop()
    checkpoint()
    header_row, above = find_header(rows[:HEAD], options.header_row)
    cells = np.array(rows, dtype=object)
    notices = _fill_merged(cells, sheet, above) if merged else []
    if others := [name for name in names if name != sheet.name]:
        notices.insert(
            0, Notice("info", f"Sheet “{sheet.name}” was opened. The workbook also has {quoted(others)}.")
        )
    written = (cell.strip() for row in rows[above:HEAD] for cell in row[:WIDE] if isinstance(cell, str))
    return Grid(
        list(cells[header_row - 1]) if header_row else [],
        [_narrowed(column) for column in cells[above:].T],
        replace(options, sheet=sheet.name, header_row=header_row),
        above=rows[:above],
        usual_decimal=decimal_mark(written),
        sheets=names,
        notices=tuple(notices),
    )


def _choose_sheet(
    book: "CalamineWorkbook", names: tuple[str, ...], chosen: str | None, merged: bool
) -> "CalamineSheet":
    """The first visible sheet at least half as large as the largest: notes and codebooks are small."""
    from python_calamine import SheetVisibleEnum

    if chosen is not None:
        for name in names:
            if folded(name) == folded(chosen):
                return book.get_sheet_by_name(name, load_merged_cells=merged)
        raise InputError(f"The workbook has no sheet called “{chosen}”. Choose {quoted(names, 'or')}.")
    hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
    sheets = []
    for name in [name for name in names if name not in hidden] or names:
        checkpoint()
        sheets.append(book.get_sheet_by_name(name, load_merged_cells=merged))
    if not sheets:
        raise InputError("The workbook has no sheet of cells. Choose the file with the patients.")
    largest = max(sheet.height * sheet.width for sheet in sheets)
    return next(sheet for sheet in sheets if 2 * sheet.height * sheet.width >= largest)


def _fill_merged(cells: Cells, sheet: "CalamineSheet", above: int) -> list[Notice]:
    """A cell merged down several rows, such as a centre beside its patients, holds for each of them."""
    filled = 0
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and bottom > top and top < len(cells) and left < cells.shape[1]:
            cells[top : bottom + 1, left] = cells[top, left]
            filled += top >= above
    return (
        [Notice("info", f"Cells merged down several rows were copied to each row: {filled}.")]
        if filled
        else []
    )


def _narrowed(cells: Cells) -> Cells:
    from python_calamine import CellError

    checkpoint()
    kinds = set(map(type, cells))
    if kinds <= {float, int, str} and all(cell == "" for cell in cells if type(cell) is str):
        return np.where(cells == "", np.nan, cells).astype(float)
    if CellError in kinds:
        cells = np.array([cell.value if type(cell) is CellError else cell for cell in cells], dtype=object)
    if time in kinds and kinds & {date, datetime}:
        cells = np.array([_past_midnight(cell) for cell in cells], dtype=object)
    return cells


def _past_midnight(cell: object) -> object:
    """Under the format h:mm, 30 hours are stored as 06:00 on the spreadsheet's first day."""
    if not isinstance(cell, date) or cell.year > DAY_ZERO.year + 1:
        return cell
    moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
    # Spreadsheets count a 29 February 1900, which never was.
    return moment - DAY_ZERO + timedelta(days=moment >= datetime(1900, 3, 1))
