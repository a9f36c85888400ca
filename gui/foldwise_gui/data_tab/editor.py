"""One column: its role, label, type, levels, missing codes and valid range. Nothing changes until Apply."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QVBoxLayout

from foldwise.choices import DataChoices
from foldwise.data import Column
from foldwise.data.interview import Interview
from foldwise.data.numbers import plain_number
from foldwise.errors import InputError
from foldwise.intake import ColumnRole
from foldwise.intake.roles import MOST_LEVELS
from foldwise.intake.settling import Settler
from foldwise.wording import counted, number_text
from foldwise_gui.data_tab import edits
from foldwise_gui.data_tab.column_list import TYPES
from foldwise_gui.data_tab.external import matcher
from foldwise_gui.data_tab.levels import Levels
from foldwise_gui.data_tab.new_column import NewColumn
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import Sheet, narrow
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import STRETCH, add, column, form, row
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, Label, explain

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


def _field(name: str, text: str, placeholder: str) -> QLineEdit:
    field = QLineEdit(text, placeholderText=placeholder)
    field.setAccessibleName(name)
    return field


def _limit(text: str) -> float | None:
    if text and np.isnan(plain_number(text)):
        raise InputError(f"“{text}” was not taken. Write a plain number, such as 1500 or 7.5.")
    return plain_number(text) if text else None


class ColumnEditor(Sheet):
    def __init__(self, pane: Pane, line: ColumnRole) -> None:
        super().__init__(pane, "Edit a column")
        self._pane, self._line = pane, line
        raw, chosen = pane.working.column(line.name), edits.chosen_for(pane.choices, line.name)
        raw = replace(raw, levels=raw.spellings or raw.levels, spellings=())
        self._computed = next((each for each in pane.choices.computed if each.name == line.name), None)
        self._own_label = "" if self._computed else raw.label
        possible = {"number": raw.storage != "date", "date": raw.storage != "category"}
        types = {key: name for key, name in TYPES.items() if possible.get(key, _few(raw)) or key == line.type}
        roles = {key: name for key, name in edits.ROLES.items() if not (line.barred and key == "predictor")}
        self.role, self.type = Choice("Role", roles, line.role), Choice("Type", types, line.type)
        self._meaning = Label(role="small")
        self._codes = ", ".join(dict.fromkeys((*(chosen.missing or ()), *self._counted_missing(raw))))
        self.codes = _field("Codes that mean missing", self._codes, "Such as 999, -1")
        self.label = _field("Label", self._own_label if chosen.label is None else chosen.label, line.name)
        self.unit = _field("Unit", chosen.unit, "Such as mmol/L")
        self.minimum, self.maximum = (
            _field(f"The {end} valid value", "" if limit is None else number_text(limit), "No limit")
            for end, limit in (("lowest", chosen.minimum), ("highest", chosen.maximum))
        )
        self._range = row(self.minimum, Label("to", wrap=False), self.maximum)
        explain(self.label, "It stands for the column's name on every screen, figure and report.")
        for box in (self.minimum, self.maximum):
            explain(box, "A value outside this range counts as missing, here and in any other file.")
        further = matcher(pane)(line.name)
        self.levels = (
            Levels(raw, line.column, further if _few(further) else None, chosen) if _few(raw) else None
        )
        fields: dict[str, Any] = {
            "Role": column(self.role, self._meaning, gap=3),
            "Label": self.label,
            "Type": self.type,
            "Unit": self.unit,
            "Valid range": self._range,
            "Missing codes": self.codes,
        }
        self._form = form(fields | ({"Levels": self.levels} if self.levels else {}))
        facts = [
            raw.span if not raw.levels else "",
            f"{counted(raw.distinct, 'different value')}, {raw.missing:,} missing.",
            line.reason,
        ]
        heading = column(
            Label(line.name, "heading"), Label("  ·  ".join(filter(None, facts)), "muted"), gap=2
        )
        self.apply = Button("Apply", self._apply, "primary")
        self.problem = Banner("", "error")
        if self._computed:
            self._offer_formula(heading, self._computed.formula)
        self.lay_out(
            heading, self._form, self.problem, STRETCH, buttons=[Button("Cancel", self.reject), self.apply]
        )
        for choice in (self.role, self.type):
            narrow(choice)
            choice.chosen.connect(self._refresh)
        self._refresh()

    def _offer_formula(self, heading: QVBoxLayout, formula: str) -> None:
        self.edit_formula = Button("Edit the formula…", self._edit_formula, "link")
        self.remove = Button("Remove the column", self._remove, "link")
        add(heading, Label(f"= {formula}"), row(self.edit_formula, self.remove, STRETCH))
        for button in (self.levels.merge, self.levels.split, self.levels.missing) if self.levels else ():
            button.hide()  # its levels are for the formula to say

    def _edit_formula(self) -> None:
        self.reject()
        NewColumn(self._pane, editing=self._computed).open()

    def _remove(self) -> None:
        self._take(lambda: edits.without_computed(self._pane.choices, self._line.name))

    def _counted_missing(self, raw: Column) -> list[str]:
        """The codes in force, those that were settled by an answer among them."""
        if self._computed:
            return []
        choices = edits.with_column(self._pane.choices, raw.name, minimum=None, maximum=None)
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
        is_number = self.type.value == "number"
        self._form.setRowVisible(self.codes, is_number and not self._computed)
        self._form.setRowVisible(self.unit, is_number)
        self._form.setRowVisible(self._range, is_number)
        if self.levels:
            self._form.setRowVisible(self.levels, self._has_levels)

    def _apply(self) -> None:
        self._take(self._edited)

    def _take(self, edited: Callable[[], DataChoices]) -> None:
        try:
            self._pane.take(edited())
        except InputError as problem:
            self.problem.say(str(problem))
        else:
            self.accept()

    def _words_and_range(self) -> dict[str, Any]:
        label = self.label.text().strip()
        fields: dict[str, Any] = {"label": None if label == self._own_label else label}
        if self.type.value != "number":
            return fields | {"unit": "", "minimum": None, "maximum": None}
        low, high = (_limit(box.text().strip()) for box in (self.minimum, self.maximum))
        if low is not None and high is not None and low > high:
            raise InputError("The valid range ends before it starts. Swap its two ends.")
        return fields | {
            "unit": self.unit.text().strip(),
            "minimum": low,
            "maximum": high,
            "level_labels": {},
        }

    def _edited(self) -> DataChoices:
        pane, line, role = self._pane, self._line, self.role.value
        fields = self.levels.changes() if self.levels and self._has_levels else {}
        fields |= self._words_and_range()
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
                choices = edits.with_use(choices, pane.listing, {line.name}, role == "predictor", answered)
        return choices
