"""Finds follow-up by its structure: a time to an event, that time's event, and a date of exit.

Each function gives, by column, the finding that the user is shown.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from foldwise.arrays import Flags, Floats, Ints
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.intake.association import association
from foldwise.intake.outliers import MEASUREMENT
from foldwise.names import natural, tokens

Findings = dict[str, str]

FEW_TIMES = 8  # different values
NAMED_AUC, UNNAMED_AUC, LONG_TAILED_AUC = 0.6, 0.68, 0.78  # at which a time of each kind is queried
NAMED_Z, UNNAMED_Z = 2.6, 3.3
EARLY = 0.3  # a tenth of events come before this share of the others' median follow-up
NAMED_EARLY = 0.8  # which a calendar year does not
NONE_AT_ALL = 0.1  # share of zeros, from which it is an amount that some have none of
AT_ONCE, FIRST_EVENTS = 0.05, 3  # the first comes before that share, or before a third event would be due
STUDY_END = 3.2  # times the median, which follow-up seldom exceeds and a laboratory value often does
SAME_PATIENTS = 0.75  # the correlation of an event with a time that ends early
OWN_EVENT_AUC = 0.65  # of a time for a column that shares only an initial or a number with it
TIME_R2, AMOUNT_R2 = 0.8, 0.98  # of two columns that add up to a time (ages are rounded) or to an outcome
ALONE = 0.15  # what each of the two must add to the other's R²
CLOSE = 0.7  # the correlation of a start with its end
MOST_COLUMNS, MOST_PAIRS, FEWEST_ROWS = 150, 200, 30
LONGEST_STUDY = 15 * 365  # days; a date further back is a birth

TIME_WORD = re.compile(r"time|\b(?:days?|weeks?|months?|years?|yrs|hours|tte|fup?|follow ?up|surv\w*)\b")
UNTIL = re.compile(
    r"time|\b(?:tte|fup?|follow ?up|surv\w*)\b|(?:days|weeks|months|years) (?:to|until) |days$|months$"
)
OF_THE_PAST = re.compile(r"\b(?:since|prior|prev\w*|before|ago|history|hx|past|family|pack|per|age)\b")
SCALE = re.compile(r"score|scale|index|count|gcs|barthel|mmse|moca|apgar|karno|cd4|lympho|\b(?:lv)?ef\b")
AT_START = re.compile(r"pre|base|^\D*0+\D*$")
NUMBERED = ("column", "var", "feature", "gene", "item")
SHORTEST_STEM = 3
FILLER = re.compile(
    rf"{TIME_WORD.pattern}|\b(?:to|of|until|in|date)\b|stat(?:us)?\b|event|\bind\b|cens\w*|^[td](?=\w$)|\s"
)


def can_be_a_time(column: Column) -> bool:
    if column.storage != "number" or column.distinct <= FEW_TIMES or column.tally[0][0] < 0:
        return False
    name = tokens(column.name)
    return named_as_a_time(name) or not (MEASUREMENT.search(name) or SCALE.search(name))


def named_as_a_time(name: str) -> bool:
    """Days to relapse, but not years of schooling or the year of diagnosis."""
    return bool(UNTIL.search(tokens(name))) and not OF_THE_PAST.search(tokens(name))


def stops_at_event(values: Floats, event: Flags, named: bool, strongest: bool = False) -> bool:
    """Whether these are shorter with the event and reach down to zero, as the time to that event would.

    Without a telling name, the others' values must also end as a study does, or no column may predict better.
    """
    auc, z = association(values, event)
    shorter, longer = (part[~np.isnan(part)] for part in (values[event], values[~event]))
    if z > -(NAMED_Z if named else UNNAMED_Z) or auc < NAMED_AUC:
        return False
    if np.mean(shorter == 0) > NONE_AT_ALL and not named:
        return False
    median = np.median(longer)
    if np.quantile(shorter, 0.1) > (NAMED_EARLY if named else EARLY) * median or not median:
        return False
    # A coma scale or an ejection fraction is lower with the event too, but some event always comes at once.
    step = np.diff(np.unique(values[~np.isnan(values)])).min()
    if not named and shorter.min() > max(step, median * max(AT_ONCE, FIRST_EVENTS / len(shorter))):
        return False
    ends = np.quantile(longer, 0.99) < STUDY_END * median
    return named or bool(ends and auc >= UNNAMED_AUC) or (strongest and auc >= LONG_TAILED_AUC)


def _stem(name: str) -> str:
    """What a time and its event have in common: "cvd" for TIMECVD and CVD, and "r" for rtime."""
    return FILLER.sub("", tokens(name))


def _named_alike(time: str, event: str) -> bool:
    first, second = sorted((_stem(time), _stem(event)), key=len)
    return second.startswith(first) if first else not second


def _flags(columns: Sequence[Column], rows: Ints) -> Iterator[tuple[Column, Flags]]:
    """The yes/no columns. Either value may be the event, so callers try both."""
    for column in [column for column in columns if column.distinct == 2][:MOST_COLUMNS]:
        flag = column.values[rows] == column.tally[0][1]
        if 0 < flag.sum() < len(flag):
            yield column, flag


def times_of_other_events(columns: Sequence[Column], rows: Ints) -> Findings:
    """Such as time_to_relapse beside relapse, whatever the outcome is."""
    named = [column for column in columns if can_be_a_time(column) and named_as_a_time(column.name)]
    return {
        time.name: f"{time.title} looks like the time until {event.title}, or until follow-up ended."
        for event, flag in (_flags(columns, rows) if named else ())
        for time in named[:MOST_COLUMNS]
        if len(_stem(time.name)) >= SHORTEST_STEM
        and _named_alike(time.name, event.name)
        and stops_at_event(time.values[rows], flag, named=True)
    }


def events_of(times: Sequence[Column], columns: Sequence[Column], rows: Ints, end: Floats | None) -> Findings:
    """The yes/no columns that say whether one of these times ended in its event. `end` is the follow-up."""
    found: Findings = {}
    if not times:
        return found
    cells = [time.values[rows] for time in times[:MOST_COLUMNS]]
    end = np.fmax.reduce(cells) if end is None else end
    for column, flag in _flags(columns, rows):
        for time, values in zip(times, cells):
            early = values < end, values < np.fmax.reduce(values), ~np.isnan(values)
            alike = _named_alike(time.name, column.name)
            if any(_go_together(flag, each) for each in early) or (
                alike
                and (len(_stem(time.name)) >= SHORTEST_STEM or association(values, flag)[0] >= OWN_EVENT_AUC)
            ):
                found[column.name] = f"{column.title} looks like the event whose time is {time.title}."
                break
    return found


def _go_together(one: Flags, other: Flags) -> bool:
    return bool(0 < other.sum() < len(other) and abs(np.corrcoef(one, other)[0, 1]) >= SAME_PATIENTS)


def dated_events(dates: Sequence[Column], columns: Sequence[Column], rows: Ints) -> Findings:
    """The yes/no columns that have a date only where they happened, always after one that everybody has."""
    found: Findings = {}
    starts = [date for date in dates if not date.missing]
    for date in (date for date in dates[:MOST_COLUMNS] if date.missing and date.distinct):
        waits = ((start, date.values - start.values) for start in starts)
        if before := [s for s, wait in waits if np.nanmin(wait) >= 0 < np.nanmedian(wait) < LONGEST_STUDY]:
            for column, flag in _flags(columns, rows):
                if _go_together(flag, ~np.isnan(date.values[rows])):
                    found[column.name] = (
                        f"{column.title} looks like the event whose date is {date.title}, "
                        f"which always follows {before[0].name}."
                    )
    return found


def numbers(columns: Sequence[Column], rows: Ints) -> pd.DataFrame:
    numbers = [
        c for c in columns if c.storage == "number" and c.distinct > FEW_TIMES and not guess(c).follow_up
    ]
    return pd.DataFrame({c.name: c.values[rows] for c in numbers} if len(numbers) <= MOST_COLUMNS else {})


def differences(columns: Sequence[Column], rows: Ints, amount: Floats, name: str, timed: bool) -> Findings:
    """Of two columns that together give this amount, the later one: age at exit, less age at entry."""
    frame = numbers(columns, rows)
    if frame.shape[1] < 2 or not np.ptp(amount[~np.isnan(amount)]):
        return {}
    r = pd.DataFrame(np.column_stack([amount, frame])).corr(min_periods=FEWEST_ROWS).to_numpy()
    a, b, between = r[0, 1:, None], r[0, None, 1:], r[1:, 1:]
    with np.errstate(all="ignore"):
        slope = (a - between * b) / (1 - between**2)  # of the first of each pair, standardised
        r2 = slope * a + slope.T * b
        candidates = (
            (r2 >= (TIME_R2 if timed else AMOUNT_R2)) & (slope > slope.T) & (r2 - np.fmax(a**2, b**2) > ALONE)
        )
    found: Findings = {}
    for first, second in np.argwhere(candidates & ((slope * slope.T < 0) | (not timed)))[:MOST_PAIRS]:
        later, earlier = frame.columns[[first, second]]
        # Gaps give each correlation other rows, so the pair is fitted on those that are complete.
        if _r2(frame[[later, earlier]].to_numpy(), amount) >= (TIME_R2 if timed else AMOUNT_R2):
            found.setdefault(later, f"{name} can be worked out from {later} and {earlier}.")
    return found


def _r2(x: Floats, y: Floats) -> float:
    complete = np.column_stack([y, x])[~np.isnan(x).any(axis=1) & ~np.isnan(y)]
    if len(complete) < FEWEST_ROWS or not np.ptp(complete, axis=0).all():
        return 0.0
    r = np.atleast_2d(np.corrcoef(complete.T))
    return float(r[0, 1:] @ np.linalg.pinv(r[1:, 1:]) @ r[0, 1:])


def exits(columns: Sequence[Column], rows: Ints, event: Flags) -> Findings:
    """Where no column holds the follow-up time, but one is always later than another by that much."""
    frame = numbers(columns, rows)
    found: Findings = {}
    close = (frame.corr(min_periods=FEWEST_ROWS).to_numpy() > CLOSE) & ~np.eye(frame.shape[1], dtype=bool)
    for first, second in np.argwhere(close)[:MOST_PAIRS]:
        later, earlier = frame.columns[[first, second]]
        wait = (frame[later] - frame[earlier]).to_numpy()
        if (wait < 0).any():
            continue
        auc, z = association(wait, event)
        longer = auc >= LONG_TAILED_AUC and z > UNNAMED_Z and _named_alike(later, earlier)
        if longer or stops_at_event(wait, event, named=False):
            found[later] = f"{later} less {earlier} gives AUC {auc:.2f}, like a length of follow-up."
    return found


def measured_again(name: str, outcome: str) -> bool:
    """Whether a column is the outcome's own measurement at a time that may be later: bdi_4m beside bdi_2m."""
    (stem, when), (other_stem, other_when) = _measured(outcome), _measured(name)
    if (
        len(stem) < SHORTEST_STEM
        or stem != other_stem
        or not when
        or not other_when
        or AT_START.search(other_when)
    ):
        return False
    if re.sub(r"\d+", "", when) != re.sub(r"\d+", "", other_when):
        return True  # in other units, which the user can compare
    return natural(other_when) > natural(when)


@lru_cache(maxsize=100_000)
def _measured(name: str) -> tuple[str, str]:
    """What was measured, and when."""
    parts = re.findall(r"[^\W_]+", name.casefold())
    if len(parts) == 1 and (joined := re.fullmatch(r"(\D+)(\d.*)", parts[0])):
        parts = [joined[1], joined[2]]
    timed = [part for part in parts if re.search(r"\d", part) or TIME_WORD.fullmatch(part)]
    return " ".join(part for part in parts if part not in timed and part not in NUMBERED), " ".join(timed)
