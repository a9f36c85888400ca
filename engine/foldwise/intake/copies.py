"""Rows that are copies of other rows."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldwise.arrays import Flags, Ints
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.data.interview import Interview
from foldwise.data.table import Table
from foldwise.errors import Question, Subject, Topic
from foldwise.intake.association import FEW_VALUES
from foldwise.intake.repeats import (
    CORRELATED,
    FEW_REPEATS,
    REPEATING,
    SEARCHED_ROWS,
    TELLING,
    agreement_by_chance,
    first_alike,
    number_patients,
)
from foldwise.names import tokens
from foldwise.wording import counted, listed

FEW_COPIES = 0.03  # without an identifier, this share of identical rows may be coincidence
MARGIN = 3  # times the pairs that chance gives, and as many standard deviations more
MOSTLY_EMPTY = 0.5
COMPARED = 12  # columns
REPEATS = 10  # rows for each value
MOST_TIMES = 5  # that a whole group of patients is looked for
HEAP_Z = 4
SOURCE = re.compile(r"(?:source ?)?(?:file|sheet|export|extract)(?: ?name)?|source(?: name)?")  # of a row


def copies(table: Table, rows: Ints, interview: Interview, further: bool) -> Flags:
    """Which of these rows are copies of an earlier one that the user wants left out."""
    # Rows are often numbered after they were copied.
    serials = [column for column in table.columns if _is_serial(column)]
    sources = [c for c in table.columns if c.storage == "category" and SOURCE.fullmatch(tokens(c.name))]
    if (mistyped := [c for c in table.columns if _nearly_serial(c)]) and not _any_alike(table, rows, serials):
        serials += mistyped
    identifiers = [column for column in table.columns if guess(column).identifier and column not in serials]
    identified = bool(identifiers)
    if identified:  # a patient's visits may differ only in their date
        serials = [column for column in serials if guess(column).identifier]
        identified = not serials
    serials += [column for column in sources if column not in serials]
    varied = _without(table, serials)
    first = first_alike((column.values[rows] for column in varied), len(rows))
    if not identified and (first != (own := np.arange(len(rows)))).any():
        # Rows that are mostly empty are alike for that reason alone.
        gaps = sum(np.isnan(column.values[rows]) for column in varied if column.distinct > 1)
        first = np.where(gaps > MOSTLY_EMPTY * sum(column.distinct > 1 for column in varied), own, first)
    copy: Flags = first != np.arange(len(rows))
    if not (count := int(copy.sum())):
        return copy
    # Where patients have several rows anyway, two visits may be alike, and they stay in one fold.
    identified = identified and not all(_has_visits(column, rows[~copy]) for column in identifiers)
    subject = Subject(Topic.EXTERNAL_DUPLICATES if further else Topic.DUPLICATES)
    few = count <= FEW_COPIES * len(rows)
    unlikely = few and count > CORRELATED * _independent(varied, rows)
    if not (
        identified or unlikely or interview.given(subject) or _too_many(varied, rows, first) or _heaped(first)
    ):
        return np.zeros(len(rows), dtype=bool)
    apart = f" but {listed(column.name for column in serials)}" if serials else ""
    finding = f"{table.name} has {counted(count, 'row')} identical to an earlier row in every column{apart}."
    question = Question(
        subject,
        f"{finding} Are they copies, or different patients, such as matched controls?",
        {"drop": "Copies: leave them out", "keep": "Different patients: keep them"},
    )
    if identified or not few:
        return copy & (interview.ask(question, "drop") == "drop")
    dropped = interview.assume(question, "keep") == "drop"
    if not dropped:
        interview.warn(f"{finding} Such duplicates are kept as different patients.")
    return copy & dropped


def _without(table: Table, columns: list[Column]) -> list[Column]:
    """The others, from the most varied."""
    return sorted((c for c in table.columns if c not in columns), key=lambda column: -column.distinct)


def _any_alike(table: Table, rows: Ints, serials: list[Column]) -> bool:
    first = first_alike((column.values[rows] for column in _without(table, serials)), len(rows))
    return bool((first != np.arange(len(rows))).any())


def _nearly_serial(column: Column) -> bool:
    present = len(column) - column.missing
    return guess(column).identifier and FEW_REPEATS * present <= column.distinct < present


def _is_serial(column: Column) -> bool:
    """Different in every row without being a measurement: a number, a name or the moment of export."""
    unique = column.distinct == len(column) - column.missing > len(column) / 2
    return unique and (column.whole or column.storage == "date")


def _has_visits(identifier: Column, rows: Ints) -> bool:
    return bool(number_patients(identifier, rows).max() < REPEATING * len(rows))


def _pairs(groups: Ints) -> float:
    sizes = np.bincount(groups).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def _too_many(columns: Sequence[Column], rows: Ints, first: Ints) -> bool:
    if all(column.distinct <= FEW_VALUES for column in columns):
        # On a questionnaire, many have none of the symptoms and many have them all.
        usual = np.argsort(np.bincount(first))[-2:]
        between = ~np.isin(first, usual)
        rows, first = rows[between], first[between]
    copy = pd.Series(first).duplicated().to_numpy()
    return (
        bool(copy.any())
        and _evenly_spread(columns, rows, copy)
        and _beyond_chance(columns, rows, _pairs(first))
    )


def _heaped(first: Ints) -> bool:
    """Whether too many rows occur exactly twice, or exactly three times, as when the events were added again.

    If f[k] kinds of row occur k times, then among strangers f[k]² is at most (k + 1) / k * f[k-1] * f[k+1],
    however common each kind is. So this holds up where few and coarse columns make many twins by chance.
    """
    f = np.bincount(np.bincount(first), minlength=MOST_TIMES + 2) + 1
    k = np.arange(2, MOST_TIMES + 1)
    excess = np.log(f[k]) - np.log((k + 1) / k * f[k - 1] * f[k + 1]) / 2
    return bool((excess > HEAP_Z * np.sqrt(1 / f[k] + (1 / f[k - 1] + 1 / f[k + 1]) / 4)).any())


def _evenly_spread(columns: Sequence[Column], rows: Ints, copy: Flags) -> bool:
    """Chance makes twins of patients with common values, whereas anybody may be copied."""
    commonness = np.zeros(len(rows))
    for column in columns[:COMPARED]:
        index = pd.factorize(column.values[rows])[0] + 1
        commonness += np.log(np.bincount(index[~copy])[index])
    return bool(copy[commonness <= np.median(commonness)].mean() >= copy.mean() / 2)


def _beyond_chance(columns: Sequence[Column], rows: Ints, identical: float) -> bool:
    """Judges identical pairs of rows by the near misses, which differ in just one column.

    Strangers who match in all other columns match in the last as often as any two rows do. So the near misses
    say how many identical pairs to expect, however the columns are correlated. Copies make no near misses.
    """
    if identical <= MARGIN * _independent(columns, rows):
        return False
    columns = _without_recodings(columns, rows)
    chances, expected = list(map(agreement_by_chance, columns)), _independent(columns, rows)
    # Each row is summed up in one number, from which one column at a time can be taken out again.
    weights = np.random.default_rng(0).integers(1, 2**62, len(columns))

    def part(at: int) -> Ints:
        return np.asarray((pd.factorize(columns[at].values[rows])[0] + 1) * weights[at])

    total = sum(map(part, range(len(columns))))
    for at in [at for at, chance in enumerate(chances) if chance < TELLING][:COMPARED]:
        near_misses = _pairs(pd.factorize(total - part(at))[0]) - identical
        expected = max(expected, near_misses * chances[at] / (1 - chances[at]))
    return bool(identical > MARGIN * (expected + np.sqrt(expected)))


def _independent(columns: Sequence[Column], rows: Ints) -> float:
    """The identical pairs to expect of independent columns."""
    return len(rows) ** 2 / 2 * float(np.prod(list(map(agreement_by_chance, columns))))


def _without_recodings(columns: Sequence[Column], rows: Ints) -> list[Column]:
    """Sex beside its code, or the age group beside age, would leave no row differing in just one column."""
    rows = rows[:: len(rows) // SEARCHED_ROWS + 1]
    kept: list[Column] = []
    groups: list[Ints] = []  # of the rows that share a value, in each kept column that repeats enough to tell
    for column in columns:
        values = pd.factorize(column.values[rows])[0]
        if not any(np.array_equal(values, values[first]) for first in groups):
            kept.append(column)
            if column.distinct * REPEATS <= len(rows) and len(groups) < COMPARED:
                groups.append(first_alike([column.values[rows]], len(rows)))
    return kept
