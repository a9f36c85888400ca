"""The offline guide, and the About box."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QColor, QImage, QTextBlockFormat, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QWidget

from foldwise.version import VERSION
from foldwise_gui import theme
from foldwise_gui.widgets.dialogs import message, size_within_screen
from foldwise_gui.widgets.inputs import Navigation
from foldwise_gui.widgets.layout import MARGIN, column, row

PAGES = theme.RESOURCES / "help"
WIDEST_PICTURE = 640  # pixels


def show_about(parent: QWidget) -> None:
    box = message(parent, "About Foldwise", f"Foldwise {VERSION}")
    box.setInformativeText(
        "Compares clinical prediction models, and estimates honestly how they will do on new patients.\n\n"
        "Foldwise is a research tool. It is not a certified medical device.\n\n"
        "It works offline: patient data stays on this computer.\n\n"
        "Free software under the MIT licence. It uses Qt, under the GNU LGPL version 3."
    )
    box.setIconPixmap(theme.icon("foldwise").pixmap(QSize(64, 64), parent.devicePixelRatioF()))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


class HelpViewer(QDialog):
    """Lists the Markdown pages in the order of their file names, each under its first line."""

    def __init__(self, parent: QWidget, folder: Path = PAGES) -> None:
        super().__init__(parent)
        self.setWindowTitle("Foldwise help")
        self._pages = {path: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.md"))}
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the help")
        titles = [text.partition("\n")[0].lstrip("# ") for text in self._pages.values()]
        self.contents = Navigation("Contents", titles)
        self.page = QTextBrowser(openLinks=False, searchPaths=[str(folder)])
        self.page.setAccessibleName("Help page")
        for widget in (self.search, self.contents):
            widget.setFixedWidth(230)
        self.setLayout(row(column(self.search, self.contents), self.page, gap=12, margin=MARGIN))
        size_within_screen(self, 1000, 660)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.page.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._filter)

    def show_page(self, name: str) -> None:
        """The first page with `name` in its file name, or else the very first."""
        self.contents.setCurrentRow(
            next((index for index, path in enumerate(self._pages) if name in path.name), 0)
        )
        self.show()
        self.raise_()
        self.activateWindow()

    def _follow(self, url: QUrl) -> None:
        if url.isRelative() and url.fileName():
            self.show_page(url.fileName())

    def _filter(self, words: str) -> None:
        for index, text in enumerate(self._pages.values()):
            self.contents.setRowHidden(index, words.casefold() not in text.casefold())
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self.page.find(words)

    def _turn_to(self, index: int) -> None:
        path, text = list(self._pages.items())[index]
        self.page.setMarkdown(text)
        document = self.page.document()
        document.setDocumentMargin(24)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setCellPadding(5)
                style.setBorderCollapse(False)
                style.setBorder(0.5)
                style.setCellSpacing(0)
                style.setBorderStyle(style.BorderStyle.BorderStyle_Solid)
                style.setTopMargin(6)
                style.setBottomMargin(10)
                style.setBorderBrush(QColor(theme.colours().border))
                frame.setFormat(style)
        for number in range(document.blockCount()):
            _typeset(QTextCursor(document.findBlockByNumber(number)), path.parent, self.devicePixelRatioF())
        self.page.find(self.search.text())


def _typeset(cursor: QTextCursor, folder: Path, density: float) -> None:
    """Qt's Markdown is cramped, and shows pictures at their full size or scales them coarsely."""
    style = cursor.blockFormat()
    style.setNonBreakableLines(False)
    if style.headingLevel():
        style.setTopMargin(18 * (cursor.blockNumber() > 0))
        style.setBottomMargin(6)
    for piece in cursor.block().textFormats():
        if piece.format.isImageFormat():
            picture = piece.format.toImageFormat()
            image = QImage(str(folder / picture.name()))
            picture.setWidth(width := min(image.width(), WIDEST_PICTURE))
            image = image.scaledToWidth(round(width * density), Qt.TransformationMode.SmoothTransformation)
            cursor.document().addResource(QTextDocument.ResourceType.ImageResource, picture.name(), image)
            cursor.setPosition(cursor.block().position() + piece.start)
            cursor.movePosition(QTextCursor.MoveOperation.Right, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(picture)
    style.setLineHeight(3, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
    cursor.setBlockFormat(style)
