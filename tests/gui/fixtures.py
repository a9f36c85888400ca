"""Fixtures for tests of the window. Importing them into a conftest.py is enough."""

import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog

from foldwise_gui.session import Session
from foldwise_gui.startup import set_up
from foldwise_gui.window import Window
from foldwise_gui.worker import Worker, finish_all

PATIENCE = 120_000  # milliseconds; the first run ever compiles the solvers


@pytest.fixture(scope="session")
def app(qapp, tmp_path_factory):
    """The application as users get it, but with settings and logs of its own."""
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    folder = tmp_path_factory.mktemp("settings")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    if qapp.applicationName() != "Foldwise":
        set_up(qapp)
    return qapp


@pytest.fixture(autouse=True)
def nothing_leaks(app):
    """Collects garbage on the GUI thread only, as the application does. No thread may outlive its test."""
    gc.disable()
    QSettings().clear()
    yield
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    workers = [worker for widget in app.topLevelWidgets() for worker in widget.findChildren(Worker)]
    assert not any(worker.isRunning() for worker in workers)
    fits = [thread for thread in threading.enumerate() if thread.name.startswith("foldwise")]
    for thread in fits:
        thread.join(10)
    assert not any(thread.is_alive() for thread in fits)
    gc.collect(1)
    gc.enable()


@pytest.fixture
def session(app):
    session = Session()
    yield session
    finish_all(session)


@pytest.fixture
def window(app, qtbot):
    window = Window()
    window.resize(1366, 700)
    window.show()
    with qtbot.waitSignal(window.loaded, timeout=PATIENCE):
        window.load()
    yield window
    window.session.may_discard = lambda: True
    window.close()
    window.deleteLater()


@pytest.fixture
def pick_file(monkeypatch):
    """`pick_file(path)` is what the user will choose in the next file dialogs."""

    def pick(path):
        for dialog in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))

    return pick


def settle(qtbot, session):
    """Waits until nothing is being read, checked or run."""
    qtbot.waitUntil(lambda: not (session.reading or session.checking or session.running), timeout=PATIENCE)
