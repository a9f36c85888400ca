"""All slow work is a generator, iterated off the GUI thread."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from foldwise.errors import FitError, InputError
from foldwise.stopping import Stopped, checkpoint, hold, stoppable

Work = Callable[[], Iterable[Any]]
NICENESS = 5  # so that the window gets a core before the fits do
TURN, GIVING_WAY, LONGEST_DRAWING = 0.005, 0.0001, 0.05  # seconds


def hold_work() -> None:
    """For this turn: drawing takes several times as long while others compete for the interpreter lock."""
    hold(LONGEST_DRAWING)
    QTimer.singleShot(1, lambda: hold(0))


class StopFlag(Event):
    """At its checkpoints, the work also gives way to the window now and then.

    A loop over small arrays frees the interpreter lock so often, and so briefly, that a waiting thread
    neither catches it nor ever demands it.
    """

    _due = 0.0

    def is_set(self) -> bool:
        if time.perf_counter() > self._due:
            time.sleep(GIVING_WAY)
            self._due = time.perf_counter() + TURN
        return super().is_set()


class Worker(QThread):
    produced = Signal(int, object)
    ended = Signal(int, object)  # with the exception, if there was one

    def __init__(self, run_id: int, work: Work, parent: QObject) -> None:
        super().__init__(parent)
        self.run_id = run_id
        self.stop = StopFlag()
        self._work = work

    def run(self) -> None:
        if sys.platform == "linux":  # only there is it the thread's own, and passed on to those it starts
            os.nice(NICENESS)
        error: Exception | None = None
        try:
            with stoppable(self.stop):
                for item in self._work():
                    checkpoint()
                    self.produced.emit(self.run_id, item)
        except Stopped:
            pass
        except Exception as raised:
            error = raised
        self.ended.emit(self.run_id, error)


class Job(QObject):
    """One piece of work at a time. Starting another abandons the last, and nothing more is heard of it."""

    produced = Signal(object)
    refused = Signal(object)  # an InputError or FitError, whose message is for the user
    ended = Signal()  # finished, stopped or failed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running = False
        self._run_id = 0

    def start(self, work: Work) -> None:
        self._abandon()
        self.running = True
        worker = Worker(self._run_id, work, self)
        worker.produced.connect(self._receive)
        worker.ended.connect(self._end)
        worker.finished.connect(worker.deleteLater)
        worker.start()

    def call(self, function: Callable[[], Any]) -> None:
        self.start(lambda: [function()])

    def stop(self) -> None:
        """Takes effect at once on screen; the thread winds down by itself."""
        self._abandon()
        if self.running:
            self.running = False
            self.ended.emit()

    def _abandon(self) -> None:
        self._run_id += 1
        for worker in self.findChildren(Worker):
            worker.stop.set()

    def _receive(self, run_id: int, item: object) -> None:
        if run_id == self._run_id:
            hold_work()
            self.produced.emit(item)

    def _end(self, run_id: int, error: Exception | None) -> None:
        if run_id != self._run_id:
            return
        self.running = False
        if isinstance(error, InputError | FitError):
            self.refused.emit(error)
        elif error:
            sys.excepthook(type(error), error, error.__traceback__)
        self.ended.emit()


def finish_all(owner: QObject) -> None:
    """Destroying a running thread aborts the process, so call this before `owner` goes."""
    while running := [job for job in owner.findChildren(Job) if job.running]:
        running[0].stop()  # whoever hears of it may start another
    for worker in owner.findChildren(Worker):
        worker.wait()
