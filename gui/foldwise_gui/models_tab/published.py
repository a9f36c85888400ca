"""How does a published model do here?"""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from foldwise.cohort import Cohort, Target
from foldwise.data import Column
from foldwise.errors import InputError
from foldwise.formulas.published import (
    Form,
    Line,
    Published,
    Start,
    completed_term,
    doubt_about,
    guess_form,
    guess_term,
    read_lines,
    read_number,
    terms_of,
)
from foldwise.intake.percentages import predicts
from foldwise.models.links import LINKS, Link
from foldwise.outcomes import OUTCOMES
from foldwise.study import Study
from foldwise.validation.published import asking_about, inputs_of, usable, with_published
from foldwise.views.published.view import PUBLISHED_MODEL
from foldwise_gui.models_tab.worked_patient import WorkedPatient
from foldwise_gui.session import Session
from foldwise_gui.widgets.dialogs import size_within_screen
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import MARGIN, STRETCH, clear, column, form, framed, row, scrolling
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, Label, explain

QUESTION = "How does a published model do here?"
EXAMPLE = (
    "Type or paste the paper's table, one term on each line:\n\n"
    "Age, per 10 years    0.45\nSex M    0.30\nIntercept    −5.2"
)
TERMS = "Choose each term, or write a formula such as log(crp) or age >= 65."
RANKING_ONLY = (
    "Leave out the paper's thresholds. Its ranking of patients is tested, and the update gives it thresholds "
    "that suit yours."
)
NO_INTERCEPT = (
    "A Cox model has no intercept. Remove “{}”, and give the paper's baseline survival and mean score in "
    "their own boxes."
)
PATIENT_WIDTH, TEXT_HEIGHT = 290, 118  # pixels


def _number_box(name: str, placeholder: str, hint: str = "") -> QLineEdit:
    box = QLineEdit(placeholderText=placeholder)
    box.setAccessibleName(name)
    explain(box, hint)
    return box


def _starts(link: Link, target: Target) -> dict[Start, str]:
    if link.baseline_hazard:
        by = f"at {target.time_title} = {target.horizon:g}"
        return {Start.SURVIVAL: f"Baseline survival {by}", Start.RISK: f"Baseline risk {by}"}
    if link.is_risk:
        return {Start.INTERCEPT: "Intercept", Start.RISK: "Baseline risk"}
    return {Start.INTERCEPT: "Intercept"} | ({Start.RATE: "Baseline rate"} if link.ratio else {})


class PublishedDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, cohort: Cohort, columns: Sequence[Column]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(QUESTION)
        self._session, self._cohort, self._columns = session, cohort, columns
        self._outcome, self._lines = OUTCOMES[cohort.target.kind], list[Line]()
        self._link = link = LINKS[self._outcome.family.link]
        numbers = {each.name: f"The column {each.title}" for each in columns if not each.levels}
        self.source = Choice("The model", {None: "I will type or paste it"} | numbers, None)
        ratios = {Form.RATIOS: f"{link.ratio}s"} if link.ratio else {}
        self._forms = {Form.COEFFICIENTS: "Coefficients"} | ratios | {Form.POINTS: "Points"}
        self.form = Choice("The paper gives", self._forms, Form.COEFFICIENTS)
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText=EXAMPLE)
        self.text.setAccessibleName("The published terms")
        self.text.setFixedHeight(TEXT_HEIGHT)
        self.terms: list[QComboBox] = []
        self._named_form: Form | None = None  # by the pasted heading; the user may overrule it
        self._intercept: Line | None = None  # likewise
        self._mapping = column()
        starts = _starts(link, cohort.target)
        self.start = Choice("The starting point", starts, next(iter(starts)))
        self.start_value = _number_box("Its value", "Not given", "Without it, only the ranking is judged.")
        self.centre = _number_box(
            "Mean score", "0", "Taken from each sum, if the baseline is an average patient's."
        )
        self.per_point = _number_box("Coefficient of a point", "1", "What one point adds to the score.")
        self._per_point = framed(row(Label("Per point", wrap=False), self.per_point))
        constants = framed(
            row(self.start, self.start_value, Label("Mean score", wrap=False), self.centre, self._per_point)
        )
        mapping = scrolling(column(self._mapping, STRETCH))
        self.patient = WorkedPatient(columns)
        self.patient.setFixedWidth(PATIENT_WIDTH)
        # Ordered levels have an intercept each, which the update learns afresh.
        advice = f"{TERMS} {RANKING_ONLY}" if self._outcome.per_class else TERMS
        typed = column(self.text, Label(advice, "muted"), mapping, constants, grow=mapping)
        self._typed = framed(row(framed(typed), self.patient, gap=MARGIN))
        constants.setVisible(not self._outcome.per_class)
        self.problem, self.go = Banner("", "warning"), Button("Validate and update", self._go, "primary")
        self.go.setDefault(True)
        self._choices = form(
            {"The model": row(self.source, STRETCH), "The paper gives": row(self.form, STRETCH)}
        )
        buttons = row(STRETCH, Button("Cancel", self.reject), self.go)
        self._filler = framed(column())
        parts = Label(QUESTION, "heading"), self._choices, self._typed, self._filler, self.problem, buttons
        self.setLayout(box := column(*parts, margin=MARGIN, grow=self._typed))
        box.setStretchFactor(self._filler, 1)
        size_within_screen(self, 960, 640)
        self.text.textChanged.connect(self._read)
        for choice in (self.source, self.form, self.start):
            choice.chosen.connect(self._refresh)
        for each in (self.start_value, self.centre, self.per_point):
            each.textChanged.connect(self._refresh)
        self._refresh()
        self.text.setFocus()

    def _read(self) -> None:
        try:
            lines = read_lines(self.text.toPlainText())
        except InputError:  # `_refresh` says why
            self._refresh()
            return
        named = guess_form(self.text.toPlainText())
        if named is not self._named_form and named in self._forms:
            self.form.select(named)
        self._named_form = named
        chosen = {line.words: box.currentText() for line, box in zip(self._lines, self.terms)}
        self._lines, self.terms = [line for line in lines if not line.is_intercept], []
        grid, options = QGridLayout(), terms_of(self._columns)
        for at, line in enumerate(self._lines):
            self.terms.append(box := QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert))
            box.setAccessibleName(f"Term for {line.words}")
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.addItems(options)
            box.setEditText(chosen.get(line.words) or guess_term(line.words, self._columns))
            box.editTextChanged.connect(self._refresh)
            box.textActivated.connect(partial(self._complete, at))
            for place, part in enumerate((Label(line.words), Label(f"{line.value:g}  per", wrap=False), box)):
                grid.addWidget(part, at, place)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(2, 3)
        clear(self._mapping)
        self._mapping.addWidget(framed(grid))
        intercept = next((line for line in lines if line.is_intercept), None)
        if intercept and intercept != self._intercept and not self._link.baseline_hazard:
            self.start.select(Start.INTERCEPT)
            self.start_value.setText(f"{intercept.value:.12g}")
        self._intercept = intercept
        self._refresh()

    def _complete(self, at: int, picked: str) -> None:
        self.terms[at].setEditText(completed_term(self._lines[at].words, picked, self._columns))

    def _published(self) -> Published:
        read_lines(self.text.toPlainText())
        if self._intercept and self._link.baseline_hazard:
            raise InputError(NO_INTERCEPT.format(self._intercept.words))
        terms = tuple((box.currentText().strip(), line.value) for line, box in zip(self._lines, self.terms))
        for line, (term, _) in zip(self._lines, terms):
            if not term:
                raise InputError(
                    f"Choose the term for “{line.words}” from its list, or write its formula. A baseline or "
                    "a mean score is no term: remove its line, and enter it in its own box."
                )
            try:
                inputs_of(term, self._columns)
            except InputError as mistake:
                raise InputError(f"The term for “{line.words}” has a mistake. {mistake}") from None
        start, centre, per_point = (
            read_number(box.text()) for box in (self.start_value, self.centre, self.per_point)
        )
        return Published(
            link=self._outcome.family.link,
            form=self.form.value,
            terms=terms,
            start=self.start.value,
            start_value=None if self._outcome.per_class else start,
            centre=centre or 0.0,
            per_point=1.0 if per_point is None else per_point,
        )

    def _study(self) -> Study:
        study = self._session.study
        if self.source.value is None:
            return with_published(study, self._outcome, self._published(), self._columns)
        held = next(each for each in self._columns if each.name == self.source.value)
        return asking_about(study, self._outcome, held.name, predicts(held, self._cohort, study.data.answers))

    def _refresh(self) -> None:
        typed, formula, problem, as_risk = self.source.value is None, "", "", False
        self._typed.setVisible(typed)
        self._filler.setVisible(not typed)
        self._choices.setRowVisible(1, typed)
        self._per_point.setVisible(self.form.value is Form.POINTS)
        if typed and self.text.toPlainText().strip():
            try:
                published = self._published()
                formula, as_risk = published.formula, self._link.is_risk and published.start_value is not None
                problem = doubt_about(published, self._lines, self._columns)
            except InputError as reason:
                problem = str(reason)
        self.patient.present(formula, as_risk)
        self.problem.say(problem)
        self.go.setEnabled(bool(formula) or not typed)

    def _go(self) -> None:
        study = self._study()
        self._session.choose(data=study.data, models=study.models, added_value=study.added_value)
        self._session.compare(answer=PUBLISHED_MODEL.key)
        self.accept()


def ask_about_published(parent: QWidget, session: Session, cohort: Cohort) -> None:
    assert session.check.review
    PublishedDialog(parent, session, cohort, usable(session.check.review.columns)).open()
