"""The ways to a table, and the wait while it is read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QProgressBar, QWidget

from foldwise.choices import DataChoices
from foldwise_gui.data_tab.changes import Changes
from foldwise_gui.records import Attempt
from foldwise_gui.session import Session
from foldwise_gui.widgets.dialogs import ask_for_table, ask_to_open
from foldwise_gui.widgets.layout import MARGIN, row
from foldwise_gui.widgets.text import Button, Label, literal
from foldwise_resources.catalogue import EXAMPLES, FOLDER, Example

OPENABLE = (
    "Patient tables and studies (*.csv *.tsv *.txt *.tab *.dat *.xlsx *.xlsm *.xlsb *.xls *.ods "
    "*.sav *.zsav *.dta *.sas7bdat *.xpt *.foldwise);;All files (*)"
)
MOST_RECENT = 5
UNNOTICED = 250  # milliseconds; a bar that came and went sooner would only flicker


def recent_files() -> list[Path]:
    return [Path(name) for name in cast(list[str], QSettings().value("recent", [], list))]


class Opener(QObject):
    recent_changed = Signal()

    def __init__(self, session: Session, tab: QWidget) -> None:
        super().__init__(tab)
        self._session, self._tab = session, tab
        self.by_suffix: dict[str, Callable[[Path], None]] = {}  # for files that are not tables
        self.another_way = Button("Read it another way…", self._ask_how)
        session.tables_changed.connect(self._remember_table)
        session.unreadable.connect(self._offer_another_way)
        session.revised.connect(lambda changes: Changes(tab, changes).open())

    def choose_file(self) -> None:
        if path := ask_to_open(self._tab.window(), "Open a patient table or a study", OPENABLE):
            self.open_path(path)

    def choose_newer(self) -> None:
        if path := ask_for_table(self._tab.window(), "Update the data: choose the newer file"):
            self._session.update(path)

    def open_path(self, path: Path) -> None:
        self.by_suffix.get(path.suffix.lower(), self._session.open)(path)

    def paste(self) -> None:
        content = QApplication.clipboard().mimeData()
        files = [url.toLocalFile() for url in content.urls() if url.isLocalFile()] if content else []
        if files:
            self.open_path(Path(files[0]))
        else:
            self._session.paste(QApplication.clipboard().text())

    def try_example(self, example: Example) -> None:
        choices = DataChoices(
            example.outcome,
            time=example.time,
            horizon=example.horizon,
            centre=example.centre,
            scores=example.scores,
            answers=example.answers,
        )
        self._session.open(example.path, example.external_path, choices)

    def remember(self, path: Path) -> None:
        self._keep(list(dict.fromkeys([path.absolute(), *recent_files()]))[:MOST_RECENT])

    def forget_all(self) -> None:
        self._keep([])

    def fill(self, menu: QMenu) -> None:
        menu.clear()
        if self._session.source:
            menu.addAction("&Update the data from a newer file…", self.choose_newer)
            menu.addSeparator()
        menu.addAction("&Open a file…", self.choose_file)
        menu.addAction("&Paste a table", self.paste)
        menu.addSeparator()
        for path in recent_files():
            menu.addAction(literal(path.name), partial(self.open_path, path))
        menu.addSeparator()
        for example in EXAMPLES:
            menu.addAction(f"Example: {example.title}", partial(self.try_example, example))

    def _offer_another_way(self, attempt: Attempt) -> None:
        from foldwise_gui.data_tab.reading import options_to_try

        self._attempt = attempt
        self.another_way.setVisible(bool(options_to_try(attempt.path)))

    def _ask_how(self) -> None:
        from foldwise_gui.data_tab.reading import RetryDialog

        RetryDialog(self._tab, self._attempt).open()

    def _remember_table(self) -> None:
        source = self._session.source
        if source and source.asked and not source.pasted and source.path.parent != FOLDER:
            self.remember(source.path)

    def _keep(self, paths: list[Path]) -> None:
        QSettings().setValue("recent", [str(path) for path in paths])
        self.recent_changed.emit()


class ReadingBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setProperty("role", "header")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Reading the table")
        self.stop = Button("Stop", session.stop_reading)
        self.stop.setAccessibleName("Stop reading")
        label = Label("Reading the table…", wrap=False)
        layout = row(label, self.progress, self.stop, gap=MARGIN, grow=self.progress)
        layout.setContentsMargins(MARGIN, 6, MARGIN, 6)
        self.setLayout(layout)
        self._delay = QTimer(self, singleShot=True, interval=UNNOTICED)
        self._delay.timeout.connect(self.show)
        session.busy_changed.connect(self._refresh)
        session.read_progress.connect(self._advance)
        self._refresh()

    def _refresh(self) -> None:
        if self._session.reading:
            self._delay.start()
        else:
            self._delay.stop()
            self.progress.setRange(0, 0)  # some formats cannot say how far they are
            self.hide()

    def _advance(self, share: float) -> None:
        if self._session.reading:
            self.progress.setRange(0, 100)
            self.progress.setValue(round(100 * share))
