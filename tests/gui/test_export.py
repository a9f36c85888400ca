"""What is exported must be a true picture: marks and axes on one scale, at the size asked for."""

import re
import subprocess
import sys
import xml.etree.ElementTree as ElementTree
from shutil import which

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from scipy.spatial import KDTree

from foldwise.exhibits import Axis, Band, Bars, Figure, Ink, Line, Points, Rule, Shading, Text
from foldwise_drawing.canvas import Look
from foldwise_drawing.export import UNITS_PER_MM, render_figure
from foldwise_drawing.frame import arrange
from foldwise_drawing.palettes import PAPER
from foldwise_drawing.printing import _strips
from foldwise_gui.worker import Job, finish_all
from tests.gui.fixtures import choose_theme


def array(*values):
    return np.array(values, dtype=float)


def crossing(x, y):
    """An upright line at the middle x tick and a level one at the middle y tick."""
    (x0, x1, _), (y0, y1, _) = ([value for value, _ in axis.ticks] for axis in (x, y))
    lines = (
        Line(array(x1, x1), array(y0, y1), Ink(0)),
        Line(array(x0, x1), array(y1, y1), Ink(1, line="solid")),
    )
    return Figure("cross", "Cross", x, y, lines)


def axis(*ticks, **options):
    return Axis("", (ticks[0], ticks[-1]), tuple((tick, str(tick)) for tick in ticks), **options)


def picture(figure, format, tmp_path):
    content = render_figure(figure, format, 85, 300)
    if format == "svg":
        drawing = QSvgRenderer(content)
        image = QImage(
            drawing.viewBoxF().size().toSize() * (1004 / drawing.viewBoxF().width()), QImage.Format_RGB32
        )
        with QPainter(image) as painter:
            drawing.render(painter)
        return image
    if format == "pdf":
        if not which("pdftoppm"):
            pytest.skip("pdftoppm is not installed")
        (tmp_path / "figure.pdf").write_bytes(content)
        content = subprocess.check_output(["pdftoppm", "-r", "300", "-png", tmp_path / "figure.pdf"])
    return QImage.fromData(content)


def pixels_of(image, colour, tolerance=6):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    values = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3]
    return (np.abs(values.astype(int) - QColor(colour).getRgb()[:3]) <= tolerance).all(axis=2)


def centres(flags):
    """The middle of each run of two or more flags."""
    places = np.flatnonzero(flags)
    return [run.mean() for run in np.split(places, np.flatnonzero(np.diff(places) > 1) + 1) if len(run) > 1]


@pytest.mark.parametrize("format", ["png", "tiff", "svg", "pdf"])
@pytest.mark.parametrize(
    ("x", "y", "across", "down"),
    [
        (axis(0, 3, 10), axis(0, 8, 10), 0.3, 0.2),
        (axis(1, 10, 10_000, log=True), axis(0, 8, 10, reverse=True), 0.25, 0.8),
    ],
)
def test_marks_lie_on_the_grid_lines_of_their_values(format, x, y, across, down, tmp_path):
    image = picture(crossing(x, y), format, tmp_path)
    assert image.width() == pytest.approx(85 / 25.4 * 300, abs=3)
    grid, upright, level = (pixels_of(image, shade) for shade in (PAPER.grid, *PAPER.series[:2]))
    columns = centres((grid | upright).mean(axis=0) > 0.6)
    rows = centres((grid | level).mean(axis=1) > 0.6)
    assert len(columns) == len(rows) == 3
    for lines, mark, share in ((columns, upright.sum(axis=0), across), (rows, level.sum(axis=1), down)):
        [place] = centres(mark > 50)
        assert place == pytest.approx(lines[1], abs=1.5)
        assert (place - lines[0]) / (lines[2] - lines[0]) == pytest.approx(share, abs=0.004)
        assert 3 <= np.count_nonzero(mark > 50) <= 6  # about 1.1 points: not a hairline


@pytest.mark.parametrize("format", ["png", "tiff"])
def test_images_carry_their_resolution_and_are_white_in_the_dark_theme(format, qtbot):
    choose_theme(qtbot, "Dark")
    image = QImage.fromData(render_figure(crossing(axis(0, 1, 2), axis(0, 1, 2)), format, 170, 600))
    choose_theme(qtbot, "System")
    assert image.width() == round(170 / 25.4 * 600)
    assert image.dotsPerMeterX() * 0.0254 == pytest.approx(600, abs=0.1)
    assert pixels_of(image.scaledToWidth(400), "white", 0).mean() > 0.9


def test_svg_has_its_width_in_millimetres_and_keeps_users_text_as_text():
    label = "<b>age</b> & =1+1"
    figure = Figure("f", label, Axis(label), Axis(), (Line(array(0, 1), array(0, 1), Ink(0), label),))
    root = ElementTree.fromstring(render_figure(figure, "svg", 120))
    assert float(root.get("width").removesuffix("mm")) == pytest.approx(120, abs=0.2)
    texts = [text for text in root.iter("{http://www.w3.org/2000/svg}text") if text.text.strip() == label]
    assert len(texts) == 2
    points = float(texts[0].get("font-size")) * 120 / float(root.get("viewBox").split()[2]) * 72 / 25.4
    assert points == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize("reverse", [False, True])
def test_row_zero_of_a_heat_map_lies_at_the_start_of_y(reverse):
    shading = Shading((0, 1), (0, 1), np.repeat(array(0, 1), 20)[:, np.newaxis], (0, 1))
    image = QImage.fromData(render_figure(Figure("s", "", Axis(), Axis(reverse=reverse), (shading,)), "png"))
    low, high = (np.nonzero(pixels_of(image, PAPER.heat[end]))[0].mean() for end in (0, -1))
    assert (low < high) == reverse


def test_a_long_line_is_exported_to_within_three_hundredths_of_a_millimetre():
    x = np.linspace(0, 1, 100_001)
    y = x**2 + 0.2 * (x > 0.5)
    y[20_000] = 0.9  # a spike of one point
    drawing = render_figure(Figure("f", "", Axis(), Axis(), (Line(x, y, Ink(0)),)), "svg").decode()
    path = max(re.findall(r' d="([^"]*)"', drawing), key=len)
    kept = np.array(re.findall(r"([\d.]+),([\d.]+)", path), dtype=float) / UNITS_PER_MM
    every = kept[0] + np.column_stack([x, y / y[-1]]) * (kept[-1] - kept[0])
    assert len(kept) < 10_000
    assert KDTree(kept).query(every)[0].max() < 0.03
    assert KDTree(every).query(kept)[0].max() < 0.001


def test_every_dot_of_a_cloud_is_exported():
    x = np.linspace(0, 1, 450)
    drawing = render_figure(Figure("f", "", Axis(), Axis(), (Points(x, x, Ink(0), small=True),)), "svg")
    fewer = render_figure(Figure("f", "", Axis(), Axis(), (Points(x[::449], x[::449], small=True),)), "svg")
    assert drawing.count(b"/>") - fewer.count(b"/>") == 448


@pytest.mark.parametrize("values", [array(), array(np.nan, np.nan), array(3, 3), array(-np.inf, 0, 1e300)])
@pytest.mark.parametrize("log", [False, True])
def test_empty_constant_and_undefined_marks_are_drawn_without_a_fault(values, log):
    marks = (
        Line(values, values, label="a"),
        Band(values, values, values),
        Points(values, values, label="b", x_interval=(values, values), y_interval=(values, values)),
        Points(values, values, small=True),
        Bars(values, values, values, values, label="c"),
        Rule(x=np.nan, label="d"),
        Text(np.nan, 0, "e"),
    )
    figure = Figure("f", "", Axis("x", log=log), Axis("y", log=log), marks)
    assert QImage.fromData(render_figure(figure, "png", 50, 100)).width() == 197


def test_a_worker_thread_gets_the_same_file(qtbot, app):
    figure, job = crossing(axis(0, 1, 2), axis(0, 1, 2)), Job(app)
    with qtbot.waitSignal(job.produced) as produced:
        job.call(lambda: render_figure(figure, "png"))
    finish_all(app)
    assert produced.args == [render_figure(figure, "png")]


def test_export_needs_no_window_and_no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    script = (
        "from foldwise.exhibits import Axis, Figure; from foldwise_drawing.export import render_figure;"
        "print(render_figure(Figure('f', '', Axis(), Axis(), ()), 'pdf')[:4])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "b'%PDF'"


def test_a_long_name_on_an_axis_is_drawn():
    names = ((0, "age"), (1, "chest pain: atypical angina vs asymptomatic, on exertion"))
    figure = Figure(
        "forest", "", axis(0, 1, 2), Axis("", ticks=names), (Points(array(1, 1), array(0, 1), Ink(0)),)
    )
    drawing = render_figure(figure, "svg", 180, 300).decode()
    assert all(name[:10] in drawing for _, name in names)


def test_crowded_numbers_on_an_axis_stay_evenly_spaced(app):
    figure = Figure("f", "", Axis(), Axis(), (Line(array(-0.038, 0.035), array(0, 1), Ink(0)),))
    for width in range(200, 500, 5):
        places = [place for place, _ in arrange(figure, Look(PAPER, app.font()), width).x_ticks]
        assert np.ptp(np.diff(places)) < 1e-9


def test_the_strips_of_a_tall_image_make_up_the_whole_and_meet_where_it_is_blank(app):
    dots = np.random.default_rng(0).integers(0, 256, (2500, 1000), dtype=np.uint8)
    dots[800:830] = dots[1700:1730] = 255
    image = QImage(dots.data, 1000, 2500, QImage.Format.Format_Grayscale8).convertToFormat(
        QImage.Format_RGB32
    )
    strips, joined = list(_strips(image)), QImage(image.size(), image.format())
    with QPainter(joined) as painter:
        for row, strip in strips:
            painter.drawImage(0, row, strip)
    assert [row for row, _ in strips] == pytest.approx([0, 815, 1715], abs=4)
    assert joined == image
