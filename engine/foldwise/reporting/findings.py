"""The Results and the limitations, written from what was found."""

from collections.abc import Iterator

import numpy as np

from foldwise.exhibits import Topic
from foldwise.intake import Step
from foldwise.prose import in_sentence, joined
from foldwise.reporting.contents import Contents
from foldwise.reporting.document import Block, Heading, NumberedFigure, Paragraph
from foldwise.reporting.methods import for_author, section
from foldwise.validation.entries import BEST, Entry
from foldwise.validation.estimators import APPARENT, EXTERNAL, VALIDATED
from foldwise.validation.methods import MOST_NAMES
from foldwise.validation.results import Results
from foldwise.validation.splits import SplitRole
from foldwise.validation.verdict import verdict
from foldwise.views.final.equation import equation_table
from foldwise.wording import counted, listed, percent

MOST_NOTICES = 25
MOST_TERMS = 15


def findings(contents: Contents) -> Iterator[Block]:
    results = contents.results
    yield Heading("Results")
    yield from section("Patients", *_patients(contents))
    yield from section("Performance", *_performance(contents))
    if contents.model:
        yield Paragraph(" ".join(_in_detail(results, contents.model)))
    pictures = {picture.key for picture in results.plan.outcome.pictures}
    titles: dict[str, str] = {}
    for item in contents.main:
        if item.source in pictures and isinstance(item.block, NumberedFigure):
            titles.setdefault(item.source, in_sentence(item.block.figure.title))
    if titles:
        plots = joined([title + contents.see(key) for key, title in titles.items()])
        yield Paragraph(f"Performance is also plotted: {plots}.")
    if contents.model:
        yield from section("The final model", *_final(contents, contents.model))
        yield from _formulas(results, contents.model)


def _formulas(results: Results, model: Entry) -> Iterator[Block]:
    """An equation that is short enough to stand in the text."""
    equation = results.final(model.key).fitted.equation
    if equation and len(equation.terms) <= MOST_TERMS and len(equation.outputs) == 1:
        notes = equation_table(model, equation, results.plan.cohort.target.label).notes
        yield from (Paragraph(note, "formula") for note in notes)


def _counts(steps: tuple[Step, ...], name: str) -> str:
    removed = [f"{step.removed:,} {step.label.removeprefix('Left out: rows ')}" for step in steps[1:-1]]
    if steps[0].rows == steps[-1].rows:
        return f"All {counted(steps[0].rows, 'row')} of the {name} were analysed"
    left_out = "; ".join(removed)
    return (
        f"Of {counted(steps[0].rows, 'row')} in the {name}, {steps[-1].rows:,} were analysed (left out: "
        f"{left_out})"
    )


def _patients(contents: Contents) -> Iterator[str]:
    data, reader = contents.results.data, contents.results.plan.outcome.reader
    name = "data" if data.external is None else "development data"
    yield f"{_counts(data.flow, name)}{contents.see('flow')}."
    yield f"The outcome was {data.sentence}{contents.see('outcome')}."
    if data.external is not None:
        outcome = reader.sentence(data.external.target, data.external.y)
        yield f"{_counts(data.external_flow, 'external data')}; there the outcome was {outcome}."
    if (gaps := np.isnan(data.cohort.x)).any():
        rows, worst = int(gaps.any(axis=1).sum()), int(gaps.sum(axis=0).argmax())
        yield (
            f"At least one predictor was missing in {counted(rows, 'row')} ({percent(rows, len(gaps))}) of "
            f"the {name}, most often {data.cohort.predictors[worst].name} "
            f"({percent(gaps[:, worst].sum(), len(gaps))})."
        )
    if places := contents.where("characteristics"):
        yield f"The patients are described in {places}."


def _figure(results: Results, model: str, column: str, at: int = 0) -> str:
    """Empty where there is no value."""
    measure = results.plan.outcome.main[at]
    found = results.estimate(model, column, measure)
    return "" if found.value is None else measure.text(found)


def _performance(contents: Contents) -> Iterator[str]:
    results, plan = contents.results, contents.results.plan
    lead = plan.outcome.lead.name
    yield f"Each model's performance, with 95% confidence intervals, is in {contents.where('performance')}."
    settings = {
        APPARENT.key: "In the patients that the models were fitted to, which is too optimistic,",
        VALIDATED: "On validation," if plan.candidates else "In these patients,",
        EXTERNAL.key: "In the external data,",
    }
    for column in dict.fromkeys(key for key in (results.headline, EXTERNAL.key) if key in results.columns):
        each = [
            f"{text} for {_name(m)}" for m in plan.contenders if (text := _figure(results, m.key, column))
        ]
        if each:
            yield f"{settings[column]} {lead} was {joined(each)}."
        if column == results.headline:
            yield verdict(results).headline.removesuffix(".") + contents.see("differences") + "."
        if len(plan.candidates) > 1 and column == VALIDATED and (text := _figure(results, BEST, column)):
            yield f"Allowing for the choice among them, the best model's expected {lead} was {text}."


def _name(model: Entry) -> str:
    return model.learner.name if model.learner and model.label == model.learner.label else model.label


def _in_detail(results: Results, model: Entry) -> Iterator[str]:
    main = results.plan.outcome.main
    yield f"For {_name(model)}, apparent {main[0].name}, which is too optimistic, was"
    yield f"{_figure(results, model.key, APPARENT.key) or 'not defined'}."
    for column, opening in ((VALIDATED, "On validation"), (EXTERNAL.key, "In the external data")):
        if column in results.columns:
            texts = (
                (measure, _figure(results, model.key, column, at)) for at, measure in enumerate(main) if at
            )
            if parts := [f"{measure.name} {text}" for measure, text in texts if text]:
                yield f"{opening} it had {joined(parts)}."


def _final(contents: Contents, model: Entry) -> Iterator[str]:
    results, fitted = contents.results, contents.results.final(model.key).fitted
    yield f"The final model presented here is {_name(model)}. {verdict(results).why}".strip()
    if fitted.tuning:
        yield f"Tuning on all patients set “{in_sentence(fitted.tuning.label)}” to {fitted.tuning.value:.4g}."
    if len(fitted.kept) < len(fitted.recipe.predictors):
        kept = f": {listed(fitted.kept, most=MOST_NAMES)}" if fitted.kept else ""
        yield f"It kept {len(fitted.kept):,} of {counted(len(fitted.recipe.predictors), 'predictor')}{kept}."
    if fitted.equation is None:
        yield "It has no equation that can be worked by hand; it can be shared as a Foldwise model file."
    else:
        yield f"Its coefficients are given in {contents.where('coefficients', model=model.key)}."
        yield (
            "The full equation, with what stands in for a missing value, is in "
            f"{contents.where('equation', model=model.key)}."
        )
    if places := contents.where("nomogram"):
        yield f"{places} is its nomogram."
    for key, passage in contents.passages.items():
        if places := contents.see(key, model=model.key):
            first, *rest = passage.results
            yield from (f"{first.removesuffix('.')}{places}.", *rest)


def limitations(contents: Contents) -> Iterator[Block]:
    results, plan = contents.results, contents.results.plan
    fitted, gaps = bool(plan.candidates), np.isnan(plan.cohort.x).any()
    found = {
        "The models were not validated, so every figure here is too optimistic.": results.headline
        == APPARENT.key,
        "There was no external validation. Performance in another hospital or period may be worse, "
        "calibration above all.": fitted and plan.external is None,
        "Validation rests on one split of the patients, so it is less precise than resampling would be.": (
            sum(split.role is SplitRole.TEST for split in plan.splits) == 1
        ),
        f"We ran {len(contents.runs)} analyses. Choosing among them by their results adds an optimism that "
        "none of the figures allows for.": len(contents.runs) > 1,
        "Missing predictors were filled in once, not by multiple imputation. The performance figures include "
        "that step, but intervals for coefficients ignore its uncertainty.": fitted and gaps,
        "Performance was not compared between groups of patients.": not contents.where(
            *contents.on(Topic.FAIRNESS)
        ),
    }
    texts = [text for text, applies in found.items() if applies]
    if (size := contents.sample_size) and not size.enough:
        texts.append(
            f"With {size.patients:,} patients, the sample is smaller than the {size.needed:,} that Riley's "
            "criteria ask for, so the models may be overfitted and their predictions unstable."
        )
    if contents.model and results.headline != APPARENT.key:
        texts += _miscalibration(results, contents.model)
    texts += capped([notice.text for notice in results.notices if notice.level == "warning"])
    yield Heading("Limitations found by the checks")
    yield from (Paragraph(text, "bullet") for text in texts or ["The checks found none."])
    yield for_author(
        "limitations that the data cannot show, such as selection of patients or errors of measurement."
    )


def _miscalibration(results: Results, model: Entry) -> Iterator[str]:
    column = EXTERNAL.key if EXTERNAL.key in results.columns else VALIDATED
    where = "In the external data" if column == EXTERNAL.key else "On validation"
    for measure in results.plan.outcome.main:
        found, ideal = results.estimate(model.key, column, measure), measure.ideal
        if measure.better != "ideal" or ideal is None or found.lower is None or found.upper is None:
            continue
        if not found.lower <= ideal <= found.upper:
            yield (
                f"{where}, the {measure.name} of {_name(model)} was {measure.text(found)}, "
                f"which excludes the ideal of {ideal:g}. It may need recalibration before use."
            )


def capped(texts: list[str]) -> list[str]:
    rest = len(texts) - MOST_NOTICES
    return [*texts[:MOST_NOTICES], f"Foldwise shows {rest:,} more beside the results."] if rest > 0 else texts
