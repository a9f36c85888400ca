"""The outcome of a patient who has several visits: which one counts, and who has none."""

from dataclasses import replace

import numpy as np

from foldwise.arrays import Flags, Ints
from foldwise.choices import DataChoices
from foldwise.data.column import Column
from foldwise.data.interview import Interview
from foldwise.data.target import MAX_CLASSES
from foldwise.data.vocabulary import EVENT, NO_EVENT
from foldwise.errors import Subject, Topic
from foldwise.intake.visits import MOST_OFFERED, Visits, ask_for_visit
from foldwise.names import folded
from foldwise.wording import counted, listed

LAST, EVER = "last", "ever"


def outcome_rows(
    visits: Visits, outcomes: list[Column], start: int, chosen: DataChoices, interview: Interview, where: str
) -> dict[Column, Ints]:
    """For the outcome, or each column that it is computed from, the row that counts for each patient."""
    answer, places = LAST, dict[str, int]()
    events = {column: _event_values(column, chosen, interview) for column in outcomes}
    if changing := [column for column in outcomes if not visits.is_fixed(column)]:
        recorded = sorted({at for column in changing for at in visits.recorded(column) if at >= start})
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
    visits: Visits, sources: list[Ints], start: int, observed: list[int], interview: Interview, where: str
) -> tuple[Flags, str]:
    """Those who may have left, or have had the event, by the time of prediction, and the sign of it."""
    name, lacking = visits.order[start].name, visits.latest(visits.visit == start) < 0
    if not observed or observed[-1] <= start:  # the visits do not show when the outcome came
        return lacking, f"there is no “{name}”, where you predict"
    noted = np.max([np.where(rows < 0, -1, visits.visit[rows]) for rows in sources], axis=0)
    if absent := int(((noted > start) & lacking).sum()):
        interview.warn(
            f"“{name}”, where you predict, has no row for {counted(absent, 'patient')}{where}. They stay in, "
            "with its values missing. If their follow-up had ended by then, leave them out."
        )
    return (noted >= 0) & (noted <= start), f"the outcome was noted no later than “{name}”, where you predict"


def early_subject(further: bool) -> Subject:
    return Subject(Topic.OUTCOME_VISIT, "external early" if further else "early")


def starting_values(
    visits: Visits, outcomes: dict[Column, Ints], start: int, interview: Interview, where: str
) -> dict[Column, Ints]:
    """An outcome that is measured again gives a predictor, such as "pain at baseline", with its rows."""
    # Where patients keep an outcome from that very visit, the predictor would give it away.
    kept_early = folded(interview.said(early_subject(further=False))) == "keep"
    found, at = {}, f" at {visits.order[start].name}"
    for column, rows in outcomes.items():
        known = set(visits.recorded(column)).intersection(visits.up_to(start))
        again = not visits.is_fixed(column) and (visits.visit[rows[rows >= 0]] > start).any()
        if known and (where or (again and not kept_early)):
            first = replace(column, name=column.name + at, label=column.label and column.label + at)
            found[first] = visits.latest(visits.visit == max(known))
    return found
