import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QMessageBox,
    QWidget,
)

from foldwise_drawing.palettes import DARK, LIGHT
from foldwise_gui import app as entry
from foldwise_gui import theme
from foldwise_gui.help import HelpViewer
from tests.gui.fixtures import click_row, click_tab, open_patients, settle


def test_without_a_display_it_points_to_the_command_line(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert entry.main() == 2
    assert "foldwise compare" in capsys.readouterr().err


def test_the_window_shows_before_any_slow_library_is_imported():
    script = (
        "import sys; from PySide6.QtWidgets import QApplication; from foldwise_gui.startup import Window;"
        "app = QApplication(); window = Window(); window.show(); app.processEvents();"
        "print(sorted({'numpy', 'pandas', 'numba', 'scipy', 'sklearn', 'pyqtgraph'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


IMPORTED_ELSEWHERE = """
import os, sys, threading
from PySide6.QtCore import QStandardPaths
from foldwise_gui.startup import Application, open_window

class Watcher:
    def find_spec(self, name, *_):
        if threading.current_thread() is not threading.main_thread():
            packages.add(name.partition(".")[0])

QStandardPaths.setTestModeEnabled(True)
packages, app = set(), Application([])
sys.meta_path.insert(0, Watcher())
window = open_window()
window.loaded.connect(lambda: (print(*packages, flush=True), os._exit(0)))
app.exec()
"""


def test_no_qt_class_is_defined_off_the_gui_thread_while_the_window_loads():
    command = [sys.executable, "-c", IMPORTED_ELSEWHERE]
    packages = set(subprocess.check_output(command, text=True, timeout=120).split())
    assert "pandas" in packages
    assert packages.isdisjoint({"PySide6", "pyqtgraph", "foldwise_gui", "foldwise_drawing"})


DATES_WHILE_COMPILING = """
import threading
from llvmlite import binding
from foldwise.data.numbers import parse_dates
from foldwise_gui.startup import Application, set_up

set_up(app := Application([]))
module = binding.parse_assembly("".join(f"declare void @f{n}()\\n" for n in range(2000)))
done = threading.Event()

def compile_routines():
    while not done.is_set():
        str(module)  # flips the locale of the whole process to C and back

(compiler := threading.Thread(target=compile_routines, daemon=True)).start()
print({float(parse_dates(["1970-01-03"], day_first=True)[0]) for _ in range(1000)})
done.set()
compiler.join()
"""


def test_dates_are_read_while_the_routines_compile(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    assert (
        subprocess.check_output([sys.executable, "-c", DATES_WHILE_COMPILING], text=True).strip() == "{2.0}"
    )


def test_a_dropped_file_is_opened(window, patients, qtbot):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(patients)])
    gesture = Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(9, 9), *gesture))
    QApplication.sendEvent(window, QDropEvent(QPointF(9, 9), *gesture))
    settle(qtbot, window.session)
    assert window.windowTitle().startswith("patients.csv")


def test_every_control_has_a_name_and_no_label_guesses_at_html(window, patients, qtbot):
    open_patients(qtbot, window.session, patients)
    click_tab(qtbot, window.tabs, "Models")
    window.models_tab.learners.add_button.click()
    window.session.compare()
    settle(qtbot, window.session)
    qtbot.waitUntil(lambda: bool(window.results_tab.views))
    window.results_tab.show_view("threshold")
    qtbot.waitUntil(lambda: not window.results_tab.topic.busy)
    for widget in window.findChildren(QWidget):
        if isinstance(widget, QLabel) and widget.text():
            assert widget.textFormat() == Qt.TextFormat.PlainText, widget.text()
        control = isinstance(widget, QAbstractButton | QAbstractItemView | QAbstractSpinBox | QComboBox)
        internal = isinstance(widget, QHeaderView) or widget.window().windowType() == Qt.WindowType.Popup
        if control and not internal and widget.isVisible() and widget.focusPolicy() != Qt.FocusPolicy.NoFocus:
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget


def test_the_tab_key_follows_the_screen(window, patients, qtbot):
    open_patients(qtbot, window.session, patients)
    click_tab(qtbot, window.tabs, "Models")
    with qtbot.waitActive(window):
        window.activateWindow()
    qtbot.wait(10)  # for the rows to be laid out
    window.tabs.setFocus()
    stops = []
    while window.compare_bar.button not in stops and len(stops) < 40:
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        stops.append(window.focusWidget())
    tab = window.models_tab
    first = tab.learners.rows["logistic"]
    assert stops[:2] == [first.tick, first.settings]
    assert stops.index(tab.learners.more.button) < stops.index(tab.scheme.scheme) < len(stops) - 1
    assert stops[-1] is window.compare_bar.button


def test_the_appearance_is_chosen_from_the_menu(window, qtbot):
    choices = {action.text(): action for action in window.menus.appearances.actions()}
    for name, colours in (("&Dark", DARK), ("&System", LIGHT)):
        choices[name].trigger()
        qtbot.waitUntil(lambda colours=colours: theme.colours() is colours)
        assert window.menuBar().grab().toImage().pixelColor(900, 5) == QColor(colours.card)


def contrast(first, second):
    """WCAG 2's ratio."""

    def luminance(name):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(name).getRgbF()]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    darker, lighter = sorted(map(luminance, (first, second)))
    return lighter / darker


@pytest.mark.parametrize("colours", [LIGHT, DARK])
def test_text_is_legible_on_every_ground(colours):
    for ground in (colours.window, colours.card, colours.tint, colours.warning_tint, colours.error_tint):
        for text in (colours.text, colours.muted, colours.accent_text):
            assert contrast(text, ground) >= 4.5
    assert contrast("white", colours.accent) >= 4.5


def test_help_lists_searches_and_links_its_pages(window, qtbot, tmp_path):
    (tmp_path / "1-start.md").write_text("# Starting\n\nSee [the models](2-models.md).")
    (tmp_path / "2-models.md").write_text(
        "# Choosing models\n\nThe lasso shrinks.\n\n| a | b |\n|---|---|\n| 1 | 2 |"
    )
    viewer = HelpViewer(window, tmp_path)
    viewer.show_page("models")
    assert "The lasso shrinks." in viewer.page.toPlainText()
    click_row(qtbot, viewer.contents, "Starting")
    viewer.page.anchorClicked.emit(QUrl("https://example.org/2-models.md"))
    assert viewer.contents.currentRow() == 0
    viewer.page.anchorClicked.emit(QUrl("2-models.md"))
    assert viewer.contents.currentRow() == 1
    qtbot.keyClicks(viewer.search, "LASSO")
    assert [viewer.contents.isRowHidden(row) for row in (0, 1)] == [True, False]


def test_f1_opens_the_help_and_about_says_what_foldwise_is_not(window, qtbot):
    with qtbot.waitActive(window):
        window.activateWindow()
    qtbot.keyClick(window, Qt.Key.Key_F1)
    assert window.menus.viewer.isVisible()
    window.menus.about.trigger()
    assert "not a certified medical device" in window.findChild(QMessageBox).informativeText()
