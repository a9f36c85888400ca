"""Which predictors are too good to be true, each by itself."""

import re
from itertools import combinations
from statistics import NormalDist

import numpy as np

from foldwise.arrays import Flags, Ints
from foldwise.cohort import Cohort
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.intake.association import Association
from foldwise.intake.follow_up import NAMED_AUC, NAMED_Z, OF_THE_PAST, Findings
from foldwise.names import tokens

TOO_GOOD = 0.95
TOO_GOOD_FLAG = 0.9  # for a yes/no column, which reaches that only by all but giving the outcome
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


def beyond_chance(tries: int) -> float:
    """The z that noise seldom reaches in so many tries."""
    return -NormalDist().inv_cdf(FALSE_ALARMS / max(tries, 1))


def too_strong(found: Associations, signs: set[Column], cohort: Cohort) -> Findings:
    """The strongest first. The `signs` of a disease may have a group that fixes the outcome."""
    any_column, ranked = beyond_chance(len(found)), []
    for column, by_signal in found.items():
        if not any(each.telling or each.strength >= NAMED_AUC for each in by_signal.values()):
            continue
        # A telling name singles a column out, so the other columns do not raise the bar.
        named = _named_as_later(column)
        bar, z = (NAMED_AUC, NAMED_Z) if named else (_bar(column), any_column)
        z = FOLLOW_UP_Z if guess(column).follow_up else z
        strong = [
            (name, each)
            for name, each in by_signal.items()
            if (each.telling and column not in signs) or (each.strength >= bar and abs(each.z) > z)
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


def _bar(column: Column) -> float:
    return TOO_GOOD_FLAG if column.distinct == 2 else TOO_GOOD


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
