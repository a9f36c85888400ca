from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from foldwise_gui.session import Session


class ResultsTab(QWidget):
    export_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
