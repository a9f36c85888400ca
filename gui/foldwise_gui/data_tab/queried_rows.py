"""The rows that a question is about, each with a box for the right value."""

from PySide6.QtWidgets import QLineEdit

from foldwise.data import Table
from foldwise.data.guessing import guess
from foldwise.errors import InputError, Question
from foldwise.intake.corrections import with_correction
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import Sheet
from foldwise_gui.widgets.dialogs import size_within_screen
from foldwise_gui.widgets.layout import STRETCH, column, form, framed, scrolling
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, Label

ABOUT = "Type the right value, or nothing if it is not known. The file stays as it is."
LINE, FRAME, TALLEST = 38, 190, 520  # pixels


def _whose(table: Table, row: int) -> str:
    identifier = next((each for each in table.columns if guess(each).identifier), None)
    return f"Row {row + 1:,}, {identifier.name} {identifier.text(row)}" if identifier else f"Row {row + 1:,}"


class QueriedRows(Sheet):
    def __init__(self, pane: Pane, question: Question) -> None:
        super().__init__(pane, "Correct the values")
        external = pane.session.external
        self._pane, self._question = pane, question
        self._table = external.table if question.further and external else pane.table
        alias = (
            pane.choices.columns[question.column].alias if question.column in pane.choices.columns else None
        )
        self._cells = (question.further and alias and self._table.find(alias)) or self._table.column(
            question.column or ""
        )
        self.boxes = {row: QLineEdit(self._cells.text(row)) for row in question.rows}
        lines = {_whose(self._table, row): box for row, box in self.boxes.items()}
        for whose, box in lines.items():
            box.setAccessibleName(f"{self._cells.name}, {whose}")
        self.problem, self.apply = Banner("", "error"), Button("Correct", self._apply, "primary")
        rows = scrolling(column(framed(form(dict(lines))), STRETCH))
        heading = column(Label(self._cells.title, "heading"), Label(ABOUT, "muted"), gap=2)
        self.lay_out(
            heading, rows, self.problem, buttons=[Button("Cancel", self.reject), self.apply], grow=rows
        )
        size_within_screen(self, 560, min(FRAME + LINE * len(lines), TALLEST))

    def _apply(self) -> None:
        choices, external = self._pane.choices, self._question.further
        try:
            for row, box in self.boxes.items():
                if box.text() != self._cells.text(row):
                    choices = with_correction(
                        choices, self._table, self._cells.name, row, box.text(), external
                    )
        except InputError as error:
            self.problem.say(str(error))
            return
        self._pane.take(choices)
        self.accept()
