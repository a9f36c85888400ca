"""REDCap exports the checkboxes of a form that nobody opened as if each had been answered with no."""

from dataclasses import replace

import numpy as np

from foldwise.arrays import Flags
from foldwise.data.column import Column
from foldwise.data.interview import Interview
from foldwise.data.redcap import STATUSES, checkbox_group, from_redcap
from foldwise.data.table import Table
from foldwise.data.vocabulary import NO
from foldwise.errors import Question, Subject, Topic
from foldwise.names import folded
from foldwise.wording import counted, listed

CHOICES = {"missing": "Never filled in: count as missing", "no": "Filled in: none applied"}


def without_unfilled(table: Table, interview: Interview, where: str) -> Table:
    export, changed = from_redcap(table), dict[str, Column]()
    for status, names in export.forms.items() if export else ():
        fields = [table.column(name) for name in names]
        boxes = [field for field in fields if checkbox_group(field.name)]
        saved = table.column(status)
        unfilled = ~_among(saved, {text for text, filled in STATUSES.items() if filled})
        for field in fields if boxes else ():
            unfilled &= np.isnan(field.values) | (_among(field, NO) if field in boxes else False)
        if not boxes or not (unfilled := unfilled & ~np.isnan(boxes[0].values)).any():
            continue
        groups = list(dict.fromkeys(checkbox_group(box.name) for box in boxes))
        # With nothing but checkboxes, a form that was merely left as Incomplete looks the same.
        doubtful = unfilled & ~np.isnan(saved.values) & (len(boxes) == len(fields))
        question = Question(
            Subject(Topic.UNFILLED, groups[0]),
            f"In {counted(int(doubtful.sum()), 'row')}{where}, the form with {listed(groups)} "
            "is marked incomplete and has nothing ticked. Was it filled in?",
            CHOICES,
            boxes[0].name,
        )
        if doubtful.any() and interview.ask(question, "missing") == "no":
            unfilled &= ~doubtful
        if unfilled.any():
            interview.tell(
                f"In {counted(int(unfilled.sum()), 'row')}{where}, the checkboxes of {listed(groups)} "
                "count as missing, because their form was not filled in."
            )
            changed |= {
                box.name: replace(box, values=np.where(unfilled, np.nan, box.values)) for box in boxes
            }
    return replace(table, columns=tuple(changed.get(c.name, c) for c in table.columns)) if changed else table


def _among(column: Column, texts: set[str] | frozenset[str]) -> Flags:
    return np.isin(column.values, [value for value in column.tally[0] if folded(column.show(value)) in texts])
