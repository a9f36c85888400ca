"""How a table was read, as JSON values."""

from dataclasses import asdict
from typing import Any

from foldwise.data.column import Column
from foldwise.data.guessing import MAX_LEVELS, guess_outcome, reason_off
from foldwise.data.redcap import from_redcap
from foldwise.data.table import Table


def describe(table: Table) -> dict[str, Any]:
    outcome, redcap = guess_outcome(table), from_redcap(table)
    return {
        "name": table.name,
        "summary": table.summary,
        "rows": len(table),
        "options": asdict(table.options),
        "sheets": list(table.sheets),
        "columns": [_column(column, reason_off(column, redcap), outcome) for column in table.columns],
        "notices": [asdict(notice) for notice in table.notices],
    }


def _column(column: Column, reason: str, outcome: str | None) -> dict[str, Any]:
    values, counts = column.tally
    described = {
        "name": column.name,
        "label": column.label,
        "type": column.type,
        "role": "outcome" if column.name == outcome else "unused" if reason else "predictor",
        "reason": reason,
        "missing": column.missing,
        "distinct": column.distinct,
        "levels": list(column.levels[:MAX_LEVELS]),
        "text": {word: len(rows) for word, rows in list(column.words.items())[:MAX_LEVELS]},
    }
    if column.storage == "category":
        return described | {"counts": counts[:MAX_LEVELS].tolist()}
    if not column.distinct:
        return described
    if column.storage == "date":
        return described | {"min": column.show(values[0]), "max": column.show(values[-1])}
    return described | {
        "min": float(values[0]),
        "max": float(values[-1]),
        "mean": float(values @ counts / counts.sum()),
    }
