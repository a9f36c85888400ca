"""The visits of a REDCap export: its events, and the instances of its repeating forms."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise.arrays import Flags, Ints
from foldwise.data.column import Column
from foldwise.data.interview import Interview
from foldwise.data.redcap import from_redcap
from foldwise.data.table import Table
from foldwise.errors import Question, Subject, Topic
from foldwise.intake.schedule import Schedule, schedule_of

MOST_OFFERED = 12  # visits
ARM = re.compile(r"_arm_\d+\w?$| \(Arm \d+.*\)$")


@dataclass(frozen=True)
class Visit:
    event: str
    instrument: str  # empty unless a single form repeats
    instance: int  # 0 for the forms that do not repeat

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.event, self.instrument, str(self.instance or "")))) or "entry"


@dataclass(frozen=True, eq=False)
class Visits:
    order: tuple[Visit, ...]
    visit: Ints  # each row's place in that order
    patient: Ints  # each row's, from 0 up
    schedule: Schedule

    def filled(self, column: Column) -> Flags:
        filled = ~np.isnan(column.values)
        for rows in column.words.values():
            filled[rows] = True
        return filled

    def recorded(self, column: Column) -> list[int]:
        """The visits at which anybody has a value."""
        return np.flatnonzero(np.bincount(self.visit[self.filled(column)])).tolist()

    def is_fixed(self, column: Column) -> bool:
        """Whether it never changes within a patient, so that any visit gives the same."""
        known = ~np.isnan(column.values)
        last = column.values[self.latest(known)][self.patient]
        return bool((column.values[known] == last[known]).all())

    def up_to(self, at: int) -> list[int]:
        """The visits that are surely no later.

        Another repeating form may be filled at any time, and so may an event that nobody has before this one.
        """
        forms, events = ("", self.order[at].instrument), self.schedule[self.order[at].event]
        earlier = enumerate(self.order[: at + 1])
        return [each for each, visit in earlier if visit.instrument in forms and visit.event in events]

    def latest(self, rows: Flags) -> Ints:
        """For each patient, the last of these rows, or -1."""
        found, among = np.full(self.patient.max() + 1, -1), np.flatnonzero(rows)
        among = among[np.argsort(self.visit[among], kind="stable")]
        found[self.patient[among]] = among
        return found

    def earliest(self, rows: Flags) -> Ints:
        return replace(self, visit=-self.visit).latest(rows)


def fields_of(table: Table) -> list[Column]:
    """REDCap's own columns describe the rows, and stay as they are."""
    export = from_redcap(table)
    assert export is not None
    own = {*export.bookkeeping, export.record}
    return [column for column in table.columns if column.name not in own]


def visits_of(table: Table, interview: Interview, where: str, expected: str) -> Visits | None:
    """None unless it is a REDCap export with several rows for a patient, or a visit is `expected`."""
    export = from_redcap(table)
    if export is None or export.record is None or not (export.event or export.instance):
        return None
    patient = pd.factorize(table.column(export.record).as_category().values)[0]
    events, instruments, instances = (
        _texts(table, name) for name in (export.event, export.instrument, export.instance)
    )
    events = [ARM.sub("", event) for event in events]
    rows = [
        Visit(event, instrument, int(instance) if instance.isdecimal() else 0)
        for event, instrument, instance in zip(events, instruments, instances)
    ]
    if (patient.max() + 1 == len(table) or len(set(rows)) < 2) and not expected:
        return None
    record = table.column(export.record)
    following = set(table.names[table.names.index(record.name) :])
    first = next((c for c in fields_of(table) if c.distinct and c.name in following), record)
    opening = {events[row] for row in np.flatnonzero(~np.isnan(first.values))}
    schedule = schedule_of(events, patient, opening, interview, where)
    rank = {event: at for at, event in enumerate(schedule)}
    order = sorted(set(rows), key=lambda visit: (rank[visit.event], visit.instance, visit.instrument))
    place = {visit: at for at, visit in enumerate(order)}
    return Visits(tuple(order), np.array([place[visit] for visit in rows]), patient, schedule)


def ask_for_visit(topic: Topic, text: str, choices: dict[str, str], interview: Interview, where: str) -> str:
    """A further file follows the development file's answer, if it has that visit."""
    if where and (earlier := interview.answer(Subject(topic), choices)):
        return earlier
    question = Question(Subject(topic, "external" if where else ""), text, choices)
    return interview.ask(question, next(iter(choices)))


def _texts(table: Table, name: str | None) -> list[str]:
    if name is None:
        return [""] * len(table)
    column = table.column(name)
    values, index = np.unique(column.values, return_inverse=True)
    texts = [column.show(value) for value in values]
    return [texts[at] for at in index.tolist()]
