"""What a column probably is, from its name and its values alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.data.column import Column
from foldwise.data.redcap import Export, from_redcap
from foldwise.data.table import Table
from foldwise.names import tokens
from foldwise.stopping import checkpoint

MAX_LEVELS = 100  # a category with more is set aside
FEW_TIMES, FEW_VALUES, FEW_LEVELS, FEW_ROWS, MANY_VALUES = 5, 9, 12, 20, 30  # counts too small to judge by
SMALLEST_LEVEL, SMALLEST_CENTRE = 3, 4  # rows, on average
MOST_CENTRES, MOSTLY_UNIQUE, NEARLY_UNIQUE = 0.6, 0.7, 0.95  # distinct values for each row
ROW_NUMBER_SPAN, COUNTER_SPAN = 1.25, 1.1  # the range of a counter for each value, as some rows are deleted
LONG_NUMBER = 100_000
LONGEST_IDENTIFIER = 40  # characters
DIGIT_DATES = (19_000_000, 21_000_000)
SERIAL_DATES = (36_500, 50_000)  # a spreadsheet's numbers for the years 2000 to 2036
EARLIEST_SERIAL_DATE = 10_000  # 1927, for a column that is named as a date
ROW_NUMBER = "It is a row number, which says nothing about a new patient."
_PERSON = r"(?:patient|subject|participant|person|record|pacien?te?|paziente|pacjent|patiënt|proband)"
_NUMBERED = (
    r"(?:patient|patienten|pat|pt|subject|subj|participant|person|record|case|study|sample|nhs|chart|fall)"
)
IDENTIFIER = re.compile(
    rf"(?:.* )?(?:id|uid|uuid|mrn|identifier|pseudonym)|id .*|idn[or]|[pe]id|usubjid|seqn|ssn|nhc|{_PERSON}"
    rf"|{_NUMBERED} ?(?:id|key|no|nr|num|number|nummer|code|name)|(?:first |last |sur|full )?name"
)
# PT is also the prothrombin time, so these names count only if no value repeats.
MAYBE_IDENTIFIER = re.compile(
    rf"{_NUMBERED}|key|nr|no|number|index|row|obs|code|unnamed 0|dossier|n[uú]m[eé]ro|.*nummer"
)
NOT_A_PATIENT = re.compile(
    r"(?:surgeon|doctor|physician|provider|operator|ward|unit|practice|batch|plate) id|first name"
)
CENTRE = re.compile(
    r"(?:study |trial |treating |recruiting )?"
    r"(?:cent(?:re|er)|site|hospital|hosp(?=.)|clinic|country|zentrum)"
    r" ?(?:id|no|nr|num|number|code|name)?"
)
FOLLOW_UP = re.compile(
    r"\b(?:follow ?up|survival|surv|tte"
    r"|(?:time|days|months|years) to (?:death|event|last|rec\w+|relapse|prog\w+))\b"
    r"|^(?:fup?|os|pfs|dfs|rfs|efs|surv|event|[rdst])? ?"
    r"(?:time|days|months)(?: in)?(?: days| months| years)?$"
    r"|^(?:fup?|os|pfs|dfs|rfs|efs)(?: years)?$"
)
OUTCOME = re.compile(
    r"\b(?:outcome|died|dead\w*|death|deceased|mortality|event|status|target|label|class|response|relapse|recurrence"
    r"|disease|diagnosis|readmi\w+|complication|survived|y)\b"
)


@dataclass(frozen=True)
class Guess:
    reason: str = ""  # why the column starts off; empty if it starts on
    identifier: bool = False  # it may say which rows belong to one patient
    follow_up: bool = False
    centre: bool = False


_guesses: WeakKeyDictionary[Column, Guess] = WeakKeyDictionary()


def guess(column: Column) -> Guess:
    if (found := _guesses.get(column)) is None:
        checkpoint()
        found = _guesses[column] = _guess(column)
    return found


def _guess(column: Column) -> Guess:
    name, present = tokens(column.name), len(column) - column.missing
    if column.distinct < 2:
        if column.distinct and column.missing and column.storage != "date":
            only = column.occurring()[0]
            return Guess(f"It never varies: it is “{only}” or empty. If empty means no, fill that in.")
        return Guess("It never varies." if column.distinct else "It is empty.")
    if column.storage == "date" or _dates_as_numbers(column, name):
        return Guess("It holds dates.")
    centre = column.whole and bool(CENTRE.fullmatch(name))
    if centre and column.storage == "number" and column.distinct > max(FEW_ROWS, MOST_CENTRES * present):
        return Guess("It is an identifier.", identifier=True)  # the patient's number at the hospital
    if (
        column.storage == "number"
        and column.tally[0][0] <= 1
        and np.ptp(column.tally[0]) + 1 == column.distinct == len(column) > FEW_VALUES
        and column.whole
    ):
        return Guess(ROW_NUMBER, identifier=True)
    unique = column.distinct == present
    named = IDENTIFIER.fullmatch(name) or (unique and MAYBE_IDENTIFIER.fullmatch(name))
    if named and column.whole and (unique or column.distinct > FEW_VALUES) and not centre:
        return Guess("It is an identifier.", identifier=not NOT_A_PATIENT.fullmatch(name))
    if column.storage == "category" or (centre and column.distinct < present / SMALLEST_CENTRE):
        if column.distinct > MAX_LEVELS or column.distinct > max(FEW_LEVELS, present / SMALLEST_LEVEL):
            codes = not centre and all(
                any(map(str.isdigit, level)) and len(level) < LONGEST_IDENTIFIER and "/" not in level
                for level in column.levels[:50]
            )
            reason = f"It has {column.distinct:,} different values, like an identifier or free text."
            return Guess(reason, identifier=codes and column.distinct > present / 2, centre=centre)
        return Guess(centre=centre)
    if column.whole and present >= FEW_ROWS and column.distinct >= NEARLY_UNIQUE * present:
        values, steps = column.tally[0], np.diff(column.values[~np.isnan(column.values)])
        if np.ptp(values) < ROW_NUMBER_SPAN * present or (np.mean(steps == 1) > 0.5):
            return Guess(ROW_NUMBER, identifier=True)
        if values[0] >= LONG_NUMBER and values[-1] < 10 * values[0] and np.mean(values % 10 == 0) < 0.5:
            return Guess("It has a different long number in each row, like an identifier.", identifier=True)
    # A measurement that filled its whole range would have to repeat far more often.
    if column.whole and column.distinct > max(
        MANY_VALUES, MOSTLY_UNIQUE * present, np.ptp(column.tally[0]) / COUNTER_SPAN
    ):
        return Guess("It counts upwards, like an identifier.", identifier=True)
    follow_up = column.distinct > FEW_TIMES and column.tally[0][-1] > 0 and bool(FOLLOW_UP.search(name))
    return Guess(follow_up=follow_up)


def _dates_as_numbers(column: Column, name: str) -> bool:
    """A spreadsheet's day numbers, or 20230107."""
    if column.storage != "number":
        return False
    values = column.tally[0]
    if values[0] > DIGIT_DATES[0] and values[-1] < DIGIT_DATES[1]:
        return column.whole and bool(np.all((values % 100 <= 31) & (values // 100 % 100 <= 12)))
    if re.search(r"\b(?:date|datum|dob)\b", name):
        return bool(values[-1] > EARLIEST_SERIAL_DATE)
    return bool(
        values[0] > SERIAL_DATES[0]
        and values[-1] < SERIAL_DATES[1]
        and column.whole
        and column.distinct > FEW_ROWS
    )


def padded_identifier(name: str, texts: Iterable[str]) -> bool:
    """A hospital number such as 007 stays text, so that it is handed back as it was written."""
    if not any(len(text) > 2 and text[0] == "0" and text.isdigit() for text in texts):
        return False
    return bool(IDENTIFIER.fullmatch(tokens(name)) or MAYBE_IDENTIFIER.fullmatch(tokens(name)))


def reason_off(column: Column, redcap: Export | None) -> str:
    if redcap and column.name in redcap.bookkeeping:
        return "It is REDCap's bookkeeping."
    if redcap and column.name == redcap.record:
        return "It is REDCap's record number."
    return guess(column).reason


def guess_outcome(table: Table) -> str | None:
    """A likely name counts most, then having two values, then standing last."""
    redcap = from_redcap(table)
    usable = [
        column for column in table.columns if not reason_off(column, redcap) and not guess(column).follow_up
    ]
    usable = [column for column in usable if tokens(column.name) not in ("train", "test", "split", "fold")]

    def merit(column: Column) -> tuple[bool, bool, bool]:
        name = tokens(column.name)
        paired = column.distinct == 2 and name not in ("sex", "gender")
        named = bool(OUTCOME.search(name)) and not re.search("smok|marital|nyha|asa", name)
        return named, paired and (named or column is usable[0] or column is usable[-1]), column is usable[-1]

    best = max(reversed(usable), key=merit, default=None)
    return None if best is None or tokens(best.name) in ("sex", "gender", "age") else best.name
