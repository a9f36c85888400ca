"""Files with one row a patient, which are written only when asked for."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.data import Column, ReadOptions, Table, read_table
from foldwise.data.cells import Cells
from foldwise.errors import InputError
from foldwise.intake.computing import settled_again
from foldwise.measures.score import Undefined
from foldwise.names import folded
from foldwise.prediction.predicting import Predictions
from foldwise.project.writing import write_file
from foldwise.reporting.cells import inert
from foldwise.reporting.workbook import Heads, Row, as_xlsx
from foldwise.stopping import checkpoint
from foldwise.validation.estimators import APPARENT, EXTERNAL, VALIDATED
from foldwise.validation.results import Results

CAUTION = "Caution"
SUFFIXES = (".xlsx", ".csv")
WHOSE = {APPARENT.key: "fitted to", VALIDATED: "held out", EXTERNAL.key: "external"}
LONGEST_NUMBER = 1e11  # a spreadsheet shows a longer one, which is an identifier, with an exponent
PLAIN_NUMBER = re.compile(r"[-−]?(?!0\d)[\d.,' ]+(?:[eE][-+]\d+)?")  # unlike 038.9, +4477 or 12E3
RECURRING = 10_000  # values whose text is remembered: most cells repeat an earlier one


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Predictions cannot be written as {path.name}. End its name in .xlsx or .csv.")


def write_predictions(path: Path, predictions: Predictions, inputs: Iterable[Path] = ()) -> None:
    """The patients' own columns, then the prediction and any caution."""
    check_suffix(path)
    table = predictions.table
    _spare_patient_table(path, table)
    taken = set(map(folded, table.names))
    added = (f"{name} (new)" if folded(name) in taken else name for name in (*predictions.names, CAUTION))
    workbook = path.suffix.lower() == ".xlsx"
    typed = table.as_typed() if table.as_typed else [column.values for column in table.columns]
    own = (_handed_back(column, cells, workbook) for column, cells in zip(table.columns, typed, strict=True))
    columns = [*own, *predictions.values.T.tolist(), predictions.cautions]
    rows: Iterable[Row] = chain([Heads((*table.names, *added))], zip(*columns))
    write_file(
        path,
        as_xlsx([("Predictions", rows)]) if workbook else _as_csv(rows, table.options),
        inputs,
    )


def _spare_patient_table(path: Path, new: Table) -> None:
    """A model does not know where its development file is, so that is told by its columns."""
    try:
        standing = read_table(path)
    except InputError:
        return
    if any(map(standing.find, new.names)) and not any(map(standing.find, (CAUTION, f"{CAUTION} (new)"))):
        raise InputError(
            f"{path.name} is a table of patients, not of earlier predictions. It may be one of your "
            "input files, which are never changed. Choose another name."
        )


def _values(column: Column) -> list[str | float]:
    distinct, place = np.unique(column.values, return_inverse=True)
    plain = (np.abs(distinct) < LONGEST_NUMBER) & (column.storage == "number")
    cells = distinct.astype(object)
    cells[~plain] = ["" if math.isnan(value) else column.show(value) for value in distinct[~plain]]
    values = cells[place]
    for word, rows in column.words.items():
        values[rows] = word
    return list(values)


def _handed_back(column: Column, cells: Cells, workbook: bool) -> list[str | float]:
    """Text goes back as it was typed. In a workbook, numbers are numbers if they lose nothing by that."""
    checkpoint()
    if cells.dtype != object or (workbook and _plain_numbers(column, cells)):
        return _values(column)
    typed: list[str | float] = cells.tolist()
    if set(map(type, typed)) == {str}:
        return typed
    return [cell if isinstance(cell, str) else value for cell, value in zip(typed, _values(column))]


def _plain_numbers(column: Column, cells: Cells) -> bool:
    if column.storage != "number" or column.readings:
        return False
    numbers = pd.unique(cells[~np.isnan(column.values)])
    return len(numbers) == column.distinct and all(PLAIN_NUMBER.fullmatch(str(each)) for each in numbers)


def _as_csv(rows: Iterable[Row], read_as: ReadOptions) -> bytes:
    """With the separator and decimal mark of the patients' file, which the user's spreadsheet expects."""
    decimal = read_as.decimal or "."
    separator = ";" if read_as.separator == ";" or (decimal == "," and read_as.separator != ",") else ","

    @lru_cache(maxsize=RECURRING)
    def field(value: str | float | None) -> str:
        if isinstance(value, str):
            return inert(value)
        return (
            "" if value is None or math.isnan(value) else repr(value).removesuffix(".0").replace(".", decimal)
        )

    # Without the mark, Excel misreads accents. Encoding it all at the end would keep the interpreter lock.
    with io.TextIOWrapper(content := io.BytesIO(), "utf-8-sig", newline="") as text:
        csv.writer(text, delimiter=separator).writerows(map(field, row) for row in rows)
        text.flush()
        return content.getvalue()


def study_predictions(results: Results) -> bytes:
    """A workbook of what each model predicted for the study's own patients."""
    data = results.data
    own = [key for key in (VALIDATED, APPARENT.key) if key in results.columns]
    sheets = [("Development" if results.plan.candidates else "Patients", _patient_rows(results, own, False))]
    if data.external is not None:
        sheets.append(("External", _patient_rows(results, [EXTERNAL.key], True)))
    return as_xlsx(sheets)


def _patient_rows(results: Results, columns: list[str], external: bool) -> Iterator[Row]:
    """A patient who was held out several times gets the mean of those predictions."""
    data = results.data
    cohort = data.external if external else data.cohort
    assert cohort is not None
    target = cohort.target
    names = [name for name in (data.choices.patient, target.column, target.time_column) if name]
    source = settled_again(data, names, external)
    heads, values = ["Row of the table"], [(cohort.rows + 1).tolist()]
    for column in filter(None, map(source.find, names)):
        heads.append(column.name)
        values.append(np.array(_values(column), dtype=object)[cohort.rows].tolist())
    for model in results.plan.contenders:
        for key in columns:
            try:
                sample = results.sample(model.key, key, results.plan.outcome.loss)
            except Undefined:
                continue
            times, each = np.bincount(sample.rows, minlength=len(cohort)), sample.p.reshape(len(sample), -1).T
            for name, predicted in zip(target.classes if len(each) > 1 else ("",), each):
                whose = (
                    "as given" if model.score else f"{WHOSE[key]}, mean" if times.max() > 1 else WHOSE[key]
                )
                heads.append(f"{model.label}: {name} ({whose})" if name else f"{model.label} ({whose})")
                total = np.bincount(sample.rows, predicted, len(cohort))
                values.append(np.where(times > 0, total / np.maximum(times, 1), np.nan).tolist())
    yield Heads(heads)
    yield from zip(*values)
