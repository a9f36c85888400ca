"""The outcome of a patient who has several visits: which one counts, and who has none."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from foldwise.arrays import Flags, Ints
from foldwise.choices import ColumnChoices, DataChoices
from foldwise.data.column import Column
from foldwise.data.interview import EARLY, Interview
from foldwise.data.target import MAX_CLASSES
from foldwise.data.vocabulary import EVENT, NO_EVENT
from foldwise.errors import Subject, Topic
from foldwise.intake.visits import MOST_OFFERED, Visits, ask_for_visit
from foldwise.names import folded
from foldwise.wording import counted, listed

LAST, EVER = "last", "ever"
AT_START = " at the start"  # after the name of an outcome, for its value at the time of prediction
AS_FOUND = ColumnChoices()


def outcome_rows(
    visits: Visits, outcomes: list[Column], start: int, chosen: DataChoices, interview: Interview, where: str
) -> dict[Column, Ints]:
    """For the outcome, or each column that it is computed from, the row that counts for each patient."""
    answer, places = LAST, dict[str, int]()
    events = {column: _event_values(column, chosen, interview) for column in outcomes}
    changing = [column for column in outcomes if not visits.is_fixed(column)]
    recorded = sorted({at for column in changing for at in visits.recorded(column) if at >= start})
    if max(recorded, default=start) > start:
        places = {visits.order[at].name: at for at in recorded[-MOST_OFFERED:]}
        choices = {LAST: "The last that each patient has"}
        if all(events[column] for column in changing):
            ever = (
                f"{column.name} was ever “{column.show(v)}”" for column in changing for v in events[column]
            )
            choices[EVER] = f"Any: it counts if {listed(ever, 'or')}"
        choices |= {name: f"“{name}”" for name in places}
        text = f"{changing[0].name}{where} changes from visit to visit. Which visit gives the outcome?"
        answer = ask_for_visit(Topic.OUTCOME_VISIT, text, choices, interview, where)
    rows = {}
    for column in outcomes:
        counts = visits.filled(column) & ((visits.visit >= start) | (column not in changing))
        if column in changing and places.get(answer) in visits.recorded(column):
            counts &= visits.visit == places[answer]
        last = visits.latest(counts)
        first_event = visits.earliest(counts & np.isin(column.values, events[column]))
        rows[column] = np.where((first_event >= 0) & (answer == EVER), first_event, last)
    return rows


def _event_values(column: Column, choices: DataChoices, interview: Interview) -> list[float]:
    """As the user named them, or else if they are obvious, which 1 beside 2 is not."""
    if column.distinct > MAX_CLASSES or choices.cutoff:
        return []
    category = column.as_category()
    values = dict(zip(category.occurring(), column.tally[0].tolist()))
    if folded(column.name) == folded(choices.outcome):
        subject = Subject(Topic.EVENT, column.name)
        answer = interview.answer(subject, values) if interview.given(subject) else None
        if named := choices.event or ((answer,) if answer else ()):
            own = next(
                (c for name, c in choices.columns.items() if folded(name) == folded(column.name)), None
            )
            renamed = {**own.level_labels, **own.merge} if own else {}
            named += tuple(old for old, new in renamed.items() if folded(new) in map(folded, named))
            levels = set(map(category.level_for, named))
            return [value for level, value in values.items() if level in levels]
    yes = [level for level in values if folded(level) in EVENT]
    obvious = len(values) == 2 and len(yes) == 1
    if obvious and column.storage == "number":
        obvious = any(folded(level) in NO_EVENT for level in values)
    return [values[yes[0]]] if obvious else []


def unfollowed_patients(
    visits: Visits, outcomes: dict[Column, Ints], start: int, interview: Interview, where: str
) -> tuple[Flags, str]:
    """Those who may have left, or have had the event, by the time of prediction, and the sign of it.

    Without a sign there is no doubt: their outcome would be the model's own predictor.
    """
    name, lacking = visits.order[start].name, visits.latest(visits.visit == start) < 0
    certain = bool(where) and _measured_again(interview)
    later = [rows for column, rows in outcomes.items() if max(visits.recorded(column), default=-1) > start]
    if not certain and (not later or folded(interview.said(Subject(Topic.OUTCOME_VISIT))) == folded(name)):
        return lacking, f"there is no “{name}”, where you predict"
    early, followed = np.zeros_like(lacking), np.zeros_like(lacking)
    for rows in later or outcomes.values():  # one early part of a composite outcome is enough
        early |= (rows >= 0) & (visits.visit[rows] <= start)
        followed |= rows >= 0
    if absent := int((followed & ~early & lacking).sum()):
        interview.warn(
            f"“{name}”, where you predict, has no row for {counted(absent, 'patient')}{where}. They stay in, "
            "with its values missing. If their follow-up had ended by then, leave them out."
        )
    return early, "" if certain else f"the outcome was noted no later than “{name}”, where you predict"


def early_subject(further: bool) -> Subject:
    return Subject(Topic.OUTCOME_VISIT, f"external {EARLY}" if further else EARLY)


def _measured_again(interview: Interview) -> bool:
    """Whether the development file's outcome changes, and always comes after the time of prediction."""
    subjects = Subject(Topic.VISIT), Subject(Topic.OUTCOME_VISIT), early_subject(further=False)
    predicted_at, outcome_at, early = (folded(interview.said(each)) for each in subjects)
    return outcome_at not in ("", predicted_at) and early != "keep"


def starting_values(
    visits: Visits, outcomes: list[Column], start: int, interview: Interview, where: str
) -> dict[Column, Ints]:
    """An outcome that is measured again gives a predictor, such as "pain at the start", with its rows."""
    found = {}
    for column in outcomes if _measured_again(interview) else ():
        recorded = visits.recorded(column)
        known = set(recorded).intersection(visits.up_to(start))
        if known and (where or (recorded[-1] > start and not visits.is_fixed(column))):
            first = replace(
                column, name=column.name + AT_START, label=column.label and column.label + AT_START
            )
            found[first] = visits.latest(visits.visit == max(known))
    return found


def with_inherited(columns: Mapping[str, ColumnChoices]) -> dict[str, ColumnChoices]:
    """By folded name. A starting value is understood as its outcome is, unless the user says otherwise."""
    found = {folded(name): chosen for name, chosen in columns.items()}
    for name, chosen in list(found.items()):
        own = vars(found.get(name + AT_START, AS_FOUND))
        found[name + AT_START] = replace(
            chosen,
            **{
                "alias": chosen.alias and chosen.alias + AT_START,
                "label": chosen.label and chosen.label + AT_START,
                **{key: value for key, value in own.items() if value != getattr(AS_FOUND, key)},
            },
        )
    return found
