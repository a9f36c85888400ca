"""What each column is for."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from foldwise.choices import ColumnType, DataChoices
from foldwise.data.column import Column
from foldwise.data.guessing import MAX_LEVELS, guess, reason_off
from foldwise.data.redcap import checkbox_group, from_redcap
from foldwise.data.table import Table
from foldwise.errors import InputError
from foldwise.intake.labelling import with_title
from foldwise.intake.lineage import tied_to_outcome
from foldwise.names import folded

Role = Literal["predictor", "outcome", "time", "score", "patient", "centre", "date", "fold", "unused"]

MOST_LEVELS = 5 * MAX_LEVELS  # even when asked for


@dataclass(frozen=True)
class ColumnRole:
    column: Column  # every row of the table; in a Prepared, with the choices applied if it is in use
    type: ColumnType
    role: Role
    reason: str = ""  # why it is unused
    by_choice: bool = False  # the user left it out, so the reason is no news
    barred: bool = False  # a formula ties it to the outcome, so it cannot be switched on

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def group(self) -> str:
        """Checkboxes of one REDCap field share a group."""
        return checkbox_group(self.name)


def special_columns(choices: DataChoices) -> list[tuple[str, Role]]:
    single: dict[Role, str | None] = {
        "outcome": choices.outcome,
        "time": choices.time,
        "patient": choices.patient,
        "centre": choices.centre,
        "date": choices.date,
        "fold": choices.fold_column,
    }
    special: list[tuple[str, Role]] = [(name, role) for role, name in single.items() if name]
    return special + [(name, "score") for name in choices.scores]


def check_names(table: Table, choices: DataChoices) -> None:
    special = special_columns(choices)
    named = (*(choices.predictors or ()), *choices.include, *choices.exclude, *choices.columns)
    for name in (*(name for name, _ in special), *named, *(rule.column for rule in choices.filters)):
        table.column(name)
    uses = [*special, *((name, "predictor") for name in choices.predictors or ())]
    for name, role in special:
        clash = [other for same, other in uses if other != role and folded(same) == folded(name)]
        if clash and role in ("outcome", "time"):
            raise InputError(
                f"{name} is the {role}, so it cannot be a {clash[0]} column too. Choose another column."
            )


def column_roles(table: Table, choices: DataChoices) -> tuple[ColumnRole, ...]:
    """From the choices and each column alone, so it needs no outcome and never refuses."""
    special = {folded(name): role for name, role in reversed(special_columns(choices))}
    named = None if choices.predictors is None else set(map(folded, choices.predictors))
    wanted, excluded = set(map(folded, choices.include)) | (named or set()), set(map(folded, choices.exclude))
    chosen = {folded(name): each for name, each in choices.columns.items()}
    types = {key: each.type for key, each in chosen.items()}
    redcap, tied = from_redcap(table), tied_to_outcome(table, choices)

    def described(column: Column) -> ColumnRole:
        key = folded(column.name)
        coded = column.storage == "number" and guess(column).centre
        titled = with_title(column, chosen[key]) if key in chosen else column
        with_role = partial(ColumnRole, titled, types.get(key) or ("category" if coded else column.type))
        also_predicts = special.get(key) in ("score", "centre", "date") and key in (named or ())
        if key in special and (key in tied or not also_predicts):
            return with_role(special[key])
        if key in tied:
            return with_role("unused", tied[key], barred=True)
        if key in excluded:
            return with_role("unused", "You switched it off.", by_choice=True)
        if key in wanted and column.distinct > 1 and len(column.levels) <= MOST_LEVELS:
            return with_role("predictor")
        if named is not None and key not in wanted:
            return with_role("unused", "It is not among the chosen predictors.", by_choice=True)
        reason = "It holds dates." if types.get(key) == "date" else reason_off(column, redcap)
        return with_role("unused", reason) if reason else with_role("predictor")

    return tuple(map(described, table.columns))
