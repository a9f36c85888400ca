"""Saving, opening and exporting the Steyerberg case, and the longest pause of the window meanwhile."""

import gc
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

import foldwise
from foldwise_drawing.export import application
from foldwise_gui.startup import set_up
from foldwise_gui.worker import Job, finish_all
from tests.shared import REFERENCE


def measure(name, limit, work):
    """On a worker thread, as the window does it."""
    loop, beats, pulse = QEventLoop(), [time.perf_counter()], QTimer(interval=5)
    pulse.timeout.connect(lambda: beats.append(time.perf_counter()))
    job, started = Job(loop), time.process_time()
    job.ended.connect(loop.quit)
    job.refused.connect(print)
    pulse.start()
    job.call(work)
    loop.exec()
    beats.append(time.perf_counter())
    finish_all(loop)
    pause = max(later - earlier for earlier, later in pairwise(beats))
    print(
        f"{name:<18}{beats[-1] - beats[0]:6.2f} s, CPU {time.process_time() - started:5.2f} s "
        f"(goal {limit} s); longest pause {1000 * pause:4.0f} ms"
    )


def main():
    if not REFERENCE.is_dir():
        print("This benchmark needs ../shared/reference.")
        return
    gc.disable()  # as in the window, which collects on its own thread only
    set_up(application())
    study = foldwise.compare(
        REFERENCE / "data" / "testis_development.csv",
        "tum_res",
        external=REFERENCE / "data" / "testis_validation.csv",
        predictors=["ter_pos", "preafp", "prehcg", "sqpost", "reduc10"],
        answers={"repeats:patkey": "different"},
        learning_curve=True,
    )
    with tempfile.TemporaryDirectory() as name:
        saved = Path(name) / "study.foldwise"
        measure("Save", 1, lambda: study.save(saved))
        measure("Open", 1, lambda: foldwise.open_study(saved).verdict)
        measure("Export, 300 dpi", 10, lambda: study.report(Path(name) / "300"))
        measure("Export, 600 dpi", 10, lambda: study.report(Path(name) / "600", dpi=600))


if __name__ == "__main__":
    main()
