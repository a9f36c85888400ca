"""On macOS, a double-click reaches the program only if it declares the type and takes the event."""

import plistlib
import subprocess
import sys

from build_scripts.installers.tools import HERE
from foldwise_resources.catalogue import EXAMPLES

AS_FINDER_WOULD = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from foldwise_gui import app, startup

file, open_window = sys.argv.pop(), startup.open_window

def opened(path):
    window, application = open_window(path), startup.Application.instance()
    window.session.tables_changed.connect(lambda: print(window.session.source.path.name, flush=True))
    window.session.tables_changed.connect(lambda: os._exit(0))
    QTimer.singleShot(0, lambda: application.sendEvent(application, QFileOpenEvent(file)))
    return window

startup.open_window = opened
app.main()
"""


def test_a_file_sent_as_an_event_is_opened():
    command = [sys.executable, "-c", AS_FINDER_WOULD, EXAMPLES[0].path]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ended.stdout.strip() == EXAMPLES[0].path.name, ended.stderr


def test_the_app_owns_the_type_of_a_study():
    declared = plistlib.loads((HERE / "Info.plist").read_bytes())
    [kind], [document] = declared["UTExportedTypeDeclarations"], declared["CFBundleDocumentTypes"]
    assert kind["UTTypeTagSpecification"]["public.filename-extension"] == ["foldwise"]
    assert document["LSItemContentTypes"] == [kind["UTTypeIdentifier"]]
    assert document["LSHandlerRank"] == "Owner"
