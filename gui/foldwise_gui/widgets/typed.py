"""Buttons do not take the focus, so Compare would otherwise run without what was just typed."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget


class Typing(QObject):
    """`left` follows the first click elsewhere, or the first shortcut, after something was typed."""

    left = Signal()

    def __init__(self, box: QWidget, text: QLineEdit) -> None:
        super().__init__(box)
        self._application = cast(QApplication, QApplication.instance())
        text.textEdited.connect(self._watch)
        text.editingFinished.connect(self._rest)

    def _watch(self) -> None:
        self._application.installEventFilter(self)

    def _rest(self) -> None:
        self._application.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = event.type() == QEvent.Type.MouseButtonPress and watched.isWidgetType()
        elsewhere = pressed and self.parent() not in (watched, watched.parent())
        if elsewhere or event.type() == QEvent.Type.Shortcut:
            self._rest()
            self.left.emit()
        return False
