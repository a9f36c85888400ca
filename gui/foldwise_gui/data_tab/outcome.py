"""What do you want to predict?"""

from dataclasses import replace
from functools import partial

from foldwise.data.target import MAX_CLASSES, OR
from foldwise.exhibits import Figure
from foldwise.intake import ColumnRole, Prepared, Suggestion, outcome_figure
from foldwise_gui.data_tab import edits
from foldwise_gui.data_tab.definition import Definition
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import ColumnPicker, narrow
from foldwise_gui.plots.view import FigureView
from foldwise_gui.session import Session
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import STRETCH, Card, Disclosure, add, clear, column, framed, row
from foldwise_gui.widgets.text import Button, Label, explain
from foldwise_gui.worker import Job

CURVE_HEIGHT = 170  # pixels


def _glance(prepared: Prepared) -> tuple[str, Figure | None]:
    return prepared.sentence, outcome_figure(prepared) if prepared.cohort.target.time_column else None


class Outcome(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.column = ColumnPicker("The column to predict")
        self.confirm = Button("Confirm", self._predict, "primary")
        self.confirm.setAccessibleName("Confirm the outcome")
        self.event_choice = Choice("The event")
        narrow(self.event_choice)
        explain(self.event_choice, "The value whose risk is predicted. It is the same on every screen.")
        self._event = framed(row(Label("=", "muted", wrap=False), self.event_choice))
        self.sentence, self.hint = Label(), Label(role="muted")
        self.sentence.setProperty("role", "answer")
        self.curve: FigureView | None = None
        self._curve_title, self._curve_room = Label(role="small"), column(gap=0)
        self._curve_room.addWidget(self._curve_title)
        self.suggestions: list[Button] = []
        self._advice = column()
        self.definition = Definition(self)
        self.more = Disclosure("Kind, cut-off, follow-up time, prevalence", self.definition)
        pickers = row(self.column, self._event, self.confirm)
        pickers.setStretch(0, 3)
        pickers.setStretch(1, 2)
        parts = pickers, self.sentence, self.hint, self._advice, self.more, self._curve_room
        self.setLayout(column(Card("What do you want to predict?", *parts)))
        self._job = Job(self)
        self._job.produced.connect(self._show_glance)
        self.column.chosen.connect(self._predict)
        self.event_choice.chosen.connect(self.choose_event)

    def redraw(self) -> None:
        source, outcome, review = self.session.source, self.choices.outcome, self.review
        assert source
        self.column.offer(self.table.names, outcome or source.likely_outcome)
        self.confirm.setVisible(not outcome)
        self.confirm.setEnabled(self.column.value is not None)
        self.more.setVisible(bool(outcome))
        asked = review and any(question.column == outcome for question in review.questions)
        prepared = None if asked else self.prepared  # or it rests on an answer that nobody gave
        if prepared:
            self.hint.say("")
            self._job.call(partial(_glance, prepared))
        else:
            self._job.stop()
            self._show_glance(("", None))
            self.hint.say(self._hint(bool(asked)))
        self._offer_event(prepared)
        self._advise(prepared.suggestions if prepared else ())

    def _hint(self, asked: bool) -> str:
        if self.choices.outcome:
            return "First answer the question below." * asked
        if self.column.value:
            return "This looks like the outcome. Confirm it, or choose another column."
        return "Choose the column that says what happened to each patient."

    def _offer_event(self, prepared: Prepared | None) -> None:
        choices, roles = self.choices, self.review.columns if self.review else ()
        outcome: ColumnRole | None = next((each for each in roles if each.role == "outcome"), None)
        levels = outcome.column.occurring() if outcome and outcome.column.distinct <= MAX_CLASSES else []
        event = choices.event
        if prepared and prepared.events is not None and not choices.cutoff:
            joined = prepared.cohort.target.classes[1]
            event = (joined,) if joined in levels else tuple(filter(levels.__contains__, joined.split(OR)))
        self.event_choice.offer({(level,): level for level in levels} | {event: OR.join(event)}, event)
        self._event.setVisible(bool(event))
        if outcome:
            self.definition.present(outcome, levels, event)

    def _advise(self, suggestions: tuple[Suggestion, ...]) -> None:
        clear(self._advice)
        self.suggestions = [Button(each.action, partial(self.take, each.choices)) for each in suggestions]
        for suggestion, button in zip(suggestions, self.suggestions):
            button.setMaximumWidth(320)
            add(self._advice, framed(column(Label(suggestion.text), row(button, STRETCH), margin=10), "info"))

    def _show_glance(self, glance: tuple[str, Figure | None]) -> None:
        sentence, figure = glance
        self.sentence.say(sentence)
        self._curve_title.say(figure.title if figure else "")
        if figure and not self.curve:
            self.curve = FigureView()
            self.curve.setFixedHeight(CURVE_HEIGHT)
            self._curve_room.addWidget(self.curve)
        if self.curve:
            self.curve.setVisible(figure is not None)
            if figure:
                self.curve.show_figure(figure)

    def _predict(self) -> None:
        if name := self.column.value:
            self.take(edits.with_role(self.choices, name, "outcome"))

    def choose_event(self, levels: tuple[str, ...]) -> None:
        self.take(replace(self.choices, event=levels, cutoff=None, kind=None))
