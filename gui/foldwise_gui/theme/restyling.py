"""Changes colours: of the widgets in sight at once, and of the hidden ones, which are most, in turns."""

from functools import cache
from typing import cast

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication, QWidget

from foldwise_gui.turns import Turns, each_widget

POLISHED, OWN_STYLE = Qt.WidgetAttribute.WA_WState_Polished, Qt.WidgetAttribute.WA_SetStyle


def restyle(palette: QPalette, sheet: str) -> None:
    app = cast(QApplication, QApplication.instance())
    widgets = [
        each
        for each in app.allWidgets()
        if each.testAttribute(POLISHED) and not each.testAttribute(OWN_STYLE)
    ]
    for widget in widgets:
        widget.style().unpolish(widget)  # or Qt keeps its rules after it is deleted, and reuses them
    _pass_over(widgets, True)
    app.setStyleSheet("")  # going straight from one sheet to another, Qt restyles each widget many times
    app.setPalette(palette)
    app.setStyleSheet(sheet)
    _pass_over(widgets, False)
    for widget in filter(QWidget.isVisible, widgets):
        _polish(widget)
    _turns(app).start(each_widget([each for each in widgets if not each.isVisible()], _polish))


def _pass_over(widgets: list[QWidget], passed: bool) -> None:
    """A new style sheet leaves alone a widget that is not yet polished and has a style of its own."""
    for widget in widgets:
        widget.setAttribute(POLISHED, not passed)
        widget.setAttribute(OWN_STYLE, passed)


def _polish(widget: QWidget) -> None:
    widget.style().polish(widget)
    QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))


@cache
def _turns(app: QApplication) -> Turns:
    return Turns(app)
