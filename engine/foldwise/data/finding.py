"""Searching and sorting the rows of a table, for display."""

from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Flags, Ints
from foldwise.data.column import Column
from foldwise.data.numbers import typed_number
from foldwise.names import folded
from foldwise.stopping import checkpoint


def arranged(columns: Sequence[Column], wanted: str, by: Column | None, falling: bool) -> Ints:
    """The rows in which some cell holds what is wanted, sorted by a column with its gaps last."""
    found = np.full(len(columns[0]), not wanted.strip())
    for column in columns if wanted.strip() else ():
        checkpoint()
        found |= holds(column, wanted)
    rows = np.flatnonzero(found)
    if by is None:
        return rows
    return rows[np.argsort(-by.values[rows] if falling else by.values[rows], kind="stable")]


def holds(column: Column, wanted: str) -> Flags:
    """A number must be equal. Text and dates need only contain it."""
    text, values = folded(wanted), column.tally[0]
    if column.storage == "number":
        found = column.values == typed_number(text)
    else:
        found = np.isin(column.values, values[[text in shown.casefold() for shown in column.occurring()]])
    for word, rows in column.words.items():
        found[rows] = text in word.casefold()
    return np.asarray(found)
