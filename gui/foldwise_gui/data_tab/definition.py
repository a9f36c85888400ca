"""The rest of what can be said about the outcome. The engine works out the kind from what is filled in."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import isfinite

from PySide6.QtWidgets import QCheckBox, QFormLayout

from foldwise.choices import Cutoff
from foldwise.data.numbers import plain_number
from foldwise.data.target import MAX_CLASSES
from foldwise.intake import ColumnRole, Prepared
from foldwise.intake.filters import COMPARE, SIGNS
from foldwise.outcomes import OUTCOMES
from foldwise.wording import number_text
from foldwise_gui.data_tab import edits
from foldwise_gui.data_tab.new_column import NewColumn
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import ColumnPicker, TextField
from foldwise_gui.data_tab.recipes import FollowUp
from foldwise_gui.session import Session
from foldwise_gui.widgets.checklist import Checklist
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import column, form, row
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, Label, explain

TIME_TO_EVENT = next(key for key, each in OUTCOMES.items() if each.over_time)


class OutcomePane(Pane):
    @property
    def in_question(self) -> bool:
        return self.review is not None and self.session.check.outcome_in_question

    @property
    def settled(self) -> Prepared | None:
        """None while the outcome rests on an answer that nobody gave."""
        return None if self.in_question else self.prepared

    @property
    def outcome(self) -> ColumnRole | None:
        return next((each for each in self.roles if each.role == "outcome"), None)

    @property
    def levels(self) -> list[str]:
        outcome = self.outcome
        return outcome.column.occurring() if outcome and outcome.column.distinct <= MAX_CLASSES else []

    @property
    def event_levels(self) -> tuple[str, ...]:
        prepared = self.settled
        if not prepared or not OUTCOMES[prepared.cohort.target.kind].has_event or self.choices.cutoff:
            return self.choices.event
        return prepared.cohort.target.members[1]

    def choose_event(self, levels: tuple[str, ...]) -> None:
        """They are kept as the file spells them, so that they outlast a change of label."""
        spelt = dict(zip(self.outcome.column.levels, self.outcome.column.spellings)) if self.outcome else {}
        event = tuple(spelt.get(level, level) for level in levels)
        kind = TIME_TO_EVENT if self.choices.kind == TIME_TO_EVENT else None  # its time may be chosen later
        self.take(replace(self.choices, event=event, cutoff=None, kind=kind))


def _text(value: float | None) -> str:
    return "" if value is None else number_text(value)


class Definition(OutcomePane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.kind = Choice("Kind of outcome", {key: each.reader.meaning for key, each in OUTCOMES.items()})
        self.ticks = Checklist("The values that count as the event")
        self.ticks.list.setFixedHeight(100)
        self.test = Choice("The event lies", {test: SIGNS.get(test, test) for test in COMPARE}, ">=")
        self.cutoff = TextField("Cut-off", "None")
        self.time = ColumnPicker("Follow-up time", "None")
        self.horizon = TextField("Horizon", "In the units of the time")
        self.prevalence = TextField("True prevalence in per cent", "As in these data")
        explain(self.cutoff, "Turns a number into yes or no: the event is a value on this side of it.")
        explain(
            self.time,
            "The time from the start until the event, or until the patient was last seen. For a count, the "
            "time over which it was counted.",
        )
        explain(
            self.horizon,
            "The time by which the risk is predicted, such as 365 for one year in days. A "
            "count is predicted for this much time.",
        )
        explain(self.prevalence, "For a case-control sample: how common the event is in practice.")
        self.from_dates = Button("From dates…", lambda: NewColumn(self, FollowUp).open(), "link")
        explain(
            self.from_dates,
            "Works the outcome and its time out from the start, the event and the last contact.",
        )
        self.cut_follow_up = QCheckBox("Cut follow-up at the horizon")
        explain(
            self.cut_follow_up,
            "Counts everyone as censored there, so that later events do not shape the model. It helps "
            "when hazards are not proportional.",
        )
        self.cut_follow_up.clicked.connect(lambda ticked: self.session.choose_data(cut_at_horizon=ticked))
        self._cut = row(self.test, self.cutoff)
        self._per_cent = row(self.prevalence, Label("%", wrap=False))
        self._to_yes_or_no = Label("To predict a yes or no, tick what counts as yes.", "small")
        self._event = column(self._to_yes_or_no, self.ticks, gap=4)
        self._form = form(
            {
                "Kind": self.kind,
                "Event": self._event,
                "Cut-off": self._cut,
                "Follow-up time": row(self.time, self.from_dates, gap=2),
                "Horizon": self.horizon,
                "": self.cut_follow_up,
                "True prevalence": self._per_cent,
            }
        )
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)  # the kinds have long names
        self.problem = Banner("", "error")
        self.setLayout(column(self._form, self.problem))
        self.kind.chosen.connect(self._choose_kind)
        self.ticks.changed.connect(self._choose_levels)
        self.time.chosen.connect(self._choose_time)
        self.test.chosen.connect(self._choose_test)
        for entry, choose in (
            (self.cutoff, self._choose_cutoff),
            (self.horizon, self._choose_horizon),
            (self.prevalence, self._choose_prevalence),
        ):
            entry.entered.connect(partial(self._read_number, entry, choose))

    def redraw(self) -> None:
        choices, prepared, outcome, event = self.choices, self.settled, self.outcome, self.event_levels
        if not outcome:
            return
        self.problem.say("")
        implied = TIME_TO_EVENT if choices.time else None
        self.kind.select(choices.kind or (prepared.cohort.target.kind if prepared else implied))
        timed = self.kind.value == TIME_TO_EVENT
        self.ticks.offer(self.levels, event)
        self.test.select(choices.cutoff.test if choices.cutoff else self.test.value)
        self.cutoff.show_text(_text(choices.cutoff.value if choices.cutoff else None))
        listing = self.listing
        times = dict(listing.by_storage["number"])
        if choices.time in listing.titles:  # it may be a date
            times[choices.time] = listing.titles[choices.time]
        times.pop(outcome.name, None)
        self.time.offer(times, choices.time)
        self.from_dates.setVisible(not choices.time and bool(listing.by_storage["date"]))
        self.horizon.show_text(_text(choices.horizon))
        self.prevalence.show_text(_text(choices.prevalence and 100 * choices.prevalence))
        yes_or_no = bool(event or choices.cutoff) and not (choices.time or timed)
        many_numbers = outcome.type == "number" and outcome.column.distinct > 2
        statuses = timed and bool(self.levels)
        self._form.setRowVisible(self._event, len(self.levels) > 2)
        self._to_yes_or_no.setVisible(len(self.levels) > 2 and not (event or choices.time or timed))
        self._form.setRowVisible(self._cut, (many_numbers and not statuses) or choices.cutoff is not None)
        self._form.setRowVisible(self.horizon, bool(choices.time) or choices.horizon is not None)
        self.cut_follow_up.setChecked(choices.cut_at_horizon)
        self._form.setRowVisible(self.cut_follow_up, timed and prepared is not None)
        self._form.setRowVisible(self._per_cent, yes_or_no or choices.prevalence is not None)

    def _read_number(self, entry: TextField, choose: Callable[[float | None], None]) -> None:
        text = entry.text().strip().removesuffix("%").strip()
        value = plain_number(text)
        self.problem.say("")
        if not text:
            choose(None)
        elif isfinite(value):
            choose(value)
        else:
            self._refuse(f"“{text}” was not taken. Write a plain number, such as 1825 or 7.5.")

    def _refuse(self, text: str) -> None:
        self.redraw()  # a box must never show what is not in force
        self.problem.say(text)

    def _choose_kind(self, kind: str) -> None:
        self.take(replace(edits.undefined(self.choices), kind=kind))

    def _choose_levels(self) -> None:
        self.choose_event(self.ticks.ticked)

    def _choose_test(self) -> None:
        if self.choices.cutoff:
            self._choose_cutoff(self.choices.cutoff.value)

    def _choose_cutoff(self, value: float | None) -> None:
        if value is not None:
            self.take(replace(self.choices, cutoff=Cutoff(self.test.value, value), event=(), kind=None))
        elif self.choices.cutoff:
            self.take(edits.undefined(self.choices))

    def _choose_time(self, name: str | None) -> None:
        choices, suggestions = self.choices, self.prepared.suggestions if self.prepared else ()
        horizons = {each.choices.time: each.choices.horizon for each in suggestions}
        # Otherwise a time makes the outcome a time to an event.
        kind = self.kind.value if self.kind.value and OUTCOMES[self.kind.value].has_exposure else None
        if name:
            horizon = None if kind else horizons.get(name)
            self.take(replace(edits.with_role(choices, name, "time"), kind=kind, horizon=horizon))
        elif choices.time:
            self.take(replace(edits.with_role(choices, choices.time, "unused"), kind=kind))

    def _choose_horizon(self, value: float | None) -> None:
        self.session.choose_data(horizon=value)

    def _choose_prevalence(self, value: float | None) -> None:
        if value is None or 0 < value < 100:
            self.session.choose_data(prevalence=value and value / 100)
        else:
            self._refuse(f"{_text(value)}% was not taken. Write a percentage between 0 and 100.")
