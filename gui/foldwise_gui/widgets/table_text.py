"""A Tabulation for the clipboard: as text for spreadsheets, and as HTML for word processors."""

import csv
import io
from html import escape

from foldwise.exhibits import Cell, Tabulation
from foldwise.reporting.cells import as_cell, inert


def _inert(entry: str | Cell) -> str:
    return inert(as_cell(entry).text)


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
