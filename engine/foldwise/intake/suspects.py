"""Which predictors may be known only after the time of prediction, and why."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.cohort import Cohort
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.intake import follow_up, pairs
from foldwise.intake.association import Association, associations, enough_rows, is_flag
from foldwise.intake.follow_up import NAMED_AUC, NAMED_Z, OF_THE_PAST, Findings
from foldwise.intake.later_visits import not_before, repeated, twin
from foldwise.intake.too_good import (
    MOST_PARTS,
    TOO_GOOD,
    Associations,
    beyond_chance,
    signal_title,
    signs_of_cases,
    strength_finding,
    too_strong,
)
from foldwise.intake.totals import parts_of_total
from foldwise.names import tokens
from foldwise.outcomes import OUTCOMES

TWIN_AUC, TWIN_CORRELATION = 0.75, 0.5
BETTER = 0.05  # in AUC or correlation, of a later measurement than of its baseline
KIN = 0.8  # the rank correlation of a time with what builds up during it

# Each click prepares the data afresh, but seldom changes the outcome or the rows.
_known: WeakKeyDictionary[Column, tuple[int, dict[str, Association]]] = WeakKeyDictionary()


def associated(columns: Sequence[Column], cohort: Cohort) -> list[dict[str, Association]]:
    """Each column's association with each of the outcome's signals."""
    key = hash((cohort.target, cohort.y.tobytes(), cohort.rows.tobytes()))
    new = [column for column in columns if column not in _known or _known[column][0] != key]
    found = {
        name: associations(
            new, cohort.rows, signal, signal_title(name, cohort), timed=name == cohort.target.time_column
        )
        for name, signal in (_signals(cohort) if new else {}).items()
    }
    for at, column in enumerate(new):
        _known[column] = key, {name: each[at] for name, each in found.items()}
    return [_known[column][1] for column in columns]


def _signals(cohort: Cohort) -> dict[str, Floats]:
    signals = OUTCOMES[cohort.target.kind].reader.signals(cohort.target, cohort.y)
    return {name: signal for name, signal in signals.items() if np.ptp(signal)}


def suspects(
    predictors: Sequence[Column], unused: Sequence[Column], cohort: Cohort, outcome: Column
) -> Findings:
    """Follow-up comes first, and then the strongest. `outcome` is as it was before any cut-off."""
    signals = _signals(cohort)
    if not signals or not predictors:
        return {}
    sample = enough_rows(next(iter(signals.values())))
    rows, signals = cohort.rows[sample], {name: signal[sample] for name, signal in signals.items()}
    flags = {name: signal == 1 for name, signal in signals.items() if is_flag(signal)}
    event = next(iter(flags.values())) if len(flags) == 1 else None
    spare = [column for column in unused if follow_up.can_be_a_time(column) and not guess(column).reason]
    columns = [*predictors, *spare[: follow_up.MOST_COLUMNS]]
    found = dict(zip(columns, associated(columns, cohort)))
    signs = set() if event is None else signs_of_cases(found, rows, event, cohort.target.column)
    strong = too_strong(found, signs, cohort)
    timed = _times(found, rows, event, cohort)
    timed = follow_up.times_of_other_events(columns, rows) | timed
    if event is not None and timed and not cohort.target.time_column:
        timed = _within(max((c for c in columns if c.name in timed), key=_longest), columns, rows) | timed
    times = [c for c in columns if c.name in timed or (c.name in strong and guess(c).follow_up)]
    end = signals.get(cohort.target.time_column or "")
    later = follow_up.events_of(times, predictors, rows, end)
    later |= follow_up.dated_events([c for c in unused if c.storage == "date"], predictors, rows)
    found_so_far = strong | timed
    innocent = [column for column in predictors if column.name not in found_so_far]
    for name in signals.keys() - flags.keys():
        later |= pairs.differences(
            innocent, rows, signals[name], signal_title(name, cohort), timed=signals[name] is end
        )
    for time in times[:MOST_PARTS]:
        later = _kin(time, innocent, rows) | later
        later |= pairs.differences(innocent, rows, time.values[rows], time.title, timed=True)
    if event is not None:
        later = pairs.exits(innocent, rows, event) | later
        later |= pairs.defining_pairs([c for c in innocent if c.name not in later], rows, event)
    if outcome.storage == "number" and outcome.distinct > 2:
        left = [column for column in innocent if column.name not in later]
        later |= parts_of_total(left, rows, outcome.values[rows], outcome.title)
    findings = timed | later
    for further in (strong, _from_later_visits(found, unused, outcome), _repeated_later(found)):
        findings |= {name: text for name, text in further.items() if name not in findings}
    innocent = [column for column in predictors if column.name not in findings]
    findings |= follow_up.filled_in_after([c for c in columns if c.name in findings], innocent, rows)
    names = {column.name for column in predictors}
    return {name: finding for name, finding in findings.items() if name in names}


def _times(found: Associations, rows: Ints, event: Flags | None, cohort: Cohort) -> Findings:
    """The columns that end at the outcome's event, or that keep within its follow-up time."""
    aucs = {
        column: max((a.strength for a in each.values() if a.flag), default=0.5)
        for column, each in found.items()
    }
    best, times = max(aucs.values()), {}
    for column, by_signal in found.items():
        within = by_signal.get(cohort.target.time_column or "")
        if not (within or aucs[column] >= NAMED_AUC) or not follow_up.can_be_a_time(column):
            continue
        if within and (within.telling or within.strength >= TOO_GOOD):
            times[column.name] = strength_finding(
                column, signal_title(cohort.target.time_column or "", cohort), within
            )
        elif event is not None and aucs[column] >= NAMED_AUC:
            values, named = column.values[rows], follow_up.named_as_a_time(column.name)
            # Among very many columns, some look like a time by chance.
            if (named or len(found) <= follow_up.MOST_COLUMNS) and follow_up.stops_at_event(
                values, event, named, strongest=aucs[column] == best
            ):
                times[column.name] = (
                    f"{column.title} is shorter where the event happened (AUC {aucs[column]:.2f}), "
                    "like a time that stops at the event."
                )
    return times


def _from_later_visits(found: Associations, unused: Sequence[Column], outcome: Column) -> Findings:
    measured = outcome.storage == "number" and outcome.distinct > follow_up.MANY_TIMES
    late = not_before(outcome.name, [column.name for column in found], [column.name for column in unused])
    late |= {
        column.name
        for column, by_signal in found.items()
        if measured
        and any(each.strength >= (TWIN_AUC if each.flag else TWIN_CORRELATION) for each in by_signal.values())
        and twin(column.name, outcome.name)
    }
    return {
        column.name: f"{column.title} is named as if it was measured together with {outcome.title}, or later."
        for column, by_signal in found.items()
        if column.name in late and any(abs(each.z) > NAMED_Z for each in by_signal.values())
    }


def _repeated_later(found: Associations) -> Findings:
    """A measurement that was taken again, and then predicts better, as a score at discharge does."""
    columns = {column.name: column for column in found}
    baselines = repeated(list(columns))
    z = beyond_chance(len(baselines))
    return {
        later: f"{columns[later].title} is named as a later measurement than {columns[first].title}, "
        "and predicts better."
        for later, first in baselines.items()
        for signal, each in found[columns[later]].items()
        if abs(each.z) > z and each.strength >= found[columns[first]][signal].strength + BETTER
    }


def _longest(time: Column) -> float:
    return float(np.nanmean(time.values))


def _beside(time: Column, columns: Sequence[Column], rows: Ints) -> dict[Column, Association]:
    """How the amounts that could belong to follow-up go with this time."""
    others = [
        column
        for column in columns
        if column is not time
        and follow_up.can_be_a_time(column)
        and not OF_THE_PAST.search(tokens(column.name))
    ][: follow_up.MOST_COLUMNS]
    rows = rows[~np.isnan(time.values[rows])]
    return dict(zip(others, associations(others, rows, time.values[rows], time.title, timed=True)))


def _within(end: Column, columns: Sequence[Column], rows: Ints) -> Findings:
    """The times that keep within this one, or end with it."""
    return {column.name: each.telling for column, each in _beside(end, columns, rows).items() if each.telling}


def _kin(time: Column, columns: Sequence[Column], rows: Ints) -> Findings:
    """What builds up with a time, such as a total dose, is known no sooner than the time is."""
    return {
        column.name: f"{column.title} rises with {time.title} (correlation {each.strength:.2f}), "
        "which looks like a part of follow-up."
        for column, each in _beside(time, columns, rows).items()
        if each.strength >= KIN and each.z > follow_up.UNNAMED_Z
    }
