"""Finds follow-up by its structure: a time to an event, and that time's event.

Each function gives, by column, the finding that the user is shown.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.data.column import Column
from foldwise.intake.association import FEW_VALUES, association
from foldwise.intake.outliers import MEASUREMENT
from foldwise.names import tokens

Findings = dict[str, str]

FEW_TIMES, MANY_TIMES = 8, 20  # different values
FEW_NEGATIVE = 0.02  # share of a named time
FULL_TERM = 0.3  # share of those without the event who reach the end, where a time has few values
NAMED_AUC, UNNAMED_AUC, LONG_TAILED_AUC = 0.6, 0.68, 0.78  # at which a time of each kind is queried
NAMED_Z, UNNAMED_Z = 2.6, 3.3
EARLY = 0.3  # a tenth of events come before this share of the others' median follow-up
NAMED_EARLY = 0.5  # which a calendar year or a clotting time does not
NONE_AT_ALL = 0.1  # share of zeros, from which it is an amount that some have none of
AT_ONCE, FIRST_EVENTS = 0.05, 3  # the first comes before that share, or before a third event would be due
STUDY_END = 3.2  # times the median, which follow-up seldom exceeds and a laboratory value often does
SAME_PATIENTS = 0.75  # the correlation of an event with a time that ends early
SAME_GAPS, FEWEST_GAPS = 0.9, 10  # the correlation of being filled in with a value, and rows on each side
SCHEDULED = 0.9  # share of first visits that come before that share of the others
FEWEST_VISITS = 3  # rows a patient, on average
OWN_EVENT_AUC = 0.65  # of a time for a column that shares only an initial or a number with it
MOST_COLUMNS, MOST_CLOCKS = 150, 8
LONGEST_STUDY = 15 * 365  # days; a date further back is a birth

TIME_WORD = re.compile(r"time|\b(?:days?|weeks?|months?|years?|yrs|hours|tte|fup?|follow ?up|surv\w*)\b")
UNTIL = re.compile(
    r"(?<!pro)time|\b(?:tte|fup?|follow ?up|surv\w*)\b"
    r"|(?:days|weeks|months|years) (?:to|until) |days$|months$"
)
CHANCE_OF_SURVIVAL = re.compile(r"\bsurv[a-z]* ?\d|prob|pred")  # such as surv6m
VISIT_TIME = re.compile(r"(?:visit |study )?(?:time|visit|(?:hour|day|week|month|year)s?)")
TIME_TO = re.compile(r"\b(?:time|days|weeks|months|years) (?:to|until) ")
OF_THE_PAST = re.compile(r"\b(?:since|prior|prev\w*|before|ago|history|hx|past|family|pack|per|age)\b")
SCALE = re.compile(r"score|scale|index|count|gcs|barthel|mmse|moca|apgar|karno|cd4|lympho|\b(?:lv)?ef\b")
SHORTEST_STEM = 3
FILLER = re.compile(
    rf"{TIME_WORD.pattern}|\b(?:to|of|until|in|date)\b|stat(?:us)?\b|event|\bind\b|cens\w*|^[td](?=\w$)|\s"
)


def can_be_a_time(column: Column) -> bool:
    if column.storage != "number" or column.distinct <= FEW_TIMES:
        return False
    values, counts = column.tally
    if values[0] < 0:  # as when a few dates were swapped
        return named_as_a_time(column.name) and counts[values < 0].sum() <= FEW_NEGATIVE * counts.sum()
    name = tokens(column.name)
    if values[-1] <= 1 and CHANCE_OF_SURVIVAL.search(name):
        return False
    return named_as_a_time(name) or not (MEASUREMENT.search(name) or SCALE.search(name))


@lru_cache(maxsize=100_000)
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
    median = np.median(longer)
    if np.quantile(shorter, 0.1) > (NAMED_EARLY if named else EARLY) * median or not median:
        return False
    if named:
        return True
    steps = np.diff(np.unique(np.append(shorter, longer)))
    if np.mean(shorter == 0) > NONE_AT_ALL:
        return False
    # A short scale is seldom a time, unless follow-up was as short for everybody.
    if len(steps) < MANY_TIMES and np.mean(longer == longer.max()) < FULL_TERM:
        return False
    # A coma scale or an ejection fraction is lower with the event too, but some event always comes at once.
    if shorter.min() > max(steps.min(), median * max(AT_ONCE, FIRST_EVENTS / len(shorter))):
        return False
    ends = np.quantile(longer, 0.99) < STUDY_END * median
    return bool(ends and auc >= UNNAMED_AUC) or (strongest and auc >= LONG_TAILED_AUC)


def visit_times(columns: Sequence[Column], rows: Ints, patient: Ints) -> list[Column]:
    """The times of repeated visits, which are known at each visit however well they predict.

    Like follow-up they rise through a patient's rows, but everybody's first comes before anybody's next.
    """
    named = (c for c in columns if c.storage == "number" and VISIT_TIME.fullmatch(tokens(c.name)))
    return [column for column in named if _scheduled(column.values[rows], patient)]


def start_times(columns: Sequence[Column], rows: Ints, patient: Ints) -> list[Column]:
    """Where follow-up is cut into spells, the start of each is the end of the last, and is known by then."""
    named = [c for c in columns if c.storage == "number" and named_as_a_time(c.name)][:MOST_CLOCKS]
    return [
        start
        for start, stop in permutations(named, 2)
        if _chained(start.values[rows], stop.values[rows], patient)
    ]


def _chained(start: Floats, stop: Floats, patient: Ints) -> bool:
    order = np.lexsort((stop, patient))
    joined = (start[order][1:] == stop[order][:-1])[np.diff(patient[order]) == 0]
    return bool(len(joined) and joined.mean() >= SCHEDULED and not (start >= stop).any())


def _scheduled(values: Floats, patient: Ints) -> bool:
    known = np.flatnonzero(~np.isnan(values))
    order = known[np.argsort(patient[known], kind="stable")]
    values, again = values[order], np.diff(patient[order], prepend=-1) == 0
    if not again.any() or len(again) < FEWEST_VISITS * np.count_nonzero(~again):
        return False
    rising = np.mean(np.diff(values)[again[1:]] > 0) >= SCHEDULED
    return bool(rising and np.quantile(values[~again], SCHEDULED) < np.quantile(values[again], 1 - SCHEDULED))


def _stem(name: str) -> str:
    """What a time and its event have in common: "cvd" for TIMECVD and CVD, and "r" for rtime."""
    return FILLER.sub("", tokens(name))


def named_alike(time: str, event: str) -> bool:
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
    named = [column for column in columns if named_as_a_time(column.name) and can_be_a_time(column)]
    return {
        time.name: f"{time.title} looks like the time until {event.title}, or until follow-up ended."
        for event, flag in (_flags(columns, rows) if named else ())
        for time in named[:MOST_COLUMNS]
        if len(_stem(time.name)) >= SHORTEST_STEM
        and named_alike(time.name, event.name)
        # Where deaths cut follow-up short, the time can even be longer with its event.
        and (TIME_TO.search(tokens(time.name)) or stops_at_event(time.values[rows], flag, named=True))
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
            alike = named_alike(time.name, column.name)
            if any(_go_together(flag, each) for each in early) or (
                alike
                and (len(_stem(time.name)) >= SHORTEST_STEM or association(values, flag)[0] >= OWN_EVENT_AUC)
            ):
                found[column.name] = f"{column.title} looks like the event whose time is {time.title}."
                break
    return found


def _go_together(one: Flags, other: Flags) -> bool:
    return bool(0 < other.sum() < len(other) and abs(np.corrcoef(one, other)[0, 1]) >= SAME_PATIENTS)


def filled_in_after(later: Sequence[Column], columns: Sequence[Column], rows: Ints) -> Findings:
    """The details of a later event, which only those have who had it: a cause of death, a donor's match."""
    groups = [
        (event, level)
        for event in later[:MOST_COLUMNS]
        if event.distinct <= FEW_VALUES
        for level in event.tally[0]
    ]
    gappy = [column for column in columns if column.missing >= FEWEST_GAPS][:MOST_COLUMNS]
    if not groups or not gappy:
        return {}
    filled = ~np.isnan([column.values[rows] for column in gappy])
    with np.errstate(all="ignore"):
        r = np.corrcoef(filled, [event.values[rows] == level for event, level in groups])
    found: Findings = {}
    for at, group in np.argwhere(r[: len(gappy), len(gappy) :] >= SAME_GAPS):
        column, (event, level) = gappy[at], groups[group]
        if FEWEST_GAPS <= filled[at].sum() <= len(rows) - FEWEST_GAPS:
            found[column.name] = (
                f"{column.title} is filled in where {event.title} is “{event.show(level)}”, "
                "which may be known only later."
            )
    return found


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
