"""Chooses and codes the development file's predictors."""

from dataclasses import replace

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort, Predictor
from foldwise.data.column import Column
from foldwise.data.guessing import MAX_LEVELS
from foldwise.data.redcap import Export
from foldwise.errors import InputError, Question, Subject, Topic
from foldwise.intake.follow_up import MOST_COLUMNS
from foldwise.intake.nominal import MOST_CODES, looks_nominal, may_be_codes, may_zigzag, zigzags
from foldwise.intake.roles import MOST_LEVELS
from foldwise.intake.settling import Settler
from foldwise.outcomes import OUTCOMES
from foldwise.wording import listed

TYPES = {"category": "Codes for categories", "number": "An amount, in equal steps"}
NO_PREDICTOR = {"exclude": "An identifier: leave it out"}


def predictor_column(
    source: Settler, name: str, cohort: Cohort, redcap: Export | None, *, named: bool
) -> Column | None:
    """Settled, and a category if the user says that its numbers are codes. None if they are identifiers.

    A column that the user has `named` as a predictor is no identifier.
    """
    column = source.settled(name)
    if len(column.levels) > MOST_LEVELS:
        raise InputError(
            f"{column.title} has {len(column.levels):,} different values, "
            f"and a category can have up to {MOST_LEVELS}. "
            "Treat it as a number, or leave it out."
        )
    if not may_be_codes(column) or source.chosen(name).type is not None or name in source.computed:
        return column
    subject = Subject(Topic.TYPE, name)
    if named and column.distinct > MAX_LEVELS and not source.interview.given(subject):
        return column
    finding = f"{column.title} takes the values {listed(column.occurring(), most=MOST_CODES)}"
    # A data dictionary gives each field a label, and has already made categories of the codes.
    unexplained = redcap is not None and redcap.raw and not source.raw(name).label
    if not (source.interview.given(subject) or looks_nominal(column, unexplained)):
        if len(source.table.columns) > MOST_COLUMNS or not _zigzags(column, cohort):
            return column
        finding += ", and the outcome goes up and down along them"
    choices = TYPES if column.distinct <= MOST_CODES else TYPES | NO_PREDICTOR
    if column.distinct > MAX_LEVELS:
        choices = NO_PREDICTOR | {"number": TYPES["number"]}
    question = Question(subject, f"{finding}. Are these codes, or an amount?", choices, name)
    answer = source.interview.ask(question, "category" if "category" in choices else "number")
    if answer == "exclude":
        return None
    return replace(column, words={}).as_category() if answer == "category" else column


def _zigzags(column: Column, cohort: Cohort) -> bool:
    """Not for several classes, of which the middle one rises and falls along any true amount."""
    outcome = OUTCOMES[cohort.target.kind]
    if outcome.per_class or not may_zigzag(column):
        return False
    signal = next(iter(outcome.reader.signals(cohort.target, cohort.y).values()))
    return zigzags(column, column.values[cohort.rows], signal)


def coded(column: Column, rows: Ints) -> tuple[Predictor, Floats] | None:
    """With only the levels that occur in these rows. None if it does not vary there."""
    values = column.values if len(rows) == len(column) else column.values[rows]
    if not np.fmin.reduce(values) < np.fmax.reduce(values):
        return None
    if column.storage != "category":
        return column.as_predictor(), values
    occurs = np.bincount(np.fmax(values, -1).astype(np.int64) + 1, minlength=len(column.levels) + 1)[1:] > 0
    levels = [level for level, present in zip(column.levels, occurs) if present]
    present = replace(column, values=values).relevel(column.levels, levels)
    return present.as_predictor(), present.values
