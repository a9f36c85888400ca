"""Asks about predictors that give the outcome away."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import ndtri

from foldwise.cohort import Cohort
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.data.interview import Interview
from foldwise.errors import Question, Subject, Topic
from foldwise.intake.association import Link, links
from foldwise.outcomes import OUTCOMES
from foldwise.wording import listed

TOO_GOOD = 0.95
FOLLOW_UP_TOO_GOOD = 0.6  # for a column that is named like a follow-up time
FOLLOW_UP_BEYOND_CHANCE = 2.6  # its name singles it out, so the other columns do not raise the bar
ALONE_TOO_GOOD = 0.85  # for a column that behaves like a follow-up time
ALONE = 1.5  # times the lead over chance of any other column
ONE_BY_ONE = 8  # molecular data can hold hundreds of strong markers; those are asked about together
CHOICES = {"exclude": "No: leave it out", "keep": "Yes: keep it"}

# Each click prepares the data afresh, but seldom changes the outcome or the rows.
_known: WeakKeyDictionary[Column, tuple[int, dict[str, Link]]] = WeakKeyDictionary()
SINGLED_OUT = 3  # the strongest of those still get a question each
FALSE_ALARMS = 0.005  # the chance that any column of noise is queried, in each direction


def leaking(columns: Sequence[Column], cohort: Cohort, settled: set[str], interview: Interview) -> set[str]:
    """The names of the columns to leave out. Those in `settled` are the user's own choice."""
    beyond_chance = -ndtri(FALSE_ALARMS / max(len(columns), 1))
    suspects: list[tuple[Column, str, Link]] = []
    linked = _links(columns, cohort)
    flags = sorted(link.strength for found in linked for link in found.values() if link.flag)
    alone = max(ALONE_TOO_GOOD, 0.5 + ALONE * (flags[-2] - 0.5) if flags[1:] else 0)
    for column, found in zip(columns, linked):
        named = guess(column).follow_up
        bar, z = (FOLLOW_UP_TOO_GOOD, FOLLOW_UP_BEYOND_CHANCE) if named else (TOO_GOOD, beyond_chance)
        strong = [
            (name, link)
            for name, link in found.items()
            if link.telling or (link.strength >= (min(bar, alone) if link.shorter else bar) and link.z > z)
        ]
        if strong:
            suspects.append((column, *max(strong, key=lambda pair: pair[1].strength)))
    suspects.sort(
        key=lambda suspect: (not guess(suspect[0]).follow_up, not suspect[2].telling, -suspect[2].strength)
    )
    asked = [suspect for suspect in suspects if suspect[0].name not in settled]
    singly = len(asked) if len(asked) <= ONE_BY_ONE else SINGLED_OUT
    out = {
        column.name
        for column, name, link in asked[:singly]
        if interview.ask(_question(column, name, link), "keep") == "exclude"
    }
    if rest := [column.name for column, _, _ in asked[singly:]]:
        text = (
            f"{listed(rest)} each predict the outcome almost perfectly. "
            "Are they known when you would predict?"
        )
        choices = {"exclude": "No: leave them out", "keep": "Yes: keep them"}
        out |= (
            set(rest)
            if interview.ask(Question(Subject(Topic.LEAKS), text, choices), "keep") == "exclude"
            else set()
        )
    for column, name, link in [suspect for suspect in suspects if suspect[0].name not in out][:ONE_BY_ONE]:
        if link.separates:
            interview.warn(
                f"{column.name} separates the patients with {name} from the others completely. "
                "Plain logistic "
                "regression then has no finite estimate, "
                "and a perfect result in this sample is no certainty.",
                column.name,
            )
    return out


def _links(columns: Sequence[Column], cohort: Cohort) -> list[dict[str, Link]]:
    key = hash((cohort.target, cohort.y.tobytes(), cohort.rows.tobytes()))
    new = [column for column in columns if column not in _known or _known[column][0] != key]
    signals = OUTCOMES[cohort.target.kind].reader.signals(cohort.target, cohort.y)
    found = {
        name: links(new, cohort.rows, signal, name, timed=name == cohort.target.time_column)
        for name, signal in signals.items()
        if new and np.ptp(signal)
    }
    for at, column in enumerate(new):
        _known[column] = key, {name: each[at] for name, each in found.items()}
    return [_known[column][1] for column in columns]


def _question(column: Column, name: str, link: Link) -> Question:
    if link.telling and link.strength < TOO_GOOD:
        finding = link.telling
    elif link.flag:
        finding = f"{column.name} alone gives AUC {link.strength:.2f} for {name}."
    else:
        finding = f"{column.name} alone has a correlation of {link.strength:.2f} with {name}."
    text = f"{finding} Is {column.name} known at the time when you would predict?"
    return Question(Subject(Topic.LEAK, column.name), text, CHOICES, column.name)
