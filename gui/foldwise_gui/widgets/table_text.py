"""A Tabulation for the clipboard: as text for spreadsheets, and as HTML for word processors."""

import csv
import io
import re
from html import escape

from foldwise.exhibits import Cell, Tabulation

# What a spreadsheet would work out as a formula; a plain signed number is not one.
FORMULA = re.compile(r"\s*(?![+-]?[\d.,]*%?$)[=+\-@]")


def as_cell(entry: str | Cell) -> Cell:
    return entry if isinstance(entry, Cell) else Cell(entry)


def _inert(entry: str | Cell) -> str:
    text = as_cell(entry).text
    return f"'{text}" if FORMULA.match(text) else text


def as_text(table: Tabulation, delimiter: str) -> str:
    text = io.StringIO()
    rows = (table.header, *table.rows, *((note,) for note in table.notes))
    csv.writer(text, delimiter=delimiter).writerows([_inert(entry) for entry in row] for row in rows)
    return text.getvalue()


def as_html(table: Tabulation) -> str:
    def line(tag: str, row: tuple[str | Cell, ...]) -> str:
        return (
            "<tr>"
            + "".join(f'<{tag} align="left">{escape(_inert(entry))}</{tag}>' for entry in row)
            + "</tr>"
        )

    rows = line("th", table.header) + "".join(line("td", row) for row in table.rows)
    notes = "".join(f"<p>{escape(_inert(note))}</p>" for note in table.notes)
    return f'<meta charset="utf-8"><table border="1" cellspacing="0" cellpadding="3">{rows}</table>{notes}'
