"""CSV, TSV and other text."""

import csv
import io
import locale
import re
import warnings
from dataclasses import replace
from itertools import islice

import pandas as pd

from foldwise.data.grid import READING, Grid
from foldwise.data.layout import HEAD, WIDE, find_header
from foldwise.data.numbers import decimal_mark
from foldwise.data.table import Progress, ReadOptions, check_size
from foldwise.errors import InputError
from foldwise.stopping import checkpoint

SEPARATORS = (",", ";", "\t", "|", " ")
HEAD_BYTES = 4_000_000
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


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
    encoding = options.encoding or _encoding(raw)
    try:
        return _read(raw, replace(options, encoding=encoding), encoding, progress)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"The text cannot be read as {encoding}. Choose another encoding.") from error
    except (pd.errors.ParserError, csv.Error) as error:
        if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise _ragged(int(found[2]), int(found[3]), int(found[1])) from error
        raise InputError(
            "A quotation mark opens a cell and is never closed, so the rows cannot be told apart. "
            "Remove it, or save the file again from a spreadsheet."
        ) from error


def _encoding(raw: bytes) -> str:
    from charset_normalizer import from_bytes

    likely = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", locale.getencoding()]
    match = from_bytes(raw, cp_isolation=likely, threshold=1.0).best()
    if match is None:
        raise InputError(
            "This is not text in a usual encoding. Choose its encoding, or save it as CSV UTF-8."
        )
    return match.encoding


def _separator(lines: list[str]) -> str:
    from clevercsv import Detector

    # Titles and notes hold fewer separators than the table, so the longest lines speak for it.
    sample = "".join(line.rstrip("\r\n")[:1000] + "\n" for line in lines[:40] if line.strip())
    dialect = Detector().detect(sample, delimiters=list(SEPARATORS))
    return str(dialect.delimiter) if dialect and dialect.delimiter else ","


def _read(raw: bytes, options: ReadOptions, encoding: str, progress: Progress) -> Grid:
    start = raw[:HEAD_BYTES].decode(encoding, errors="ignore").removeprefix("\ufeff")
    if "\0" in start or start.lstrip().startswith(
        ("<?xml", "<html", "<!DOCTYPE", "<table", "%PDF", '{"', "[{")
    ):
        raise InputError(
            "This file is damaged, or is not a plain table. Open it in a spreadsheet and save it as CSV."
        )
    lines = list(islice(io.StringIO(start, newline=""), 10 * HEAD))
    declared = SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    if declared:
        lines[0] = "\n"
    separator = options.separator or (declared[1] if declared else _separator(lines))
    if len(separator) != 1:
        raise InputError(f"The separator must be one character, not “{separator}”.")
    head = list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD))
    if len(raw) > HEAD_BYTES and len(head) > 2:
        head.pop()  # it may have been cut short
    header_row, above = find_header(head, options.header_row)
    header, body = head[header_row - 1] if header_row else [], [row for row in head[above:] if any(row)]
    width = max(map(len, [header, *body]))
    check_size(max(raw.count(b"\n"), raw.count(b"\r") if b"\n" not in raw else 0), width)
    if header and body and all(len(row) == len(header) + 1 for row in body) and all(row[-1] for row in body):
        header = _with_row_names(header, body)
    for number, row in enumerate(head[above:], above + 1):
        if header and any(row[len(header) :]):
            raise _ragged(number, len(row), len(header))
    usual = decimal_mark(cell.strip() for row in body[:30] for cell in row[:WIDE]) or (
        "." if separator == "," else None
    )
    with warnings.catch_warnings(action="ignore"):  # columns of mixed types are typed afterwards
        frame = pd.read_csv(
            io.TextIOWrapper(_Watched(raw, progress), encoding.replace("utf_8", "utf_8_sig"), newline=None),
            sep=separator,
            header=None,
            names=range(width),
            index_col=False,
            skiprows=above,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            decimal=options.decimal or usual or ".",
            low_memory=width < 1000,
        )
    used = replace(options, separator=separator, header_row=header_row)
    return Grid(header, [cells.to_numpy() for _, cells in frame.items()], used, head[:above], usual)


def _with_row_names(header: list[str], body: list[list[str]]) -> list[str]:
    """R writes no name above its row names. They are all different, unlike what a stray separator leaves."""
    first = [row[0] for row in body]
    return ["", *header] if first == [str(row) for row in range(1, len(body) + 1)] else header


def _ragged(line: int, cells: int, expected: int) -> InputError:
    return InputError(
        f"Line {line} has {cells} cells, but the header has {expected}, so values would land in the wrong columns. "
        "Look in that line for a separator inside a value, or save the file again from a spreadsheet."
    )
