"""Gathers each patient's visits on one row: the predictors from one visit, and the outcome from another.

The table keeps its length, so that row numbers and corrections mean the same before and after.
"""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Flags, Ints
from foldwise.choices import DataChoices
from foldwise.data.column import Column, recode
from foldwise.data.interview import EACH, Interview
from foldwise.data.table import Table
from foldwise.errors import Question, Subject, Topic
from foldwise.intake.lineage import parts_of
from foldwise.intake.visit_outcomes import LAST, outcome_rows, starting_values, unfollowed_patients
from foldwise.intake.visits import MOST_OFFERED, Visits, ask_for_visit, fields_of, visits_of
from foldwise.names import folded
from foldwise.wording import counted


@dataclass(frozen=True, eq=False)
class Gathered:
    table: Table
    home: Ints  # for each row, the row that holds its patient's values
    origins: dict[str, Ints]  # by column, the row of the file that each cell came from; -1 for none
    later: frozenset[str] = frozenset()  # the columns that are recorded only after the time of prediction
    visit: str = ""  # at which the prediction is made
    unfollowed: tuple[int, ...] = ()  # the rows of patients who may not have been followed from that visit
    doubt: str = ""  # the sign of that; empty if it is certain

    @property
    def kept(self) -> Flags:
        return np.asarray(self.home == np.arange(len(self.home)))


def gather(table: Table, choices: DataChoices, interview: Interview, where: str) -> Gathered | None:
    """None for a table that has no visits."""
    # A further file with one row a patient may still be from another visit than the model's.
    developed_at = interview.said(Subject(Topic.VISIT)) if where else ""
    expected = "" if folded(developed_at) == EACH else developed_at
    if (visits := visits_of(table, interview, where, expected)) is None:
        return None
    parts, timed = (
        parts_of(choices.outcome, table, choices),
        parts_of(choices.time or "", table, choices, True),
    )
    for name, chosen in choices.columns.items() if where else ():
        for names in (parts, timed):
            if chosen.alias and folded(name) in names:
                names.add(folded(chosen.alias))
    outcomes = [column for column in table.columns if folded(column.name) in parts]
    observed = sorted({at for column in outcomes for at in visits.recorded(column)})
    start = _predictor_visit(visits, observed, expected, interview, where)
    if start is None:
        return _row_by_row(table, visits, parts | timed)
    allowed, everybody = visits.up_to(start), np.ones(len(table), dtype=bool)
    sources = outcome_rows(visits, outcomes, start, choices, interview, where)
    unfollowed, doubt = unfollowed_patients(visits, sources, start, interview, where)
    describing = {folded(name or "") for name in (choices.centre, choices.date, choices.fold_column)}
    describing |= {folded(rule.column) for rule in choices.filters}
    later = set()
    for column in [column for column in fields_of(table) if column not in sources]:
        recorded, name = visits.recorded(column), folded(column.name)
        known = [at for at in recorded if at in allowed]
        if name in timed and outcomes and set(observed) <= set(recorded):
            sources[column] = sources[outcomes[0]]  # the time that was noted with that status
        elif name in timed or (name in describing and not known):
            sources[column] = visits.latest(visits.filled(column))
        elif known and visits.is_fixed(column):
            sources[column] = visits.latest(visits.filled(column) & np.isin(visits.visit, known))
        else:
            sources[column] = visits.latest(visits.visit == (known[-1] if known else -1))
        if recorded and not known and name not in timed:
            later.add(column.name)
    starting = starting_values(visits, outcomes, start, interview, where)
    starting = {column: rows for column, rows in starting.items() if table.find(column.name) is None}
    table, sources = replace(table, columns=(*table.columns, *starting)), sources | starting
    _ask_about_doubles(visits, interview, where)
    at_start = visits.latest(np.isin(visits.visit, allowed))
    home = np.where(at_start < 0, visits.earliest(everybody), at_start)
    interview.tell(
        f"The {counted(len(table), 'row')}{where} became one each for {counted(len(home), 'patient')}, "
        f"with the predictors as known at “{visits.order[start].name}”."
    )
    origins = {column.name: np.full(len(table), -1) for column in sources}
    for column, rows in sources.items():
        origins[column.name][home] = rows
    return Gathered(
        _moved(table, origins),
        home[visits.patient],
        origins,
        later=frozenset(later),
        visit=visits.order[start].name,
        unfollowed=tuple(home[unfollowed].tolist()),
        doubt=doubt,
    )


def _ask_about_doubles(visits: Visits, interview: Interview, where: str) -> None:
    """Two sites' exports may have been put together, with record numbers that overlap."""
    if twice := len(visits.visit) - len(set(zip(visits.patient.tolist(), visits.visit.tolist()))):
        text = (
            f"In {counted(twice, 'row')}{where}, a record has the same visit again. Is that the same "
            "patient? If not, give each patient a record number of their own in the file."
        )
        subject = Subject(Topic.VISIT, "external twice" if where else "twice")
        interview.ask(Question(subject, text, {LAST: "The same patient: use the last of those rows"}), LAST)


def _predictor_visit(
    visits: Visits, observed: list[int], expected: str, interview: Interview, where: str
) -> int | None:
    """None if every visit is to stay a row of its own."""
    last = observed[-1] if observed else len(visits.order) - 1
    final = visits.order[last]
    if not final.instance:  # a form that repeats may be filled before one that does not
        last = max(at for at, visit in enumerate(visits.order) if visit.event == final.event)
    offered = {visit.name: at for at, visit in enumerate(visits.order[: last + 1][:MOST_OFFERED])}
    choices = {name: f"At “{name}”" for name in offered}
    if len(observed) != 1:
        choices[EACH] = "At every visit: keep a row for each"
    if len(choices) == 1 and not expected:
        return 0
    text = f"Patients{where} have several visits. At which would you predict? Later values are not used."
    if expected:
        text = f"The model predicts at “{expected}”, a visit that patients{where} lack. Predict at another?"
    return offered.get(ask_for_visit(Topic.VISIT, text, choices, interview, where))


def _row_by_row(table: Table, visits: Visits, unmoved: set[str]) -> Gathered:
    """Each visit gains the fields that only earlier visits have, such as age and sex."""
    rows, origins = np.arange(len(table)), {}
    at_visit = [visits.latest(visits.visit == at) for at in range(len(visits.order))]
    allowed = [set(visits.up_to(at)) for at in range(len(visits.order))]
    for column in fields_of(table):
        sources, recorded = rows.copy(), set(visits.recorded(column))
        for at in range(len(visits.order)) if folded(column.name) not in unmoved else ():
            if at not in recorded and (known := recorded & allowed[at]):
                here = visits.visit == at
                sources[here] = at_visit[max(known)][visits.patient[here]]
        origins[column.name] = sources
    return Gathered(_moved(table, origins), rows, origins)


def _moved(table: Table, origins: dict[str, Ints]) -> Table:
    def moved(column: Column, origin: Ints) -> Column:
        words = {word: np.flatnonzero(np.isin(origin, rows)) for word, rows in column.words.items()}
        return replace(
            column,
            values=recode(origin, column.values),
            words={word: rows for word, rows in words.items() if len(rows)},
            readings={key: recode(origin, values) for key, values in column.readings.items()},
        )

    columns = (moved(c, origins[c.name]) if c.name in origins else c for c in table.columns)
    return replace(table, columns=tuple(columns))
