"""The levels of a category: their order, the reference, merging, and which mean missing."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from foldwise.choices import ColumnChoices
from foldwise.data import Column
from foldwise.names import folded
from foldwise.wording import counted
from foldwise_gui.widgets.layout import STRETCH, column, row
from foldwise_gui.widgets.text import Button, explain


@dataclass
class Level:
    name: str
    members: list[str]  # as the files spell them
    missing: bool = False
    label: str = ""


def _counts(raw: Column) -> dict[str, int]:
    return dict(zip(raw.occurring(), raw.tally[1].tolist())) | {
        word: len(rows) for word, rows in raw.words.items()
    }


class Levels(QWidget):
    """`further` is the same column in the external file, whose own spellings can be merged with these."""

    def __init__(self, raw: Column, settled: Column, further: Column | None, chosen: ColumnChoices) -> None:
        super().__init__()
        self._counts = _counts(raw)
        own = set(map(folded, self._counts))
        foreign = [name for name in _counts(further) if folded(name) not in own] if further else []
        merged: dict[str, Level] = {}
        for member in (*self._counts, *foreign):
            name = chosen.merge.get(member, member)
            lost = (
                settled.levels
                and member in self._counts
                and name not in (settled.spellings or settled.levels)
            )
            level = merged.setdefault(name, Level(name, [], bool(lost) or member in (chosen.missing or ())))
            level.members.append(member)
            level.label = chosen.level_labels.get(name, "")
        place = {name: at for at, name in enumerate(chosen.order)}
        self._levels = sorted(merged.values(), key=lambda level: place.get(level.name, len(place)))
        self._before = self._fields()
        self.list = QListWidget()
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setProperty("role", "boxed")
        self.list.setSpacing(2)
        self.list.setAccessibleName("Levels")
        self.reference = Button("Make reference", partial(self._move, -len(merged)))
        self.up, self.down = (
            Button("Move up", partial(self._move, -1)),
            Button("Move down", partial(self._move, 1)),
        )
        self.merge, self.split = Button("Merge", self._merge), Button("Split", self._split)
        self.missing = Button("Means missing", self._flip_missing)
        explain(self.reference, "The level with which a regression compares the others.")
        explain(self.merge, "Select two or more levels, with Ctrl or Shift, to treat them as one.")
        buttons = column(
            self.reference, self.up, self.down, self.merge, self.split, self.missing, STRETCH, gap=4
        )
        self.label = QLineEdit(placeholderText="Label of the selected level, such as Female")
        self.label.setAccessibleName("Label of the selected level")
        levels = column(self.list, self.label, gap=4)
        self.setLayout(row(levels, buttons, grow=levels))
        self.label.textEdited.connect(self._relabel)
        self.list.itemSelectionChanged.connect(self._enable)
        self._show(None)

    def changes(self) -> dict[str, Any]:
        """The fields of ColumnChoices that the user changed; the others are still decided from the data."""
        return {key: value for key, value in self._fields().items() if value != self._before[key]}

    def _fields(self) -> dict[str, Any]:
        kept = [level for level in self._levels if not level.missing]
        return {
            "order": tuple(level.name for level in kept),
            "merge": {
                member: level.name for level in kept for member in level.members if member != level.name
            },
            "level_labels": {level.name: level.label for level in kept if level.label},
            "missing": tuple(
                sorted(member for level in self._levels if level.missing for member in level.members)
            ),
        }

    def _selected(self) -> list[Level]:
        return [level for at, level in enumerate(self._levels) if self.list.item(at).isSelected()]

    def _line(self, level: Level) -> str:
        rows = sum(self._counts.get(member, 0) for member in level.members)
        remarks = [counted(rows, "row") if rows else "only in the external file"]
        remarks += [f"with {name}" for name in level.members if name not in level.name.split(" + ")]
        if level.missing:
            remarks.append("counts as missing")
        elif level is next(each for each in self._levels if not each.missing):
            remarks.append("reference")
        name = f"{level.name}: {level.label}" if level.label else level.name
        return f"{name}   ({', '.join(remarks)})"

    def _show(self, current: Level | None) -> None:
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([self._line(level) for level in self._levels])
        self.list.setCurrentRow(self._levels.index(current) if current else -1)
        self.list.blockSignals(False)
        self._enable()

    def _enable(self) -> None:
        selected = self._selected()
        one = selected[0] if len(selected) == 1 else None
        for button in (self.reference, self.up):
            button.setEnabled(one is not None and one is not self._levels[0])
        self.down.setEnabled(one is not None and one is not self._levels[-1])
        self.label.setEnabled(one is not None and not one.missing)
        self.label.setText(one.label if one else "")
        self.merge.setEnabled(len(selected) > 1)
        self.split.setEnabled(one is not None and len(one.members) > 1)
        self.missing.setEnabled(bool(selected))
        self.missing.setText("Is a true value" if selected and selected[0].missing else "Means missing")

    def _relabel(self, text: str) -> None:
        self._selected()[0].label = text.strip()
        self.list.selectedItems()[0].setText(self._line(self._selected()[0]))

    def _move(self, steps: int) -> None:
        level = self._selected()[0]
        at = self._levels.index(level)
        self._levels.insert(max(at + steps, 0), self._levels.pop(at))
        self._show(level)

    def _merge(self) -> None:
        first, *others = self._selected()
        for other in others:
            first.members += other.members
            self._levels.remove(other)
        first.name = " + ".join([name for name in first.members if name in self._counts] or first.members)
        first.missing = False
        self._show(first)

    def _split(self) -> None:
        level = self._selected()[0]
        at = self._levels.index(level)
        self._levels[at : at + 1] = [Level(member, [member], level.missing) for member in level.members]
        self._show(self._levels[at])

    def _flip_missing(self) -> None:
        selected = self._selected()
        missing = not selected[0].missing
        for level in selected:
            level.missing = missing
        self._show(selected[0])
