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
from foldwise.data.target import MAX_CLASSES
from foldwise.data.vocabulary import EVENT, NO_EVENT
from foldwise.errors import Question, Subject, Topic
from foldwise.intake.lineage import parts_of
from foldwise.intake.visits import Visits, fields_of, visits_of
from foldwise.names import folded
from foldwise.wording import counted, listed

MOST_OFFERED = 12  # visits
LAST, EVER = "last", "ever"


@dataclass(frozen=True, eq=False)
class Gathered:
    table: Table
    home: Ints  # for each row, the row that holds its patient's values
    origins: dict[str, Ints]  # by column, the row of the file that each cell came from; -1 for none
    later: frozenset[str] = frozenset()  # the columns that are recorded only after the time of prediction
    visit: str = ""  # at which the prediction is made
    unfollowed: tuple[int, ...] = ()  # the rows of patients who, unlike the others, have no outcome after it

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
    outcomes = [column for column in table.columns if folded(column.name) in parts]
    observed = sorted({at for column in outcomes for at in visits.recorded(column)})
    start = _predictor_visit(visits, observed, expected, interview, where)
    if start is None:
        return _row_by_row(table, visits, parts | timed)
    allowed, everybody = visits.up_to(start), np.ones(len(table), dtype=bool)
    sources = _outcome_rows(visits, outcomes, start, choices, interview, where)
    unfollowed = _unfollowed(visits, list(sources.values()), start, observed, interview, where)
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
        elif known and _fixed(visits, column):
            sources[column] = visits.latest(visits.filled(column) & np.isin(visits.visit, known))
        else:
            sources[column] = visits.latest(visits.visit == (known[-1] if known else -1))
        if recorded and not known and name not in timed:
            later.add(column.name)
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


def _ask(topic: Topic, text: str, choices: dict[str, str], interview: Interview, where: str) -> str:
    """A further file follows the development file's answer, if it has that visit."""
    if where and (earlier := interview.answer(Subject(topic), choices)):
        return earlier
    question = Question(Subject(topic, "external" if where else ""), text, choices)
    return interview.ask(question, next(iter(choices)))


def _predictor_visit(
    visits: Visits, observed: list[int], expected: str, interview: Interview, where: str
) -> int | None:
    """None if every visit is to stay a row of its own."""
    last = observed[-1] if observed else len(visits.order) - 1
    if not (
        final := visits.order[last]
    ).instance:  # a form that repeats may be filled before one that does not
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
    return offered.get(_ask(Topic.VISIT, text, choices, interview, where))


def _fixed(visits: Visits, column: Column) -> bool:
    """Whether it never changes within a patient, so that it does not matter at which visit it was noted."""
    known = ~np.isnan(column.values)
    last = column.values[visits.latest(known)][visits.patient]
    return bool((column.values[known] == last[known]).all())


def _outcome_rows(
    visits: Visits, outcomes: list[Column], start: int, chosen: DataChoices, interview: Interview, where: str
) -> dict[Column, Ints]:
    """For the outcome, or each column that it is computed from, the row that counts for each patient."""
    answer, places = LAST, dict[str, int]()
    events = {column: _event_values(column, chosen, interview) for column in outcomes}
    if changing := [column for column in outcomes if not _fixed(visits, column)]:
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
        answer = _ask(Topic.OUTCOME_VISIT, text, choices, interview, where)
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


def _unfollowed(
    visits: Visits, sources: list[Ints], start: int, observed: list[int], interview: Interview, where: str
) -> Ints:
    """The patients who had left, or had had the event, by the time of prediction."""
    if not observed or observed[-1] <= start:
        return np.empty(0, dtype=int)
    name = visits.order[start].name
    noted = np.max([np.where(rows < 0, -1, visits.visit[rows]) for rows in sources], axis=0)
    if absent := int(((noted > start) & (visits.latest(visits.visit == start) < 0)).sum()):
        interview.warn(
            f"“{name}”, where you predict, has no row for {counted(absent, 'patient')}{where}. They stay in, "
            "with its values missing. If their follow-up had ended by then, leave them out."
        )
    return np.flatnonzero((noted >= 0) & (noted <= start))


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
