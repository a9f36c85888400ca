import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QTextDocumentFragment
from PySide6.QtWidgets import QApplication

from foldwise.exhibits import Axis, Cell, Figure, Ink, Line, Tabulation
from foldwise_drawing.marks import thin
from foldwise_drawing.scales import Scale
from foldwise_gui.widgets.checklist import Checklist
from foldwise_gui.widgets.figure import FigureView
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import framed, row
from foldwise_gui.widgets.readout import read_off
from foldwise_gui.widgets.tabulation import TabulationView
from foldwise_gui.widgets.text import Label, tooltip
from foldwise_gui.worker import Worker

MARKUP = "<b>age</b> &amp; <img src=x>"
TABLE = Tabulation(
    "table", "A table", ("Name", "Value"), ((Cell("=1+1", hint=MARKUP, ink=Ink(0)), "-0.5"), (MARKUP, "-2+3"))
)
X = np.linspace(0, 1, 11)
FIGURE = Figure(
    "curve", "A curve", Axis("Dose", (0, 1)), Axis("Risk", (0, 1)), (Line(X, X / 2, Ink(0), MARKUP),)
)


def shown(qtbot, widget):
    qtbot.addWidget(widget)
    widget.resize(500, 400)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.show()
    return widget


def test_markup_stays_text_in_labels_and_tooltips():
    label = Label(MARKUP, wrap=False)
    assert label.sizeHint().width() >= label.fontMetrics().horizontalAdvance(MARKUP) - 2
    assert QTextDocumentFragment.fromHtml(tooltip(MARKUP)).toPlainText() == MARKUP


def test_a_copied_table_holds_no_formula_and_no_markup(qtbot):
    view = shown(qtbot, TabulationView(TABLE))
    view.menu.copy.trigger()
    copied = QApplication.clipboard().mimeData()
    assert copied.text().splitlines() == ["Name\tValue", "'=1+1\t-0.5", f"{MARKUP}\t'-2+3"]
    assert MARKUP in QTextDocumentFragment.fromHtml(copied.html()).toPlainText()
    assert view.item(0, 0).toolTip() == tooltip(MARKUP)
    QApplication.clipboard().clear()


def test_a_table_shows_all_its_rows_without_scrolling(qtbot):
    view = shown(qtbot, TabulationView(replace(TABLE, rows=TABLE.rows * 4)))
    view.resize(500, view.sizeHint().height())
    qtbot.wait(10)
    assert view.verticalScrollBar().maximum() == view.horizontalScrollBar().maximum() == 0


def test_rows_do_not_keep_the_heights_of_an_earlier_table(qtbot):
    view = shown(qtbot, TabulationView(replace(TABLE, rows=(("two\nlines", "1"),))))
    view.show_table(TABLE)
    assert view.rowHeight(0) == view.rowHeight(1)


def test_a_scroll_bar_does_not_change_how_headings_wrap(qtbot):
    """Else it could change their height, which decides whether it is needed, and so on until Qt crashed."""
    header = ("Area under the curve, validated", "Calibration slope, validated", "Brier score")
    view = shown(qtbot, TabulationView(replace(TABLE, header=header, rows=(("1", "2", "3"),) * 3)))
    view.resize(view.sizeHint().width() + 100, view.sizeHint().height())
    before = view.columnWidth(0)
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    qtbot.wait(10)
    assert view.viewport().width() < view.contentsRect().width()
    assert view.columnWidth(0) == before


def test_a_long_table_can_be_read_to_its_end_and_never_shows_old_rows(qtbot):
    view = shown(qtbot, TabulationView())
    for word in ("old", "new"):
        view.show_table(replace(TABLE, rows=tuple((word, str(row)) for row in range(2000))))
        view.scrollToBottom()
        assert [view.item(1999, index).text() for index in (0, 1)] == [word, "1999"]


def test_a_table_and_a_figure_are_saved_alone(qtbot, pick_file, tmp_path):
    pick_file(tmp_path / "alone")
    for view in (shown(qtbot, TabulationView(TABLE)), shown(qtbot, FigureView(FIGURE))):
        view.menu.save.trigger()
        qtbot.waitUntil(lambda view=view: not view.findChildren(Worker), timeout=20_000)
    rows = list(csv.reader((tmp_path / "alone.csv").read_text("utf-8-sig").splitlines()))
    assert rows[:2] == [["Name", "Value"], ["'=1+1", "-0.5"]]
    assert QImage(str(tmp_path / "alone.png")).width() == round(130 / 25.4 * 600)


def test_a_copied_figure_reaches_the_clipboard(qtbot):
    view, clipboard = shown(qtbot, FigureView(FIGURE)), QApplication.clipboard()
    clipboard.clear()
    view.menu.copy.trigger()
    qtbot.waitUntil(lambda: not view.findChildren(Worker))
    assert clipboard.image().width() == round(130 / 25.4 * 300)
    clipboard.clear()


def test_hover_reads_off_the_curve_between_its_points(qtbot):
    view = shown(qtbot, FigureView(FIGURE))
    drawn(qtbot, view)
    canvas = view.canvas
    _, text = read_off(FIGURE, canvas, QPointF(float(canvas.x(0.45)), float(canvas.y(0.225))))
    assert text == f"{MARKUP}\nDose: 0.450\nRisk: 0.225"
    assert read_off(FIGURE, canvas, QPointF(float(canvas.x(0.1)), float(canvas.y(0.9)))) is None


def drawn(qtbot, view):
    view.grab()  # painting asks for a new picture
    qtbot.waitUntil(lambda: view.up_to_date)
    return view.grab().toImage()


def test_a_fault_in_one_figure_leaves_the_others_drawn(qtbot):
    views = [FigureView(each) for each in (replace(FIGURE, marks=(None,)), FIGURE)]
    with qtbot.capture_exceptions() as faults:
        page = shown(qtbot, framed(row(*views)))
        page.grab()
        qtbot.waitUntil(lambda: all(view.up_to_date for view in views))
    assert faults
    assert views[1].canvas is not None


def test_the_picture_has_the_curve_where_the_readout_finds_it(qtbot):
    picture = drawn(qtbot, view := shown(qtbot, FigureView(FIGURE)))
    on, off = (view.mapFromScene(float(view.canvas.x(0.5)), float(view.canvas.y(y))) for y in (0.25, 0.35))
    inset = view.viewport().pos()
    assert picture.pixelColor(on + inset).saturation() > 100 > picture.pixelColor(off + inset).saturation()


def test_a_view_that_has_shown_other_figures_looks_like_a_fresh_one(qtbot):
    used = shown(qtbot, FigureView())
    for y in (
        Axis("Wide", (-1e6, 1e6), reverse=True),
        Axis(hidden=True),
        FIGURE.y,
        Axis("", (0, 1000)),
        FIGURE.y,
    ):
        used.show_figure(replace(FIGURE, y=y))
        drawn(qtbot, used)
        assert used.y_axis.geometry().right() == used.canvas.area.left() or y.hidden
    assert drawn(qtbot, used) == drawn(qtbot, shown(qtbot, FigureView(FIGURE)))


def test_thinning_keeps_ends_gaps_and_corners():
    x = np.r_[np.zeros(5000), np.nan, np.linspace(0, 300, 5000)]
    y = np.r_[np.linspace(0, 300, 5000), np.nan, np.full(5000, 300.0)]
    kept_x, kept_y = thin(x, y, 2)
    assert len(kept_x) < 320
    assert (kept_x[0], kept_y[0], kept_x[-1], kept_y[-1]) == (0, 0, 300, 300)
    assert np.isnan(kept_x).sum() == 1


@pytest.mark.parametrize(
    ("scale", "texts"),
    [
        (Scale(Axis(), -0.01, 1.01), ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]),
        (Scale(Axis(), -1100, 2100), ["−1,000", "0", "1,000", "2,000"]),
        (Scale(Axis(log=True), -3.2, 1.1), ["0.001", "0.01", "0.1", "1", "10"]),
        (Scale(Axis(log=True), -0.5, 0.8), ["0.5", "1", "2", "5"]),
    ],
)
def test_ticks_are_round_numbers(scale, texts):
    assert [text for _, text in scale.ticks(6)] == texts


def test_a_choice_announces_only_what_the_user_chose(qtbot):
    choice, heard = shown(qtbot, Choice("Rule", {None: "Automatic", 5: "Five"}, 5)), []
    choice.chosen.connect(heard.append)
    choice.offer({None: "Automatic", 5: "Five", 6: "Six"}, 5)
    qtbot.keyClick(choice, Qt.Key.Key_Up)
    assert heard == [None]


def test_a_checklist_keeps_the_order_of_its_names(qtbot):
    checklist = shown(qtbot, Checklist("Predictors", ["age", "sex", "bmi"], {"bmi"}))
    with qtbot.waitSignal(checklist.changed):
        checklist.list.setCurrentIndex(checklist.list.model().index(0))
        qtbot.keyClick(checklist.list, Qt.Key.Key_Space)
    assert checklist.ticked == ("age", "bmi")


def test_all_and_none_touch_only_what_the_search_found(qtbot):
    checklist = shown(qtbot, Checklist("Genes", {f"g{at}": f"Gene {at}" for at in range(30)}, {"g3", "g20"}))
    checklist.search.setText("gene 2")
    checklist.none.click()
    assert checklist.ticked == ("g3",)
    checklist.search.setText("9")
    checklist.every.click()
    checklist.search.clear()
    assert checklist.ticked == ("g3", "g9", "g19", "g29")
    assert checklist.list.model().rowCount() == 30


def test_a_table_just_too_wide_takes_smaller_type_before_it_scrolls(qtbot):
    view = shown(
        qtbot, TabulationView(Tabulation("t", "T", tuple("ABCD"), (("0.812 (0.754 to 0.859)",) * 4,)))
    )
    usual, needed = view.font().pointSizeF(), view.sizeHint().width()
    view.resize(int(0.97 * needed), 200)
    qtbot.waitUntil(lambda: view.font().pointSizeF() < usual and not view.horizontalScrollBar().maximum())
    view.resize(needed + 20, 200)
    qtbot.waitUntil(lambda: view.font().pointSizeF() == usual)
