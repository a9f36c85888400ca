"""The patients by outcome, and what is missing."""

from functools import partial
from typing import cast

from PySide6.QtWidgets import QVBoxLayout

from foldwise.exhibits import Figure, Tabulation
from foldwise.intake import Prepared, characteristics, development_and_external, missingness
from foldwise_gui.data_tab.gaps import Gaps
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.session import Session
from foldwise_gui.widgets.cards import FigureCard, TableCard
from foldwise_gui.widgets.layout import STRETCH, column, framed, scrolling
from foldwise_gui.widgets.text import Label
from foldwise_gui.worker import Job

TALLEST_TABLE = 1400  # pixels; up to here the page scrolls, and not the table within it
Look = tuple[Tabulation, Figure]


def _look(prepared: Prepared) -> Look:
    table = characteristics if prepared.external is None else development_and_external
    return table(prepared), missingness(prepared)


class FirstLook(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.patients, self.missing = TableCard(), FigureCard()
        self.gaps = Gaps(session)
        self.status, self._complete = Label(role="muted"), Label(role="small")
        cast(QVBoxLayout, self.missing.layout()).insertWidget(1, self._complete)
        self._cards = framed(column(self.missing, self.patients, gap=10))
        self._cards.hide()
        self.setLayout(column(scrolling(column(self.status, self.gaps, self._cards, STRETCH))))
        self._job = Job(self)
        self._job.produced.connect(self._present)

    def redraw(self) -> None:
        self._cards.setEnabled(False)
        if self.prepared:
            self._job.call(partial(_look, self.prepared))
            self.status.say("Describing the patients…" if self._cards.isHidden() else "")
        else:
            self._job.stop()
            self._cards.hide()
            self.status.say("Once the outcome is settled, the patients are described here.")

    def _present(self, look: Look) -> None:
        table, missing = look
        waiting = bool(self.review and self.review.questions)
        self.status.say("This may change with your answers to the open questions." if waiting else "")
        self.patients.present(table)
        self.patients.view.keep_within(TALLEST_TABLE)
        self._complete.setText(missing.caption)
        self.missing.view.setVisible(bool(missing.y.ticks))
        self.missing.view.setFixedHeight(len(missing.y.ticks or ()) * (self.fontMetrics().height() + 4) + 90)
        self.missing.present(missing, False)
        self._cards.setEnabled(True)
        self._cards.show()
