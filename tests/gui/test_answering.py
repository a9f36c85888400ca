"""What is put off or divided, so that the window keeps answering, must end as if it had been done at once."""

import gc
import weakref
from threading import Event, Thread

from PySide6.QtCore import QTimer
from shiboken6 import delete

from foldwise.exhibits import Axis, Figure
from foldwise.stopping import checkpoint, hold, stoppable
from foldwise_drawing.palettes import DARK
from foldwise_gui.collecting import Collector
from foldwise_gui.turns import Turns
from foldwise_gui.widgets.figure import FigureView
from foldwise_gui.widgets.layout import add, framed, row
from foldwise_gui.widgets.text import Label
from tests.gui.fixtures import choose_theme, open_patients, settle

EMPTY = Figure("f", "", Axis(), Axis(), (), lines=1)


def test_hidden_tabs_take_a_new_theme_as_if_qt_had_restyled_them(app, qtbot, window, patients):
    def pictures():
        for index in range(window.tabs.count()):
            window.tabs.setCurrentIndex(index)
            qtbot.wait(400)
            yield window.grab().toImage()

    open_patients(qtbot, window.session, patients)
    window.session.compare()
    settle(qtbot, window.session)
    light = list(pictures())
    choose_theme(qtbot, "Dark")
    qtbot.waitUntil(lambda: not app.findChild(Turns).findChild(QTimer).isActive())  # all have had their turn
    dark, sheet = list(pictures()), app.styleSheet()
    app.setStyleSheet("")
    app.setStyleSheet(sheet)
    restyled = list(pictures())
    choose_theme(qtbot, "System")
    assert dark == restyled
    assert all(before != after for before, after in zip(light, dark))


def test_after_a_new_theme_no_label_inherits_the_colour_of_a_deleted_one(qtbot):
    qtbot.addWidget(page := framed(row(*(Label("a", "muted") for _ in range(50)))))
    page.show()
    choose_theme(qtbot, "Dark")
    for label in page.findChildren(Label):
        delete(label)
    add(page.layout(), *(labels := [Label("b", "strong") for _ in range(50)]))
    qtbot.wait(10)
    shades = {label.palette().windowText().color().name() for label in labels}
    choose_theme(qtbot, "System")
    assert shades == {DARK.text}


def test_figures_that_change_together_are_all_drawn(qtbot):
    views = [FigureView(EMPTY) for _ in range(4)]
    qtbot.addWidget(page := framed(row(*views)))
    page.show()
    qtbot.waitUntil(lambda: all(view.canvas for view in views))


def test_held_work_waits_at_its_checkpoint_until_it_is_let_go():
    def work():
        with stoppable(Event()):
            checkpoint()

    hold(60)
    (thread := Thread(target=work)).start()
    thread.join(0.05)
    waited = thread.is_alive()
    hold(0)
    thread.join(30)
    assert waited
    assert not thread.is_alive()


def test_garbage_is_collected_even_if_it_was_in_use_for_long(app):
    class Circle:
        pass

    collector, circle = Collector(None), Circle()
    circle.itself, found = circle, weakref.ref(circle)
    gc.collect()
    del circle
    collector.collect()
    assert found()
    collector.collect()
    assert not found()
