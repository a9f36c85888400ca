"""The first screen of results: the verdict, the table and the live curves."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from foldwise.errors import Notice
from foldwise.exhibits import Cell, Figure, Line, Points, Tabulation
from foldwise.views.overview import Overview, overview
from foldwise.wording import counted
from foldwise_gui import theme
from foldwise_gui.compare_bar import duration
from foldwise_gui.records import Run
from foldwise_gui.results_tab.progress import Progress
from foldwise_gui.session import Session
from foldwise_gui.widgets.cards import SPACE, FigureCard, marked
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import column, framed, row, scrolling
from foldwise_gui.widgets.notices import Notices
from foldwise_gui.widgets.tabulation import TabulationView
from foldwise_gui.widgets.text import Button, Label, explain
from foldwise_gui.worker import Job

LIVE_FIGURES = 3
STAGGER = 25  # milliseconds between the redraws of live figures, so that the window answers in between


class VerdictCard(QFrame):
    """The progress of a run, and then its verdict."""

    SIGNS: ClassVar = {"good": "good", "neutral": "info", "warning": "warning"}

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setMinimumHeight(78)  # so that little moves when the verdict replaces the progress bar
        self.headline, self.detail = Label(role="heading"), Label()
        for label in (self.headline, self.detail):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.progress = Progress(session.stop)
        self._sign, self._left = QLabel(), Label(role="muted", wrap=False)
        self.again = Button("Compare again", session.compare, "link")
        self.notices = Notices()
        self.notes_button = Button("", role="link")
        self.notes_button.setCheckable(True)
        notes = framed(column(self.notices))
        notes.hide()
        self.notes_button.toggled.connect(notes.setVisible)
        top = row(self._sign, self.headline, self._left, self.again, self.notes_button, grow=self.headline)
        layout = column(top, self.detail, self.progress, notes, gap=3)
        layout.setContentsMargins(14, 8, 12, 8)
        self.setLayout(layout)

    def present(self, run: Run, running: bool) -> None:
        verdict = run.overview.verdict if run.overview else None
        share = run.results.progress if run.results else 0.0
        left = run.results.seconds_left if run.results else None
        running = running and not verdict
        self.progress.setVisible(running)
        self.progress.present(share)
        self.again.setVisible(not (running or verdict))
        self._left.say(f"{share:.0%} done" + (f", {duration(left)} left" if left else "") if running else "")
        if verdict:
            headline, detail, sign = verdict.headline, " ".join(verdict.sentences), self.SIGNS[verdict.tone]
        elif running:
            headline, detail, sign = "Comparing the models…", "", "info"
        else:
            headline, sign = f"Stopped at {share:.0%}", "warning"
            detail = "These figures rest on only some of the folds, so do not report them."
        self.headline.setText(headline)
        self.detail.say(detail)
        self._sign.setPixmap(theme.icon(sign).pixmap(QSize(18, 18), self.devicePixelRatioF()))
        self._present_notices(run.overview.notices if run.overview and not running else ())

    def _present_notices(self, notices: tuple[Notice, ...]) -> None:
        warnings = sum(notice.level == "warning" for notice in notices)
        kinds = (warnings, "warning"), (len(notices) - warnings, "note")
        self.notes_button.setText(", ".join(counted(count, noun) for count, noun in kinds if count))
        self.notes_button.setIcon(theme.icon("warning" if warnings else "info"))
        self.notes_button.setVisible(bool(notices))
        self.notices.show_notices(notices)


class OverviewPage(QWidget):
    more_measures = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._run: Run | None = None
        self.verdict = VerdictCard(session)
        self.table = TabulationView(most_rows=8)
        self.cards = [FigureCard() for _ in range(LIVE_FIGURES)]
        self._notes = Label(role="small")
        self.patients = Choice("Whose predictions to show")
        explain(self.patients, "Whose predictions the curves, and the measures after the first, are about.")
        self.patients.setMaximumWidth(self.fontMetrics().averageCharWidth() * 15)
        self.patients.view().setMinimumWidth(self.fontMetrics().averageCharWidth() * 28)
        self.patients.chosen.connect(self._redraw_for)
        self.more = Button("More measures", self.more_measures.emit, "link")
        footer = row(self._notes, self.more, self.patients, self.table.menu.button(), gap=4, grow=self._notes)
        self._notes.setIndent(7)
        measures = column(self.table, footer, gap=4)
        measures.setContentsMargins(8, 4, 8, 5)
        self._measures = framed(measures, "card")
        curves = row(*self.cards, gap=SPACE)
        for card in self.cards:
            card.view.stretched = True
            curves.setStretchFactor(card, 1)
        self._curves = framed(curves)
        self._curves.hide()
        page = column(self.verdict, self._measures, self._curves, gap=SPACE, grow=self._curves)
        page.addStretch(0)
        self.setLayout(column(scrolling(page)))
        self._waiting: list[Callable[[], None]] = []
        self._turn = QTimer(self, singleShot=True, interval=STAGGER)
        self._turn.timeout.connect(self._draw_next)
        self._redrawer = Job(self)
        self._redrawer.produced.connect(self._draw)

    def present(self, run: Run, running: bool) -> None:
        self.verdict.present(run, running)
        complete = run.results is not None and run.results.complete
        self.patients.setEnabled(not running)
        self.more.setEnabled(complete)
        if run is not self._run:
            self._run = run
            self._redrawer.stop()
            self._draw(run.overview)

    def _redraw_for(self, patients: str) -> None:
        if self._run and (results := self._run.results):
            self._redrawer.call(lambda: overview(results, patients))

    def _draw(self, shown: Overview | None) -> None:
        self._waiting = []
        self._measures.setVisible(shown is not None)
        if shown is None:
            self._curves.hide()
            return
        provisional = shown.verdict is None
        self.table.show_table(marked(shown.table) if provisional else shown.table)
        self._notes.setText(" ".join(self.table.table.notes))
        self.patients.offer(shown.columns, shown.column)
        self.patients.setVisible(len(shown.columns) > 1)
        for index, card in enumerate(self.cards):
            card.setVisible(index < len(shown.figures))
        for card, figure in zip(self.cards, shown.figures):
            card.view.omitted = _named_in(shown.table, figure)
            self._waiting.append(partial(card.present, figure, provisional))
        self._waiting.append(self._curves.show)
        if provisional and (self._curves.isHidden() or self.cards[0].badge.isVisible()):
            self._turn.start()
        else:
            while self._waiting:
                self._waiting.pop(0)()

    def _draw_next(self) -> None:
        if self._waiting:
            self._waiting.pop(0)()
            self._turn.start()


def _named_in(table: Tabulation, figure: Figure) -> set[str]:
    """The table just above is the legend for the models, which leaves more room for the curves."""
    named = tuple(row[0].text for row in table.rows if isinstance(row[0], Cell) and row[0].ink)
    return {
        mark.label
        for mark in figure.marks
        if isinstance(mark, Line | Points) and mark.label.startswith(named)
    }
