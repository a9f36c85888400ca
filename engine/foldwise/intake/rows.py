"""Which rows of a file are analysed, and why the others are not."""

from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Flags, Ints
from foldwise.choices import DataChoices
from foldwise.data.column import Column
from foldwise.errors import InputError, Question
from foldwise.intake.copies import copies
from foldwise.intake.filters import cut, describe_filter, meets
from foldwise.intake.settling import Settler
from foldwise.intake.visit_outcomes import early_subject
from foldwise.wording import counted


@dataclass(frozen=True)
class Step:
    label: str
    rows: int  # left after this step
    removed: int = 0
    lacking: str = ""  # the column, where rows were left out for its gaps


class Selection:
    def __init__(self, source: Settler) -> None:
        self.source = source
        self.rows: Ints = np.arange(len(source.table))
        self.steps = [Step("Rows read", len(self.rows))]

    def keep(self, kept: Flags, why: str, always: bool = False, lacking: str = "") -> None:
        """`kept` has one flag for each row that is still in. `why` describes the others."""
        removed, name = int(np.count_nonzero(~kept)), self.source.table.name
        if not kept.any():
            raise InputError(
                f"No rows of {name} are left once those {why} are left out. Check that column or filter."
            )
        self.rows = self.rows[kept]
        if removed or always:
            self.steps.append(Step(f"Left out: rows {why}", len(self.rows), removed, lacking))
        if removed:
            say = self.source.interview.tell if always else self.source.interview.warn
            say(f"Left out{self.source.where}: {counted(removed, 'row')} {why}.")

    def require(self, column: Column, why: str) -> None:
        self.keep(~np.isnan(column.values[self.rows]), why, lacking=column.name)

    def flow(self) -> tuple[Step, ...]:
        return (*self.steps, Step("Analysed", len(self.rows)))


def outcome_column(source: Settler, choices: DataChoices) -> Column:
    column = source.settled(choices.outcome)
    return cut(column, choices.cutoff) if choices.cutoff else column


def select_rows(source: Settler, choices: DataChoices) -> Selection:
    selection = Selection(source)
    if source.gathered and not source.gathered.kept.all():
        selection.keep(
            source.gathered.kept, "of further visits, once gathered on each patient's row", always=True
        )
    for rule in choices.filters:
        column = source.settled(rule.column)
        met = meets(column, rule, strict=not source.further)
        selection.keep(
            met[selection.rows], f"that do not meet “{describe_filter(rule, column)}”", always=True
        )
    selection.keep(
        ~copies(source.table, selection.rows, source.interview, source.further), "copied from another row"
    )
    outcome = source.settled(choices.outcome)
    selection.require(outcome, f"without an outcome ({outcome.title})")
    _ask_about_unfollowed(selection)
    splitting = () if source.further else (choices.date, choices.fold_column)
    for name in filter(None, (*choices.scores, *splitting)):
        column = source.settled(name)
        selection.require(column, f"without {column.title}")
    return selection


def _ask_about_unfollowed(selection: Selection) -> None:
    """A dropout's value at the baseline is no outcome, but a status may be kept on the last row."""
    source, gathered = selection.source, selection.source.gathered
    if gathered is None or not (unfollowed := np.isin(selection.rows, gathered.unfollowed)).any():
        return
    question = Question(
        early_subject(source.further),
        f"For {counted(int(unfollowed.sum()), 'patient')}{source.where}, {gathered.doubt}. "
        "Were they still being followed, with their outcome yet to come?",
        {"missing": "No: leave them out", "keep": "Yes: keep them"},
    )
    meanwhile = "keep" if unfollowed.all() else "missing"
    if not gathered.doubt or source.interview.ask(question, meanwhile) == "missing":
        selection.keep(~unfollowed, f"of patients not followed from “{gathered.visit}”", always=True)
