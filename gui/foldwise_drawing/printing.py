"""The report's renderer: its figures, and its pages as PDF. Lengths are in pixels of 1/96 inch."""

import logging
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, Qt
from PySide6.QtGui import QFont, QImage, QImageReader, QPageSize, QPainter, QPdfWriter, QTextDocument

from foldwise.reporting.document import (
    DOUBLE_COLUMN,
    Block,
    Document,
    Heading,
    Images,
    NumberedFigure,
    NumberedTable,
    Paragraph,
    Renderer,
)
from foldwise.reporting.typesetting import typeset
from foldwise.reporting.web import fragment, template_text
from foldwise.stopping import checkpoint
from foldwise_drawing.export import MM_PER_INCH, application, render_figure
from foldwise_drawing.fonts import on_missing_fonts, with_boxes

DPI = 96
MM = DPI / MM_PER_INCH
MARGIN, WIDTH = 20 * MM, DOUBLE_COLUMN * MM
HEIGHT = 297 * MM - 2 * MARGIN
SPACE = {"body": 8, "author": 8, "bullet": 4, "formula": 5, "note": 3, "reference": 3}
BETWEEN_EXHIBITS = 22
STRIP_DOTS = 1_200_000  # so that a figure of one column stays whole
SEAM, OVERLAP = 24, 4  # rows: around a cut between two strips, and in both of them
OVER_A_PAGE = 80  # rows of a table; setting any more to see what fits would be wasted


def renderer() -> Renderer:
    """Outside the window, first call it on the main thread."""
    application()
    return Renderer(render_figure, as_pdf)


def as_pdf(document: Document, images: Images) -> bytes:
    file = QBuffer()
    file.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setResolution(DPI)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(document.title)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        pages = _Pages(writer, painter, images)
        if warning := on_missing_fonts(document):
            logging.getLogger("foldwise").warning(warning)
            pages.add(Paragraph(warning, "author"))
        for block in document.blocks:
            checkpoint()
            pages.add(with_boxes(block) if warning else block)
        pages.finish()
    return bytes(file.data().data())


def _decoded(png: bytes) -> QImage:
    """Unlike QImage.fromData, this lets the window's thread run meanwhile."""
    file = QBuffer()
    file.setData(png)
    return QImageReader(file).read()


def _strips(image: QImage) -> Iterator[tuple[int, QImage]]:
    """Each with its first row. Qt keeps the interpreter lock for as long as it takes to pack an image."""
    most, start = STRIP_DOTS // image.width(), 0
    dots = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
    while image.height() - start > most:
        # A viewer rounds each strip to its own pixels, so the cut goes where the rows differ least.
        first = start + most // 2
        changes = np.count_nonzero(np.diff(dots[first : start + most], axis=0), axis=1)
        cut = first + SEAM // 2 + int(np.convolve(changes, np.ones(SEAM), "valid").argmin())
        yield start, image.copy(0, start, image.width(), cut + OVERLAP - start)
        start = cut
    yield start, image.copy(0, start, image.width(), image.height() - start)


class _Pages:
    """Sets one block after another. Qt's own pagination parts captions from figures, and splits rows."""

    def __init__(self, writer: QPdfWriter, painter: QPainter, images: Images) -> None:
        self._writer, self._painter, self._images = writer, painter, images
        self._style = template_text("report.css")
        self._font = QFont(["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"], 10)
        self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._font.setStyleStrategy(QFont.StyleStrategy.PreferNoShaping)  # ligatures defeat a search
        self._number, self._y = 0, 0.0
        self._headings: list[tuple[QTextDocument, float]] = []  # which wait, to stay with what they head
        self._turn()

    def add(self, block: Block) -> None:
        match block:
            case Heading():
                if block.new_page:
                    self.finish()
                    self._turn()
                self._headings.append((self._text("heading", block), 22 - 5 * block.level))
            case Paragraph():
                self._set(self._text("paragraph", block), SPACE[block.style])
            case NumberedTable():
                self._table(block)
            case NumberedFigure():
                self._figure(block)

    def finish(self) -> None:
        """Sets any heading that has nothing under it."""
        if self._headings:
            self._make_room(0, 0)

    def _text(self, macro: str, *parts: object) -> QTextDocument:
        text = QTextDocument()
        text.documentLayout().setPaintDevice(self._writer)
        text.setUseDesignMetrics(True)
        text.setDefaultFont(self._font)
        text.setDefaultStyleSheet(self._style)
        text.setDocumentMargin(0)
        text.setIndentWidth(22)
        text.setHtml(fragment(macro, *parts).replace("\N{EM SPACE}", "&nbsp;" * 3))  # Qt drops such indents
        text.setTextWidth(WIDTH)
        return text

    def _turn(self) -> None:
        if self._number:
            self._writer.newPage()
        self._number, self._y = self._number + 1, 0.0
        self._painter.setFont(QFont(self._font.families(), 8))
        foot = QRectF(MARGIN, MARGIN + HEIGHT, WIDTH, MARGIN)
        self._painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, str(self._number))

    @property
    def _headings_height(self) -> float:
        return sum(text.size().height() + space for text, space in self._headings)

    def _make_room(self, before: float, height: float) -> None:
        if self._y and self._y + self._headings_height + before + height > HEIGHT:
            self._turn()
        headings, self._headings = self._headings, []
        for text, space in headings:
            self._set(text, space)
        if self._y:
            self._y += before

    def _set(self, text: QTextDocument, before: float) -> None:
        self._make_room(before, text.size().height())
        context = text.documentLayout().PaintContext()
        context.palette.setColor(context.palette.ColorRole.Text, Qt.GlobalColor.black)  # whatever the theme
        self._painter.save()
        self._painter.translate(MARGIN, MARGIN + self._y)
        text.documentLayout().draw(self._painter, context)
        self._painter.restore()
        self._y += text.size().height()

    def _figure(self, block: NumberedFigure) -> None:
        image, caption = _decoded(self._images(block)), self._text("caption", block)
        below = caption.size().height() + 4
        room = HEIGHT - below - (self._headings_height + BETWEEN_EXHIBITS if self._headings else 0)
        scale = min(block.width_mm * MM / image.width(), room / image.height())
        width, height = scale * image.width(), scale * image.height()
        self._make_room(BETWEEN_EXHIBITS, height + below)
        for row, strip in _strips(image):
            left, top = MARGIN + (WIDTH - width) / 2, MARGIN + self._y + scale * row
            self._painter.drawImage(QRectF(left, top, width, scale * strip.height()), strip)
        self._y += height
        self._set(caption, 3)

    def _table(self, block: NumberedTable) -> None:
        notes = [self._text("note", note) for note in typeset(block.table).notes]
        below = sum(note.size().height() + SPACE["note"] for note in notes[:6])
        for part in self._table_parts(block, min(below, HEIGHT / 3)):
            self._set(part, 0)
        for note in notes:
            self._set(note, SPACE["note"])

    def _table_parts(self, block: NumberedTable, below: float) -> Iterator[QTextDocument]:
        """Whole if it fits on a page; else as many rows as do, each time under its header."""
        setting, title = typeset(block.table), f"{block.label}. {block.table.title}"
        rows = setting.rows

        def first(count: int) -> QTextDocument:
            return self._text("table", title, replace(setting, rows=rows[:count]))

        part = first(OVER_A_PAGE)
        height = part.size().height() + below
        self._make_room(BETWEEN_EXHIBITS, height if height < 0.8 * HEIGHT else HEIGHT / 4)
        while len(rows) > OVER_A_PAGE or (part.size().height() > HEIGHT - self._y and len(rows) > 1):
            counts = range(min(len(rows), OVER_A_PAGE))
            over = bisect_left(counts, HEIGHT - self._y, 2, key=lambda n: first(n).size().height())
            yield first(over - 1)
            rows, title = rows[over - 1 :], f"{block.label}, continued"
            self._turn()
            part = first(OVER_A_PAGE)
        yield part
