"""CSV, TSV and other text."""

import csv
import io
import re
import warnings
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd

from foldwise.data.cells import Cells
from foldwise.data.dialect import find_encoding, find_separator
from foldwise.data.grid import READING, Grid
from foldwise.data.guessing import padded_identifier
from foldwise.data.layout import HEAD, WIDE, find_header
from foldwise.data.numbers import decimal_mark, is_number
from foldwise.data.table import Progress, ReadOptions, check_size, unwatched
from foldwise.data.vocabulary import MISSING
from foldwise.errors import InputError, Notice
from foldwise.stopping import checkpoint
from foldwise.wording import listed

Rows = list[list[str]]

HEAD_BYTES = 2_000_000
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
OTHER_FORMATS = ("<?xml", "<html", "<!doctype", "<table", "%pdf", "{\\rtf", '{"', "[{")
NO_MARK = "\x01"  # as the decimal mark, it leaves 1.234 and 1,234 as text, to be asked about
OPEN_QUOTE = (
    "A quotation mark opens a cell and is not closed in it, so rows run together. "
    "Remove it, or save the file again from a spreadsheet."
)
CHARACTERS_A_NUL = 300  # a file with more NULs than this is not text
VERY_WIDE = 1000  # columns, beyond which the parser is quicker without chunks


class _Watched(io.BytesIO):
    """Bytes that report how far they have been read, and notice Stop."""

    def __init__(self, raw: bytes, progress: Progress) -> None:
        super().__init__(raw)
        self.size, self.progress = len(raw), progress

    def read1(self, size: int | None = -1, /) -> bytes:
        checkpoint()
        self.progress(READING * self.tell() / self.size)
        return super().read1(size)


def read_delimited(raw: bytes, options: ReadOptions, progress: Progress) -> Grid:
    encoding = options.encoding or find_encoding(raw)
    try:
        return _read(raw, replace(options, encoding=encoding), encoding, progress)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"The text cannot be read as {encoding}. Choose another encoding.") from error
    except (pd.errors.ParserError, csv.Error) as error:
        if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise _too_long(int(found[2]), int(found[3]), int(found[1])) from error
        raise InputError(OPEN_QUOTE) from error


def _read(raw: bytes, options: ReadOptions, encoding: str, progress: Progress) -> Grid:
    large = len(raw) > HEAD_BYTES
    lines = _first_lines(raw, encoding)
    if declared := SEPARATOR_LINE.fullmatch(lines[0]):
        lines[0] = "\n"
    separator = options.separator or (declared[1] if declared else find_separator(lines[:HEAD]))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(f"“{separator}” cannot be the separator. Choose one character, such as a comma.")
    csv.field_size_limit(HEAD_BYTES)  # the default takes a long clinical note for a fault
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    head = list(islice(records, HEAD))
    header_row, above = find_header(head, options.header_row)
    body = [row for row in head[above:] if any(row)]
    header = _header(head[header_row - 1], body) if header_row else []
    width = max(map(len, [header, *body, [""]]))
    breaks = raw.count(b"\n") or raw.count(b"\r")
    check_size(breaks - above, width)
    for number, row in enumerate(head[above:], above + 1):
        if header and any(row[len(header) :]):
            raise _too_long(number, len(row), len(header))
    usual = decimal_mark(cell.strip() for row in body for cell in row[:WIDE]) or (
        "." if separator == "," else None
    )
    gap, numeric = _gap_word(body) if large else ("", set[int]())
    gaps: Any = {at: ["", gap] if at in numeric else [""] for at in range(width)} if gap else [""]
    padded = [
        at for at, (name, *cells) in enumerate(zip(header[:WIDE], *body)) if padded_identifier(name, cells)
    ]
    parse = partial(_parse, raw, encoding, sep=separator, names=range(width), skiprows=above)
    columns = parse(
        progress,
        na_values=gaps,
        dtype=dict.fromkeys(padded, object) or None,
        decimal=options.decimal or usual or NO_MARK,
        low_memory=width < VERY_WIDE,
    )
    if len(columns[0]) + above < breaks:
        _check_quotes(columns, separator)
    notices = _short_rows([*head, *records], above, len(header)) if pd.isna(columns[-1]).any() else ()
    used = replace(options, separator=separator, header_row=header_row)
    return Grid(
        header,
        columns,
        used,
        above=head[:above],
        usual_decimal=usual,
        gap_word=gap,
        notices=notices,
        as_text=partial(parse, unwatched, dtype=object),
    )


def _parse(raw: bytes, encoding: str, progress: Progress, **settings: Any) -> list[Cells]:
    with warnings.catch_warnings(action="ignore"):  # columns of mixed types are typed afterwards
        frame = pd.read_csv(
            io.TextIOWrapper(_Watched(raw, progress), encoding.replace("utf_8", "utf_8_sig")),
            header=None,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            **settings,
        )
    return [cells.to_numpy() for _, cells in frame.items()]


def _first_lines(raw: bytes, encoding: str) -> list[str]:
    start = raw[:HEAD_BYTES].decode(encoding, errors="ignore").removeprefix("\ufeff")
    if start.count("\0") > len(start) / CHARACTERS_A_NUL + 1 or start.lstrip()[:20].lower().startswith(
        OTHER_FORMATS
    ):
        raise InputError(
            "The file is damaged, or is not a plain table. Open it in a spreadsheet and save it as CSV."
        )
    lines = list(io.StringIO(start, newline=""))
    return (lines[:-1] if len(raw) > HEAD_BYTES else []) or lines or [""]


def _header(names: list[str], body: Rows) -> list[str]:
    """R writes no name above the numbers that it gives the rows."""
    numbered = all(
        len(row) == len(names) + 1 and row[0] == str(at) and row[-1] for at, row in enumerate(body, 1)
    )
    return ["", *names] if body and numbered else names


def _gap_word(body: Rows) -> tuple[str, set[int]]:
    """The one word, such as NA, that marks gaps among numbers, and those columns.

    Telling the parser saves most of the time.
    """
    words, numeric = set(), set()
    for at, cells in enumerate(zip(*body)):
        gaps = {cell for cell in cells if not cell or cell.casefold() in MISSING}
        if (numbers := [cell for cell in cells if cell not in gaps][:10]) and all(map(is_number, numbers)):
            words |= gaps
            numeric.add(at)
    return (words.pop() if len(words) == 1 else ""), numeric


def _check_quotes(columns: list[Cells], separator: str) -> None:
    """Refuses a cell that has swallowed whole rows."""
    for cells in columns if len(columns) > 3 else ():
        for cell in cells if cells.dtype == object else ():
            if isinstance(cell, str) and 0 < cell.count("\n") * (len(columns) - 1) == cell.count(separator):
                raise InputError(f"{OPEN_QUOTE} The cell begins “{cell[:30]}”.")


def _short_rows(rows: Rows, above: int, width: int) -> tuple[Notice, ...]:
    short = [str(number) for number, row in enumerate(rows[above:], above + 1) if 2 < len(row) < width]
    text = (
        f"Fewer cells than the header has: line {listed(short)}. The last cells count as missing. "
        "Check that no value was lost, which would shift the others."
    )
    return (Notice("warning", text),) if short and len(short) < len(rows) / 2 else ()


def _too_long(line: int, cells: int, expected: int) -> InputError:
    return InputError(
        f"Line {line} has {cells} cells, but the header has {expected}, "
        "so values would land in the wrong columns. "
        "Look in that line for a separator inside a value, or save the file again from a spreadsheet."
    )
