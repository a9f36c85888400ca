"""Chooses and numbers a report's tables and figures. They come from the views, as those on screen do."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from foldwise.exhibits import Figure, Panel, Passage, Picker, Tabulation, Topic
from foldwise.intake import characteristics, outcome_figure
from foldwise.measures.measure import DASH, count_cell
from foldwise.reporting.cells import as_cell
from foldwise.reporting.document import NumberedFigure, NumberedTable
from foldwise.reporting.flow import flow_diagram
from foldwise.reporting.typesetting import in_parts
from foldwise.stopping import checkpoint
from foldwise.validation.entries import Entry
from foldwise.validation.estimators import EXTERNAL
from foldwise.validation.results import Results
from foldwise.views import offered
from foldwise.views.final.coefficients import COEFFICIENTS
from foldwise.views.final.equation import EQUATION
from foldwise.views.final.nomogram import NOMOGRAM
from foldwise.views.performance import PERFORMANCE
from foldwise.views.sample_size import Advice, advice_for
from foldwise.views.view import View
from foldwise.wording import listed
from foldwise.workers import Workers

# These rest on a threshold or on ratings that only the author can give.
PERSONAL = ("threshold", "challenge")
MOST_REASONS = 4


@dataclass(frozen=True, eq=False)
class Item:
    source: str  # the key of the view that it came from, or a name of its own
    model: str  # the one that it is about, if any
    block: NumberedTable | NumberedFigure


@dataclass(eq=False)
class Contents:
    results: Results
    model: Entry | None  # the featured one
    runs: Sequence[Results]
    views: dict[str, View]
    main: list[Item] = field(default_factory=list)
    supplement: list[Item] = field(default_factory=list)

    passages: dict[str, Passage] = field(default_factory=dict)  # by view
    _tables: list[Tabulation] = field(default_factory=list)  # two views may share one

    def where(self, *sources: str, model: str | None = None) -> str:
        """Such as "Table 2 and Figure S1"; empty if there is no such exhibit."""
        items = [item for item in (*self.main, *self.supplement) if item.source in sources]
        labels = [item.block.label.split() for item in items if model in (None, item.model)]
        numbers = {kind: [number for own, number in labels if own == kind] for kind in ("Table", "Figure")}
        places = (
            f"{kind}{'s' if len(own) > 1 else ''} {listed(own, most=12)}"
            for kind, own in numbers.items()
            if own
        )
        return " and ".join(places)

    def see(self, *sources: str, model: str | None = None) -> str:
        return f" ({places})" if (places := self.where(*sources, model=model)) else ""

    @property
    def sample_size(self) -> Advice | None:
        return advice_for(self.results.plan)

    def on(self, topic: Topic) -> list[str]:
        return [key for key, view in self.views.items() if view.topic is topic]

    def add(self, part: list[Item], source: str, exhibit: Figure | Tabulation, model: str = "") -> None:
        def number(kind: type) -> str:
            count = 1 + sum(isinstance(each.block, kind) for each in part)
            return f"S{count}" if part is self.supplement else str(count)

        if isinstance(exhibit, Figure):
            part.append(Item(source, model, NumberedFigure(f"Figure {number(NumberedFigure)}", exhibit)))
        elif exhibit.rows:
            for table in map(_with_reasons, in_parts(exhibit)):
                part.append(Item(source, model, NumberedTable(f"Table {number(NumberedTable)}", table)))

    def show(self, part: list[Item], view: View, model: Entry | None, column: str | None = None) -> None:
        """With its default settings, but for this model and these patients where the view allows."""
        checkpoint()
        controls = view.controls(self.results)
        settings = {control.key: control.default for control in controls}
        wanted = {"model": model and model.key, "column": column}
        for control in controls:
            if isinstance(control, Picker) and (value := wanted.get(control.key)) in control.options:
                settings[control.key] = str(value)
        panel: Panel = deque(view.panels(self.results, settings, Workers()), maxlen=1)[0]
        finding = panel.finding
        if panel.passage:
            self.passages[view.key] = panel.passage
        about = self.results.plan.model(str(settings["model"])).label if "model" in settings else ""
        for exhibit in panel.exhibits:
            if isinstance(exhibit, Tabulation):
                if exhibit in self._tables:
                    continue
                self._tables.append(exhibit)
            if about not in exhibit.title:
                exhibit = replace(exhibit, title=f"{exhibit.title}: {about}")
            if settings.get("column") == EXTERNAL.key:
                exhibit = replace(
                    exhibit, key=f"{exhibit.key}-external", title=f"{exhibit.title}, external data"
                )
            if isinstance(exhibit, Figure) and part is self.supplement and finding:
                exhibit, finding = replace(exhibit, caption=f"{exhibit.caption} {finding}"), ""
            self.add(part, view.key, exhibit, str(settings.get("model", "")))

    def accepts(self, view: View, model: Entry | None) -> bool:
        if view.key not in self.views or model is None:
            return False
        pickers = (control for control in view.controls(self.results) if isinstance(control, Picker))
        return any(picker.key == "model" and model.key in picker.options for picker in pickers)


def _with_reasons(table: Tabulation) -> Tabulation:
    """On screen, pointing at a dash says why it is there. On paper a note must."""
    cells = (as_cell(entry) for row in table.rows for entry in row)
    reasons = list(dict.fromkeys(cell.hint for cell in cells if cell.text == DASH and cell.hint))
    note = f"A dash marks a figure that is not defined. {' '.join(reasons[:MOST_REASONS])}"
    return replace(table, notes=(*table.notes, note)) if reasons else table


def gather(results: Results, model: Entry | None, runs: Sequence[Results]) -> Contents:
    views = {key: view for key, view in offered(results).items() if not view.refits and key not in PERSONAL}
    contents, data = Contents(results, model, runs, views), results.data
    main, supplement = contents.main, contents.supplement
    contents.add(main, "flow", flow_diagram(data))
    if data.cohort.predictors:
        contents.add(main, "characteristics", characteristics(data))
    if results.plan.outcome.over_time:
        contents.add(main, "outcome", replace(outcome_figure(data), caption="In all patients analysed."))
    contents.show(main, PERFORMANCE, None)
    pictures = results.plan.outcome.pictures
    leading = [p.key for p in pictures if p in pictures[:2] or (p.topic is Topic.DECISIONS and not p.single)]
    columns = dict.fromkeys(key for key in (results.headline, EXTERNAL.key) if key in results.columns)
    for column in columns:
        for key in filter(views.__contains__, leading):
            contents.show(main, views[key], model, column)
    for entry in sorted(
        (final.entry for final in results.finals.values()), key=lambda entry: entry is not model
    ):
        if contents.accepts(EQUATION, entry):
            if entry is model or results.final(entry.key).fitted.covariance is not None:
                contents.show(main if entry is model else supplement, COEFFICIENTS, entry)
            contents.show(supplement, EQUATION, entry)
    if contents.accepts(NOMOGRAM, model):
        contents.show(main, NOMOGRAM, model)
    done = {*leading, *(view.key for view in (PERFORMANCE, COEFFICIENTS, EQUATION, NOMOGRAM))}
    for key, view in views.items():
        if key not in done:
            contents.show(supplement, view, model)
    contents.add(supplement, "decisions", _decisions(results))
    if len(runs) > 1:
        contents.add(supplement, "runs", _runs(results, runs))
    return contents


def _decisions(results: Results) -> Tabulation:
    rows = tuple(
        (each.question.text, each.question.choices[each.choice] + (" (the default)" if each.assumed else ""))
        for each in results.data.answered
    )
    return Tabulation(
        "decisions", "Decisions about the data", ("Question raised by the checks", "Answer"), rows
    )


def _runs(reported: Results, runs: Sequence[Results]) -> Tabulation:
    rows = tuple(
        (
            f"{number}{' (reported)' if run is reported else '' if run.complete else ' (stopped)'}",
            run.plan.cohort.target.label,
            count_cell(run.plan.cohort.patients),
            count_cell(len(run.plan.cohort.predictors)),
            listed((model.label for model in run.plan.contenders), most=12),
            f"{run.plan.scheme.label}, seed {run.plan.study.seed}",
        )
        for number, run in enumerate(runs, 1)
    )
    return Tabulation(
        "runs",
        "Analyses run in this study",
        ("Run", "Outcome", "Patients", "Predictors", "Models", "Validation"),
        rows,
    )
