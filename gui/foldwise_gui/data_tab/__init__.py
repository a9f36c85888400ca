"""The Data tab. It is built before the window shows, so the engine is imported only once there is a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget, QWidget

from foldwise_gui.data_tab.opening import Opener, ReadingBar
from foldwise_gui.data_tab.welcome import Welcome
from foldwise_gui.loading import IMPORTING
from foldwise_gui.session import Session
from foldwise_gui.turns import Steps, finish, polishing
from foldwise_gui.widgets.dialogs import confirm
from foldwise_gui.widgets.layout import column

if TYPE_CHECKING:
    from foldwise_gui.data_tab.loaded import Loaded


class DataTab(QWidget):
    loaded: Loaded  # once it is built

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.opener = Opener(session, self)
        self.reading = ReadingBar(session)
        self.welcome = Welcome(self.opener)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setLayout(column(self.reading, self._pages, gap=0, grow=self._pages))
        self.building = self._build()  # the page for a table, which is best made before one waits for it
        session.tables_changed.connect(self._turn_page)
        session.may_forget_choices = self._may_forget_choices

    def _may_forget_choices(self) -> bool:
        return confirm(
            self,
            "Start the choices again?",
            "Read this way, the file has other column names. The outcome, your answers and your choices of "
            "columns and models would be lost. Earlier runs are kept.",
            "Read it this way",
        )

    def _build(self) -> Steps:
        with IMPORTING:
            from foldwise_gui.data_tab.columns import Columns
            from foldwise_gui.data_tab.loaded import Loaded
            from foldwise_gui.data_tab.outcome import Outcome
            from foldwise_gui.data_tab.rows import Rows

        outcome = Outcome(self._session)
        yield
        rows, columns = Rows(self._session), Columns(self._session)
        yield
        self.loaded = Loaded(self._session, self.opener, outcome, rows, columns)
        yield
        self._pages.addWidget(self.loaded)
        yield from polishing(self.loaded)
        yield

    def _turn_page(self) -> None:
        if self._session.source:
            finish(self.building)
        self._pages.setCurrentIndex(int(self._session.source is not None))
