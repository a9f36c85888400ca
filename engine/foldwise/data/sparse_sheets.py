"""Brings the stray cells of an .xlsx sheet close to its table.

The library keeps a sheet as one rectangle, so a single space in a far corner would cost gigabytes.
"""

import re
from collections.abc import Iterable
from io import BytesIO
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from foldwise.stopping import checkpoint

CELL = re.compile(rb'(<c r=")([A-Z]{1,3})(\d+)')
ROW = re.compile(rb'(<row r=")(\d+)')
LETTERS = 26
WIDTHS = ((re.compile(rb'<c r="[A-Z]{3}'), 16_384), (re.compile(rb'<c r="[A-Z]{2}'), 702))  # at the most
SPARSE = 30  # places in that rectangle for each cell
HARMLESS = 5_000_000  # cells in a rectangle
WIDEST_GAP = 100  # empty rows or columns that stay, so that the table's own rows keep their numbers


def compacted(file: BinaryIO) -> BinaryIO:
    """The workbook itself, or a copy in memory without long runs of empty rows and columns."""
    try:
        with ZipFile(file) as book:
            sheets = (name for name in book.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name))
            changed = {name: closed for name in sheets if (closed := _without_gaps(book.read(name)))}
            if changed:
                with ZipFile(copy := BytesIO(), "w") as smaller:
                    for name in book.namelist():
                        smaller.writestr(name, changed.get(name) or book.read(name))
                file = copy
    except (BadZipFile, ZlibError, EOFError, RuntimeError):
        pass  # another format, or damage, which the library will name
    file.seek(0)
    return file


def _without_gaps(sheet: bytes) -> bytes | None:
    checkpoint()
    last = ROW.match(sheet, max(sheet.rfind(b'<row r="'), 0))
    width = next((width for pattern, width in WIDTHS if pattern.search(sheet)), LETTERS)
    if not last or int(last[2]) * width < HARMLESS:
        return None
    if int(last[2]) * width < SPARSE * sheet.count(b"<c "):
        return None
    rows = _closer(int(row) for _, row in ROW.findall(sheet))
    columns = _closer(map(_number, {letters for _, letters, _ in CELL.findall(sheet)}))
    if all(old == new for places in (rows, columns) for old, new in places.items()):
        return None

    def moved(cell: re.Match[bytes]) -> bytes:
        row = int(cell[3])
        return b"%b%b%d" % (cell[1], _letters(columns[_number(cell[2])]), rows.get(row, row))

    return CELL.sub(moved, ROW.sub(lambda row: b"%b%d" % (row[1], rows[int(row[2])]), sheet))


def _closer(places: Iterable[int]) -> dict[int, int]:
    moved, old, new = {}, 0, 0
    for place in sorted(set(places)):
        old, new = place, new + min(place - old, WIDEST_GAP)
        moved[old] = new
    return moved


def _number(letters: bytes) -> int:
    return LETTERS * _number(letters[:-1]) + letters[-1] - ord("A") + 1 if letters else 0


def _letters(number: int) -> bytes:
    return _letters((number - 1) // LETTERS) + bytes([ord("A") + (number - 1) % LETTERS]) if number else b""
