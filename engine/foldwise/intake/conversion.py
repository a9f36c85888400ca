"""Changes to a category, made in ways that do not depend on which levels a file happens to hold."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.choices import ColumnChoices
from foldwise.data.column import Column, recode
from foldwise.data.level_order import sorted_levels
from foldwise.data.numbers import days_since_1970, decimal_mark, parse_number
from foldwise.data.vocabulary import MISSING, NO, ROMAN, STAGE, YES
from foldwise.names import folded

EARLIEST, LATEST = 1850_00_00, 2100_00_00
NOT_DATES = 0.05  # with a larger share of values that no calendar has, they are numbers after all


def as_number(column: Column) -> Column:
    """The codes behind the labels, or the labels read as numbers, as yes and no, or as Roman numerals."""
    if column.storage != "category":
        return column
    if column.codes:
        return Column(column.name, "number", recode(column.values, column.codes), label=column.label)
    texts = [level.casefold() for level in column.spellings or column.levels]
    known, mark = set(texts) - MISSING, decimal_mark(texts) or "."
    if known <= YES | NO:
        numbers = [1.0 if text in YES else 0.0 if text in NO else np.nan for text in texts]
    elif not np.isnan([_roman(text) for text in known]).any():
        numbers = [_roman(text) for text in texts]
    else:
        numbers = [parse_number(text, mark) for text in texts]
    values = recode(column.values, numbers)
    words: dict[str, list[int]] = {}
    for row in np.flatnonzero(np.isnan(values) & ~np.isnan(column.values)).tolist():
        words.setdefault(column.text(row), []).append(row)
    rows = {word: np.array(found) for word, found in words.items()}
    return Column(column.name, "number", values, label=column.label, words=rows)


def with_dates(column: Column) -> Column:
    """Numbers such as 20230107 as the dates that they are, since a difference of two is no number of days."""
    values = column.tally[0]
    if column.storage != "number" or not len(values) or not EARLIEST < values[len(values) // 2] < LATEST:
        return column
    days = days_since_1970(pd.to_datetime(pd.Series(column.occurring()), format="%Y%m%d", errors="coerce"))
    if np.isnan(days).mean() > NOT_DATES:
        return column
    return replace(column, storage="date", values=recode(np.searchsorted(values, column.values), days))


def _roman(text: str) -> float:
    stage = STAGE.fullmatch(text)
    return ROMAN.index(stage[1]) if stage and stage[1] in ROMAN and not stage[2] else np.nan


def rearranged(column: Column, chosen: ColumnChoices, lost: list[str]) -> Column:
    """A category with its levels merged and ordered as chosen, and without those that mean missing."""
    merge = {column.level_for(old): column.level_for(new) or new for old, new in chosen.merge.items()}
    becomes = [None if level in lost else merge.get(level, level) for level in column.levels]
    levels = list(dict.fromkeys(filter(None, becomes)))
    rising, is_scale = sorted_levels(levels)
    scale = rising if is_scale and lost and not column.ordered else None
    first = [level for text in chosen.order for level in levels if folded(level) == folded(text)]
    ordered = column.ordered or scale is not None if chosen.type is None else chosen.type == "ordered"
    return replace(column.relevel(becomes, list(dict.fromkeys(first + (scale or levels)))), ordered=ordered)
