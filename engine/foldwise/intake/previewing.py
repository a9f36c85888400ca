"""What new computed columns would hold, before they are added."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from foldwise.choices import Computed, DataChoices
from foldwise.data.column import Column
from foldwise.data.interview import Interview
from foldwise.data.table import Table
from foldwise.exhibits import Tabulation
from foldwise.formulas import names_in
from foldwise.intake.computing import check_name, compute, work_out
from foldwise.intake.conversion import with_dates
from foldwise.intake.settling import Settler
from foldwise.wording import brief, counted, listed, percent

SHOWN_ROWS, SHOWN_SOURCES = 5, 4


@dataclass(frozen=True, eq=False)
class Preview:
    summary: str
    rows: Tabulation
    sources: tuple[Column, ...]
    warnings: tuple[str, ...]


def preview(table: Table, choices: DataChoices, new: Sequence[Computed], editing: bool = False) -> Preview:
    """Raises FormulaError for a mistake. With `editing`, it takes the place of the column of its name."""
    source = Settler(table, choices, Interview(choices.answers, lenient=True))
    compute(source, takewhile(lambda each: not (editing and each.name == new[0].name), choices.computed))
    made, read = list[Column](), dict[str, Column]()
    for each in new:
        check_name(source, each.name)
        column, tree = work_out(source, each)
        read |= {name: with_dates(source.settled(name)) for name in names_in(tree)}
        source.add(column)
        made.append(column)
    shown = [*list(read.values())[:SHOWN_SOURCES], *made]
    rows = tuple((f"{row + 1:,}", *(_cell(each, row) for each in shown)) for row in _telling_rows(made[-1]))
    names = {each.name for each in made}
    warnings = [
        each.text for each in source.interview.notices if each.level == "warning" and each.column in names
    ]
    if doubted := dict.fromkeys(each.column for each in source.interview.questions if each.column):
        warnings.append(f"You will be asked about some values of {listed(doubted)}, which may change this.")
    return Preview(
        summary=" ".join(map(_summary, made)),
        rows=Tabulation("preview", "Preview", ("Row", *(each.title for each in shown)), rows),
        sources=tuple(read.values()),
        warnings=tuple(warnings),
    )


def _telling_rows(column: Column) -> list[int]:
    """The lowest and the highest value and the first gap, which show a slip, and then the first rows."""
    values = column.values
    ends = [np.nanargmin(values), np.nanargmax(values)] if column.distinct else []
    rows = dict.fromkeys(map(int, (*ends, *np.flatnonzero(np.isnan(values))[:1], *range(SHOWN_ROWS))))
    return sorted([row for row in rows if row < len(column)][:SHOWN_ROWS])


def _cell(column: Column, row: int) -> str:
    value = column.values[row]
    return "–" if np.isnan(value) else brief(value) if column.storage == "number" else column.text(row)


def _summary(column: Column) -> str:
    if not column.distinct:
        return f"{column.name} is missing in every row."
    counts = (
        f"“{level}” in {counted(count, 'row')}" for level, count in zip(column.occurring(), column.tally[1])
    )
    values = f"is {listed(counts)}" if column.levels else f"runs from {column.span}"
    if not column.missing:
        return f"{column.name} {values}, and is never missing."
    gaps = f"{counted(column.missing, 'row')} ({percent(column.missing, len(column))})"
    return f"{column.name} {values}, and is missing in {gaps}."
