"""The results of a run, grouped by the question that they answer."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from foldwise.exhibits import Topic
from foldwise.validation.results import Results
from foldwise.views import offered
from foldwise.views.performance import ALL_MEASURES
from foldwise.views.view import View
from foldwise_gui.results_tab.overview import OverviewPage
from foldwise_gui.results_tab.runs import Runs, describe
from foldwise_gui.results_tab.topic import TopicPage
from foldwise_gui.results_tab.your_model import YourModel
from foldwise_gui.session import Session
from foldwise_gui.widgets.cards import SPACE
from foldwise_gui.widgets.inputs import Choice, Navigation
from foldwise_gui.widgets.layout import column, framed, row
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, explain
from foldwise_gui.worker import Job

TOPICS = tuple(Topic)  # the rows of the navigation after Overview
SELDOM = (Topic.MARKER, Topic.MISSING)  # not shown while a run is under way
OUT_OF_DATE = "These results are out of date: the data or settings are not those that made them."


class ResultsTab(QWidget):
    export_requested = Signal()
    calculator_requested = Signal()

    def __init__(self, session: Session, overview: OverviewPage, topic: TopicPage) -> None:
        super().__init__()
        self._session = session
        self._results: Results | None = None  # complete ones, which the topics are about
        self.views: list[View] = []
        self._answer = ""  # the view to open when the run on show ends
        self.navigation = Navigation("Questions", ["Overview", *(topic.value for topic in TOPICS)])
        self.navigation.setCurrentRow(0)
        self.runs = Choice("Run")
        self.runs.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        explain(self.runs, "Earlier runs of this study are kept, and the report says how many were tried.")
        self.export = Button("Export for paper", self.export_requested.emit, "primary")
        self.export.setMinimumHeight(34)
        self.calculator = Button("Predict for a patient", self.calculator_requested.emit)
        self.your_model = YourModel(session)
        self.all_runs = Button("Name and compare runs…", self.show_runs, "link")
        parts = self.your_model, self.navigation, self.runs, self.all_runs, self.calculator, self.export
        side = framed(column(*parts))
        questions = max(self.fontMetrics().horizontalAdvance(topic.value) for topic in TOPICS) + 34
        side.setFixedWidth(max(questions, self.your_model.choice.minimumWidth()))
        self.again = Button("Compare again", session.compare)
        self.stale = Banner("", "warning", self.again)
        self.overview, self.topic = overview, topic
        self._pages = QStackedWidget()
        self._pages.addWidget(self.overview)
        self._pages.addWidget(self.topic)
        main = column(self.stale, self._pages, gap=SPACE, grow=self._pages)
        self.setLayout(row(side, main, gap=SPACE, margin=SPACE, grow=main))
        self._lister = Job(self)
        self._lister.produced.connect(self._offer_views)
        self.navigation.currentRowChanged.connect(self._turn)
        self.runs.chosen.connect(session.show_run)
        self.overview.more_measures.connect(lambda: self.show_view(ALL_MEASURES.key))
        self.overview.verdict.topic_requested.connect(self._show_topic)
        for signal in (session.run_changed, session.checked, session.changed):
            signal.connect(self._refresh)
        self._list_views([])
        self._refresh()

    def show_runs(self) -> None:
        Runs(self, self._session).open()

    def show_view(self, key: str) -> None:
        if view := next((view for view in self.views if view.key == key), None):
            with QSignalBlocker(self.navigation):
                self.navigation.setCurrentRow(1 + TOPICS.index(view.topic))
            self._turn(key=key)

    def _show_topic(self, topic: Topic) -> None:
        if view := next((view for view in self.views if view.topic is topic), None):
            self.show_view(view.key)

    def _refresh(self) -> None:
        session, run = self._session, self._session.run
        complete = run.results if run and run.results and run.results.complete else None
        if not complete:
            self._answer = run.answer if run and session.running else ""
        if complete is not self._results:
            self._results = complete
            self.topic.leave()
            self._lister.stop()
            if complete:
                self._lister.call(lambda: list(offered(complete).values()))
            else:
                self._list_views([])
        self.your_model.present(run.results if run else None)
        self.export.setEnabled(complete is not None)
        self.calculator.setEnabled(complete is not None and bool(complete.plan.candidates))
        self.stale.say(OUT_OF_DATE if session.out_of_date else "")
        self.again.setEnabled(session.check.plan is not None)
        for part in (self.runs, self.all_runs):
            part.setVisible(len(session.runs) > 1)
        if run:
            self.runs.offer({each.number: describe(each) for each in session.runs}, run.number)
            self.overview.present(run, session.running and run is session.runs[-1])

    def _offer_views(self, views: list[View]) -> None:
        self._list_views(views)
        if self._answer:
            self.show_view(self._answer)
            self._answer = ""

    def _list_views(self, views: list[View]) -> None:
        """While there are none, the topics are shown but cannot be chosen."""
        self.views = views
        answered = {view.topic for view in views}
        with QSignalBlocker(self.navigation):
            for index, topic in enumerate(TOPICS, 1):
                item = self.navigation.item(index)
                if topic not in answered and self.navigation.currentRow() == index:
                    self.navigation.setCurrentRow(0)
                usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
                item.setFlags(usable if topic in answered else Qt.ItemFlag.NoItemFlags)
                item.setHidden(topic not in answered and (bool(views) or topic in SELDOM))
        self._turn()

    def _turn(self, _: int = 0, key: str = "") -> None:
        index = self.navigation.currentRow()
        if index > 0 and self._results:
            self._pages.setCurrentWidget(self.topic)
            self.topic.present(
                self._results, [view for view in self.views if view.topic is TOPICS[index - 1]], key
            )
        else:
            self.topic.leave()
            self._pages.setCurrentWidget(self.overview)
