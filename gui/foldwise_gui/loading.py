"""The engine's libraries take seconds to import, so they load off the GUI thread once the window shows."""

# ruff: noqa: F401

import gc
from threading import Lock

_importing = Lock()  # two threads importing one package by different routes can each see it half made


def load_engine() -> None:
    """Work that may start while the window is still loading calls this before its own imports."""
    with _importing:
        import foldwise_gui.calculator.dialog
        import foldwise_gui.data_tab.loaded
        import foldwise_gui.models_tab.tab
        import foldwise_gui.results_tab.tab


def warm_up() -> None:
    from foldwise.validation import running

    running.warm_up()
    gc.freeze()  # the libraries' own objects would make each full collection a visible pause
