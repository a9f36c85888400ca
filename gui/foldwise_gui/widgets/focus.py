"""The Tab key follows the screen, whatever the order in which the widgets were made."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QTabWidget, QWidget


def move_focus(window: QWidget, forwards: bool) -> None:
    stops, current = list(_stops(window)), window.focusWidget()
    if not forwards:
        stops.reverse()
    at = next((at for at, stop in enumerate(stops) if stop is current or stop.isAncestorOf(current)), -1)
    following = stops[(at + 1) % len(stops)]
    following.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
    for area in window.findChildren(QScrollArea):
        area.ensureWidgetVisible(following)  # which does nothing unless it is inside


def _stops(parent: QWidget) -> Iterator[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [child for child in children if child.isVisible() and child.isEnabled() and not child.isWindow()]
    for child in sorted(shown, key=cmp_to_key(_reading_order)):
        container = isinstance(child, QScrollArea | QTabWidget)
        if child.focusPolicy() & Qt.FocusPolicy.TabFocus and not container:
            yield child
        else:
            yield from _stops(child)


def _reading_order(first: QWidget, second: QWidget) -> int:
    one, other = first.geometry(), second.geometry()
    side_by_side = one.top() <= other.bottom() and other.top() <= one.bottom()
    return one.left() - other.left() if side_by_side else one.top() - other.top()
