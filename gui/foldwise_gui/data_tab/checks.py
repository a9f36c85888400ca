"""Check before you run: what stops the run, the questions, the answers so far and the notes."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFrame

from foldwise.data.interview import as_answers
from foldwise.errors import Notice, Question
from foldwise.intake import Answered, Review
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import Tile, narrow
from foldwise_gui.data_tab.queried_rows import QueriedRows
from foldwise_gui.session import Session
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import STRETCH, Card, Disclosure, add, clear, column, framed, row
from foldwise_gui.widgets.notices import Banner, Notices
from foldwise_gui.widgets.text import Button, Label, explain

MOST_QUESTIONS, MOST_ANSWERS, MOST_WARNINGS, FEW_NOTES, MOST_NOTES = 3, 12, 4, 2, 40  # on show at once
SIDE_BY_SIDE, AROUND = 64, 10  # characters: of the answers that fit in one row, and of the frame of each


def _alike(one: Question, other: Question) -> bool:
    return replace(one.subject, name="") == replace(other.subject, name="") and one.choices == other.choices


class QuestionBox(QFrame):
    def __init__(self, pane: Pane, question: Question, similar: list[Question]) -> None:
        super().__init__()
        self.setProperty("role", "warning")
        self.setAccessibleName(question.text)
        self._pane, self._question, self._similar = pane, question, similar
        self.buttons = {
            key: Tile(partial(self._answer, key), Label(text)) for key, text in question.choices.items()
        }
        self.for_all = QCheckBox(f"The same for all {len(similar):,} such questions", self)
        self.for_all.setHidden(len(similar) <= MOST_QUESTIONS)
        width = sum(len(text) + AROUND for text in question.choices.values())
        arrange = row if width <= SIDE_BY_SIDE else column
        self.correct = Button("See the rows and correct them…", self._show_rows, "link")
        correcting = framed(row(self.correct, STRETCH))
        if not question.rows:
            correcting.hide()
        answers = arrange(*self.buttons.values(), gap=5)
        self.setLayout(
            column(
                Label(question.text),
                answers,
                correcting,
                self.for_all,
                margin=10,
            )
        )

    def _answer(self, choice: str) -> None:
        questions = self._similar if self.for_all.isChecked() else [self._question]
        self._pane.answer({id: choice for question in questions for id in as_answers(question, choice)})

    def _show_rows(self) -> None:
        QueriedRows(self._pane, self._question).open()


class Checks(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.refusal, self.all_clear = Banner("", "error"), Banner("", "good")
        self.questions: dict[str, QuestionBox] = {}
        self.answers: dict[str, Choice] = {}
        self._questions, self._answers = column(), column(gap=10)
        self.waiting, self.notes = Label(role="muted"), Label(role="muted")
        self.warnings = Notices()
        self.ask_again = Button("Ask them all again", self._forget, "link")
        self.answered = Disclosure("", self._answers, row(self.ask_again, STRETCH))
        self.noted = Disclosure("", self.notes)
        self._few_notes: bool | None = None
        self._listed: list[Question] = []
        parts = (
            self.refusal,
            self._questions,
            self.waiting,
            self.all_clear,
            self.warnings,
            self.answered,
            self.noted,
        )
        self._card = Card("Check before you run", *parts)
        self.setLayout(column(self._card))
        self.answered.button.toggled.connect(self._list_answers)

    def redraw(self) -> None:
        review = self.review if self.choices.outcome else None
        self._card.setVisible(review is not None)
        if review:
            self.refusal.say(review.refusal)
            self._ask(review.questions)
            self._tell(review)
            self.answered.button.setText(f"Your answers ({len(review.answered):,})")
            self.answered.setVisible(bool(review.answered))
            self._list_answers()

    def _ask(self, questions: tuple[Question, ...]) -> None:
        clear(self._questions)
        self.questions = {
            question.id: QuestionBox(
                self, question, [other for other in questions if _alike(question, other)]
            )
            for question in questions[:MOST_QUESTIONS]
        }
        add(self._questions, *self.questions.values())
        rest = len(questions) - MOST_QUESTIONS
        self.waiting.say(f"And {rest:,} more after these." if rest > 0 else "")

    def _tell(self, review: Review) -> None:
        """Without what is said elsewhere: beside a column, beside the outcome, or under "How it was read"."""
        unused = self.listing.unused
        suggestions = review.prepared.suggestions if review.prepared else ()
        shown = {*self.table.notices, *(each.notice for each in suggestions)}
        warnings = [notice for notice in review.notices if notice.level == "warning"]
        notes: list[Notice] = warnings[MOST_WARNINGS:] + [
            notice
            for notice in review.notices
            if notice.level == "info" and notice not in shown and notice.column not in unused
        ]
        self.warnings.show_notices(warnings[:MOST_WARNINGS])
        rest = [f"And {len(notes) - MOST_NOTES:,} more."] if len(notes) > MOST_NOTES else []
        self.notes.setText("\n\n".join([notice.text for notice in notes[:MOST_NOTES]] + rest))
        self.noted.button.setText(f"Notes ({len(notes):,})")
        self.noted.setVisible(bool(notes))
        if notes and self._few_notes is not (few := len(notes) <= FEW_NOTES):
            self._few_notes = few
            self.noted.button.setChecked(few)
        ready = review.prepared and not review.questions and not warnings
        self.all_clear.say("Nothing needs your attention." if ready else "")

    def _list_answers(self) -> None:
        answered = self.review.answered if self.review and self.answered.button.isChecked() else ()
        latest = {id: at for at, id in enumerate(self.choices.answers)}
        shown = sorted(answered, key=lambda each: latest.get(each.question.id, -1))[-MOST_ANSWERS:]
        if [each.question for each in shown] != self._listed:
            self._listed = [each.question for each in shown]
            clear(self._answers)
            self.answers = {each.question.id: self._answer_choice(each) for each in shown}
        for each in shown:
            self.answers[each.question.id].select(each.choice)

    def _answer_choice(self, answered: Answered) -> Choice:
        question = answered.question
        choice = Choice(question.text, question.choices)
        narrow(choice)
        explain(choice, "\n".join(question.choices.values()))
        choice.chosen.connect(lambda key: self.answer({question.id: key}))
        add(self._answers, framed(column(Label(question.text, "small"), choice, gap=3)))
        return choice

    def _forget(self) -> None:
        self.take(replace(self.choices, answers={}))
