"""Starts the window. Nothing slow is imported until it is on screen."""

import gc
import os
import sys
from pathlib import Path

from foldwise_gui.self_test import prepare, self_test

NO_DISPLAY = (
    "Foldwise found no display to open its window on.\n"
    "The same comparison runs without one: foldwise compare DATA --outcome COLUMN"
)


def main() -> int:
    if sys.argv[1:] == ["--prepare"]:
        return prepare()
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        print(NO_DISPLAY, file=sys.stderr)
        return 2
    gc.disable()  # a collection on a worker thread can finalise a Qt object, which crashes

    from foldwise_gui.startup import Application, open_window, set_up

    app = Application(sys.argv)
    files = app.arguments()[1:]
    if files[:1] == ["--self-test"]:
        return self_test(Path(files[1] if files[1:] else "foldwise-self-test.json"))
    set_up(app)
    window = open_window(Path(files[0]) if files else None)
    app.file_opened.connect(window.open_path)
    return app.exec()
