"""The engine's libraries take seconds to import, so they load off the GUI thread once the window shows."""

import gc
from importlib import import_module
from threading import RLock

from PySide6 import QtCore, QtGui, QtWidgets

from foldwise_gui.turns import Steps

# Held around late imports: two threads importing one package by different routes can each see it half made.
IMPORTING = RLock()
QT_MODULES = (
    "pyqtgraph",
    "foldwise_drawing.printing",
    "foldwise_gui.calculator.dialog",
    "foldwise_gui.data_tab.loaded",
    "foldwise_gui.models_tab.tab",
    "foldwise_gui.results_tab.tab",
)


def load_engine() -> None:
    """Work that may start while the window is still loading calls this before its own imports."""
    with IMPORTING:
        import foldwise.api  # noqa: F401


def importing_widgets() -> Steps:
    """For the GUI thread: PySide can crash if another thread defines a Qt class while this one paints."""
    for qt in (QtCore, QtGui, QtWidgets):
        for name in dir(qt):  # PySide makes a class on first use, and pyqtgraph would use them all at once
            getattr(qt, name)
        yield
    for module in QT_MODULES:
        with IMPORTING:
            import_module(module)
        yield


def warm_up() -> None:
    from foldwise.validation import running

    running.warm_up()
    gc.freeze()  # the libraries' own objects would make each full collection a visible pause
