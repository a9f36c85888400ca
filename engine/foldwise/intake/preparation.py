"""Applies the choices to the tables, step by step, collecting questions and notices on the way."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Ints
from foldwise.choices import DataChoices
from foldwise.cohort import Cohort
from foldwise.data.cells import SWAPPED
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.data.interview import VISITS, Answered, Interview, WrongAnswer
from foldwise.data.redcap import from_redcap
from foldwise.data.table import Table
from foldwise.errors import InputError, Notice, Question, Unanswered
from foldwise.formulas.derivations import Formulas
from foldwise.intake.cautions import mention_missing, mention_predictors, mention_roles
from foldwise.intake.computing import compute, compute_further
from foldwise.intake.external import prepare_external, side_by_side
from foldwise.intake.gaps import handle_gaps
from foldwise.intake.leaks import leaking
from foldwise.intake.lineage import mention_tied_scores
from foldwise.intake.matching import developed_values
from foldwise.intake.outcome import amounts, define_target, outcome_cohort
from foldwise.intake.predictors import coded, predictor_column
from foldwise.intake.prepared import Prepared, Suggestion
from foldwise.intake.repeats import patient_column, record_column
from foldwise.intake.roles import ColumnRole, check_names, column_roles
from foldwise.intake.rows import Step, select_rows
from foldwise.intake.settling import Settler
from foldwise.names import folded, natural
from foldwise.outcomes import OUTCOMES
from foldwise.stopping import checkpoint
from foldwise.wording import listed

USUAL_HORIZONS = (1, 2, 3, 5, 10, 12, 24, 30, 36, 60, 90, 180, 365, 730, 1095, 1825, 3650)
HORIZON_QUANTILE = 0.6  # of follow-up: the horizon that is suggested leaves many patients beyond it
MOST_SUGGESTIONS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Review:
    """All that a window shows about the data, whether or not they can be analysed."""

    choices: DataChoices  # without answers that no longer fit a question
    table: Table  # with its corrections and computed columns
    columns: tuple[ColumnRole, ...]
    notices: tuple[Notice, ...]
    questions: tuple[Question, ...]
    answered: tuple[Answered, ...]
    prepared: Prepared | None
    refusal: str = ""  # empty, without a Prepared, if a question about the outcome comes first


def prepare(table: Table, choices: DataChoices, external: Table | None = None) -> Prepared:
    return _Preparation(table, choices, external).run()


def review(table: Table, choices: DataChoices, external: Table | None = None) -> Review:
    """Like `prepare`, but it never refuses, and it drops stale answers."""
    work, prepared, refusal = _Preparation(table, choices, external), None, ""
    try:
        prepared = work.run()
    except WrongAnswer as wrong:
        answers = {id: choice for id, choice in choices.answers.items() if id not in wrong.ids}
        return review(table, replace(choices, answers=answers), external)
    except InputError as error:
        refusal = "" if isinstance(error, Unanswered) else str(error)
    return Review(
        choices=choices,
        table=work.shown,
        columns=tuple(work.roles.values()),
        notices=work.notices(),
        questions=work.interview.questions,
        answered=work.interview.answers,
        prepared=prepared,
        refusal=refusal,
    )


class _Preparation:
    def __init__(self, table: Table, choices: DataChoices, external: Table | None) -> None:
        self.as_read, self.choices, self.external = table, choices, external
        self.table, self.shown, self.formulas = table, table, Formulas()
        self.interview = Interview(choices.answers)

    def _extend(self) -> None:
        """Corrects and computes. The columns get roles even if that fails, for the window lists them."""
        try:
            self.source = Settler(self.as_read, self.choices, self.interview)
            self.formulas, mistakes = compute(self.source, self.choices.computed)
            self.table, corrected = self.source.table, self.source.corrected
            # Cells are corrected where the file has them, so its visits are shown apart.
            added = self.table.columns[len(corrected.columns) :]
            self.shown = replace(corrected, columns=(*corrected.columns, *added)) if added else corrected
        finally:
            self.roles = {role.name: role for role in column_roles(self.table, self.choices)}
        named = map(self.table.find, self.choices.predictors or ())
        self.named = {column.name for column in named if column is not None}
        if mistakes:
            raise InputError(str(mistakes[0]))

    def run(self) -> Prepared:
        self._extend()
        if not self.choices.outcome.strip():
            raise InputError("No outcome is chosen. Choose the column that you want to predict.")
        check_names(self.table, self.choices)
        try:
            return self._run()
        except InputError as error:
            # The refusal may only follow from an answer that stands in for the user's.
            if self._outcome_unsettled() and not isinstance(error, WrongAnswer):
                raise Unanswered(self.interview.questions) from error
            raise

    def notices(self) -> tuple[Notice, ...]:
        external = self.external
        further = (
            [replace(n, text=f"{external.name}: {n.text}") for n in external.notices] if external else []
        )
        return (*self.table.notices, *further, *self.interview.notices)

    def _outcome_unsettled(self) -> bool:
        names = (self.choices.outcome, self.choices.time or self.choices.outcome)
        columns = set(map(folded, (*names, *self.formulas.behind(names).columns)))
        return any(
            folded(question.column or "") in columns or question.topic in VISITS
            for question in self.interview.questions
        )

    def _run(self) -> Prepared:
        table, source, interview = self.table, self.source, self.interview
        # From here on, columns go by the development file's own spelling.
        scores = tuple(dict.fromkeys(table.column(name).name for name in self.choices.scores))
        choices = replace(self.choices, scores=scores, outcome=table.column(self.choices.outcome).name)
        self._bar_later()
        selection = select_rows(source, choices)
        target = define_target(source, choices, selection.rows)
        patient = table.column(choices.patient) if choices.patient else self._patient(selection.rows)
        cohort = self._with_predictors(outcome_cohort(source, choices, target, selection.rows, patient, {}))
        external, external_flow = None, tuple[Step, ...]()
        if self.external is not None:
            developed = developed_values(cohort.predictors, cohort.x, self.formulas, amounts(cohort))
            further = Settler(self.external, choices, interview, further=True, developed=developed)
            compute_further(further, self.formulas, self._in_use(), may_exclude=True)
            external, external_flow = prepare_external(further, choices, table, cohort)
            kept = set(external.predictors)
            self._switch_off(
                (p.name for p in cohort.predictors if p not in kept), "The external file cannot supply it."
            )
            x = np.ascontiguousarray(cohort.x[:, [p in kept for p in cohort.predictors]])
            cohort = replace(cohort, predictors=external.predictors, x=x)
            external, external_flow = handle_gaps(external, external_flow, choices, further)
            mention_missing(external, interview, further.where)
        if not cohort.predictors and not scores:
            raise InputError(
                "No column is left to predict from. Switch on at least one predictor that varies."
            )
        unused = {name for name, role in self.roles.items() if role.role == "unused"}
        # Dates that a spreadsheet has spoilt are worth a question, even where they only wait to be used.
        spoilt = [r.name for r in self.roles.values() if SWAPPED in r.column.readings and not r.by_choice]
        for name in spoilt:
            source.settled(name)
        interview.excuse(unused, self.named, [*self.formulas.behind(self._in_use()).columns, *spoilt])
        if not self._outcome_unsettled():
            interview.refuse_unasked()
        everyone = cohort
        cohort, flow = handle_gaps(everyone, selection.flow(), choices, source)
        mention_roles(tuple(self.roles.values()), interview)
        mention_predictors(cohort, interview)
        mention_tied_scores(table, choices, interview)
        suggestions = self._suggestions(cohort)
        for name, role in self.roles.items():
            if role.role in ("outcome", "time", "score", "centre", "date"):
                self._show(source.settled(choices.outcome if role.role == "outcome" else name))
        return Prepared(
            table=self.as_read,
            formulas=self.formulas,
            choices=self.choices,
            cohort=cohort,
            external_table=self.external,
            external=external,
            columns=tuple(self.roles.values()),
            notices=self.notices(),
            questions=interview.questions,
            answered=interview.answers,
            flow=flow,
            with_incomplete=everyone if len(cohort) < len(everyone) else None,
            external_flow=external_flow,
            suggestions=suggestions,
            emptied=int(np.count_nonzero(~source.gathered.kept)) if source.gathered else 0,
        )

    def _bar_later(self) -> None:
        """What is recorded only after the visit at which the prediction is made can never be a predictor."""
        later = set(self.source.gathered.later) if self.source.gathered else set()
        later |= self.formulas.reading(later)
        reason = "It is recorded only after the visit at which you predict."
        for name in later:
            if self.roles[name].role in ("predictor", "unused"):
                self.roles[name] = replace(self.roles[name], role="unused", reason=reason, barred=True)
        if wanted := sorted(
            later & {*self.named, *(self.table.column(name).name for name in self.choices.scores)}
        ):
            raise InputError(f"{wanted[0]} cannot be used. {reason} Leave it out, or choose a later visit.")

    def _in_use(self) -> list[str]:
        used = [name for name, role in self.roles.items() if role.role != "unused"]
        return used + [rule.column for rule in self.choices.filters]

    def _patient(self, rows: Ints) -> Column | None:
        free = [
            r.column
            for r in self.roles.values()
            if r.role in ("predictor", "unused") and r.name not in self.named
        ]
        patient = (
            record_column(self.table)
            if self.source.gathered
            else patient_column(self.table.columns, rows, self.interview, free)
        )
        if patient is not None and patient.name in self.roles:
            self.roles[patient.name] = replace(self.roles[patient.name], role="patient", reason="")
        return patient

    def _with_predictors(self, cohort: Cohort) -> Cohort:
        names = sorted((name for name, role in self.roles.items() if role.role == "predictor"), key=natural)
        redcap, columns, codings = from_redcap(self.table), [], {}
        for name in names:
            checkpoint()
            named = self.choices.predictors is not None
            if (column := predictor_column(self.source, name, cohort, redcap, named=named)) is None:
                self._switch_off([name], "It is an identifier.")
                continue
            self._show(column)
            if coding := coded(column, cohort.rows):
                columns.append(column)
                codings[name] = coding
            else:
                self._switch_off([name], "It never varies in the rows analysed.")
                if (
                    not self.choices.filters
                    and np.isnan(column.values[cohort.rows]).all()
                    and column.distinct
                ):
                    self.interview.warn(
                        f"{column.title} is recorded only on rows without an outcome, and cannot be used. "
                        "Put each patient's predictors and outcome on one row."
                    )
        unused = [role.column for role in self.roles.values() if role.role in ("unused", "date")]
        leaks = (
            set()
            if self._outcome_unsettled()
            else leaking(
                columns, cohort, self.named, self.interview, unused, self.source.settled(cohort.target.column)
            )
        )
        leaks |= self.formulas.reading(leaks) & codings.keys()
        self._switch_off(leaks, "It is not known at the time of prediction.")
        kept = [coding for name, coding in codings.items() if name not in leaks]
        x = side_by_side([values for _, values in kept], len(cohort))
        return replace(cohort, predictors=tuple(predictor for predictor, _ in kept), x=x)

    def _show(self, column: Column) -> None:
        if (role := self.roles[column.name]).column is not column:
            self.roles[column.name] = replace(role, column=column, type=column.type)

    def _switch_off(self, names: Iterable[str], reason: str) -> None:
        for name in names:
            self.roles[name] = replace(self.roles[name], role="unused", reason=reason)

    def _suggestions(self, cohort: Cohort) -> tuple[Suggestion, ...]:
        """Time to event, where a status of two or more classes stands beside follow-up time."""
        outcome = OUTCOMES[cohort.target.kind]
        if outcome.over_time or not outcome.predicts_risk:
            return ()
        times = [
            c
            for c in self.table.columns
            if guess(c).follow_up and self.roles[c.name].role in ("predictor", "unused")
        ][:MOST_SUGGESTIONS]
        titles = [self.source.title(column.name) for column in times]
        text = (
            f"{listed(titles)} {'look' if times[1:] else 'looks'} like "
            "follow-up time. If patients were followed for different lengths of time, this analysis is "
            "biased: predict the time to the event instead."
        )
        if not times:
            return ()
        notice = Notice("info", text, None if times[1:] else times[0].name)
        self.interview.tell(notice.text, notice.column)
        suggestions = []
        for column in times:
            usual = float(np.nanquantile(column.values, HORIZON_QUANTILE))
            horizon = max((each for each in USUAL_HORIZONS if each <= usual), default=usual)
            predictors = self.choices.predictors and tuple(
                p for p in self.choices.predictors if folded(p) != folded(column.name)
            )
            choices = replace(
                self.choices,
                kind=None,
                time=column.name,
                horizon=float(horizon),
                prevalence=None,
                predictors=predictors,
            )
            suggestions.append(
                Suggestion(notice, f"Use {self.source.title(column.name)} as the time", choices)
            )
        return tuple(suggestions)
