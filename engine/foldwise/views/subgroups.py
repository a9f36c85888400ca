"""Performance by any column."""

from foldwise.data.guessing import MAX_LEVELS, guess
from foldwise.errors import InputError
from foldwise.exhibits import Control, Panel, Picker, Settings, Topic
from foldwise.intake import grouping
from foldwise.intake.roles import ColumnRole
from foldwise.measures.score import Undefined
from foldwise.names import tokens
from foldwise.validation.estimators import EXTERNAL
from foldwise.validation.results import Results
from foldwise.views.choosing import (
    chosen_column,
    chosen_model,
    column_picker,
    measure_picker,
    validated_picker,
)
from foldwise.views.groups import by_group
from foldwise.views.view import View, at_once

NOT_FOR_GROUPING = ("outcome", "time", "patient", "fold")


def _columns(results: Results) -> list[ColumnRole]:
    """Those that the models do not use are included: fairness is often about just these."""
    prepared = results.plan.prepared
    return [
        each
        for each in (prepared.columns if prepared else ())
        if each.role not in NOT_FOR_GROUPING
        and each.column.distinct > 1
        and len(each.column.levels) <= MAX_LEVELS
        and not (each.role == "unused" and each.type != "date" and guess(each.column).identifier)
    ]


def _likely(each: ColumnRole) -> tuple[bool, ...]:
    is_sex = tokens(each.name) in ("sex", "gender", "male", "female")
    return is_sex, each.role == "centre", each.role == "predictor", each.column.storage == "category"


def _controls(results: Results) -> tuple[Control, ...]:
    columns = _columns(results)
    return (
        Picker("by", "Group by", {each.name: each.name for each in columns}, max(columns, key=_likely).name),
        validated_picker(results),
        measure_picker(results.plan.outcome.measures),
        *column_picker(results),
    )


def _draw(results: Results, settings: Settings) -> Panel:
    plan, column, name = results.plan, chosen_column(results, settings), str(settings["by"])
    assert plan.prepared is not None
    try:
        group, labels = grouping(plan.prepared, name, external=column == EXTERNAL.key)
    except InputError as reason:
        raise Undefined(str(reason)) from None
    model, measure = chosen_model(results, settings), plan.outcome.measure(str(settings["measure"]))
    return by_group(results, model, column, measure, name, group, labels)


SUBGROUPS = View(
    "subgroups",
    Topic.FAIRNESS,
    "Subgroups",
    "Look for a group whose interval lies apart from the others. Among many groups, one will "
    "stand out by chance.",
    at_once(_draw),
    _controls,
    lambda results: bool(_columns(results)),
)
