"""The rest of what can be said about the outcome. The engine works out the kind from what is filled in."""

from __future__ import annotations

from dataclasses import replace
from math import isfinite
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from foldwise.choices import Cutoff
from foldwise.data.numbers import decimal_mark, parse_number
from foldwise.data.words import number_text
from foldwise.intake import ColumnRole
from foldwise.intake.filters import COMPARE, SIGNS
from foldwise.outcomes import OUTCOMES
from foldwise_gui.data_tab import edits
from foldwise_gui.data_tab.parts import ColumnPicker, Entry, narrow
from foldwise_gui.widgets.inputs import Checklist, Choice
from foldwise_gui.widgets.layout import column, form, row
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Label, explain

if TYPE_CHECKING:
    from foldwise_gui.data_tab.outcome import Outcome


def _text(value: float | None) -> str:
    return "" if value is None else number_text(value)


class Definition(QWidget):
    def __init__(self, pane: Outcome) -> None:
        super().__init__()
        self._pane = pane
        self.kind = Choice("Kind of outcome", {key: each.reader.meaning for key, each in OUTCOMES.items()})
        narrow(self.kind)
        self.levels = Checklist("The values that count as the event")
        self.levels.list.setFixedHeight(96)
        self.test = Choice("The event lies", {test: SIGNS.get(test, test) for test in COMPARE}, ">=")
        self.cutoff = Entry("Cut-off", "None")
        self.time = ColumnPicker("Follow-up time", "None")
        self.horizon = Entry("Horizon", "In the units of the time")
        self.prevalence = Entry("True prevalence in per cent", "As in these data")
        explain(
            self.cutoff, "Turns a number into yes or no: the event is a value on this side of the cut-off."
        )
        explain(self.time, "The time from the start until the event, or until the patient was last seen.")
        explain(self.horizon, "The time by which the risk is predicted, such as 365 for one year in days.")
        explain(
            self.prevalence,
            "For a case-control sample: how common the event is where the model will be used.",
        )
        self._cut = row(self.test, self.cutoff)
        self._per_cent = row(self.prevalence, Label("%", wrap=False))
        self._form = form(
            {
                "Kind": self.kind,
                "Event": self.levels,
                "Cut-off": self._cut,
                "Follow-up time": self.time,
                "Horizon": self.horizon,
                "True prevalence": self._per_cent,
            }
        )
        self.problem = Banner("", "error")
        self.setLayout(column(self._form, self.problem))
        self.kind.chosen.connect(self._choose_kind)
        self.levels.changed.connect(self._choose_levels)
        self.test.chosen.connect(self._choose_cutoff)
        self.cutoff.entered.connect(self._choose_cutoff)
        self.time.chosen.connect(self._choose_time)
        self.horizon.entered.connect(self._choose_horizon)
        self.prevalence.entered.connect(self._choose_prevalence)

    def present(self, outcome: ColumnRole, levels: list[str], event: tuple[str, ...]) -> None:
        choices, prepared, table = self._pane.choices, self._pane.prepared, self._pane.table
        self.problem.say("")
        self.kind.select(choices.kind or (prepared.cohort.target.kind if prepared else None))
        self.levels.offer(levels, event)
        self.test.select(choices.cutoff.test if choices.cutoff else self.test.value)
        self.cutoff.show_text(_text(choices.cutoff.value if choices.cutoff else None))
        numbers = (
            each.name for each in table.columns if each.storage == "number" or each.name == choices.time
        )
        self.time.offer([name for name in numbers if name != outcome.name], choices.time)
        self.horizon.show_text(_text(choices.horizon))
        self.prevalence.show_text(_text(choices.prevalence and 100 * choices.prevalence))
        has_event = bool(event or choices.cutoff)
        self._form.setRowVisible(self.levels, len(levels) > 2)
        self._form.setRowVisible(self._cut, outcome.type == "number" and outcome.column.distinct > 2)
        self._form.setRowVisible(self.horizon, bool(choices.time) or choices.horizon is not None)
        self._form.setRowVisible(
            self._per_cent, choices.prevalence is not None or (has_event and not choices.time)
        )
        if choices.time and choices.horizon is None:
            self._pane.more.button.setChecked(True)

    def _number(self, entry: Entry) -> float | None:
        """None for an empty box; NaN, with a message, for what is no number."""
        text = entry.text().strip().removesuffix("%").strip()
        value = parse_number(text, decimal_mark([text]) or ".")
        wrong = bool(text) and not isfinite(value)
        self.problem.say(f"“{text}” was not taken. Write a plain number, such as 1825 or 7.5." * wrong)
        return value if text else None

    def _choose_kind(self, kind: str) -> None:
        self._pane.take(replace(edits.undefined(self._pane.choices), kind=kind))

    def _choose_levels(self) -> None:
        self._pane.choose_event(self.levels.ticked)

    def _choose_cutoff(self) -> None:
        value, choices = self._number(self.cutoff), self._pane.choices
        if value is None and choices.cutoff:
            self._pane.take(edits.undefined(choices))
        elif value is not None and isfinite(value):
            self._pane.take(replace(choices, cutoff=Cutoff(self.test.value, value), event=(), kind=None))

    def _choose_time(self, name: str | None) -> None:
        choices, prepared = self._pane.choices, self._pane.prepared
        suggested = (
            {each.choices.time: each.choices.horizon for each in prepared.suggestions} if prepared else {}
        )
        if name:
            self._pane.take(replace(edits.with_role(choices, name, "time"), horizon=suggested.get(name)))
        elif choices.time:
            self._pane.take(edits.with_role(choices, choices.time, "unused"))

    def _choose_horizon(self) -> None:
        if (value := self._number(self.horizon)) is None or isfinite(value):
            self._pane.take(replace(self._pane.choices, horizon=value))

    def _choose_prevalence(self) -> None:
        value = self._number(self.prevalence)
        if value is None or 0 < value < 100:
            self._pane.take(replace(self._pane.choices, prevalence=value and value / 100))
        elif isfinite(value):
            self.problem.say(f"{_text(value)}% was not taken. Write a percentage between 0 and 100.")
