"""Asks about values that no patient could have, and applies the answer."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.data.column import Column
from foldwise.data.interview import Cause, Interview
from foldwise.errors import Question, Subject, Topic
from foldwise.intake.codes import pooled, suspect_codes
from foldwise.intake.outliers import (
    ABSURD,
    FEWEST_ROWS,
    FEWEST_VALUES,
    is_age,
    is_known,
    slipped_units,
    usual_range,
)
from foldwise.wording import counted, listed, number_text

FEWEST_FOR_UNITS = 5  # values, from which a whole column that is out of scale is asked about as such
SHOWN_ROWS = 20
MASKED = 3  # rows with one and the same high value
MASKED_AGES = (300, 312)  # MIMIC-III puts the birth of the very old 300 years before their first stay
MANY_COLUMNS = 9
WIDE_MARGIN = 100  # times further out, where thousands of columns give chance as many tries
CHOICES = {"missing": "No: it is missing", "keep": "Yes: keep it"}

_usual: WeakKeyDictionary[Column, tuple[float, float]] = WeakKeyDictionary()


def _range(column: Column) -> tuple[float, float]:
    """Codes for missing values have a question of their own."""
    if column not in _usual:
        values, counts = column.tally
        codes = list(suspect_codes(column))
        judged = ~np.isin(values, codes) if codes else slice(None)
        low, high = usual_range(column.name, values[judged], counts[judged])
        _usual[column] = low, high
    return _usual[column]


def impossible(column: Column, developed: Floats | None, wide: bool) -> Flags:
    """The rows to ask about. A further file is judged together with the development file's values."""
    none = np.zeros(len(column), dtype=bool)
    if not column.distinct:
        return none
    both = pooled(column, developed)
    values = both.tally[0]
    wide = wide and not is_known(column.name)
    if wide and max(-values[0], values[-1]) <= WIDE_MARGIN * abs(values[len(values) // 2]):
        return none
    low, high = _range(both)
    known = np.empty(0) if developed is None else np.unique(developed[~np.isnan(developed)])
    if wide:
        low, high = -WIDE_MARGIN * max(abs(low), abs(high)), WIDE_MARGIN * max(abs(low), abs(high))
    if len(known) and (high < known[0] or low > known[-1]):  # rows in another unit outnumber the known ones
        rest = both.values[both.values > high] if high < known[0] else both.values[both.values < low]
        low, high = _range(Column(column.name, "number", rest))
    if len(known):
        low, high = min(low, known[0]), max(high, known[-1])
    present = len(column) - column.missing
    if len(known) > FEWEST_VALUES and column.distinct == 1 and present >= FEWEST_ROWS and column.tally[0][0]:
        return ~np.isnan(column.values)  # a default that was never overwritten
    if low <= column.tally[0][0] and column.tally[0][-1] <= high:
        return none
    judged = ~np.isnan(column.values) & ~np.isin(column.values, [0, *suspect_codes(both)])
    odd = ((column.values < low) | (column.values > high)) & judged
    return none if len(known) and present >= FEWEST_FOR_UNITS and odd.sum() == judged.sum() else odd


def in_another_unit(column: Column, odd: Flags) -> bool:
    """For an age, ten times does not count, since that also turns children into adults."""
    rest = column.values[~odd & (column.values > 0)]
    factors = slipped_units(column.name, column.values[odd], rest.min(), rest.max()) if len(rest) else []
    return bool(set(factors) - ({0.1, 10} if is_age(column.name) else set()))


def without_impossible(
    column: Column, odd: Flags, rows: Ints, developed: Floats | None, interview: Interview, where: str
) -> Column:
    """`rows` says where the odd cells stand in the file, and `where` names any but the development file."""
    values = np.unique(column.values[odd])
    rest = np.append(column.values[~odd], () if developed is None else developed)
    rest = np.unique(rest[~np.isnan(rest) & ~np.isin(rest, list(suspect_codes(column)))])
    sized = rest[rest != 0]
    low, high = sized[[0, -1]] if len(sized) else (0.0, 0.0)
    choices, mended = dict(CHOICES), {"missing": np.full(len(rows), np.nan)}
    very_old = is_age(column.name) and MASKED_AGES[0] <= values[0] and values[-1] <= MASKED_AGES[1]
    masked = values[0] > high and (very_old or (len(values) == 1 and len(rows) >= MASKED))
    if np.abs(values).max() >= ABSURD:
        del choices["keep"]
    elif masked:
        top = high + 1 if column.whole else high
        choices["top"] = f"A mask for values above {number_text(high)}: use {number_text(top)}"
        mended["top"] = np.full(len(rows), top)
    if len(rest) > FEWEST_VALUES and not (masked and len(rows) >= MASKED):  # a scale has no unit
        for factor in slipped_units(column.name, values, low, high):
            choices[f"x{number_text(factor)}"] = f"Another unit: multiply by {factor:,g}"
            mended[f"x{number_text(factor)}"] = np.round(column.values[odd] * factor, 10)
    shown = listed(map(number_text, values[: 2 * SHOWN_ROWS]), "or", most=4)
    place = (
        f"row {listed(str(row + 1) for row in rows)}" if len(rows) <= MASKED else counted(len(rows), "row")
    )
    usual = f", but otherwise {number_text(rest[0])} to {number_text(rest[-1])}" if len(rest) else ""
    topic = Topic.EXTERNAL_VALUE if where else Topic.VALUE
    question = Question(
        Subject(topic, column.name),
        f"{column.title}{where} is {shown} in {place}{usual}. Can that be true?",
        choices,
        column.name,
        rows=tuple(rows[:SHOWN_ROWS].tolist()),
        further=bool(where),
    )
    text = f"each have values{where} far from all the others. Can those be true?"
    cause = Cause(Subject(topic), text, CHOICES, MANY_COLUMNS, column.title) if "keep" in choices else None
    answer = interview.ask(question, "missing", cause)
    if answer == "keep":
        return column
    changed = column.values.copy()
    changed[odd] = mended[answer]
    became = (
        "missing" if answer == "missing" else listed(map(number_text, np.unique(changed[odd])), "or", most=4)
    )
    interview.tell(
        f"In {column.title}{where}, {counted(len(rows), 'cell')} holding {shown} counted as {became}.",
        column.name,
    )
    return replace(column, values=changed)
