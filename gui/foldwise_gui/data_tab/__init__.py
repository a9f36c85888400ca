"""The Data tab."""

from PySide6.QtWidgets import QWidget

from foldwise_gui.session import Session


class DataTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
