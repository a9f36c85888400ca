"""The visits of a REDCap export: its events, and the instances of its repeating forms."""

import re
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
import pandas as pd

from foldwise.arrays import Flags, Ints
from foldwise.data.column import Column
from foldwise.data.redcap import from_redcap
from foldwise.data.table import Table
from foldwise.names import natural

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
    jumbled: bool = False  # the rows do not seem to follow the schedule

    def filled(self, column: Column) -> Flags:
        filled = ~np.isnan(column.values)
        for rows in column.words.values():
            filled[rows] = True
        return filled

    def recorded(self, column: Column) -> list[int]:
        """The visits at which anybody has a value."""
        return np.flatnonzero(np.bincount(self.visit[self.filled(column)])).tolist()

    def up_to(self, at: int) -> list[int]:
        """The visits that are surely no later. Another repeating form may be filled at any time."""
        forms = ("", self.order[at].instrument)
        return [each for each in range(at + 1) if self.order[each].instrument in forms]

    def latest(self, rows: Flags) -> Ints:
        """For each patient, the last of these rows, or -1."""
        found, among = np.full(self.patient.max() + 1, -1), np.flatnonzero(rows)
        among = among[np.argsort(self.visit[among], kind="stable")]
        found[self.patient[among]] = among
        return found

    def earliest(self, rows: Flags) -> Ints:
        return Visits(self.order, -self.visit, self.patient).latest(rows)


def visits_of(table: Table) -> Visits | None:
    """None unless it is a REDCap export with several rows for a patient."""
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
    if patient.max() + 1 == len(table) or len(set(rows)) < 2:
        return None
    schedule, jumbled = _event_order(events, patient)
    rank = {event: at for at, event in enumerate(schedule)}
    order = sorted(set(rows), key=lambda visit: (rank[visit.event], visit.instance, visit.instrument))
    place = {visit: at for at, visit in enumerate(order)}
    return Visits(tuple(order), np.array([place[visit] for visit in rows]), patient, jumbled)


def _texts(table: Table, name: str | None) -> list[str]:
    if name is None:
        return [""] * len(table)
    column = table.column(name)
    values, index = np.unique(column.values, return_inverse=True)
    texts = [column.show(value) for value in values]
    return [texts[at] for at in index.tolist()]


def _event_order(events: list[str], patient: Ints) -> tuple[list[str], bool]:
    """REDCap writes each patient's events in the order of the schedule, but not everybody has them all.

    The flag says that the rows were sorted some other way.
    """
    before: dict[str, dict[str, None]] = {event: {} for event in events}
    for _, seen in pd.Series(events).groupby(patient).unique().items():
        for earlier, later in pairwise(seen):
            before[later][earlier] = None
    with suppress(CycleError):
        order = list(TopologicalSorter(before).static_order())
        return order, order == sorted(order) != sorted(order, key=natural)  # month_12 before month_3
    return list(before), True
