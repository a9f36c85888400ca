"""Which of a REDCap export's events precede which. Only the order of its rows shows that."""

from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import pandas as pd

from foldwise.arrays import Ints
from foldwise.data.interview import Interview
from foldwise.errors import Question, Subject, Topic
from foldwise.names import natural

Schedule = dict[str, set[str]]  # the events in order, each with those that are surely no later


def schedule_of(
    events: list[str], patient: Ints, opening: set[str], interview: Interview, where: str
) -> Schedule:
    """`opening` are the events that have the first field, which belongs to the first event."""
    found = _from_rows(events, patient)
    order = list(found or dict.fromkeys(events))
    by_name = order == sorted(order) != sorted(order, key=natural)  # month_12 before month_3
    if found and not by_name and order[0] in opening:
        return found
    by_number = sorted(order, key=lambda event: (event not in opening, natural(event)))
    likely = [each for each in (by_number, order[::-1]) if each[0] in opening]
    orders = {",".join(each): each for each in (*likely, order)}
    question = Question(
        Subject(Topic.VISIT, "external order" if where else "order"),
        f"The rows{where} seem to have been sorted. In which order do the visits come? "
        "If it is not offered, export the file again and do not sort it.",
        {key: ", then ".join(each) for key, each in orders.items()},
    )
    order = orders[interview.ask(question, next(iter(orders)))]
    return {event: set(order[: at + 1]) for at, event in enumerate(order)}


def _from_rows(events: list[str], patient: Ints) -> Schedule | None:
    """REDCap writes each patient's events in the order of the schedule, but not everybody has them all.

    None if the patients contradict one another.
    """
    before: dict[str, dict[str, None]] = {event: {} for event in events}
    for _, seen in pd.Series(events).groupby(patient).unique().items():
        for earlier, later in pairwise(seen):
            before[later][earlier] = None
    with suppress(CycleError):
        schedule: Schedule = {}
        for event in TopologicalSorter(before).static_order():
            schedule[event] = {event}.union(*(schedule[earlier] for earlier in before[event]))
        return schedule
    return None
