"""What the colours of the small histograms stand for."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from foldwise.exhibits import Ink
from foldwise.intake import Prepared
from foldwise.outcomes import OUTCOMES
from foldwise_drawing import inks
from foldwise_gui import theme
from foldwise_gui.widgets.text import explain

SWATCH, SPACE = 9, 12  # pixels


def group_colour(group: int, groups: int) -> QColor:
    return inks.colour(Ink(group if groups > 1 else None), theme.colours())


class Key(QWidget):
    """Takes the room that is left, and shortens its labels to fit."""

    def __init__(self) -> None:
        super().__init__()
        self.labels: tuple[str, ...] = ()
        self.setAccessibleName("Key to the histograms")

    def present(self, prepared: Prepared | None) -> None:
        self.labels = ()
        if prepared:
            target = prepared.cohort.target
            _, labels = OUTCOMES[target.kind].reader.groups(target, prepared.cohort.y)
            self.labels = tuple(labels) if len(labels) > 1 else ()
        explain(self, "\n".join(self.labels))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, left, count = self.fontMetrics(), float(SPACE), len(self.labels)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours().muted))
            for group, label in enumerate(self.labels):
                room = int((self.width() - left) / (count - group)) - SWATCH - 4 - SPACE
                if not (text := metrics.elidedText(label, Qt.TextElideMode.ElideLeft, room)):
                    break
                swatch = QRectF(left, (self.height() - SWATCH) // 2, SWATCH, SWATCH)
                painter.fillRect(swatch, group_colour(group, count))
                words = QRectF(swatch.right() + 4, 0, metrics.horizontalAdvance(text) + SPACE, self.height())
                painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
                left = words.right()
