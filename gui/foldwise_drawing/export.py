"""Figures as files for print: on white, with 8-point lettering at the width asked for."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cache

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt, QThread, QTimer
from PySide6.QtGui import QFont, QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication
from shiboken6 import delete

from foldwise.exhibits import Figure
from foldwise.reporting.document import Format
from foldwise.stopping import checkpoint
from foldwise_drawing.canvas import Canvas, Look
from foldwise_drawing.chart import Chart, paint_figure
from foldwise_drawing.fonts import with_boxes
from foldwise_drawing.frame import WRAPPED, Frame
from foldwise_drawing.palettes import GREY_PAPER, PAPER

MM_PER_INCH = 25.4
UNITS_PER_MM = 108 / MM_PER_INCH  # which makes 12-unit lettering 8 points
VECTOR_DPI = 600  # SVG and PDF keep as much of a long curve as an image this fine would


@dataclass(frozen=True, kw_only=True)
class Recording:
    """Only the axes need the GUI thread. The marks are painted later, in calls too short to hold it up."""

    axes: QPicture  # with any title
    size: QSizeF
    top: float  # the title's height
    figure: Figure
    canvas: Canvas
    frame: Frame


def render_figure(
    figure: Figure,
    format: Format,
    width_mm: float = 85.0,
    dpi: int = 300,
    greyscale: bool = False,
    *,
    titled: bool = False,
) -> bytes:
    """Works with no window, and from any thread while the GUI thread is free. `dpi` is for PNG and TIFF.

    Journals set the title in the caption, so it is left out unless `titled`.
    """
    application()
    if format != "svg":  # which is drawn with its reader's fonts
        figure = with_boxes(figure)
    grain = UNITS_PER_MM * MM_PER_INCH / (VECTOR_DPI if format in ("svg", "pdf") else dpi) / 2  # half a dot
    recording = _on_gui_thread(lambda: _record(figure, width_mm * UNITS_PER_MM, titled, greyscale, grain))
    picture, size = recording.axes, recording.size
    file = QBuffer()
    file.open(QIODevice.OpenModeFlag.WriteOnly)
    millimetres = size / UNITS_PER_MM
    if format == "svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, SVG Tiny, cannot clip
        drawing.setOutputDevice(file)
        drawing.setResolution(picture.logicalDpiX())
        drawing.setSize(_pixels(millimetres, picture.logicalDpiX()))
        drawing.setViewBox(QRectF(0, 0, size.width(), size.height()))
        drawing.setTitle(figure.title)
        drawing.setDescription(figure.caption)
        _play(recording, drawing, 1.0)
    elif format == "pdf":
        page = QPdfWriter(file)
        page.setResolution(picture.logicalDpiX())
        page.setPageSize(
            QPageSize(millimetres, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        page.setPageMargins(QMarginsF())
        page.setTitle(figure.title)
        _play(recording, page, page.width() / size.width())
    else:
        image = QImage(_pixels(millimetres, dpi), QImage.Format.Format_RGB32)
        np.frombuffer(image.bits(), np.uint8)[:] = 255  # white; unlike Qt, NumPy frees the interpreter lock
        _play(recording, image, image.width() / size.width())
        # Only now: a picture played at another resolution than its own is scaled a second time.
        image.setDotsPerMeterX(round(dpi * 1000 / MM_PER_INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        writer = QImageWriter(file, format.encode())
        writer.setCompression(1 if format == "tiff" else 30)  # LZW; quick deflation
        if not writer.write(image):
            raise OSError(writer.errorString())
    return bytes(file.data().data())


def _pixels(millimetres: QSizeF, dpi: int) -> QSize:
    return (millimetres * (dpi / MM_PER_INCH)).toSize()


def _play(recording: Recording, device: QPaintDevice, scale: float) -> None:
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        painter.fillRect(QRectF(QPointF(), recording.size), Qt.GlobalColor.white)
        painter.save()
        recording.axes.play(painter)
        painter.restore()
        painter.translate(0, recording.top)
        paint_figure(painter, recording.figure, recording.canvas, recording.frame)


def _record(figure: Figure, width: float, titled: bool, greyscale: bool, grain: float) -> Recording:
    font = QFont(["Arial", "Helvetica", "Liberation Sans", "Inter", "DejaVu Sans"])
    font.setPixelSize(12)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    chart, picture = Chart(), QPicture()
    try:
        look = Look(GREY_PAPER if greyscale else PAPER, font, line_width=1.7, grain=grain, whole_labels=True)
        canvas, frame = chart.present(figure, look, width, None)
        chart.drawing.hide()
        whole = QRectF(0, 0, width, frame.height)
        with QPainter(picture) as painter:
            top = _paint_title(painter, font, figure.title, width) if titled else 0.0
            chart.scene().render(painter, whole.translated(0, top), whole)
    finally:
        delete(chart)
    size = QSizeF(width, frame.height + top)
    return Recording(axes=picture, size=size, top=top, figure=figure, canvas=canvas, frame=frame)


def _paint_title(painter: QPainter, font: QFont, title: str, width: float) -> float:
    bold = QFont(font)
    bold.setBold(True)
    painter.setFont(bold)
    height = painter.boundingRect(QRectF(0, 0, width, 0), WRAPPED, title).height() + 8
    painter.drawText(QRectF(0, 0, width, height), WRAPPED, title)
    return height


@cache
def application() -> QApplication:
    """The running application, or else an invisible one. The first call must be on the main thread."""
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    # Only Linux needs a display to start Qt, and elsewhere the offscreen platform finds no fonts.
    headless = sys.platform == "linux" and "QT_QPA_PLATFORM" not in os.environ
    return QApplication(["foldwise", *(["-platform", "offscreen"] if headless else [])])


def _on_gui_thread(record: Callable[[], Recording]) -> Recording:
    app = application()
    if QThread.isMainThread():
        return record()
    outcome: Future[Recording] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(record())
        except Exception as error:
            outcome.set_exception(error)

    QTimer.singleShot(0, app, attempt)
    while not wait([outcome], 0.05).done:
        checkpoint()  # a closing window waits for this thread, and will never get to `attempt`
    return outcome.result()
