"""Which models to compare."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from foldwise.cohort import Cohort
from foldwise.exhibits import Ink
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from foldwise.validation.entries import BASELINE, BEST, Entry
from foldwise.wording import listed
from foldwise_drawing import inks
from foldwise_gui import theme
from foldwise_gui.models_tab import specs
from foldwise_gui.models_tab.spec_dialog import SpecDialog
from foldwise_gui.records import Specs
from foldwise_gui.session import Session
from foldwise_gui.widgets.checklist import Checklist
from foldwise_gui.widgets.layout import STRETCH, Card, Disclosure, add, clear, column, row, rule
from foldwise_gui.widgets.text import Button, Label, explain, literal

BEST_SENTENCE = (
    "Chooses Your model from those ticked, inside each training set, so that its figures are honest."
)
MARKER_SENTENCE = "One planned comparison, to see what it adds to the other predictors."
SCORES_SENTENCE = (
    "A column that holds a published model’s risks, a points score or a single marker can be ranked beside "
    "the models, as it is. It is then not used as a predictor."
)


def _with_ticks(title: str, ticked: int) -> str:
    return f"{title} ({ticked} ticked)" if ticked else title


def _is_for(entry: Entry, spec: ModelSpec) -> bool:
    """An update is given its predictor only when the run is planned."""
    if spec.score and entry.spec:
        return entry.spec.score == spec.score and spec.how in (None, entry.spec.how)
    return entry.spec == spec


class ModelRow(QWidget):
    def __init__(self, label: str, sentence: str) -> None:
        super().__init__()
        self.tick = QCheckBox(literal(label))
        self.tick.setProperty("role", "strong")
        self.tick.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tick.setAccessibleDescription(sentence)
        self.settings = Button("Settings…", role="link")
        self.settings.setAccessibleName(f"Settings of {label}")
        policy = self.settings.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.settings.setSizePolicy(policy)
        self._sentence, self._words, self._swatch = sentence, Label(sentence, "muted"), QLabel()
        self._words.setIndent(26)
        self.setLayout(column(row(self.tick, self._swatch, STRETCH, self.settings), self._words, gap=0))

    def present(self, ticked: bool, ink: Ink | None, steps: str = "") -> None:
        self.tick.setChecked(ticked)
        self.settings.setVisible(ticked and self.tick.isEnabled())
        self._words.setText(f"{self._sentence} Settings: {steps}." if steps else self._sentence)
        self._swatch.setVisible(ink is not None)
        if ink:
            self._swatch.setPixmap(inks.swatch(ink, theme.colours()))


class LearnersCard(Card):
    def __init__(self, session: Session) -> None:
        self.rows: dict[str, ModelRow] = {}  # by learner
        self.added: list[ModelRow] = []
        self._cohort: Cohort | None = None
        super().__init__("Models to compare")
        self._session = session
        self._usual, self._added, self._always = column(), column(), column()
        self.more = Disclosure("More models")
        self.add_button = Button("Add a model with other predictors or settings…", self._add, "link")
        explain(
            self.add_button,
            "Such as the same model with fewer predictors, or with a logarithm or a spline.",
        )
        self.scores = Checklist("Existing scores")
        self.scores.list.setFixedHeight(130)
        self.existing = Disclosure("Existing scores", Label(SCORES_SENTENCE, "muted"), self.scores)
        self.existing.button.toggled.connect(self._offer_scores)
        self.scores.changed.connect(self._take_scores)
        parts = self._usual, self._added, row(self.add_button, STRETCH), self.more, self.existing
        add(self.body, *parts, rule(), self._always, STRETCH)

    def present(self, cohort: Cohort) -> None:
        outcome, plan = OUTCOMES[cohort.target.kind], self._session.check.plan
        if self._cohort is None or self._cohort.target.kind != outcome.key:
            self._build(cohort)
        self._cohort = cohort
        entries = plan.models if plan else ()
        current = specs.chosen(self._session.study, outcome)

        def show(model: ModelRow, spec: ModelSpec | None) -> None:
            ink = next((entry.ink for entry in entries if spec and _is_for(entry, spec)), None)
            steps = specs.describe(spec, outcome.learners[spec.learner], cohort.titles) if spec else ""
            model.present(spec is not None, ink, steps)

        own = {key: specs.ticked(current, key) for key in outcome.learners if key != BASELINE}
        for key, spec in own.items():
            show(self.rows[key], spec)
        clear(self._added)
        self.added = []
        for spec in (spec for spec in current if spec is not own.get(spec.learner)):
            learner = outcome.learners[spec.learner]
            self.added.append(model := ModelRow(spec.name or learner.label, f"{learner.label}."))
            model.tick.clicked.connect(partial(self._swap, spec, None))
            model.settings.clicked.connect(partial(self._edit, spec))
            self._added.addWidget(model)
            show(model, spec)
            model.settings.setVisible(spec.score is None)  # an update has none
        if markers := self._session.study.added_value:
            self.added.append(pair := ModelRow(f"With and without {listed(markers)}", MARKER_SENTENCE))
            pair.tick.clicked.connect(lambda: self._session.choose(added_value=()))
            self._added.addWidget(pair)
            pair.present(True, None)
            pair.settings.hide()
        fixed = {entry.key: entry.ink for entry in entries}
        self.rows[BEST].present(len(current) > 1, fixed.get(BEST))
        self.rows[BASELINE].present(bool(current), fixed.get(BASELINE))
        more = sum(spec is not None and not outcome.learners[key].default for key, spec in own.items())
        self.more.button.setText(_with_ticks("More models", more))
        scores = len(self._session.study.data.scores)
        self.existing.button.setText(_with_ticks("Existing scores", scores))
        self.existing.setVisible(outcome.is_prediction is not None or bool(scores))
        self._offer_scores()

    def _build(self, cohort: Cohort) -> None:
        learners = OUTCOMES[cohort.target.kind].learners
        for layout in (self._usual, self.more.body, self._always):
            clear(layout)
        self.rows = {key: ModelRow(learner.label, learner.sentence) for key, learner in learners.items()}
        self.rows[BEST] = ModelRow("Best of these", BEST_SENTENCE)
        for key in (BEST, BASELINE):
            self.rows[key].tick.setEnabled(False)
            self._always.addWidget(self.rows[key])
        for key, learner in learners.items():
            if key != BASELINE:
                (self._usual if learner.default else self.more.body).addWidget(self.rows[key])
                self.rows[key].tick.clicked.connect(partial(self._toggle, key))
                self.rows[key].settings.clicked.connect(partial(self._edit_ticked, key))

    def _take_scores(self) -> None:
        """A score that is taken away is switched off: left on, it would become a predictor."""
        data, ticked = self._session.study.data, self.scores.ticked
        off = {*data.exclude, *data.scores} - set(ticked)
        self._session.choose_data(scores=ticked, exclude=tuple(sorted(off)))

    def _offer_scores(self) -> None:
        review, data = self._session.check.review, self._session.study.data
        if review and self.existing.button.isChecked():
            free = (each.column for each in review.columns if each.name not in (data.outcome, data.time))
            numbers = (each for each in free if review.table.column(each.name).storage == "number")
            self.scores.offer({each.name: each.title for each in numbers}, data.scores)

    def _current(self) -> Specs:
        assert self._cohort is not None
        return specs.chosen(self._session.study, OUTCOMES[self._cohort.target.kind])

    def _swap(self, old: ModelSpec | None, new: ModelSpec | None, *_: object) -> None:
        assert self._cohort is not None
        self._session.choose(
            models=specs.swapped(self._current(), old, new, OUTCOMES[self._cohort.target.kind])
        )

    def _toggle(self, learner: str, *_: object) -> None:
        old = specs.ticked(self._current(), learner)
        self._swap(old, None if old else ModelSpec(learner))

    def _edit_ticked(self, learner: str, *_: object) -> None:
        self._edit(specs.ticked(self._current(), learner))

    def _add(self) -> None:
        self._edit(None)

    def _edit(self, spec: ModelSpec | None, *_: object) -> None:
        assert self._cohort is not None
        dialog = SpecDialog(self, self._cohort, spec)
        dialog.settled.connect(partial(self._swap, spec))
        QTimer.singleShot(1, dialog, dialog.open)  # making it has taken one turn, and painting takes another

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._cohort is not None:
            self.present(self._cohort)  # the swatches are pictures in the old colours
