"""The rows that a question is about, each with a box for the right value."""

from PySide6.QtWidgets import QLineEdit

from foldwise.data import Column, Table
from foldwise.data.guessing import guess
from foldwise.errors import InputError, Question
from foldwise.intake.corrections import with_correction
from foldwise.intake.lineage import columns_behind
from foldwise.intake.visit_outcomes import AT_START
from foldwise_gui.data_tab.edits import chosen_for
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
        name, columns = question.column or "", self._columns()
        self._cells = [(each, row) for row in question.rows for each in columns]
        self.boxes = [QLineEdit(each.text(row)) for each, row in self._cells]
        lines = {}
        for (each, row), box in zip(self._cells, self.boxes):
            whose = _whose(self._table, row)
            box.setAccessibleName(f"{each.name}, {whose}")
            lines[f"{whose}: {each.title}" if columns[1:] else whose] = box
        self.problem, self.apply = Banner("", "error"), Button("Correct", self._apply, "primary")
        rows = scrolling(column(framed(form(dict(lines))), STRETCH))
        heading = column(Label(name, "heading"), Label(ABOUT, "muted"), gap=2)
        self.lay_out(
            heading, rows, self.problem, buttons=[Button("Cancel", self.reject), self.apply], grow=rows
        )
        size_within_screen(self, 560, min(FRAME + LINE * len(lines), TALLEST))

    def _columns(self) -> list[Column]:
        """The one that is asked about or, if it is computed, the file's own columns behind it."""
        choices, question = self._pane.choices, self._question
        asked = question.column or ""
        names = columns_behind(asked if self._table.find(asked) else asked.removesuffix(AT_START), choices)
        aliases = {name: chosen_for(choices, name).alias for name in names} if question.further else {}
        found = (self._table.find(aliases.get(name) or name) for name in names)
        return [each for each in found if each is not None]

    def _apply(self) -> None:
        choices, external = self._pane.choices, self._question.further
        try:
            for (cells, row), box in zip(self._cells, self.boxes):
                if box.text() != cells.text(row):
                    choices = with_correction(choices, self._table, cells.name, row, box.text(), external)
        except InputError as error:
            self.problem.say(str(error))
            return
        self._pane.take(choices)
        self.accept()
