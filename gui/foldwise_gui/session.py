"""The study being worked on. Tabs talk only to this, and redraw from it when it signals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from foldwise.choices import DataChoices
from foldwise.study import ModelSpec, Study
from foldwise_gui import records, revising
from foldwise_gui.history import History
from foldwise_gui.records import Attempt, Check, Inputs, Pages, Run, Source
from foldwise_gui.revising import Revised
from foldwise_gui.worker import Job

if TYPE_CHECKING:
    from foldwise.cohort import Target
    from foldwise.data import ReadOptions

Read = TypeVar("Read", Source, Inputs, Revised)


class Session(QObject):
    tables_changed = Signal()  # `source` or `external`
    changed = Signal()  # any of the inputs; a check follows
    checked = Signal()  # `check` has caught up with the inputs
    busy_changed = Signal()  # `reading`, `checking` or `running`
    read_progress = Signal(float)  # from 0 to 1
    run_changed = Signal()  # `run` has grown, ended or been swapped for another
    replaced = Signal()  # another study has taken this one's place
    pages_changed = Signal()
    run_started = Signal()
    run_is_long = Signal()  # nothing has started: ask, then call `compare(confirmed=True)`
    refused = Signal(str)  # a file or a run; the study is as it was
    unreadable = Signal(object)  # the Attempt at a new file, after `refused`
    revised = Signal(object)  # Notices on what changed with the tables

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.inputs = Inputs()
        self.check = Check()  # the latest, which lags behind the inputs while `checking`
        self.history = History()
        self.runs: tuple[Run, ...] = ()
        self.pages = Pages()
        self.run: Run | None = None  # the one on show
        self.may_discard: Callable[[], bool] = lambda: True  # asked before the study is replaced or closed
        self.may_forget_choices: Callable[[], bool] = lambda: True
        self._compare_once_checked = False
        self._answer = ""
        self._target: Target | None = None
        self._models_aside: tuple[ModelSpec, ...] = ()  # those that this kind of outcome cannot have
        self._attempt: Attempt | None = None
        self._reader, self._checker, self._runner = Job(self), Job(self), Job(self)
        self._picker = Job(self)
        self._picker.produced.connect(self._accept_pick)
        self._reader.produced.connect(self._accept_table)
        self._checker.produced.connect(self._accept_check)
        self._runner.produced.connect(self._accept_progress)
        self._checker.ended.connect(self._check_ended)
        self._runner.ended.connect(self._run_ended)
        for job in (self._reader, self._checker, self._runner):
            job.refused.connect(self._refuse)
            job.ended.connect(self.busy_changed)
        self._reader.refused.connect(self._offer_again)

    @property
    def source(self) -> Source | None:
        return self.inputs.source

    @property
    def external(self) -> Source | None:
        return self.inputs.external

    @property
    def study(self) -> Study:
        return self.inputs.study

    @property
    def reading(self) -> bool:
        return self._reader.running

    @property
    def checking(self) -> bool:
        return self._checker.running

    @property
    def running(self) -> bool:
        return self._runner.running

    @property
    def out_of_date(self) -> bool:
        return self.run is not None and self.run.inputs != self.inputs

    def open(
        self,
        path: Path,
        external: Path | None = None,
        choices: DataChoices | None = None,
        options: ReadOptions | None = None,
    ) -> None:
        """Starts a new study, if the files can be read."""

        def read() -> Inputs:
            further = self._source(external) if external else None
            return Inputs(self._source(path, options), further, Study(choices or DataChoices()))

        if self.may_discard():
            self._read(
                read, self.restore, Attempt(path, options, partial(self.open, path, external, choices))
            )

    def paste(self, text: str) -> None:
        if self.may_discard():
            self._read(lambda: Inputs(self._source(Path("Pasted table"), None, text)), self.restore)

    def reread(self, options: ReadOptions) -> None:
        """The same file another way. The choices stay if the columns do."""

        def accept(source: Source) -> None:
            same = self.source is not None and source.table.names == self.source.table.names
            if same:
                self._swap(source, self.external)
            elif not self.inputs.holds_choices or self.may_forget_choices():
                self._change(replace(self.inputs, source=source, study=Study()))
            else:
                self.tables_changed.emit()  # so that the options in force are shown again

        if before := self.source:
            self._read(lambda: self._source(before.path, options, before.pasted), accept)

    def update(self, path: Path) -> None:
        """A newer file, with the same choices and runs."""
        self._revise(lambda inputs: revising.updated(inputs, path, self.read_progress.emit))

    def open_external(self, path: Path, options: ReadOptions | None = None) -> None:
        self._read(
            lambda: self._source(path, options),
            lambda source: self._swap(self.source, source),
            Attempt(path, options, partial(self.open_external, path)),
        )

    def stop_reading(self) -> None:
        self._reader.stop()

    def remove_external(self) -> None:
        self._swap(self.source, None)

    def restore(self, inputs: Inputs, runs: tuple[Run, ...] = (), pages: Pages | None = None) -> None:
        """Replaces the whole study."""
        self.stop()
        self._picker.stop()
        self._reader.stop()  # what it reads was meant for the study that goes
        self.check, self._target, self._models_aside = Check(), None, ()
        self.history, self.pages = History(), pages or Pages()
        self.runs, self.run = runs, runs[-1] if runs else None
        self._set(inputs)
        self.run_changed.emit()
        self.replaced.emit()

    def remember(self, pages: Pages) -> None:
        self.pages = pages
        self.pages_changed.emit()

    def choose(self, **fields: Any) -> None:
        """Changes fields of the Study."""
        self._change(replace(self.inputs, study=replace(self.study, **fields)))

    def choose_data(self, **fields: Any) -> None:
        """Changes fields of the Study's DataChoices."""
        self.choose(data=replace(self.study.data, **fields))

    def undo(self) -> None:
        if self.history.done:
            self._return_to(self.history.undo(self.inputs))

    def redo(self) -> None:
        if self.history.undone:
            self._return_to(self.history.redo(self.inputs))

    def bring_back(self, number: int) -> None:
        """The settings of that run, on the table as it is now."""
        earlier, source = self.runs[number - 1].inputs, self.source
        assert source

        def carried(_: Inputs) -> Revised:
            return Revised(earlier) if earlier.source is source else revising.carried_to(earlier, source)

        self._revise(carried, "bringing back the settings", whole=True)

    def name_run(self, number: int, name: str) -> None:
        run = self.runs[number - 1]
        named = replace(run, results=run.results and run.results.named(name))
        self.runs = tuple(named if each is run else each for each in self.runs)
        self.show_run(self.run.number if self.run else number)

    def compare(self, *, confirmed: bool = False, answer: str = "") -> None:
        """`answer` is the key of the view to open when the run ends, in place of the overview."""
        self._answer = answer or self._answer
        plan = self.check.plan
        if self.checking:
            self._compare_once_checked = True
        elif self.check.is_long and not confirmed:
            self.run_is_long.emit()
        elif plan:
            self.stop()
            self.run = begun = Run(len(self.runs) + 1, self.inputs, answer=self._answer)
            self._answer = ""
            self.runs += (begun,)
            self._runner.start(lambda: records.compare(begun, plan))
            self.run_changed.emit()
            self.run_started.emit()
            self.busy_changed.emit()

    def stop(self) -> None:
        self._runner.stop()

    def show_run(self, number: int) -> None:
        self.run = self.runs[number - 1]
        self.run_changed.emit()

    def pick_model(self, model: str | None) -> None:
        """Makes it "Your model" in the run on show. None goes back to the one that Foldwise chose."""
        if run := self.run:
            self._picker.call(lambda: records.with_model(run, model))

    def _accept_pick(self, picked: Run) -> None:
        at = picked.number - 1
        run = replace(self.runs[at], inputs=picked.inputs, results=picked.results, overview=picked.overview)
        self.runs = (*self.runs[:at], run.anticipating(self.inputs), *self.runs[at + 1 :])
        self.show_run(self.run.number if self.run else picked.number)

    def _source(self, path: Path, options: ReadOptions | None = None, pasted: str | None = None) -> Source:
        return records.read(path, options, self.read_progress.emit, pasted)

    def _read(
        self, read: Callable[[], Read], accept: Callable[[Read], None], attempt: Attempt | None = None
    ) -> None:
        self._attempt = attempt
        self._reader.call(lambda: (accept, read()))
        self.busy_changed.emit()

    def _accept_table(self, outcome: tuple[Callable[[Read], None], Read]) -> None:
        accept, read = outcome
        accept(read)

    def _offer_again(self) -> None:
        if self._attempt:
            self.unreadable.emit(self._attempt)

    def _swap(self, source: Source | None, external: Source | None) -> None:
        if self.study.data.corrections:
            self._revise(partial(revising.with_tables, source=source, external=external))
        else:
            self._change(replace(self.inputs, source=source, external=external))

    def _revise(self, revise: Callable[[Inputs], Revised], what: str = "", whole: bool = False) -> None:
        """`whole` says that the outcome comes with models of its own."""
        before = self.inputs

        def accept(found: Revised) -> None:
            if self.inputs != before:  # a choice was made meanwhile
                self._revise(revise, what, whole)
                return
            if whole:
                self._target = None
            self._change(found.inputs, what)
            if found.changes:
                self.revised.emit(found.changes)

        self._read(lambda: revise(before), accept)

    def _change(self, inputs: Inputs, what: str = "") -> None:
        """A step of the user's own, which can be undone. What the session adjusts by itself belongs to it."""
        self.history.record(self.inputs, inputs, what)
        self._set(inputs)

    def _return_to(self, inputs: Inputs) -> None:
        self._target = None  # their models fit their outcome already
        self._set(inputs)

    def _set(self, inputs: Inputs) -> None:
        before, self.inputs, last = self.inputs, inputs, self.check
        if inputs == before == last.inputs:
            return
        self._compare_once_checked, self._answer = False, ""
        if inputs.source:
            self._checker.call(lambda: records.check(inputs, last))
        else:
            self.check = Check(inputs)
            self._checker.stop()
        if (inputs.source, inputs.external) != (before.source, before.external):
            self.tables_changed.emit()
        self._share_anticipated_r2()
        self.changed.emit()
        self.busy_changed.emit()
        if not self.checking:
            self.checked.emit()

    def _share_anticipated_r2(self) -> None:
        runs = tuple(run.anticipating(self.inputs) for run in self.runs)
        if self.run and runs != self.runs:
            self.runs = runs
            self.show_run(self.run.number)

    def _accept_check(self, check: Check) -> None:
        self.check, self.inputs = check, check.inputs

    def _check_ended(self) -> None:
        if self.check.inputs != self.inputs:
            self.check = Check(self.inputs)  # after a fault, the plan of other inputs must not be run
        if prepared := self.check.prepared:
            unlabelled = replace(prepared.cohort.target, label="", column_label="", time_label="")
            before, self._target = self._target, unlabelled
            if before and before != self._target:
                models = self.study.models
                if before.kind != self._target.kind:
                    models, self._models_aside = records.carried_over(
                        (*(models or ()), *self._models_aside), before.kind, self._target.kind
                    )
                # An R² belongs to its outcome.
                if (models, None) != (self.study.models, self.study.anticipated_r2):
                    self._set(
                        replace(self.inputs, study=replace(self.study, models=models, anticipated_r2=None))
                    )
                    return
        self.checked.emit()
        if self._compare_once_checked and not self.checking:
            self._compare_once_checked = False
            self.compare()

    def _accept_progress(self, run: Run) -> None:
        watched, run = self.run is self.runs[-1], run.anticipating(self.inputs)
        self.runs = (*self.runs[:-1], run)
        if watched:
            self.run = run
            self.run_changed.emit()

    def _run_ended(self) -> None:
        if self.runs[-1].results is None:
            self.runs = self.runs[:-1]
            self.run = self.runs[-1] if self.runs else None
        self.run_changed.emit()

    def _refuse(self, error: Exception) -> None:
        self.refused.emit(str(error))
