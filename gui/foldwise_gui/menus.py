"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QTabBar

from foldwise_gui import theme
from foldwise_gui.help import HelpViewer, show_about
from foldwise_gui.session import Session

HELP_PAGES = ("data", "models", "results")  # F1 opens the page of the tab on show


def add_action(menu: QMenu, text: str, action: Callable[[], object], *shortcuts: str) -> QAction:
    item = menu.addAction(text)
    item.setShortcuts([QKeySequence(keys) for keys in shortcuts])
    item.triggered.connect(lambda: action())
    return item


class Menus:
    def __init__(
        self, window: QMainWindow, session: Session, tabs: QTabBar, choose_file: Callable[[], None]
    ) -> None:
        self._window, self._session, self._tabs = window, session, tabs
        self.viewer: HelpViewer | None = None
        bar = window.menuBar()

        self.file = bar.addMenu("&File")
        self.open = add_action(self.file, "&Open…", choose_file, "Ctrl+O")
        self.end_of_study_actions = self.file.addSeparator()
        self.export = self.file.addAction("&Export for paper…")
        self.export.setShortcut("Ctrl+E")
        self.file.addSeparator()
        add_action(self.file, "&Quit", window.close, "Ctrl+Q")

        edit = bar.addMenu("&Edit")
        self.undo = add_action(edit, "&Undo", session.undo, "Ctrl+Z")
        self.redo = add_action(edit, "&Redo", session.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        edit.addSeparator()
        self.new_column = edit.addAction("&New column…")

        run = bar.addMenu("&Run")
        self.compare = add_action(run, "&Compare", session.compare, "Ctrl+Return", "Ctrl+Enter")
        self.stop = add_action(run, "&Stop", session.stop, "Ctrl+.")
        run.addSeparator()
        self.runs = run.addAction("&Name and compare runs…")

        view = bar.addMenu("&View")
        for index in range(tabs.count()):
            add_action(view, f"&{tabs.tabText(index)}", partial(self._go_to, index), f"Ctrl+{index + 1}")
        view.addSeparator()
        appearance = view.addMenu("&Appearance")
        self.appearances = QActionGroup(appearance)
        for name in theme.APPEARANCES:
            item = self.appearances.addAction(add_action(appearance, f"&{name}", partial(theme.choose, name)))
            item.setCheckable(True)
            item.setChecked(name == theme.appearance())

        guide = bar.addMenu("&Help")
        add_action(guide, "Foldwise &help", self.show_help, "F1")
        self.about = add_action(guide, "&About Foldwise", partial(show_about, window))

    def refresh(self, can_compare: bool) -> None:
        session = self._session
        results = session.run.results if session.run else None
        self.export.setEnabled(results is not None and results.complete)
        self.compare.setEnabled(can_compare)
        self.stop.setEnabled(session.running)
        self.new_column.setEnabled(session.source is not None)
        self.runs.setEnabled(results is not None)
        for action, verb, steps in (
            (self.undo, "&Undo", session.history.done),
            (self.redo, "&Redo", session.history.undone),
        ):
            action.setEnabled(bool(steps))
            action.setText(f"{verb} {steps[-1].what}" if steps else verb)

    def show_help(self) -> None:
        self.viewer = self.viewer or HelpViewer(self._window)
        self.viewer.show_page(HELP_PAGES[self._tabs.currentIndex()])

    def _go_to(self, index: int) -> None:
        if self._tabs.isTabEnabled(index):
            self._tabs.setCurrentIndex(index)
