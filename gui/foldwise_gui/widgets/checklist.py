"""Any number of names to tick. Only the lines on screen cost time, for there may be thousands."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListView, QWidget

from foldwise_gui.widgets.layout import STRETCH, column, row
from foldwise_gui.widgets.text import Button

SEARCH_FROM = 12  # names
Index = QModelIndex | QPersistentModelIndex


class Ticks(QStringListModel):
    clicked = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.names: list[str] = []  # of the lines that the search leaves
        self.ticked: set[str] = set()

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.CheckStateRole or not index.isValid():
            return super().data(index, role)
        return Qt.CheckState.Checked if self.names[index.row()] in self.ticked else Qt.CheckState.Unchecked

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.ticked ^= {self.names[index.row()]}
        self.dataChanged.emit(index, index)
        self.clicked.emit()
        return True


class Checklist(QWidget):
    """It has a search box once there are many."""

    changed = Signal()

    def __init__(self, name: str, names: Iterable[str] = (), ticked: Collection[str] = ()) -> None:
        """`names` may map each to the words that stand for it."""
        super().__init__()
        self._titles: dict[str, str] = {}
        self._ticks, self.list = Ticks(self), QListView(uniformItemSizes=True)
        self.list.setProperty("role", "boxed")
        self.list.ensurePolished()  # or its rows are measured without the style sheet's padding
        self.list.setAccessibleName(name)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setModel(self._ticks)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName(f"Search: {name}")
        self.every = Button("All", lambda: self._tick_found(True), "link")
        self.none = Button("None", lambda: self._tick_found(False), "link")
        self.buttons = row(self.every, self.none, STRETCH, gap=2)
        self.setLayout(column(self.search, self.list, self.buttons, gap=4))
        self.offer(names, ticked)
        self.search.textChanged.connect(self._list)
        self._ticks.clicked.connect(self.changed)

    @property
    def ticked(self) -> tuple[str, ...]:
        return tuple(filter(self._ticks.ticked.__contains__, self._titles))

    def offer(self, names: Iterable[str], ticked: Collection[str]) -> None:
        titles = dict(names) if isinstance(names, Mapping) else {name: name for name in names}
        self._ticks.ticked = set(ticked)
        self.search.setHidden(len(titles) < SEARCH_FROM)
        if titles != self._titles or list(titles) != list(self._titles):
            self._titles = titles
            self.search.clear()
            self._list()
        self.list.viewport().update()

    def _list(self) -> None:
        found, wanted = self._titles, self.search.text().casefold()
        if wanted:
            found = {name: title for name, title in found.items() if wanted in title.casefold()}
        self._ticks.names = list(found)
        self._ticks.setStringList(list(found.values()))

    def _tick_found(self, ticked: bool) -> None:
        before, found = self._ticks.ticked, set(self._ticks.names)
        self._ticks.ticked = before | found if ticked else before - found
        self.list.viewport().update()
        self.changed.emit()
