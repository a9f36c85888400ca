"""Which predictors may be known only after the time of prediction, and why."""

import re
from collections.abc import Sequence
from itertools import combinations
from statistics import NormalDist
from weakref import WeakKeyDictionary

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.cohort import Cohort
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.intake import follow_up, pairs
from foldwise.intake.association import Association, associations, enough_rows, is_flag
from foldwise.intake.follow_up import NAMED_AUC, NAMED_Z, OF_THE_PAST, Findings
from foldwise.intake.later_visits import not_before, twin
from foldwise.names import tokens
from foldwise.outcomes import OUTCOMES

TOO_GOOD = 0.95
TOO_GOOD_FLAG = 0.9  # for a yes/no column, which reaches that only by all but repeating the outcome
NEAR_PERFECT = 0.99
RIVALS, RIVAL_AUC = 2, 0.9  # unsuspected predictors, beside which a strong one does not stand out
TWIN_AUC, TWIN_CORRELATION = 0.75, 0.5
FALSE_ALARMS = 0.005  # the chance that any column of noise is queried, in each direction
FOLLOW_UP_Z = 2  # for a column that is called nothing but follow-up time
KIN = 0.8  # the rank correlation of a time with what builds up during it
CASE_SERIES = 0.35  # share with the event, from which the others may be healthy controls
INDEPENDENT, NESTED = 0.75, 0.95  # overlap of two signs: of what chance gives, and of the rarer one
WHOLE = 0.97  # the share of events that the parts of a composite outcome cover
MOST_PARTS = 4
MOST_SIGNS = 30
DEATH = r"died|dead|death|deceased|mortality|surviv\w+|alive"
END_POINT = re.compile(rf"\b(?:{DEATH}|outcome|relapsed?|recur|recurrence|readmi\w+|complications?)\b")

# Each click prepares the data afresh, but seldom changes the outcome or the rows.
_known: WeakKeyDictionary[Column, tuple[int, dict[str, Association]]] = WeakKeyDictionary()


def associated(columns: Sequence[Column], cohort: Cohort) -> list[dict[str, Association]]:
    """Each column's association with each of the outcome's signals."""
    key = hash((cohort.target, cohort.y.tobytes(), cohort.rows.tobytes()))
    new = [column for column in columns if column not in _known or _known[column][0] != key]
    found = {
        name: associations(
            new, cohort.rows, signal, _title(name, cohort), timed=name == cohort.target.time_column
        )
        for name, signal in (_signals(cohort) if new else {}).items()
    }
    for at, column in enumerate(new):
        _known[column] = key, {name: each[at] for name, each in found.items()}
    return [_known[column][1] for column in columns]


def _signals(cohort: Cohort) -> dict[str, Floats]:
    signals = OUTCOMES[cohort.target.kind].reader.signals(cohort.target, cohort.y)
    return {name: signal for name, signal in signals.items() if np.ptp(signal)}


def _title(signal: str, cohort: Cohort) -> str:
    """An amount's signal goes by the name of its column."""
    target = cohort.target
    return {target.column: target.title, target.time_column: target.time_title}.get(signal) or signal


def suspects(
    predictors: Sequence[Column], unused: Sequence[Column], cohort: Cohort, measured: bool
) -> Findings:
    """Follow-up comes first, and then the strongest. A `measured` outcome is an amount, or its cut-off."""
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
    signs = set() if event is None else _signs(found, rows, event, cohort.target.column)
    strong = _too_strong(found, signs, cohort)
    timed = _times(found, rows, event, cohort, measured)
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
            innocent, rows, signals[name], _title(name, cohort), timed=signals[name] is end
        )
    for time in times[:MOST_PARTS]:
        later = _kin(time, innocent, rows) | later
        later |= pairs.differences(innocent, rows, time.values[rows], time.title, timed=True)
    if event is not None:
        later = pairs.exits(innocent, rows, event) | later
        later |= pairs.defining_pairs([c for c in innocent if c.name not in later], rows, event)
    findings = timed | later
    visits = _from_later_visits(found, unused, cohort, measured)
    honest = [column for column in predictors if column.name not in findings | strong | visits]
    ordinary = {column.name for column in predictors if _one_of_many(column, honest, found)} - visits.keys()
    for further in (strong, visits):
        findings |= {name: text for name, text in further.items() if name not in findings.keys() | ordinary}
    innocent = [column for column in predictors if column.name not in findings]
    findings |= follow_up.filled_in_after([c for c in columns if c.name in findings], innocent, rows)
    names = {column.name for column in predictors}
    return {name: finding for name, finding in findings.items() if name in names}


def _too_strong(found: dict[Column, dict[str, Association]], signs: set[Column], cohort: Cohort) -> Findings:
    beyond_chance = -NormalDist().inv_cdf(FALSE_ALARMS / max(len(found), 1))
    ranked = []
    for column, by_signal in found.items():
        if not any(each.telling or each.strength >= NAMED_AUC for each in by_signal.values()):
            continue
        # A telling name singles a column out, so the other columns do not raise the bar.
        named = _named_as_later(column)
        bar, z = (NAMED_AUC, NAMED_Z) if named else (_too_good(column), beyond_chance)
        z = FOLLOW_UP_Z if guess(column).follow_up else z
        strong = [
            (name, each)
            for name, each in by_signal.items()
            if (each.telling and column not in signs) or (each.strength >= bar and abs(each.z) > z)
        ]
        if strong:
            name, best = max(strong, key=lambda pair: pair[1].strength)
            ranked.append(
                (not best.telling, -best.strength, column.name, _finding(column, _title(name, cohort), best))
            )
    return {name: finding for _, _, name, finding in sorted(ranked)}


def _too_good(column: Column) -> float:
    return TOO_GOOD_FLAG if column.distinct == 2 else TOO_GOOD


def _one_of_many(
    column: Column, honest: Sequence[Column], found: dict[Column, dict[str, Association]]
) -> bool:
    """Where an outcome is easy to predict, the best marker is only a little ahead of the next ones."""
    strong = {name: each for name, each in found[column].items() if each.telling or each.strength >= TOO_GOOD}
    if not strong or column.distinct == 2 or _named_as_later(column):
        return False
    return all(
        each.flag
        and TOO_GOOD <= each.strength < NEAR_PERFECT
        and sum(RIVAL_AUC < found[c][name].strength < TOO_GOOD for c in honest) >= RIVALS
        for name, each in strong.items()
    )


def _named_as_later(column: Column) -> bool:
    return guess(column).follow_up or _named_as_end_point(column.name)


def _named_as_end_point(name: str) -> bool:
    return bool(END_POINT.search(tokens(name))) and not OF_THE_PAST.search(tokens(name))


def _finding(column: Column, signal: str, found: Association) -> str:
    if found.telling and found.strength < TOO_GOOD:
        return found.telling
    alone = "alone" if found.strength >= _too_good(column) else "is named like a part of follow-up, and alone"
    if found.flag:
        return f"{column.title} {alone} gives AUC {found.strength:.2f} for {signal}."
    return f"{column.title} {alone} has a correlation of {found.strength:.2f} with {signal}."


def _times(
    found: dict[Column, dict[str, Association]],
    rows: Ints,
    event: Flags | None,
    cohort: Cohort,
    measured: bool,
) -> Findings:
    """The columns that end at the outcome's event, or that keep within its follow-up time."""
    aucs = {
        column: max((a.strength for a in each.values() if a.flag), default=0.5)
        for column, each in found.items()
    }
    best, times = max(aucs.values()), {}
    # Among very many columns, some look like a time by chance. So do many beside a measurement's cut-off.
    any_name = len(found) <= follow_up.MOST_COLUMNS and not measured
    for column, by_signal in found.items():
        within = by_signal.get(cohort.target.time_column or "")
        if not (within or aucs[column] >= NAMED_AUC) or not follow_up.can_be_a_time(column):
            continue
        if within and (within.telling or within.strength >= TOO_GOOD):
            times[column.name] = _finding(column, _title(cohort.target.time_column or "", cohort), within)
        elif event is not None and aucs[column] >= NAMED_AUC:
            values, named = column.values[rows], follow_up.named_as_a_time(column.name)
            if (named or any_name) and follow_up.stops_at_event(
                values, event, named, strongest=aucs[column] == best
            ):
                times[column.name] = (
                    f"{column.title} is shorter where the event happened (AUC {aucs[column]:.2f}), "
                    "like a time that stops at the event."
                )
    return times


def _from_later_visits(
    found: dict[Column, dict[str, Association]], unused: Sequence[Column], cohort: Cohort, measured: bool
) -> Findings:
    target = cohort.target
    late = not_before(target.column, [column.name for column in found], [column.name for column in unused])
    late |= {
        column.name
        for column, by_signal in found.items()
        if measured
        and any(each.strength >= (TWIN_AUC if each.flag else TWIN_CORRELATION) for each in by_signal.values())
        and twin(column.name, target.column)
    }
    return {
        column.name: f"{column.title} is named as if it was measured together with {target.title}, or later."
        for column, by_signal in found.items()
        if column.name in late and any(abs(each.z) > NAMED_Z for each in by_signal.values())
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


def _signs(
    found: dict[Column, dict[str, Association]], rows: Ints, event: Flags, outcome: str
) -> set[Column]:
    """Signs that only the cases of a disease have, beside healthy controls. They are no leaks.

    They fall independently among the cases, whereas the parts of a composite outcome seldom coincide,
    and an early end point lies within a later one. Nothing at the start is ever specific to death.
    """
    if event.mean() < CASE_SERIES or re.search(DEATH, tokens(outcome)):
        return set()
    groups = {
        column: column.values[rows][event] == each.always
        for column, by_signal in found.items()
        for each in by_signal.values()
        if each.always is not None and not _named_as_end_point(column.name)
    }
    if len(groups) <= MOST_PARTS and np.any([*groups.values()], axis=0).mean() > WHOLE:
        return set()
    signs: set[Column] = set()
    for one, other in combinations(list(groups)[:MOST_SIGNS], 2):
        both, shares = np.mean(groups[one] & groups[other]), (groups[one].mean(), groups[other].mean())
        if INDEPENDENT * shares[0] * shares[1] <= both < NESTED * min(shares):
            signs |= {one, other}
    return signs
