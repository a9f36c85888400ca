"""Gives a raw REDCap export the labels and types of the data dictionary that lies beside it."""

import re
from dataclasses import dataclass, replace
from html import unescape
from io import BytesIO
from pathlib import Path

import pandas as pd

from foldwise.data.cells import in_unit
from foldwise.data.column import Column
from foldwise.data.dialect import find_encoding, find_separator
from foldwise.data.redcap import checkbox_group, from_redcap
from foldwise.data.table import Table
from foldwise.data.vocabulary import GAP_CODE
from foldwise.errors import InputError, Notice
from foldwise.names import folded, tidy

NAMED = re.compile(r"(?:dictionary|metadata|codebook).*\.csv$", re.IGNORECASE)
NAME, TYPE, LABEL, CHOICES = 0, 3, 4, 5  # the dictionary's columns, which every version keeps in this order
FIXED_CHOICES = {"yesno": "0, No | 1, Yes", "truefalse": "0, False | 1, True"}
WITH_CHOICES = ("radio", "dropdown", "checkbox")
LARGEST = 20_000_000  # bytes


@dataclass(frozen=True)
class Field:
    label: str
    choices: dict[str, str]  # code -> label; empty for a number or text
    in_minutes: bool  # 12:30 is minutes and seconds


def with_dictionary(table: Table, path: Path) -> Table:
    export = from_redcap(table)
    if export is None or not export.raw or not table.options.value_labels:
        return table
    own = {folded(checkbox_group(name) or name) for name in table.names if name not in export.bookkeeping}
    # A folder may hold several projects and versions: this project's come first, and then the latest.
    project = path.stem.partition("_DATA")[0]
    nearby = [each for each in path.parent.glob("*") if NAMED.search(each.name) and each != path]
    for candidate in sorted(nearby, key=lambda p: (p.name.startswith(project), p.name), reverse=True):
        fields = _fields(candidate)
        if own <= fields.keys():
            notice = Notice("info", f"Labels and categories were taken from {candidate.name}.")
            columns = tuple(_described(column, fields) for column in table.columns)
            stale = {in_unit(column.name, "hours") for column in columns if column.unit == "minutes"}
            kept = (each for each in table.notices if each not in stale)
            return replace(table, columns=columns, notices=(*kept, notice))
    unfit = [
        Notice("info", f"{each.name} does not describe every column, so it was not used.")
        for each in nearby[:1]
    ]
    return replace(table, notices=(*table.notices, *unfit))


def _fields(path: Path) -> dict[str, Field]:
    """Empty for a file that is no dictionary."""
    try:
        raw = path.read_bytes() if path.stat().st_size < LARGEST else b""
        encoding = find_encoding(raw)
        separator = find_separator(raw.decode(encoding).splitlines()[:1])
        frame = pd.read_csv(BytesIO(raw), sep=separator, encoding=encoding, dtype=str, keep_default_na=False)
        rows = frame.iloc[:, [NAME, TYPE, LABEL, CHOICES]].fillna("").to_numpy().tolist()
        in_minutes = frame.iloc[:, CHOICES:].eq("time_mm_ss").any(axis=1)
    except (OSError, ValueError, IndexError, InputError):
        return {}
    return {
        folded(name): Field(
            _plain(label),
            _choices(choices if kind in WITH_CHOICES else FIXED_CHOICES.get(kind, "")),
            timed,
        )
        for (name, kind, label, choices), timed in zip(rows, in_minutes)
    }


def _plain(label: str) -> str:
    return tidy(unescape(re.sub(r"</?[a-z][^<>]*>", " ", label)))


def _choices(written: str) -> dict[str, str]:
    pairs = (choice.partition(",") for choice in written.split("|") if "," in choice)
    return {folded(code): _plain(label) for code, _, label in pairs}


def _described(column: Column, fields: dict[str, Field]) -> Column:
    group = checkbox_group(column.name)
    if (field := fields.get(folded(group or column.name))) is None:
        return column
    if group:
        code = folded(column.name.removeprefix(f"{group}___"))
        # In a column's name, REDCap writes the sign of -9 or the point of 1.5 as an underscore.
        labels = {folded(re.sub(r"\W", "_", each)): label for each, label in field.choices.items()}
        return replace(column, label=f"{field.label}: {labels.get(code, code)}")
    column = replace(column, label=field.label, unit="minutes" if field.in_minutes else column.unit)
    if not field.choices or column.storage == "date":
        return column
    category = column.as_category()
    if column.storage == "number" and not column.words:
        category = replace(category, codes=tuple(column.tally[0].tolist()))
    # Among numbers, the code 01 was read as 1.
    choices = {re.sub(r"^0+(?=\d)", "", code): label for code, label in field.choices.items()} | field.choices
    gaps = {level: f"Missing ({level})" for level in filter(GAP_CODE.fullmatch, category.levels)}
    becomes = [choices.get(folded(level)) or gaps.get(level, level) for level in category.levels]
    order = [label for label in dict.fromkeys((*field.choices.values(), *becomes)) if label in becomes]
    return category.relevel(becomes, order)
