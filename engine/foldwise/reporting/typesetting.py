"""How a table is set on a page, the same in Word, HTML and PDF."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from foldwise.exhibits import Cell, Tabulation
from foldwise.reporting.cells import as_cell

LETTERS_A_LINE = 112
PADDING = 2.5  # letters
NARROWEST = 0.6  # of the page
MOST_ROWS = 600  # of a table with names, on paper; one of numbers alone is always whole
FOLDED_FROM = 45  # rows of numbers alone, from which they stand in blocks side by side
FOLDED_COLUMNS = 8
LONGEST_WORD = 24  # letters; a longer one may be broken
WIDE_WORD = 1.15  # a word of wide letters, against the average
FIRST_ROWS = 100  # of a table too long to print
INTERVAL = re.compile(r" (?=\((?:[−\d][\d.,]* to |n = )[^()]*\)$)")


@dataclass(frozen=True)
class Setting:
    header: tuple[Cell, ...]  # a newline in a cell breaks its line
    rows: tuple[tuple[Cell, ...], ...]
    shares: tuple[float, ...]  # of the page's width
    notes: tuple[str, ...]


def typeset(table: Tabulation) -> Setting:
    bare = all(as_cell(row[0]).value is not None for row in table.rows)
    too_long = len(table.rows) > MOST_ROWS and not bare
    lines = (table.header, *(table.rows[:FIRST_ROWS] if too_long else table.rows))
    if bare and len(table.rows) > FOLDED_FROM:
        lines = _folded(table)
    rows = [[as_cell(entry) for entry in row] for row in lines]
    wanted, least = _needs(rows)
    for part in (rows[:1], rows[1:]):  # brackets move to a second line, in the header first
        if wanted.sum() > LETTERS_A_LINE:
            for row in part:
                row[:] = [replace(cell, text=INTERVAL.sub("\n", cell.text)) for cell in row]
            wanted, least = _needs(rows)
    if wanted.sum() <= LETTERS_A_LINE:
        shares = wanted / wanted.sum() * np.clip(1.3 * wanted.sum() / LETTERS_A_LINE, NARROWEST, 1)
    else:
        spare = max(LETTERS_A_LINE - least.sum(), 0)
        widths = least + spare * (wanted - least) / max((wanted - least).sum(), 1)
        shares = widths / widths.sum()
    cut = f"The first {FIRST_ROWS} of {len(table.rows):,} rows are shown. The Excel workbook has them all."
    notes = (cut, *table.notes) if too_long else table.notes
    return Setting(tuple(rows[0]), tuple(map(tuple, rows[1:])), tuple(shares.tolist()), notes)


def _folded(table: Tabulation) -> tuple[tuple[str | Cell, ...], ...]:
    """To be read across, so that each page holds one stretch of the table."""
    blocks, rows = max(FOLDED_COLUMNS // len(table.header), 1), table.rows
    header = table.header * blocks
    joined = (sum(rows[start : start + blocks], ()) for start in range(0, len(rows), blocks))
    return header, *((*row, *[""] * (len(header) - len(row))) for row in joined)


def in_parts(table: Tabulation) -> list[Tabulation]:
    """A table with too many columns for a page becomes several, each with the names of the rows."""
    setting = typeset(table)
    if len(setting.header) > len(table.header):  # folded to fit
        return [table]
    _, least = _needs([list(row) for row in (setting.header, *setting.rows)])
    numeric = (at for at, own in enumerate(zip(*setting.rows)) if any(cell.value is not None for cell in own))
    names = next(numeric, 1) or 1
    if least.sum() <= LETTERS_A_LINE or not (count := len(least) - names):
        return [table]
    fitting = max(1, (LETTERS_A_LINE - least[:names].sum()) // least[names:].max())
    across, parts = math.ceil(count / math.ceil(count / fitting)), []
    for start in range(names, len(least), across):
        header, *rows = (row[:names] + row[start : start + across] for row in (table.header, *table.rows))
        title = f"{table.title}, further columns" if start > names else table.title
        parts.append(replace(table, title=title, header=header, rows=tuple(rows)))
    return parts


def _needs(rows: list[list[Cell]]) -> tuple[np.ndarray, np.ndarray]:
    """Each column's width in letters: to wrap nothing, and to break no word or number."""

    def whole(cell: Cell) -> int:
        return max(map(len, cell.text.split("\n")))

    def unbroken(cell: Cell) -> float:
        if cell.value is not None:
            return whole(cell) + cell.text.endswith("%")  # a sign as wide as two digits
        return min(WIDE_WORD * max(map(len, cell.text.split()), default=0), LONGEST_WORD)

    columns = list(zip(*rows))
    least = np.array([max(1.15 * unbroken(head), *map(unbroken, body), 0) for head, *body in columns])
    wanted = np.array([max(1.1 * whole(head), *map(whole, body), 0) for head, *body in columns])
    return np.maximum(wanted, least) + PADDING, least + PADDING
