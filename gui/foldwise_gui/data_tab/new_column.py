"""New column: a recipe or a formula, with a preview of what it gives. Nothing changes until Add."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLineEdit

from foldwise.choices import Computed, DataChoices
from foldwise.errors import InputError
from foldwise.formulas import FormulaError
from foldwise.intake.previewing import Preview, preview
from foldwise.names import tidy
from foldwise.wording import listed
from foldwise_gui.data_tab import edits
from foldwise_gui.data_tab.conditions import Conditions
from foldwise_gui.data_tab.formula_box import FormulaBox
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import Sheet
from foldwise_gui.data_tab.recipes import (
    Bands,
    Bmi,
    Draft,
    FollowUp,
    Ratio,
    Recipe,
    TimeBetween,
    Units,
    aligned,
)
from foldwise_gui.widgets.dialogs import size_within_screen
from foldwise_gui.widgets.inputs import Navigation
from foldwise_gui.widgets.layout import MARGIN, STRETCH, add, clear, column, row, rule, scrolling
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.tabulation import TabulationView
from foldwise_gui.widgets.text import Button, Label, literal
from foldwise_gui.worker import Job

RECIPES: tuple[type[Recipe], ...] = (TimeBetween, Bmi, Ratio, Bands, Conditions, Units, FollowUp, FormulaBox)
LIST_WIDTH = 210  # pixels


class NewColumn(Sheet):
    recipe: Recipe

    def __init__(
        self, pane: Pane, start: type[Recipe] = TimeBetween, editing: Computed | None = None
    ) -> None:
        """With `editing`, it changes that column's formula."""
        super().__init__(pane, f"The formula of {editing.name}" if editing else "New column")
        self._pane, self._editing = pane, editing
        self._previewed: Preview | None = None
        self._moving_on = False
        self._written = editing.formula if editing else ""  # the Formula page starts on the last one shown
        self.list = Navigation("Kind of column", [each.title for each in RECIPES])
        self.list.setFixedWidth(LIST_WIDTH)
        self.about, self.formula, self.summary = (
            Label(role="muted"),
            Label(role="small"),
            Label(role="strong"),
        )
        self.name = QLineEdit(editing.name if editing else "", readOnly=editing is not None)
        self.name.setAccessibleName("Name of the column")
        self.instead, self.as_outcome = QCheckBox(), QCheckBox("This is the outcome to predict")
        self.instead.setChecked(True)
        self.problem, self.done_so_far = Banner("", "error"), Banner("", "good")
        self.rows = TabulationView()
        self._room = column()
        page = column(self.done_so_far, self.about, self._room, aligned({"Name": self.name}), self.instead)
        add(page, self.as_outcome, rule(), self.problem, self.summary, self.formula, self.rows, STRETCH)
        main = scrolling(page)
        self.another = Button("Add, and make another", partial(self._add, close=False))
        self.add = Button("Apply" if editing else "Add", self._add, "primary")
        body = row(self.list, main, gap=MARGIN, grow=main)
        self.lay_out(body, buttons=[Button("Close", self.reject), self.another, self.add], grow=body)
        for part in (self.list, self.another):
            part.setHidden(editing is not None)
        size_within_screen(self, 880, 600)
        self.job = Job(self)
        self.job.produced.connect(self._show)
        self.job.refused.connect(self._refuse)
        self.finished.connect(self.job.stop)
        self.name.textEdited.connect(self._preview)
        pane.session.checked.connect(self._move_on)
        self.list.currentRowChanged.connect(self._turn)
        self.list.setCurrentRow(RECIPES.index(FormulaBox if editing else start))

    def _turn(self) -> None:
        pane, kind = self._pane, RECIPES[self.list.currentRow()]
        likely = pane.choices.outcome or (pane.session.source and pane.session.source.likely_outcome)
        self.recipe = Conditions(pane.listing, likely or None) if kind is Conditions else kind(pane.listing)
        if isinstance(self.recipe, FormulaBox):
            self.recipe.text.setPlainText(self._written)
            if not self._editing:
                self.recipe.text.selectAll()
        self.name.setModified(False)
        clear(self._room)
        add(self._room, self.recipe)
        self.about.setText(kind.about)
        self.as_outcome.setVisible(kind in (Conditions, FormulaBox) and not self._editing)
        self.as_outcome.setChecked(kind is Conditions and not pane.choices.outcome)
        self.recipe.changed.connect(self._preview)
        self._preview()

    def _drafts(self) -> list[Draft]:
        if (draft := self.recipe.draft()) is None:
            return []
        if not (self.name.isModified() or self._editing):
            taken = self._pane.working.find(draft.name) is not None
            self.name.setText(f"{draft.name} (computed)" if taken else draft.name)
        second = [self.recipe.time()] if isinstance(self.recipe, FollowUp) else []
        return [replace(draft, name=tidy(self.name.text())), *second]

    def _preview(self) -> None:
        self._previewed = None
        for button in (self.add, self.another):
            button.setEnabled(False)
        if not (drafts := self._drafts()):
            self.job.stop()
            self._clear("Fill in the form to see what it gives.")
            if not (self.name.isModified() or self._editing):
                self.name.setText("")
            return
        self._written = drafts[-1].formula
        self.formula.say("" if isinstance(self.recipe, FormulaBox) else f"= {self._written}")
        new = [Computed(each.name, each.formula) for each in drafts]
        self.job.call(partial(preview, self._pane.table, self._pane.choices, new, self._editing is not None))

    def _clear(self, summary: str, mistake: InputError | None = None) -> None:
        self.summary.say(summary)
        self.problem.say(str(mistake or ""), "error")
        for part in (self.rows, self.instead, self.formula):
            part.hide()
        if isinstance(self.recipe, FormulaBox):
            self.recipe.point_at(mistake if isinstance(mistake, FormulaError) else None)

    def _refuse(self, mistake: InputError) -> None:
        self._clear("", mistake)

    def _show(self, found: Preview) -> None:
        self._previewed = found
        self.summary.say(found.summary)
        self.problem.say(" ".join(found.warnings), "warning")
        if isinstance(self.recipe, FormulaBox):
            self.recipe.point_at(None)
        self.rows.show_table(found.rows)
        self.rows.show()
        self.instead.setText(
            literal(f"Predict from it instead of {listed(each.title for each in found.sources)}")
        )
        self.instead.setVisible(self.recipe.replaces)
        for button in (self.add, self.another):
            button.setEnabled(True)

    def _add(self, close: bool = True) -> None:
        if self._previewed is None:
            return
        drafts = self._drafts()
        self._pane.take(self._with(drafts, self._previewed))
        if close:
            self.accept()
            return
        self.done_so_far.say(f"{listed(each.name for each in drafts)} added.")
        self._written, self._previewed, self._moving_on = "", None, True

    def _move_on(self) -> None:
        """Only once the study has the new column can the next form offer it."""
        if self._moving_on:
            self._moving_on = False
            with QSignalBlocker(self.list):
                self.list.setCurrentRow(min(self.list.currentRow() + 1, len(RECIPES) - 1))
            self._turn()

    def _with(self, drafts: list[Draft], previewed: Preview) -> DataChoices:
        pane, choices = self._pane, self._pane.choices
        for each in drafts:
            choices = edits.with_computed(choices, Computed(each.name, each.formula))
            if each.unit:
                choices = edits.with_column(choices, each.name, unit=each.unit)
        if self.recipe.replaces and self.instead.isChecked():
            names = pane.listing.predictors & {each.name for each in previewed.sources}
            choices = edits.with_use(choices, pane.listing, names, False, ())
        if isinstance(self.recipe, FollowUp):
            choices = edits.with_role(choices, drafts[0].name, "outcome")
            return replace(
                edits.with_role(choices, drafts[1].name, "time"), horizon=self.recipe.horizon.number
            )
        if self.as_outcome.isVisible() and self.as_outcome.isChecked():
            return edits.with_role(choices, drafts[0].name, "outcome")
        return choices
