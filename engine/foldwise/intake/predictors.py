"""Chooses and codes the development file's predictors."""

from dataclasses import replace

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Predictor
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.errors import InputError, Question, Subject, Topic
from foldwise.intake.roles import MOST_LEVELS
from foldwise.intake.settling import Settler
from foldwise.wording import listed

MOST_CODES = 12
TYPES = {"category": "Codes for categories", "number": "An amount, in equal steps"}


def predictor_column(source: Settler, name: str, redcap: bool) -> Column:
    """Settled, and a category if the user says that its few numbers are codes."""
    column = source.settled(name)
    if len(column.levels) > MOST_LEVELS:
        raise InputError(
            f"{name} has {len(column.levels):,} different values, "
            f"and a category can have up to {MOST_LEVELS}. "
            "Treat it as a number, or leave it out."
        )
    few = (
        column.storage == "number" and 2 < column.distinct <= MOST_CODES and source.chosen(name).type is None
    )
    if few and (redcap or guess(column).nominal) and column.whole and 0 <= column.tally[0][0] <= 1:
        text = (
            f"{name} takes the values {listed(column.occurring(), most=MOST_CODES)}. Is it a category, "
            "or an amount?"
        )
        if (
            source.interview.ask(Question(Subject(Topic.TYPE, name), text, TYPES, name), "category")
            == "category"
        ):
            return replace(column, words={}).as_category()
    return column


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
