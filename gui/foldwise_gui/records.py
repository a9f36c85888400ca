"""What the session holds, and the slow steps that make it. The steps run off the GUI thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.choices import DataChoices
from foldwise.errors import InputError, Unanswered
from foldwise.report_choices import ReportChoices
from foldwise.study import ModelSpec, Study
from foldwise_gui.loading import load_engine

if TYPE_CHECKING:
    from foldwise.data import ReadOptions, Table
    from foldwise.data.table import Progress
    from foldwise.exhibits import Settings
    from foldwise.intake import Prepared, Review
    from foldwise.project.studies import FinishedView
    from foldwise.validation.plan import Plan
    from foldwise.validation.results import Results
    from foldwise.views.overview import Overview
    from foldwise_gui.listing import Listing

Specs = tuple[ModelSpec, ...]


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    table: Table
    asked: ReadOptions | None = None  # as the user set them; None for a table out of a saved study
    pasted: str | None = None  # the text, where there is no file
    likely_outcome: str | None = None

    @cached_property
    def listing(self) -> Listing:
        """Of the table as it was read, for the moments before its first check."""
        from foldwise_gui.listing import list_columns

        return list_columns(self.table)


@dataclass(frozen=True)
class Inputs:
    """All that a result depends on, so that "out of date" is an equality test."""

    source: Source | None = None
    external: Source | None = None
    study: Study = Study()  # noqa: RUF009

    @property
    def data(self) -> tuple[object, ...]:
        return self.source, self.external, self.study.data

    @property
    def holds_choices(self) -> bool:
        """More than the outcome."""
        return self.study != Study(DataChoices(self.study.data.outcome))


@dataclass(frozen=True, eq=False)
class Check:
    """How far the inputs get. Without `prepared` the problem lies in the data, otherwise in the plan."""

    inputs: Inputs = Inputs()
    review: Review | None = None
    listing: Listing | None = None
    plan: Plan | None = None
    problem: InputError | None = None
    seconds: float = 0.0  # what the plan should take
    is_long: bool = False

    @property
    def prepared(self) -> Prepared | None:
        return self.review.prepared if self.review else None

    @property
    def outcome_in_question(self) -> bool:
        """If so, `prepared` rests on an answer that nobody gave."""
        questions = self.review.questions if self.review else ()
        return any(question.column == self.inputs.study.data.outcome for question in questions)


@dataclass(frozen=True, eq=False)
class Run:
    number: int
    inputs: Inputs
    results: Results | None = None
    overview: Overview | None = None
    answer: str = ""  # the view that answers the question that it was started with

    def anticipating(self, inputs: Inputs) -> Run:
        """With their anticipated R², if they are about the same data. It needs no refitting."""
        study = replace(self.inputs.study, anticipated_r2=inputs.study.anticipated_r2)
        if inputs.data != self.inputs.data or study == self.inputs.study:
            return self
        results = self.results and replace(self.results, plan=replace(self.results.plan, study=study))
        return replace(self, inputs=replace(self.inputs, study=study), results=results)


@dataclass(frozen=True)
class Pages:
    """What the pages of the Results tab remember. The study saves it."""

    settings: dict[str, Settings] = field(default_factory=dict)  # by view
    finished: tuple[FinishedView, ...] = ()
    report: ReportChoices = field(default_factory=ReportChoices)

    def setting(self, view: str, key: str, value: str | float) -> Pages:
        return replace(self, settings=self.settings | {view: self.settings.get(view, {}) | {key: value}})

    def find(self, run: int, view: str) -> FinishedView | None:
        return next((each for each in self.finished if (each.run, each.view) == (run, view)), None)

    def keeping(self, new: FinishedView) -> Pages:
        """In place of the same view of the same run."""
        old = self.find(new.run, new.view)
        return replace(self, finished=(*(each for each in self.finished if each is not old), new))


@dataclass(frozen=True)
class Attempt:
    """At reading a file, which `again` repeats with other options."""

    path: Path
    options: ReadOptions | None
    again: Callable[[ReadOptions], None]


def read(path: Path, options: ReadOptions | None, progress: Progress, pasted: str | None = None) -> Source:
    load_engine()
    from foldwise.data import ReadOptions, read_table, table_from_text
    from foldwise.intake import guess_outcome

    options = options or ReadOptions()
    table = read_table(path, options, progress) if pasted is None else table_from_text(pasted, options)
    source = Source(path, table, options, pasted, guess_outcome(table))
    _ = source.listing  # while still off the GUI thread
    return source


def check(inputs: Inputs, last: Check) -> Check:
    """Its `inputs` are these, less any answers to questions that no longer arise."""
    load_engine()
    from foldwise.intake import review
    from foldwise.validation.plan import LONG_RUN
    from foldwise.validation.planning import make_plan
    from foldwise.workers import Workers
    from foldwise_gui.listing import list_columns

    assert inputs.source
    found, listing = last.review, last.listing
    if not found or last.inputs.data != inputs.data:
        table, external = inputs.source.table, inputs.external.table if inputs.external else None
        found = review(table, inputs.study.data, external)
        listing = list_columns(table, found)
    inputs = replace(inputs, study=replace(inputs.study, data=found.choices))
    reviewed = Check(inputs, found, listing)
    if not inputs.study.data.outcome:
        return reviewed
    if found.refusal:
        return replace(reviewed, problem=InputError(found.refusal))
    if not found.prepared:
        return replace(reviewed, problem=Unanswered(found.questions))
    try:
        plan = make_plan(found.prepared, inputs.study)
    except InputError as problem:
        return replace(reviewed, problem=problem)
    seconds = plan.seconds(Workers().jobs)
    return replace(reviewed, plan=plan, seconds=seconds, is_long=seconds > LONG_RUN)


def carried_over(specs: Specs, before: str, after: str) -> tuple[Specs | None, Specs]:
    """The user's models for another kind of outcome, None being the usual ones, and those that must wait."""
    from foldwise.outcomes import OUTCOMES

    old, new = (OUTCOMES[kind].regression.key for kind in (before, after))
    specs = tuple(replace(spec, learner=new) if spec.learner == old else spec for spec in specs)
    usable = tuple(spec for spec in specs if spec.learner in OUTCOMES[after].learners)
    return usable or None, tuple(spec for spec in specs if spec not in usable)


def with_model(run: Run, model: str | None) -> Run:
    from foldwise.views.overview import overview

    assert run.results
    results = run.results.picking(model)
    return replace(run, results=results, overview=overview(results))


def compare(begun: Run, plan: Plan) -> Iterator[Run]:
    from foldwise.validation.running import run
    from foldwise.views.overview import overview
    from foldwise.workers import Workers

    for results in run(plan, Workers()):
        yield replace(begun, results=results, overview=overview(results))
