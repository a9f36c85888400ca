"""One column: its role, type, levels and missing codes. Nothing changes until Apply."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit

from foldwise.data import Column
from foldwise.data.interview import Interview
from foldwise.intake import ColumnRole
from foldwise.intake.roles import MOST_LEVELS
from foldwise.intake.settling import Settler
from foldwise.wording import counted, number_text
from foldwise_gui.data_tab import edits
from foldwise_gui.data_tab.column_list import TYPES
from foldwise_gui.data_tab.external import matcher
from foldwise_gui.data_tab.levels import Levels
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import Sheet, narrow
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import STRETCH, column, form
from foldwise_gui.widgets.text import Button, Label

MEANINGS = {
    "predictor": "The models may predict from it.",
    "unused": "It plays no part.",
    "outcome": "It is what the models predict.",
    "time": "The time until the event, or until the patient was last seen.",
    "patient": "Rows with the same value are one patient, and always stay in the same fold.",
    "centre": "The hospital or site, so that models can be tested on a centre they have not seen.",
    "date": "When each patient came, so that models fitted to earlier patients can be tested on later ones.",
    "score": "A score or marker already in use, which is ranked beside the models.",
    "fold": "Your own division of the rows for cross-validation.",
}


def _few(shown: Column | None) -> bool:
    return shown is not None and 0 < shown.distinct + len(shown.words) <= MOST_LEVELS


class ColumnEditor(Sheet):
    def __init__(self, pane: Pane, line: ColumnRole) -> None:
        super().__init__(pane, "Edit a column")
        self._pane, self._line = pane, line
        raw, chosen = pane.table.column(line.name), edits.chosen_for(pane.choices, line.name)
        possible = {"number": raw.storage != "date", "date": raw.storage != "category"}
        types = {key: name for key, name in TYPES.items() if possible.get(key, _few(raw)) or key == line.type}
        self.role, self.type = Choice("Role", edits.ROLES, line.role), Choice("Type", types, line.type)
        self._meaning = Label(role="small")
        self._codes = ", ".join(dict.fromkeys((*(chosen.missing or ()), *self._counted_missing(raw))))
        self.codes = QLineEdit(self._codes, placeholderText="Such as 999, -1")
        self.codes.setAccessibleName("Codes that mean missing")
        further = matcher(pane)(line.name)
        self.levels = (
            Levels(raw, line.column, further if _few(further) else None, chosen) if _few(raw) else None
        )
        fields: dict[str, Any] = {"Role": column(self.role, self._meaning, gap=3), "Type": self.type}
        self._form = form(
            fields | {"Missing codes": self.codes} | ({"Levels": self.levels} if self.levels else {})
        )
        facts = [
            raw.label,
            f"{counted(raw.distinct, 'different value')}, {raw.missing:,} missing.",
            line.reason,
        ]
        heading = column(
            Label(line.name, "heading"), Label("  ·  ".join(filter(None, facts)), "muted"), gap=2
        )
        self.apply = Button("Apply", self._apply, "primary")
        self.lay_out(heading, self._form, STRETCH, buttons=[Button("Cancel", self.reject), self.apply])
        for choice in (self.role, self.type):
            narrow(choice)
            choice.chosen.connect(self._refresh)
        self._refresh()

    def _counted_missing(self, raw: Column) -> list[str]:
        """The codes in force, those that were settled by an answer among them."""
        choices = self._pane.choices
        settler = Settler(self._pane.table, choices, Interview(choices.answers, lenient=True))
        settled = settler.settled(raw.name) if raw.storage == "number" else raw  # even if it is not in use
        if settled is raw or not raw.storage == settled.storage == "number":
            return []
        return [number_text(code) for code in np.unique(raw.values[np.isnan(settled.values)]) if code == code]

    @property
    def _has_levels(self) -> bool:
        return self.levels is not None and self.type.value in ("category", "ordered")

    def _refresh(self) -> None:
        self._meaning.setText(MEANINGS[self.role.value])
        self._form.setRowVisible(self.codes, self.type.value == "number")
        if self.levels:
            self._form.setRowVisible(self.levels, self._has_levels)

    def _apply(self) -> None:
        pane, line, role = self._pane, self._line, self.role.value
        fields = self.levels.changes() if self.levels and self._has_levels else {}
        if self.type.value != line.type:
            fields["type"] = self.type.value
        if self.type.value == "number" and self.codes.text() != self._codes:
            fields["missing"] = tuple(filter(None, map(str.strip, re.split("[,;]", self.codes.text()))))
        choices = edits.with_column(pane.choices, line.name, **fields)
        if line.role == "outcome" and "merge" in fields:
            choices = replace(choices, event=())
        if role != line.role:
            choices = edits.with_role(choices, line.name, role)
            if role in ("predictor", "unused"):
                answered = pane.review.answered if pane.review else ()
                choices = edits.with_use(choices, pane.table, [line], role == "predictor", answered)
        pane.take(choices)
        self.accept()
