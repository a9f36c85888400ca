"""The table that the checks and the analysis see, made from the file as it was read."""

from weakref import WeakKeyDictionary

from foldwise.choices import Correction, DataChoices
from foldwise.data.table import Table
from foldwise.intake.corrections import corrected

# Each click prepares the data afresh, and what is known about a column is kept only while it stays the same.
_latest: WeakKeyDictionary[Table, tuple[tuple[Correction, ...], Table]] = WeakKeyDictionary()


def working_table(table: Table, choices: DataChoices, external: bool) -> Table:
    """It has the same rows in the same order. Computed columns come later, once the others are settled."""
    corrections = tuple(each for each in choices.corrections if each.external == external)
    if not corrections:
        return table
    known = _latest.get(table)
    if known is None or known[0] != corrections:
        known = _latest[table] = corrections, corrected(table, corrections)
    return known[1]
