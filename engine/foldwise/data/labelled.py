"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from foldwise.data.cells import Cells, cell_text, in_unit
from foldwise.data.column import Column
from foldwise.data.dialect import find_encoding
from foldwise.data.grid import Grid, tabulate
from foldwise.data.level_order import sorted_levels
from foldwise.data.table import Progress, ReadOptions, Table, check_size
from foldwise.data.time_formats import FIRST_DAY, LAST_DAY, SAS, SPSS, STATA, TimeFormat, time_format
from foldwise.errors import InputError, Notice
from foldwise.names import folded
from foldwise.wording import counted, listed, number_text, quoted

XPORT_RECORD = 80
XPORT_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(?:ER|V8)  HEADER RECORD!{7}.{120}(.{8})", re.DOTALL)
READERS = {
    ".sav": ("read_sav", SPSS),
    ".zsav": ("read_sav", SPSS),
    ".por": ("read_por", SPSS),
    ".dta": ("read_dta", STATA),
    ".sas7bdat": ("read_sas7bdat", SAS),
    ".xpt": ("read_xport", SAS),
}
UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?:118|119|12\d)")


def read_labelled(path: Path, options: ReadOptions, progress: Progress) -> Table:
    import pyreadstat

    reader, time_formats = READERS[path.suffix.lower()]
    members = _members(path) if reader == "read_xport" else {}
    member = _choose_member(members, options.sheet)
    try:
        frame, meta = _load(path, members.get(member), options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, LookupError) as error:
        raise InputError(
            f"{path.name} is damaged, protected by a password, or in an unusual encoding. "
            "Choose another encoding, or save it again without a password."
        ) from error
    catalogue = _catalogue(path) if reader == "read_sas7bdat" else {}
    cells, notices = _cells(frame, meta, options.declared_missing)
    if others := [name for name in members if name != member]:
        notices.insert(
            0, Notice("info", f"Data set “{member}” was opened. The file also has {quoted(others)}.")
        )
        options = replace(options, sheet=member)
    grid = Grid(list(cells), list(cells.values()), replace(options, skip_notes=False), notices=tuple(notices))
    table = tabulate(path.name, grid, progress)
    columns, notices = [], list(table.notices)
    for name, column in zip(cells, table.columns):
        # A SAS variable names its format with a width, as in $SEX6., and the catalogue without.
        sas_format = meta.variable_to_label.get(name, "").rstrip("0123456789.")
        labels = meta.variable_value_labels.get(name) or catalogue.get(sas_format.upper(), {})
        if column.storage == "number" and (
            timed := time_format(meta.original_variable_types[name], time_formats)
        ):
            column, remarks = _timed(column, timed)
            notices += remarks
        elif labels and options.value_labels:
            column = _labelled(column, labels, meta.variable_measure.get(name) == "ordinal")
        columns.append(replace(column, label=meta.column_names_to_labels.get(name) or ""))
    sheets = tuple(members) if others else ()
    return replace(table, columns=tuple(columns), options=options, sheets=sheets, notices=tuple(notices))


def _load(path: Path, member: bytes | None, encoding: str | None) -> tuple[Any, Any]:
    """The library's data frame and metadata."""
    import pyreadstat

    reader, _ = READERS[path.suffix.lower()]

    with path.open("rb") as file:
        old_stata = reader == "read_dta" and not UNICODE_STATA.match(file.read(40))
    # The library knows other names for encodings, and garbles Hebrew, so it hands on the bytes as they are.
    as_bytes = reader == "read_xport" or old_stata or (encoding is not None and reader != "read_por")
    settings: dict[str, Any] = {"encoding": "ISO-8859-1"} if as_bytes else {}
    if reader == "read_sav":
        settings["user_missing"] = True

    def read(metadataonly: bool) -> Any:
        source = BytesIO(member) if member else str(path)
        return getattr(pyreadstat, reader)(
            source, metadataonly=metadataonly, disable_datetime_conversion=True, **settings
        )

    _, meta = read(metadataonly=True)
    check_size(meta.number_rows or 0, meta.number_columns)
    frame, meta = read(metadataonly=False)
    if as_bytes:
        encoding = codecs.lookup(encoding or find_encoding(_all_text(frame, meta).encode("latin_1"))).name
        for name in frame.select_dtypes(exclude="number"):
            frame[name] = frame[name].map({cell: _decoded(cell, encoding) for cell in frame[name].unique()})
        frame.columns = _decoded(list(frame), encoding)
        meta = SimpleNamespace(**_decoded(vars(meta), encoding))
    return frame, meta


def _decoded(value: Any, encoding: str) -> Any:
    if isinstance(value, dict):
        return {_decoded(key, encoding): _decoded(item, encoding) for key, item in value.items()}
    if isinstance(value, list):
        return [_decoded(item, encoding) for item in value]
    return value.encode("latin_1").decode(encoding) if isinstance(value, str) else value


def _all_text(frame: Any, meta: Any) -> str:
    cells = (cell for name in frame.select_dtypes(exclude="number") for cell in frame[name].unique())
    labels = (label for each in meta.value_labels.values() for label in each.values())
    return "\n".join(map(str, (*meta.column_names, *meta.column_labels, *labels, *cells)))


def _members(path: Path) -> dict[str, bytes]:
    """Each data set of a transport file as a file of its own, since the library reads on past the first."""
    raw = path.read_bytes()
    if len(raw) % XPORT_RECORD:  # the format does not count its rows
        raise InputError(f"{path.name} is damaged: it has been cut short. Copy or export it again.")
    found = [each for each in XPORT_MEMBER.finditer(raw) if each.start() % XPORT_RECORD == 0]
    ends = [*(each.start() for each in found[1:]), len(raw)]
    return {
        each[1].decode("latin_1").strip(): raw[: found[0].start()] + raw[each.start() : end]
        for each, end in zip(found, ends)
    }


def _choose_member(members: Mapping[str, bytes], chosen: str | None) -> str:
    if chosen is None or len(members) < 2:
        return next(iter(members), "")
    for name in members:
        if folded(name) == folded(chosen):
            return name
    raise InputError(f"The file has no data set called “{chosen}”. Choose {quoted(members, 'or')}.")


def _catalogue(path: Path) -> dict[str, Any]:
    """The value labels of each SAS format."""
    import pyreadstat

    if not (beside := path.with_suffix(".sas7bcat")).exists():
        return {}
    try:
        formats = pyreadstat.read_sas7bcat(str(beside))[1].value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(
            f"{beside.name}, which holds the labels of {path.name}, is damaged. Copy it again, "
            "or move it to another folder to read the codes without their labels."
        ) from error
    return {name.upper(): labels for name, labels in formats.items()}


def _cells(frame: Any, meta: Any, declared_missing: bool) -> tuple[dict[str, Cells], list[Notice]]:
    cells, notices = {name: frame[name].to_numpy() for name in frame}, []
    for name in [name for name, kind in meta.readstat_variable_types.items() if kind == "float"]:
        if cells[name].dtype.kind == "f":  # single precision would turn 344.6 into 344.600006
            values, index = np.unique(cells[name].astype(np.float32), return_inverse=True)
            cells[name] = values.astype(str).astype(float)[index]
    for name, ranges in meta.missing_ranges.items() if declared_missing else ():
        declared = np.any([frame[name].between(span["lo"], span["hi"]) for span in ranges], axis=0)
        if declared.any():
            cells[name] = np.where(declared, np.nan, cells[name])
            text = f"In {name}, the file declares {counted(int(declared.sum()), 'value')} to be missing."
            notices.append(Notice("info", text, name))
    return cells, notices


def _timed(column: Column, timed: TimeFormat) -> tuple[Column, list[Notice]]:
    """A date that no calendar in use has becomes text among dates, and is asked about like any other."""
    values = timed.read(column.values)
    if timed.unit:
        return replace(column, values=values, unit=timed.unit), [in_unit(column.name, timed.unit)]
    wrong = np.flatnonzero((values < FIRST_DAY) | (values > LAST_DAY))
    moments = values[wrong].clip(-1e12, 1e12).astype("datetime64[D]")
    years = [f"the year {year}" for year in moments.astype("datetime64[Y]")]
    values[wrong] = np.nan
    words = {year: wrong[np.array(years) == year] for year in dict.fromkeys(years)}
    text = f"{column.name} has a date in {listed(words)}: see row {listed(str(row + 1) for row in wrong)}."
    return Column(column.name, "date", values, words=words), [
        Notice("warning", text, column.name)
    ] if words else []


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
    levels, ordered = (levels, True) if ordinal and len(levels) > 2 else sorted_levels(levels)
    return replace(category.relevel(becomes, levels), ordered=ordered)
