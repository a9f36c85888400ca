"""Opens a file, pasted text or a data frame."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldwise.data.cells import Cells
from foldwise.data.delimited import read_delimited
from foldwise.data.grid import Grid, tabulate
from foldwise.data.labelled import READERS, read_labelled
from foldwise.data.redcap_dictionary import with_dictionary
from foldwise.data.table import Progress, ReadOptions, Table, check_size, unwatched
from foldwise.data.workbook import read_workbook
from foldwise.errors import InputError

FORMATS = {
    "Text": (".csv", ".tsv", ".txt", ".tab", ".dat"),
    "Spreadsheets": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "SPSS, Stata and SAS": tuple(READERS),
}
MAX_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 200_000_000
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
AUTOMATIC = ReadOptions()
SAVED = {".foldwise": "study", ".foldwise-model": "model"}


def read_table(path: str | Path, options: ReadOptions = AUTOMATIC, progress: Progress | None = None) -> Table:
    return replace(_read_file(Path(path), options, progress or unwatched), path=Path(path).absolute())


def _read_file(path: Path, options: ReadOptions, progress: Progress) -> Table:
    try:
        with path.open("rb") as file:
            start = file.read(4)
        # Hospital systems often give text the ending .xls, so a workbook is known by its first bytes.
        workbook = start in WORKBOOK_STARTS
        size, limit = path.stat().st_size, MAX_WORKBOOK_BYTES if workbook else MAX_BYTES
        if not start:
            raise InputError(f"{path.name} is empty. Save or export the table again.")
        if workbook and (saved := SAVED.get(path.suffix.lower())):
            raise InputError(
                f"{path.name} is a saved {saved}, not a table of patients. Open it in the window, "
                "or give it to “foldwise predict”."
            )
        if size > limit:
            raise InputError(
                f"{path.name} is {size / 1e6:,.0f} MB, and Foldwise opens files of this kind up to "
                f"{limit / 1e6:,.0f} MB. Save a CSV copy with only the rows and columns you need."
            )
        if workbook:
            return tabulate(path.name, read_workbook(path, options, progress), progress)
        if path.suffix.lower() in READERS:
            return read_labelled(path, options, progress)
        table = tabulate(path.name, read_delimited(path.read_bytes(), options, progress), progress)
        return with_dictionary(table, path)
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}. Check its name and folder.") from error
    except OSError as error:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose the file with the patients.") from error
        raise InputError(
            f"{path.name} is locked, or you may not read it. Close it in any other program, or open a copy."
        ) from error


def table_from_text(text: str, options: ReadOptions = AUTOMATIC, name: str = "Pasted table") -> Table:
    if not text.strip():
        raise InputError("There is no table to paste. Copy the cells first, with their row of column names.")
    grid = read_delimited(text.encode(errors="replace"), replace(options, encoding="utf_8"), unwatched)
    return tabulate(name, grid, unwatched)


def table_from_frame(frame: pd.DataFrame, name: str = "Data frame") -> Table:
    """Every row is a patient. A categorical column keeps its order."""
    check_size(*frame.shape)
    series = [cells for _, cells in frame.items()]
    grid = Grid(
        [str(title) for title in frame], [_cells(cells) for cells in series], ReadOptions(skip_notes=False)
    )
    table = tabulate(name, grid, unwatched)
    columns = list(table.columns)
    for at, cells in enumerate(series if len(series) == len(columns) else ()):
        if isinstance(cells.dtype, pd.CategoricalDtype):
            column = columns[at].as_category()
            levels = dict.fromkeys(
                filter(None, (column.level_for(str(level)) for level in cells.cat.categories))
            )
            column = column.relevel(column.levels, list(levels | dict.fromkeys(column.levels)))
            columns[at] = replace(column, ordered=bool(cells.cat.ordered))
    return replace(table, columns=tuple(columns))


def _cells(cells: "pd.Series[Any]") -> Cells:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "O":
        return cells.to_numpy()
    return np.where(cells.isna(), np.array(None), cells.to_numpy(object))
