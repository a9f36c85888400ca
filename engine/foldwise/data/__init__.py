"""From a file to a Table of typed columns."""

from foldwise.data.column import Column
from foldwise.data.description import describe
from foldwise.data.reading import FORMATS, read_table, table_from_frame, table_from_text
from foldwise.data.table import ReadOptions, Table

__all__ = [
    "FORMATS",
    "Column",
    "ReadOptions",
    "Table",
    "describe",
    "read_table",
    "table_from_frame",
    "table_from_text",
]
