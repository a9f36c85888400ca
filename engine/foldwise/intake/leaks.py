"""Asks about predictors that give the outcome away."""

from collections.abc import Sequence

import numpy as np

from foldwise.cohort import Cohort
from foldwise.data.column import Column
from foldwise.data.interview import Interview
from foldwise.errors import Question, Subject, Topic
from foldwise.intake.follow_up import NAMED_Z, start_times, visit_times
from foldwise.intake.repeats import first_alike
from foldwise.intake.suspects import associated, suspects
from foldwise.wording import listed

ONE_BY_ONE = 8  # molecular data can hold hundreds of strong markers; those are asked about together
SINGLED_OUT = 3  # the first of those still get a question each
CHOICES = {"exclude": "No: leave it out", "keep": "Yes: keep it"}


def leaking(
    columns: Sequence[Column],
    cohort: Cohort,
    settled: set[str],
    interview: Interview,
    unused: Sequence[Column],
    outcome: Column,
) -> set[str]:
    """The names of the columns to leave out. Those in `settled` are the user's own choice.

    The `unused` columns can still betray a predictor, as a time does its event. `outcome` is the
    outcome's column before any cut-off.
    """
    clocks = visit_times([*columns, *unused], cohort.rows, cohort.patient)
    if cohort.patients < len(cohort):
        clocks += start_times([*columns, *unused], cohort.rows, cohort.patient)
    judged, unused = ([column for column in each if column not in clocks] for each in (columns, unused))
    cohort = _one_row_each(cohort)
    chosen = all(column.name in settled for column in columns)
    findings = {} if chosen else suspects(judged, unused, cohort, outcome)
    asked = [name for name in findings if name not in settled]
    # The user may answer unasked, about a column that carries the model or that another outcome queried.
    asked += [
        c.name
        for c in columns
        if c.name not in findings and c.name not in settled and _answered(c.name, interview)
    ]
    singly = len(asked) if len(asked) <= ONE_BY_ONE else SINGLED_OUT
    rest = [name for name in asked[singly:] if not _answered(name, interview)]
    out, titles = set(), {column.name: column.title for column in columns}
    for name in [*asked[:singly], *(name for name in asked[singly:] if _answered(name, interview))]:
        text = (
            f"{findings.get(name, '')} Is {titles[name]} known at the time when you would predict?".lstrip()
        )
        if interview.ask(Question(Subject(Topic.LEAK, name), text, CHOICES, name), "keep") == "exclude":
            out.add(name)
    if rest:
        text = (
            f"{listed(titles[name] for name in rest)} each predict the outcome suspiciously well, or look "
            "like part of follow-up. Are they known at the time when you would predict?"
        )
        choices = {"exclude": "No: leave them out", "keep": "Yes: keep them"}
        parts = tuple(Subject(Topic.LEAK, name) for name in rest)
        if interview.ask(Question(Subject(Topic.LEAKS), text, choices, parts=parts), "keep") == "exclude":
            out.update(rest)
    _mention_separation([column for column in columns if column.name not in out], cohort, interview)
    return out


def _one_row_each(cohort: Cohort) -> Cohort:
    """For each patient and outcome, since further visits would make a chance finding look certain."""
    if cohort.patients == len(cohort):
        return cohort
    # At random, or the first visit would seem to predict the commoner outcome.
    order = np.random.default_rng(0).permutation(len(cohort))
    first = first_alike(np.column_stack([cohort.patient, cohort.y])[order].T, len(cohort))
    return cohort.take(np.unique(order[first]))


def _answered(name: str, interview: Interview) -> bool:
    return interview.given(Subject(Topic.LEAK, name))


def _mention_separation(columns: Sequence[Column], cohort: Cohort, interview: Interview) -> None:
    separating = [
        (column, signal)
        for column, found in zip(columns, associated(columns, cohort))
        for signal in [signal for signal, each in found.items() if each.separates and abs(each.z) > NAMED_Z][
            :1
        ]
    ]
    for column, signal in separating[:ONE_BY_ONE]:
        interview.warn(
            f"{column.title} separates the patients with {signal} from the others completely. Plain logistic "
            "regression then has no finite estimate, and a perfect result in this sample is no certainty.",
            column.name,
        )
