"""Questions, messages and the choice of files."""

from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from foldwise_gui.widgets.text import literal


def size_within_screen(dialog: QWidget, width: int, height: int) -> None:
    """Or on a small or magnified screen its buttons would lie below the edge."""
    room = dialog.screen().availableSize()
    dialog.resize(min(width, room.width() - 20), min(height, room.height() - 50))


def message(parent: QWidget | None, heading: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(heading)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def tell(parent: QWidget | None, heading: str, text: str) -> None:
    box = message(parent, heading, text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def confirm(parent: QWidget, heading: str, text: str, go_on: str) -> bool:
    box = message(parent, heading, text)
    accept = box.addButton(literal(go_on), QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is accept


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(last_folder()), kinds)
    return _remembered(Path(name)) if name else None


def ask_for_table(parent: QWidget, title: str) -> Path | None:
    from foldwise.data import FORMATS

    endings = " ".join(f"*{ending}" for each in FORMATS.values() for ending in each)
    return ask_to_open(parent, title, f"Patient tables ({endings});;All files (*)")


def ask_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` maps a suffix, without its dot, to its description. The path ends in one of them."""
    filters = {f"{description} (*.{suffix})": suffix for suffix, description in kinds.items()}
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(last_folder() / name), ";;".join(filters))
    if not chosen:
        return None
    path = Path(chosen)
    if path.suffix[1:].lower() not in kinds:
        path = path.with_name(f"{path.name}.{filters.get(kind, next(iter(kinds)))}")
        # The dialog asked only about the name as typed.
        if path.exists() and not confirm(parent, title, f"{path.name} already exists.", "Replace it"):
            return None
    return _remembered(path)


def last_folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(str(QSettings().value("folder", documents)))


def _remembered(path: Path) -> Path:
    QSettings().setValue("folder", str(path.parent))
    return path
