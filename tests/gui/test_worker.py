import sys
import threading
import time

import pytest
from PySide6.QtCore import QObject

from foldwise.errors import InputError
from foldwise.stopping import checkpoint
from foldwise_gui.worker import Job, Worker, finish_all


@pytest.fixture
def job():
    owner = QObject()
    job = Job(owner)
    job.heard = []
    job.produced.connect(lambda item: job.heard.append((item, threading.current_thread())))
    yield job
    finish_all(owner)


def endless():
    while True:
        yield "old"
        time.sleep(0.001)


def test_work_runs_elsewhere_and_is_heard_on_the_gui_thread(job, qtbot):
    with qtbot.waitSignal(job.ended):
        job.call(threading.get_ident)
    [(worked_on, heard_on)] = job.heard
    assert worked_on != threading.get_ident()
    assert heard_on is threading.main_thread()


def test_nothing_is_heard_of_abandoned_work_even_if_already_sent(job, qtbot):
    job.start(endless)
    time.sleep(0.05)
    with qtbot.waitSignal(job.ended):
        job.start(lambda: ["new"])
    assert [item for item, _ in job.heard] == ["new"]


def test_stop_reaches_work_that_yields_nothing(job, qtbot):
    def silent():
        while True:
            checkpoint()
            time.sleep(0.001)

    job.call(silent)
    job.stop()
    assert not job.running
    qtbot.waitUntil(lambda: not job.findChildren(Worker))


def test_bad_input_is_refused_and_anything_else_is_a_fault(job, qtbot, monkeypatch):
    def fail(error):
        raise error

    faults = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: faults.append(kind))
    with qtbot.waitSignal(job.refused) as refused:
        job.call(lambda: fail(InputError("No rows.")))
    with qtbot.assertNotEmitted(job.refused), qtbot.waitSignal(job.ended):
        job.call(lambda: fail(KeyError()))
    assert (str(refused.args[0]), faults) == ("No rows.", [KeyError])
