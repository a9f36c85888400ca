"""The menu bar and its shortcuts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from foldwise_gui import theme
from foldwise_gui.help import HelpViewer, show_about
from foldwise_gui.widgets.dialogs import ask_to_open

if TYPE_CHECKING:
    from foldwise_gui.window import Window

OPENABLE = (
    "Patient tables and studies (*.csv *.tsv *.txt *.tab *.dat *.xlsx *.xlsm *.xlsb *.xls *.ods "
    "*.sav *.zsav *.dta *.sas7bdat *.xpt *.foldwise);;All files (*)"
)
HELP_PAGES = ("data", "models", "results")  # F1 opens the page of the tab on show


def add_action(menu: QMenu, text: str, action: Callable[[], object], *shortcuts: str) -> QAction:
    item = menu.addAction(text)
    item.setShortcuts([QKeySequence(keys) for keys in shortcuts])
    item.triggered.connect(lambda: action())
    return item


class Menus:
    def __init__(self, window: Window) -> None:
        self._window = window
        self.viewer: HelpViewer | None = None
        bar, session = window.menuBar(), window.session

        self.file = bar.addMenu("&File")
        self.open = add_action(self.file, "&Open…", self.choose_file, "Ctrl+O")
        self.end_of_study_actions = self.file.addSeparator()
        self.export = add_action(self.file, "&Export for paper…", window.export_requested.emit, "Ctrl+E")
        self.file.addSeparator()
        add_action(self.file, "&Quit", window.close, "Ctrl+Q")

        run = bar.addMenu("&Run")
        self.compare = add_action(run, "&Compare", session.compare, "Ctrl+Return", "Ctrl+Enter")
        self.stop = add_action(run, "&Stop", session.stop, "Ctrl+.")

        view = bar.addMenu("&View")
        for index in range(window.tabs.count()):
            add_action(
                view, f"&{window.tabs.tabText(index)}", partial(self._go_to, index), f"Ctrl+{index + 1}"
            )
        view.addSeparator()
        appearance = view.addMenu("&Appearance")
        self.appearances = QActionGroup(appearance)
        for name in theme.APPEARANCES:
            item = self.appearances.addAction(add_action(appearance, f"&{name}", partial(theme.choose, name)))
            item.setCheckable(True)
            item.setChecked(name == theme.appearance())

        guide = bar.addMenu("&Help")
        self.help = add_action(guide, "Foldwise &help", self.show_help, "F1")
        self.about = add_action(guide, "&About Foldwise", partial(show_about, window))

    def refresh(self) -> None:
        session = self._window.session
        results = session.run.results if session.run else None
        self.export.setEnabled(results is not None and results.complete)
        self.compare.setEnabled(self._window.compare_bar.button.isEnabled())
        self.stop.setEnabled(session.running)

    def choose_file(self) -> None:
        if path := ask_to_open(self._window, "Open a patient table or a study", OPENABLE):
            self._window.open_path(path)

    def show_help(self) -> None:
        self.viewer = self.viewer or HelpViewer(self._window)
        self.viewer.show_page(HELP_PAGES[self._window.tabs.currentIndex()])

    def _go_to(self, index: int) -> None:
        if self._window.tabs.isTabEnabled(index):
            self._window.tabs.setCurrentIndex(index)
