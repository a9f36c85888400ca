"""A file's contents, typed, with how they were read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray

from foldwise.data.column import Column
from foldwise.errors import InputError, Notice
from foldwise.names import folded
from foldwise.wording import counted, listed, quoted

Progress = Callable[[float], None]  # told the share that is done, from 0 to 1

MAX_ROWS = 5_000_000
MAX_COLUMNS = 60_000
MAX_CELLS = 150_000_000


@dataclass(frozen=True)
class ReadOptions:
    """None means "decide from the file"."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None  # counted from 1; 0 says that the file has no header
    day_first: bool | None = None
    skip_notes: bool = True  # rows of totals, units, footnotes and repeated headers
    merge_spellings: bool = True
    value_labels: bool = True
    declared_missing: bool = True


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    options: ReadOptions = ReadOptions()  # as used; None where the format has no such thing
    sheets: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    skipped: int = 0  # rows of the file that hold text, but no patient
    path: Path | None = field(default=None, metadata={"saved": False})  # which nothing may overwrite
    # Gives each column's cells as the file has them. Values would lose 038.9's zero, and take 2.10 for 2.1.
    as_typed: Callable[[], list[NDArray[Any]]] | None = field(default=None, metadata={"saved": False})

    def __len__(self) -> int:
        return len(self.columns[0])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def summary(self) -> str:
        remarks = [f"sheet {self.options.sheet}"] if len(self.sheets) > 1 else []
        remarks += [f"{counted(self.skipped, 'row')} of titles or notes skipped"] if self.skipped else []
        return (
            "; ".join([f"{counted(len(self), 'row')}, {counted(len(self.columns), 'column')}", *remarks])
            + "."
        )

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {folded(column.name): column for column in self.columns}

    def find(self, name: str) -> Column | None:
        """The column of this name, whatever its case and outer spaces."""
        return self._by_name.get(folded(name))

    def column(self, name: str) -> Column:
        if (column := self.find(name)) is not None:
            return column
        near = [self._by_name[key].name for key in get_close_matches(folded(name), self._by_name)]
        remedy = (
            f"Did you mean {quoted(near, 'or')}?" if near else f"Choose from {listed(self.names, most=15)}."
        )
        raise InputError(f"{self.name} has no column called “{name}”. {remedy}")


def unwatched(share: float) -> None:
    """Progress that nobody is shown."""


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has about {rows:,} rows and {columns:,} columns. "
            f"Foldwise opens up to {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. "
            "Save a copy with only the rows and columns you need."
        )
