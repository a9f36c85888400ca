"""How quickly the window shows, draws and stops, and its longest pause in each feature of the results.

    python -m tests.benchmarks.window [FILE OUTCOME [MODEL,MODEL]]

Without a file, it takes 500 synthetic patients with 15 predictors.
"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLineEdit

from foldwise.study import ModelSpec
from foldwise_gui import theme
from foldwise_gui.window import DATA, MODELS, RESULTS
from tests.benchmarks.pauses import wait_until, watched, without_a_display

REPEATS = 3
REFITTING = 0.7  # seconds for which a view that refits is watched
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
    header = ",".join([*(f"x{at}" for at in range(columns)), "died"])
    np.savetxt(path, np.column_stack([x, died]), fmt="%g", delimiter=",", header=header, comments="")
    return path


def has_curve(window):
    from foldwise.exhibits import Line  # not before the window has loaded the engine

    card = window.results_tab.overview.cards[0]
    drawn = card.isVisible() and window.session.run.overview and card.view.up_to_date
    marks = card.view.figure.marks if drawn else ()
    return any(isinstance(mark, Line) and mark.ink.series is not None for mark in marks)


def close_dialog():
    if dialog := QApplication.activeModalWidget():
        dialog.reject()


def prepare(watch, path, outcome, models=""):
    window, session = watch.window, watch.window.session
    watch.step("open the file", lambda: window.open_path(Path(path)))
    watch.step("choose the outcome", lambda: session.choose_data(outcome=outcome))
    while questions := session.check.review.questions:
        answers = session.study.data.answers | {each.id: list(each.choices)[-1] for each in questions}
        watch.step("answer the questions", partial(session.choose_data, answers=answers))
    watch.step("the Models tab", lambda: window.tabs.setCurrentIndex(MODELS))
    if models:
        watch.step("choose models", lambda: session.choose(models=tuple(map(ModelSpec, models.split(",")))))
    watch.step("add a model", window.models_tab.learners.add_button.click)
    close_dialog()


def compare(watch):
    """The seconds to the first curve of each run. All but the last are stopped there."""
    window, session, firsts = watch.window, watch.window.session, []
    for last in (False, False, True):
        watch.step("the Data tab", lambda: window.tabs.setCurrentIndex(DATA))
        QTimer.singleShot(0, lambda: session.compare(confirmed=True))
        seconds, wall, own = wait_until(lambda: session.running and has_curve(window))
        watch.note("compare, to the first curve", seconds, wall, own)
        firsts.append(seconds)
        if last:
            watch.step("the rest of the run", lambda: None)
        else:
            watch.step("stop, until all fits end", session.stop)
    return firsts


def browse(watch):
    window, session = watch.window, watch.window.session
    tab = window.results_tab
    for view in tab.views:
        watch.step(view.key, partial(tab.show_view, view.key), at_most=REFITTING if view.refits else np.inf)
    watch.each(
        {
            "back to the overview": lambda: tab.navigation.setCurrentRow(0),
            "apparent figures": lambda: tab.overview.patients.setCurrentIndex(1),
            "pick another model": lambda: session.pick_model(session.run.results.plan.candidates[0].key),
            "show an earlier run": lambda: session.show_run(1),
            "show the last run": lambda: session.show_run(len(session.runs)),
            "runs side by side": tab.show_runs,
            "close them": close_dialog,
            "dark theme": lambda: theme.choose("Dark"),
            "light theme": lambda: theme.choose("Light"),
            "resize": lambda: window.resize(window.width() - 100, window.height() - 20),
            "help": window.menus.show_help,
            "close the help": lambda: window.menus.viewer.close(),
        }
    )


def take_away(watch):
    window, files, study = watch.window, watch.window.files, watch.folder / "study.foldwise"

    def fill_in():
        for field in list(files.calculator.patient.fields.values())[:1]:
            field.insert("1") if isinstance(field, QLineEdit) else field.setCurrentIndex(1)

    files.study.path = study
    watch.each(
        {
            "the patient form": files.show_calculator,
            "fill it in": fill_in,
            "close the form": lambda: files.calculator.close(),
            "copy a figure": window.results_tab.overview.cards[0].view.copy,
            "prepare the export": files.export,
            "export": lambda: files.exporter.start.click(),
            "save the study": files.study.save,
            "open the study": lambda: window.open_path(study),
        }
    )


def ask(watch):
    """Each question as far as its dialog, or the start of its run."""
    window = watch.window
    for label, button in window.models_tab.questions.buttons.items():
        watch.step("the Models tab", lambda: window.tabs.setCurrentIndex(MODELS))
        if button.isVisible():
            watch.step(label[:34], button.click, at_most=REFITTING)
            close_dialog()
            window.session.stop()
    window.tabs.setCurrentIndex(RESULTS)


def main():
    without_a_display()
    shown = [launch() for _ in range(REPEATS)]
    with watched() as watch:
        prepare(watch, *sys.argv[1:] or (write_patients(watch.folder / "patients.csv"), "died"))
        firsts = compare(watch)
        for tour in (browse, take_away, ask):
            tour(watch)
    for name, seconds, target in (("Window shown", shown, 1), ("First curve", firsts, 0.5)):
        print(f"{name}: median {np.median(seconds):.2f} s, worst {max(seconds):.2f} s, target {target} s.")


if __name__ == "__main__":
    main()
