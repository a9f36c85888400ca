"""Which predictors are too good to be true, each by itself."""

import re
from collections.abc import Sequence
from itertools import combinations
from statistics import NormalDist

import numpy as np

from foldwise.arrays import Flags, Ints
from foldwise.cohort import Cohort
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.intake.association import Association, associations
from foldwise.intake.follow_up import NAMED_AUC, NAMED_Z, OF_THE_PAST, Findings
from foldwise.names import tokens

TOO_GOOD = 0.95
TOO_GOOD_FLAG = 0.9  # for a yes/no column, which reaches that only by all but repeating the outcome
NEAR_PERFECT = 0.99
CLOSE = 0.05  # in AUC: with an unsuspected predictor so close behind, a strong one adds less than this
AS_SURE = 0.8  # of the strong one's z
FALSE_ALARMS = 0.005  # the chance that any column of noise is queried, in each direction
FOLLOW_UP_Z = 2  # for a column that is called nothing but follow-up time
CASE_SERIES = 0.35  # share with the event, from which the others may be healthy controls
INDEPENDENT, NESTED = 0.75, 0.95  # overlap of two signs: of what chance gives, and of the rarer one
WHOLE = 0.97  # the share of events that the parts of a composite outcome cover
MOST_PARTS = 4
MOST_SIGNS = 30
DEATH = r"died|dead|death|deceased|mortality|surviv\w+|alive"
END_POINT = re.compile(rf"\b(?:{DEATH}|outcome|relapsed?|recur|recurrence|readmi\w+|complications?)\b")

Associations = dict[Column, dict[str, Association]]  # by column and signal


def too_strong(found: Associations, excused: set[Column], cohort: Cohort) -> Findings:
    """The strongest first. The `excused` columns may have a group that fixes the outcome."""
    beyond_chance = -NormalDist().inv_cdf(FALSE_ALARMS / max(len(found), 1))
    ranked = []
    for column, by_signal in found.items():
        if not any(each.telling or each.strength >= NAMED_AUC for each in by_signal.values()):
            continue
        # A telling name singles a column out, so the other columns do not raise the bar.
        named = _named_as_later(column)
        bar, z = (NAMED_AUC, NAMED_Z) if named else (_bar(column), beyond_chance)
        z = FOLLOW_UP_Z if guess(column).follow_up else z
        strong = [
            (name, each)
            for name, each in by_signal.items()
            if (each.telling and column not in excused) or (each.strength >= bar and abs(each.z) > z)
        ]
        if strong:
            name, best = max(strong, key=lambda pair: pair[1].strength)
            ranked.append(
                (
                    not best.telling,
                    -best.strength,
                    column.name,
                    strength_finding(column, signal_title(name, cohort), best),
                )
            )
    return {name: finding for _, _, name, finding in sorted(ranked)}


def natural_groups(found: Associations, rows: Ints, event: Flags, measurement: Column) -> set[Column]:
    """Honest groups often lie wholly on one side of a measurement's cut-off. Bands of it are leaks, though.

    So are the parts of a total, where the cut-off is between some and none.
    """
    amounts = measurement.values[rows]
    if not (np.ptp(amounts[event]) and np.ptp(amounts[~event])):
        return set()
    groups = [c for c in found if not c.missing and any(each.telling for each in found[c].values())]
    return {c for c, each in zip(groups, associations(groups, rows, amounts, "")) if not each.telling}


def _bar(column: Column) -> float:
    return TOO_GOOD_FLAG if column.distinct == 2 else TOO_GOOD


def one_of_many(column: Column, honest: Sequence[Column], found: Associations) -> bool:
    """Where an outcome is easy to predict, the best marker is only a little ahead of the next."""
    bar = _bar(column)
    strong = {name: each for name, each in found[column].items() if each.telling or each.strength >= bar}
    if not strong or _named_as_later(column):
        return False
    return all(
        each.flag
        and bar <= each.strength < NEAR_PERFECT
        and any(_close_behind(found[rival][name], each) for rival in honest)
        for name, each in strong.items()
    )


def _close_behind(rival: Association, best: Association) -> bool:
    """On nearly as many patients, since a column that few have can reach any AUC."""
    return rival.strength > best.strength - CLOSE and abs(rival.z) > AS_SURE * abs(best.z)


def _named_as_later(column: Column) -> bool:
    return guess(column).follow_up or _named_as_end_point(column.name)


def _named_as_end_point(name: str) -> bool:
    return bool(END_POINT.search(tokens(name))) and not OF_THE_PAST.search(tokens(name))


def strength_finding(column: Column, signal: str, found: Association) -> str:
    if found.telling and found.strength < TOO_GOOD:
        return found.telling
    alone = "alone" if found.strength >= _bar(column) else "is named like a part of follow-up, and alone"
    if found.flag:
        return f"{column.title} {alone} gives AUC {found.strength:.2f} for {signal}."
    return f"{column.title} {alone} has a correlation of {found.strength:.2f} with {signal}."


def signs_of_cases(found: Associations, rows: Ints, event: Flags, outcome: str) -> set[Column]:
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


def signal_title(signal: str, cohort: Cohort) -> str:
    """An amount's signal goes by the name of its column."""
    target = cohort.target
    return {target.column: target.title, target.time_column: target.time_title}.get(signal) or signal
