"""Labels, tooltips and buttons that show text exactly as it is."""

from collections.abc import Callable
from html import escape
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QPushButton, QToolButton, QWidget

from foldwise_gui import theme

TextRole = Literal["body", "title", "heading", "strong", "muted", "small", "badge", "readout"]
ButtonRole = Literal["plain", "primary", "link", "disclosure"]


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML. Escaping settles it, and makes long ones wrap."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>' if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, where a lone ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def explain(widget: QWidget, text: str) -> None:
    widget.setToolTip(tooltip(text))
    widget.setAccessibleDescription(text)


def is_return(event: QKeyEvent) -> bool:
    alone = not event.modifiers() & Qt.KeyboardModifier.ControlModifier  # with Ctrl it means Compare
    return alone and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Label(QLabel):
    def __init__(self, text: str = "", role: TextRole = "body", *, wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)

    def say(self, text: str) -> None:
        """Takes no room while there is nothing to say."""
        self.setText(text)
        self.setVisible(bool(text))


class Button(QPushButton):
    def __init__(
        self, text: str, action: Callable[[], object] | None = None, role: ButtonRole = "plain"
    ) -> None:
        super().__init__(literal(text))
        self.setProperty("role", role)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # the focus ring is for the keyboard alone
        if action:
            self.clicked.connect(lambda: action())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_return(event):
            self.click()
        else:
            super().keyPressEvent(event)


class IconButton(QToolButton):
    def __init__(self, icon: str, name: str, action: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.setIcon(theme.icon(icon))
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        if action:
            self.clicked.connect(lambda: action())
