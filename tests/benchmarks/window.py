"""How quickly the window shows, draws and stops, on 500 synthetic patients with 15 predictors.

Pauses are the gaps between the ticks of a 1 ms timer. On a busy computer they include waiting for a core,
so the GUI thread's own processor time in each gap is given too.
"""

import gc
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from PySide6.QtCore import QEventLoop, QSettings, QStandardPaths, Qt, QTimer
from PySide6.QtWidgets import QApplication

from foldwise.exhibits import Line
from foldwise_gui.startup import open_window, set_up
from foldwise_gui.worker import Worker

REPEATS = 3
# The window starts loading the engine once it has been painted.
LAUNCH = """
import os, time, foldwise_gui.app, foldwise_gui.window
def painted(window):
    print(time.time(), flush=True)
    os._exit(0)
foldwise_gui.window.Window.load = painted
foldwise_gui.app.main()
"""


def launch():
    started = time.time()
    shown = subprocess.check_output([sys.executable, "-c", LAUNCH], stderr=subprocess.DEVNULL)
    return float(shown) - started


def write_patients(path, rows=500, columns=15):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows, columns)).round(3)
    died = rng.random(rows) < 1 / (1 + np.exp(1 - x[:, :5] @ np.linspace(0.8, 0.3, 5)))
    pd.DataFrame(x).add_prefix("x").assign(died=died.astype(int)).to_csv(path, index=False)


def wait_until(condition):
    """The seconds it took, and each pause on the way in wall and processor seconds."""
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    ticks = [(time.perf_counter(), time.thread_time())]

    def tick():
        ticks.append((time.perf_counter(), time.thread_time()))
        if condition():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return ticks[-1][0] - ticks[0][0], np.diff(ticks, axis=0)


def has_curve(window):
    card = window.results_tab.overview.cards[0]
    marks = card.view.figure.marks if card.isVisible() and window.session.run.overview else ()
    return any(isinstance(mark, Line) and mark.ink.series is not None for mark in marks)


def is_idle(window):
    fitting = any(thread.name.startswith("foldwise-fit") for thread in threading.enumerate())
    return not fitting and not window.findChildren(Worker)


def one_run(window):
    session = window.session
    window.tabs.setCurrentIndex(0)
    QTimer.singleShot(0, window.compare_bar.button.click)
    first, early = wait_until(lambda: session.running and has_curve(window))
    rest, late = wait_until(lambda: not session.running)
    _, last = wait_until(lambda: is_idle(window))
    pauses = np.concatenate([early, late, last])
    session.compare()
    wait_until(lambda: session.run.results and session.run.results.progress > 0.1)
    window.results_tab.overview.verdict.progress.stop.click()
    stop, _ = wait_until(lambda: is_idle(window))
    return first, first + rest, *pauses.max(axis=0), stop


def main():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    shown = [launch() for _ in range(REPEATS)]
    gc.disable()
    QStandardPaths.setTestModeEnabled(True)  # away from the user's own recovery copies
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        write_patients(path := Path(folder) / "patients.csv")
        set_up(QApplication([]))
        window = open_window(path)
        window.session.may_discard = lambda: True
        wait_until(lambda: window.session.source and hasattr(window, "results_tab"))
        window.session.choose_data(outcome="died")
        wait_until(lambda: is_idle(window))
        runs = np.array([one_run(window) for _ in range(REPEATS)]).T
        window.close()
    names = "First curve", "Whole run", "Longest pause", "  in processor time", "Stop, until all fits end"
    print(f"{'Seconds':<26}{'median':>8}{'worst':>8}{'target':>8}")
    for name, seconds, target in zip(("Window shown", *names), (shown, *runs), (1, 0.5, 10, 0.05, 0.05, 0.5)):
        print(f"{name:<26}{median(seconds):8.3f}{max(seconds):8.3f}{target:8.2f}")


if __name__ == "__main__":
    main()
