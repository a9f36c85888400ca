"""A Tabulation for the clipboard: as text for spreadsheets, and as HTML for word processors."""

import csv
import io
import re
from html import escape

from foldwise.exhibits import Cell, Tabulation
from foldwise.reporting.cells import FORMULA, as_cell, inert, plain_minus

AS_TEXT = ''' style='mso-number-format:"\\@"' sdnum="1033;0;@"'''  # for Excel, and for LibreOffice
SIGNED_WORD = re.compile(r"[+-][^\W\d]+")  # such as +ve, which can compute nothing
INVISIBLE = "\u200b"


def _inert(entry: str | Cell) -> str:
    return inert(plain_minus(as_cell(entry).text))


def as_text(table: Tabulation, delimiter: str) -> str:
    text = io.StringIO()
    rows = (table.header, *table.rows, *((note,) for note in table.notes))
    csv.writer(text, delimiter=delimiter).writerows([_inert(entry) for entry in row] for row in rows)
    return text.getvalue()


def _element(tag: str, entry: str | Cell) -> str:
    """A spreadsheet may take the HTML too. It must see text, but Word would show an apostrophe."""
    text, style = plain_minus(as_cell(entry).text), ""
    if FORMULA.match(text):
        text, style = text if SIGNED_WORD.fullmatch(text) else INVISIBLE + text, AS_TEXT
    return f'<{tag} align="left"{style}>{escape(text)}</{tag}>'


def as_html(table: Tabulation) -> str:
    def line(tag: str, row: tuple[str | Cell, ...]) -> str:
        return f"<tr>{''.join(_element(tag, entry) for entry in row)}</tr>"

    rows = line("th", table.header) + "".join(line("td", row) for row in table.rows)
    notes = "".join(_element("p", note) for note in table.notes)
    return f'<meta charset="utf-8"><table border="1" cellspacing="0" cellpadding="3">{rows}</table>{notes}'
