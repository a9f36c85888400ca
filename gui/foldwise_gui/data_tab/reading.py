"""How a file was read: all that was skipped, merged or converted, and the options that change it."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from foldwise.data import FORMATS, ReadOptions, Table
from foldwise.data.labelled import READERS
from foldwise.wording import counted
from foldwise_gui.data_tab.parts import Sheet, narrow
from foldwise_gui.records import Attempt, Source
from foldwise_gui.session import Session
from foldwise_gui.widgets.dialogs import size_within_screen
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import column, form, row
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, Label

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "mac_roman": "Western European (Mac)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
PICKED: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "encoding": ("Encoding", ENCODINGS),
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}),
    "header_row": ("Column names", {0: "None"} | {line: f"Row {line}" for line in range(1, 51)}),
    "decimal": ("Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"}),
    "day_first": ("Dates", {True: "Day first (31/12)", False: "Month first (12/31)"}),
}
TICKED = {
    "skip_notes": "Skip totals and footnotes",
    "merge_spellings": "Merge spellings (Yes, YES)",
    "value_labels": "Show labels, not codes",
    "declared_missing": "Keep declared missing values missing",
}


def reading_link(table: Table) -> str:
    notes = counted(len(table.notices), "note")
    return f"How it was read ({notes})" if table.notices else "How it was read"


def _relevant(source: Source) -> set[str]:
    if source.path.suffix.lower() in READERS:
        labelled = {"encoding", "merge_spellings", "value_labels", "declared_missing"}
        return labelled | {"sheet"} if source.table.sheets else labelled
    known = {key for key in PICKED if getattr(source.table.options, key) is not None}
    return (known | {"day_first", "skip_notes", "merge_spellings"}) - (
        {"encoding"} if source.pasted else set()
    )


def options_to_try(path: Path) -> tuple[str, ...]:
    """Those that may help with a file that could not be read."""
    present = os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises in a forbidden folder
    if not present or path.suffix.lower() in FORMATS["Spreadsheets"]:
        return ()
    return ("encoding",) if path.suffix.lower() in READERS else ("encoding", "separator", "header_row")


class RetryDialog(Sheet):
    def __init__(self, parent: QWidget, attempt: Attempt) -> None:
        super().__init__(parent, "Read it another way")
        self._attempt, self._asked = attempt, attempt.options or ReadOptions()
        self.picked = {
            key: Choice(PICKED[key][0], {None: "Automatic"} | PICKED[key][1], getattr(self._asked, key))
            for key in options_to_try(attempt.path)
        }
        self.again = Button("Try again", self._try, "primary")
        self.lay_out(
            Label(f"How was {attempt.path.name} saved?", "heading"),
            form({PICKED[key][0]: choice for key, choice in self.picked.items()}),
            buttons=[Button("Cancel", self.reject), self.again],
        )

    def _try(self) -> None:
        again, chosen = self._attempt.again, {key: choice.value for key, choice in self.picked.items()}
        self.accept()
        again(replace(self._asked, **chosen))


class ReadingDialog(Sheet):
    """Each change reads the file again at once."""

    def __init__(self, parent: QWidget, session: Session, external: bool) -> None:
        super().__init__(parent, "How it was read")
        self._session, self._external = session, external
        relevant = _relevant(self._source)
        self.summary, self.problem = Label(role="heading"), Banner("", "error")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("What was skipped, merged or converted")
        self.picked = {key: Choice(name) for key, (name, _) in PICKED.items() if key in relevant}
        self.ticked = {key: QCheckBox(text) for key, text in TICKED.items() if key in relevant}
        for key, choice in self.picked.items():
            narrow(choice)
            choice.chosen.connect(partial(self._change, key))
        for key, box in self.ticked.items():
            box.clicked.connect(partial(self._tick, key))
        fields = form({PICKED[key][0]: choice for key, choice in self.picked.items()})
        ticks = column(*self.ticked.values(), None)
        options = row(fields, ticks, gap=28, grow=fields)
        close = Button("Done", self.accept, "primary")
        self.lay_out(self.summary, self.notes, options, self.problem, buttons=[close], grow=self.notes)
        size_within_screen(self, 680, 440)
        session.tables_changed.connect(self._refresh)
        session.refused.connect(self._refuse)
        self._refresh()

    @property
    def _source(self) -> Source:
        source = self._session.external if self._external else self._session.source
        assert source
        return source

    def _refresh(self) -> None:
        table = self._source.table
        self._asked = self._source.asked or table.options
        self.problem.say("")
        self.summary.setText(f"{table.name}: {table.summary}")
        lines = "\n\n".join(notice.text for notice in table.notices)
        self.notes.setPlainText(lines or "Nothing was skipped, merged or converted.")
        for key, choice in self.picked.items():
            options = PICKED[key][1] or dict(zip(table.sheets, table.sheets))
            asked, used = getattr(self._asked, key), getattr(table.options, key)
            options = options if used is None else options | {used: options.get(used, str(used))}
            automatic = f"Automatic: {options[used]}" if asked is None and used is not None else "Automatic"
            choice.offer({None: automatic} | options, asked)
        for key, box in self.ticked.items():
            box.setChecked(getattr(self._asked, key))

    def _tick(self, key: str, *_: object) -> None:
        self._change(key, self.ticked[key].isChecked())

    def _change(self, key: str, value: Any) -> None:
        options: ReadOptions = replace(self._asked, **{key: value})
        self._asked = options = replace(options, header_row=None) if key == "sheet" else options
        if self._external:
            self._session.open_external(self._source.path, options)
        else:
            self._session.reread(options)

    def _refuse(self, text: str) -> None:
        self._refresh()
        self.problem.say(text)
