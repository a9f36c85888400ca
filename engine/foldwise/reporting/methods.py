"""The Methods, written from what was run."""

from collections.abc import Iterator

from foldwise import references
from foldwise.exhibits import Topic
from foldwise.intake import describe_filter
from foldwise.prose import Cited, Methods, joined
from foldwise.reporting.citations import Citations
from foldwise.reporting.contents import Contents
from foldwise.reporting.document import Block, Heading, Paragraph
from foldwise.validation.methods import MOST_NAMES, describe
from foldwise.validation.plan import Plan
from foldwise.wording import counted, listed, quoted

REVISED = (
    "These are the methods that ran. Foldwise has changed since, and whatever it had to work out afresh for "
    "this report is marked so."
)
AFRESH = (
    "This study was saved without its Methods. Those below were worked out afresh, so they describe how this "
    "release of Foldwise does the same analysis."
)


def section(title: str, *sentences: str) -> Iterator[Block]:
    yield Heading(title, 2)
    yield Paragraph(" ".join(filter(None, sentences)))


def for_author(text: str) -> Paragraph:
    return Paragraph(f"[For the author: {text}]", "author")


def methods(contents: Contents, cite: Citations) -> Iterator[Block]:
    results, plan = contents.results, contents.results.plan
    recorded = results.record and results.record.methods
    ran = recorded or describe(plan, results.folds)
    yield Heading("Methods")
    if results.revised:
        yield Paragraph(REVISED if recorded else AFRESH, "note")
    yield from section("Patients", *_patients(contents))
    yield for_author(
        "the source of the data, the setting, the dates, who was eligible, and ethical approval."
    )
    yield from section("Outcome and predictors", *_outcome(plan, ran, cite), *_predictors(plan))
    yield for_author(
        "how and when the outcome and each predictor were measured, their units, and any blinding."
    )
    if plan.cohort.predictors:
        title = "Missing data and sample size" if plan.candidates else "Missing data"
        yield from section(title, *map(cite, ran.missing), *_sample_size(contents, cite))
    yield from section("Models", *_models(plan))
    yield from (Paragraph(" ".join(map(cite, model)), "bullet") for model in ran.models)
    if ran.validation:
        yield from section("Validation", *map(cite, ran.validation))
    yield from section("Measures of performance", *_measures(contents, ran, cite))
    tried = "This was the only analysis run in this Foldwise study."
    if len(contents.runs) > 1:
        number = contents.runs.index(results) + 1
        tried = f"This is analysis {number} of {len(contents.runs)} that were run{contents.see('runs')}."
    yield from section(
        "Software",
        cite(Cited(f"The analysis was done in {results.software}.", (references.PEDREGOSA_2011,))),
        f"The random seed was {plan.study.seed}." if plan.candidates else "",
        tried,
        cite(Cited("This report follows the TRIPOD+AI statement.", (references.TRIPOD_AI,))),
    )


def _patients(contents: Contents) -> Iterator[str]:
    data = contents.results.data
    cohort, choices = data.cohort, data.choices
    centres = f" from {counted(len(cohort.centre_names), 'centre')}" if cohort.centre is not None else ""
    purpose = "The models were developed on" if contents.results.plan.candidates else "The evaluation used"
    yield f"{purpose} {counted(cohort.patients, 'patient')}{centres}."
    if len(cohort) > cohort.patients:
        yield (
            f"They contributed {len(cohort):,} rows. The rows of one patient were kept together in every "
            "split and every confidence interval."
        )
    if data.external is not None:
        yield (
            f"A separate set of {counted(data.external.patients, 'patient')} served for external validation."
        )
    if choices.filters:
        yield f"To be included, a row had to meet {quoted(map(describe_filter, choices.filters))}."
    if places := contents.where("decisions"):
        yield f"Decisions taken while preparing the data are listed in {places}."


def _outcome(plan: Plan, ran: Methods, cite: Citations) -> Iterator[str]:
    target = plan.cohort.target
    yield f"The outcome ({plan.outcome.label.lower()}) was {target.label}."
    yield from map(cite, ran.outcome)
    if target.prevalence is not None:
        yield (
            "Cases and controls were sampled separately, so risks and measures were adjusted to a true "
            f"prevalence of {100 * target.prevalence:g}%."
        )


def _predictors(plan: Plan) -> Iterator[str]:
    predictors = plan.cohort.predictors
    if not plan.candidates:
        return
    each = listed((predictor.name for predictor in predictors), most=MOST_NAMES)
    yield f"We considered {counted(len(predictors), 'predictor')}: {each}."
    if any(predictor.levels for predictor in predictors):
        yield "Categories were entered as indicators against a reference level."
    if not all(predictor.levels for predictor in predictors):
        yield "Numbers were kept continuous."


def _sample_size(contents: Contents, cite: Citations) -> Iterator[str]:
    if size := contents.sample_size:
        whose = "an anticipated" if size.r2 == contents.results.plan.study.anticipated_r2 else "a cautious"
        yield cite(Cited("By the criteria of Riley and colleagues", (references.RILEY_2020,))) + (
            f", a regression with {counted(size.parameters, 'parameter')} needs {size.needed:,} patients, "
            f"taking {whose} {size.r2_label} of {size.r2:.3f}; there were "
            f"{size.patients:,}{contents.see('sample-size')}."
        )


def _models(plan: Plan) -> Iterator[str]:
    count = len(plan.contenders)
    baseline = ", beside a baseline without predictors" if plan.candidates else ""
    yield f"We {'evaluated one model' if count == 1 else f'compared {count} models'}{baseline}."
    if plan.candidates and plan.outcome.predicts_risk:
        yield "No over-sampling or class weighting was used."


def _measures(contents: Contents, ran: Methods, cite: Citations) -> Iterator[str]:
    performance = cite(Cited("Performance", (references.STEYERBERG_2010,)))
    yield f"{performance} was summarised by {joined(list(map(cite, ran.measures)))}."
    if places := contents.where("all-measures"):
        yield f"Further measures are in {places}."
    if contents.results.plan.outcome.decisions and contents.where(*contents.on(Topic.DECISIONS)):
        yield cite(Cited("Clinical usefulness was judged by net benefit.", (references.VICKERS_2006,)))
    yield from map(cite, ran.intervals)
