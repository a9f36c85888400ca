"""The corrected cells, each with its old value and a way back."""

from dataclasses import replace
from functools import partial

from foldwise.choices import Correction
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import Sheet
from foldwise_gui.widgets.dialogs import size_within_screen
from foldwise_gui.widgets.layout import STRETCH, add, clear, column, row, scrolling
from foldwise_gui.widgets.text import Button, Label

ABOUT = (
    "The study keeps these, and the report lists them without saying whose they are. The file is not changed."
)


def describe(correction: Correction) -> str:
    old, new = (f"“{text}”" if text else "missing" for text in (correction.old, correction.new))
    where = " of the external file" if correction.external else ""
    return f"Row {correction.row + 1:,}{where}, {correction.column}: {old} is now {new}"


class CorrectionList(Sheet):
    def __init__(self, pane: Pane) -> None:
        super().__init__(pane, "Corrections")
        self._pane, self._lines = pane, column(gap=2)
        self.take_back: list[Button] = []
        lines = scrolling(column(self._lines, STRETCH))
        self.lay_out(
            Label(ABOUT, "muted"), lines, buttons=[Button("Close", self.accept, "primary")], grow=lines
        )
        size_within_screen(self, 600, 320)
        self._list()

    def _list(self) -> None:
        clear(self._lines)
        self.take_back = []
        for each in self._pane.choices.corrections:
            text, button = Label(describe(each)), Button("Take back", partial(self._remove, each), "link")
            button.setAccessibleName(f"Take back: {text.text()}")
            self.take_back.append(button)
            add(self._lines, row(text, button, grow=text))

    def _remove(self, correction: Correction) -> None:
        choices = self._pane.choices
        self._pane.take(
            replace(choices, corrections=tuple(c for c in choices.corrections if c != correction))
        )
        self._list()
