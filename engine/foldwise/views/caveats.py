"""Caveats that stay with an exhibit wherever it goes."""

from dataclasses import replace

from foldwise.exhibits import Figure, Panel, Tabulation
from foldwise.measures.measure import AFRESH
from foldwise.validation.results import Results

WORKED_OUT_AFRESH = "Worked out afresh, by a later release than the one that made this run."


def with_caveat(panel: Panel, caveat: str) -> Panel:
    """With the caveat in the finding, and on every exhibit, so that it stays with one that is exported."""
    exhibits = tuple(
        replace(exhibit, caption=f"{exhibit.caption} {caveat}")
        if isinstance(exhibit, Figure)
        else replace(exhibit, notes=(*exhibit.notes, caveat))
        for exhibit in panel.exhibits
    )
    return replace(panel, exhibits=exhibits, finding=f"{panel.finding} {caveat}".lstrip())


def marked_if_afresh(panel: Panel, results: Results) -> Panel:
    """For a view that the record does not hold."""
    return with_caveat(panel, f"{AFRESH} {WORKED_OUT_AFRESH}") if results.revised else panel


def with_key_to_marks(table: Tabulation, results: Results) -> Tabulation:
    """For a table of the record's figures, among which single cells may be afresh."""
    cells = (cell for row in table.rows for cell in row if not isinstance(cell, str))
    if results.revised and any(cell.text.endswith(AFRESH) for cell in cells):
        return replace(table, notes=(*table.notes, f"{AFRESH} {WORKED_OUT_AFRESH}"))
    return table
