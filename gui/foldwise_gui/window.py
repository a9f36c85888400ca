"""The main window: three tabs, the menus, and the messages that belong to no tab."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QTabBar

from foldwise_gui import loading
from foldwise_gui.compare_bar import CompareBar
from foldwise_gui.data_tab import DataTab
from foldwise_gui.file_menu import Files
from foldwise_gui.menus import Menus
from foldwise_gui.session import Session
from foldwise_gui.turns import Steps, Turns, polishing
from foldwise_gui.widgets.focus import move_focus
from foldwise_gui.widgets.layout import MARGIN, STRETCH, column, framed, row
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import IconButton, Label
from foldwise_gui.worker import Job, finish_all

if TYPE_CHECKING:
    from foldwise_gui.models_tab.tab import ModelsTab
    from foldwise_gui.results_tab.tab import ResultsTab

DATA, MODELS, RESULTS = range(3)
LONGEST_SUBJECT = 110  # characters


class Window(QMainWindow):
    loaded = Signal()  # the engine is imported, and `models_tab` and `results_tab` exist
    closing = Signal()  # for good, and after all work has stopped

    models_tab: ModelsTab
    results_tab: ResultsTab

    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.data_tab = DataTab(session)
        self.compare_bar = CompareBar(session)
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Steps")
        for name in ("Data", "Models", "Results"):
            self.tabs.addTab(name)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.data_tab)
        self.subject = Label(role="muted", wrap=False)
        dismiss = IconButton("close", "Dismiss", self._dismiss)
        self.message = Banner("", "error", self.data_tab.opener.another_way, dismiss)
        header = row(self.tabs, STRETCH, self.subject)
        header.setContentsMargins(MARGIN // 2, 0, MARGIN, 0)
        self.menus = Menus(self, session, self.tabs, self.data_tab.opener.choose_file)
        self.files = Files(self, session, self.menus, self.data_tab.opener)
        banners = self.message, self.files.recovery.banner, self.files.recovery.trouble, self.files.status
        for banner in banners:
            banner.setProperty("spanning", True)
        parts = framed(header, "header"), *banners, self._pages, self.compare_bar
        self.setCentralWidget(framed(column(*parts, gap=0, grow=self._pages)))
        self._pages.setFocus()  # no focus ring until the keyboard is used
        self.setAcceptDrops(True)
        self.setMinimumSize(940, 470)  # a full-HD screen at 200%
        self.resize(1340, 740)
        self.restoreGeometry(QSettings().value("geometry", b""))  # type: ignore[arg-type]

        self._loader, self._builder, self._warmer = Job(self), Turns(self), Job(self)
        self._loader.produced.connect(lambda: self._builder.start(self._add_tabs()))
        self.tabs.currentChanged.connect(self._refresh)
        session.tables_changed.connect(self._dismiss)
        session.run_started.connect(self._show_results)
        session.replaced.connect(self._show_results)
        session.refused.connect(self.complain)
        self.menus.new_column.triggered.connect(self._new_column)
        self.files.study.changed.connect(self._refresh)
        self.loaded.connect(self.files.recovery.offer)
        self.closing.connect(self.files.recovery.close)
        for signal in (session.changed, session.checked, session.busy_changed, session.run_changed):
            signal.connect(self._refresh)
        self._refresh()

    def load(self) -> None:
        """Call once the window is on screen."""
        self._loader.call(loading.load_engine)

    def open_path(self, path: Path) -> None:
        self.data_tab.opener.open_path(path)

    def complain(self, text: str) -> None:
        self.data_tab.opener.another_way.hide()
        self.message.say(text)

    def _dismiss(self) -> None:
        self.message.say("")

    def _add_tabs(self) -> Steps:
        yield from loading.importing_widgets()
        from foldwise_gui.models_tab.tab import ModelsTab
        from foldwise_gui.results_tab.overview import OverviewPage
        from foldwise_gui.results_tab.tab import ResultsTab
        from foldwise_gui.results_tab.topic import TopicPage

        yield from self.data_tab.building
        self.models_tab = ModelsTab(self.session)
        yield
        self._pages.addWidget(self.models_tab)
        yield from polishing(self.models_tab)
        yield
        overview = OverviewPage(self.session)
        yield
        topic = TopicPage(self.session)
        yield
        results_tab = ResultsTab(self.session, overview, topic)
        yield from polishing(results_tab)
        yield
        self.results_tab = results_tab
        self.results_tab.export_requested.connect(self.files.export)
        self.results_tab.calculator_requested.connect(self.files.show_calculator)
        self.menus.runs.triggered.connect(self.results_tab.show_runs)
        self._pages.addWidget(self.results_tab)
        self._warmer.call(loading.warm_up)
        self._refresh()
        if self.session.run:
            self._show_results()
        self.loaded.emit()

    def _new_column(self) -> None:
        self.tabs.setCurrentIndex(DATA)
        self.data_tab.loaded.new_column()

    def _show_results(self) -> None:
        self._dismiss()
        if self.tabs.isTabEnabled(RESULTS):
            self.tabs.setCurrentIndex(RESULTS)

    def _refresh(self) -> None:
        session, tabs = self.session, self.tabs
        loaded = self._pages.count() > RESULTS
        available = {
            MODELS: loaded and session.source is not None,
            RESULTS: loaded and session.run is not None,
        }
        if not available.get(tabs.currentIndex(), True):
            tabs.setCurrentIndex(DATA)
        for index, enabled in available.items():
            if tabs.isTabEnabled(index) != enabled:
                tabs.setTabEnabled(index, enabled)
        self._pages.setCurrentIndex(tabs.currentIndex())
        self.compare_bar.setVisible(session.source is not None and tabs.currentIndex() != RESULTS)
        name = session.source.path.name if session.source else ""
        prepared = None if session.check.outcome_in_question else session.check.prepared
        if tabs.currentIndex() == RESULTS and session.run and session.run.results:
            prepared = session.run.results.plan.prepared  # what they are about, even when out of date
        self.subject.setText(
            f"{prepared.table.name}  ·  predicting {prepared.cohort.target.label}"[:LONGEST_SUBJECT]
            if prepared
            else name
        )
        title = self.files.study.path.name if self.files.study.path else name
        self.setWindowTitle(f"{title}[*] – Foldwise" if title else "Foldwise[*]")
        files = [str(path) for path in self.files.study.inputs]
        self.setProperty("input_files", files)  # which saving a table must never replace
        self.menus.refresh(can_compare=self.compare_bar.button.isEnabled())

    def focusNextPrevChild(self, forwards: bool) -> bool:
        move_focus(self, forwards)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_dropped(event) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped(event):
            self.open_path(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.session.may_discard():
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()  # at once, though a fit may take a moment to notice
        self._builder.stop()
        finish_all(self)
        self.closing.emit()


def _dropped(event: QDropEvent) -> Path | None:
    urls = event.mimeData().urls()
    return Path(urls[0].toLocalFile()) if len(urls) == 1 and urls[0].isLocalFile() else None
