"""The engine's libraries take seconds to import, so they load off the GUI thread once the window shows."""

import gc
from threading import RLock

# Held around late imports: two threads importing one package by different routes can each see it half made.
IMPORTING = RLock()


def load_engine() -> None:
    """Work that may start while the window is still loading calls this before its own imports."""
    with IMPORTING:
        import foldwise.api  # noqa: F401


def warm_up() -> None:
    from foldwise.validation import running

    running.warm_up()
    gc.freeze()  # the libraries' own objects would make each full collection a visible pause
