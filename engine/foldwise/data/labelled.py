"""SPSS, Stata and SAS files, with their labels and declared missing values."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from foldwise.data.cells import cell_text
from foldwise.data.column import Column
from foldwise.data.grid import Grid, tabulate
from foldwise.data.table import Progress, ReadOptions, Table, check_size
from foldwise.data.vocabulary import scale_order
from foldwise.errors import InputError, Notice
from foldwise.wording import counted, number_text

XPORT_RECORD = 80
READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_labelled(path: Path, options: ReadOptions, progress: Progress) -> Table:
    import pyreadstat

    reader = READERS[path.suffix.lower()]
    read = getattr(pyreadstat, reader)
    settings: dict[str, Any] = (
        {"encoding": options.encoding} if options.encoding and reader != "read_por" else {}
    )
    if reader == "read_sav":
        settings["user_missing"] = True
    if reader == "read_sas7bdat" and path.with_suffix(".sas7bcat").exists():
        formats = pyreadstat.read_sas7bcat(str(path.with_suffix(".sas7bcat")))[1].value_labels
    else:
        formats = {}
    if reader == "read_xport" and path.stat().st_size % XPORT_RECORD:  # the format does not count its rows
        raise InputError(f"{path.name} is damaged: it has been cut short. Copy or export it again.")
    try:
        _, meta = read(str(path), metadataonly=True, **settings)
        check_size(meta.number_rows or 0, meta.number_columns)
        frame, meta = read(str(path), **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path.name} is damaged, protected by a password, or in an unusual encoding. "
            "Choose another encoding, or save it again without a password."
        ) from error
    cells, notices = {name: frame[name].to_numpy() for name in frame}, []
    for name in [name for name, kind in meta.readstat_variable_types.items() if kind == "float"]:
        if cells[name].dtype.kind == "f":  # single precision would turn 344.6 into 344.600006
            values, index = np.unique(cells[name].astype(np.float32), return_inverse=True)
            cells[name] = values.astype(str).astype(float)[index]
    for name, ranges in meta.missing_ranges.items() if options.declared_missing else ():
        declared = np.any([frame[name].between(span["lo"], span["hi"]) for span in ranges], axis=0)
        if declared.any():
            cells[name] = np.where(declared, np.nan, cells[name])
            text = f"In {name}, the file declares {counted(int(declared.sum()), 'value')} to be missing."
            notices.append(Notice("info", text, name))
    grid = Grid(list(cells), list(cells.values()), replace(options, skip_notes=False), notices=tuple(notices))
    table = tabulate(path.name, grid, progress)
    columns = []
    for name, column in zip(cells, table.columns):
        labels = meta.variable_value_labels.get(name) or formats.get(meta.variable_to_label.get(name), {})
        if labels and options.value_labels:
            column = _labelled(column, labels, meta.variable_measure.get(name) == "ordinal")
        columns.append(replace(column, label=meta.column_names_to_labels.get(name) or ""))
    return replace(table, columns=tuple(columns), options=options)


def _labelled(column: Column, labels: Mapping[Any, str], ordinal: bool) -> Column:
    """A category, unless labels name only a few of the values, as the two ends of a pain scale."""
    names = {cell_text(code): cell_text(label) for code, label in labels.items()}
    if column.storage == "date" or column.distinct > 2 * len(names):
        return column
    values = column.occurring()
    if sum(value in names for value in values) <= len(values) / 2:
        return column
    category = column.as_category()
    if column.storage == "number":
        category = replace(category, codes=tuple(column.tally[0].tolist()))
        names = {number_text(code): names.get(number_text(code), "") for code in category.codes}
    becomes = [names.get(level) or level for level in category.levels]
    levels = list(dict.fromkeys(becomes))
    scale = levels if ordinal and len(levels) > 2 else scale_order(levels)
    return replace(category.relevel(becomes, scale or sorted(levels)), ordered=scale is not None)
