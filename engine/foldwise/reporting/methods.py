"""The Methods, written from what was run."""

from collections.abc import Iterator

import numpy as np

from foldwise.exhibits import Topic
from foldwise.intake import describe_filter
from foldwise.models.learner import INNER_FOLDS
from foldwise.project.runs import software_of
from foldwise.project.studies import data_of
from foldwise.reporting.contents import Contents
from foldwise.reporting.document import Block, Heading, Paragraph
from foldwise.reporting.learners import describe_model, in_sentence, joined, names
from foldwise.reporting.references import Citations
from foldwise.validation.plan import Plan
from foldwise.wording import counted, number_text, quoted

OUT_OF_BAG = (
    " Where a model memorises its training patients or overfits heavily, that correction is known to fail, "
    "and the out-of-bag estimate is reported in its place."
)
SCHEMES = {
    "cv": (
        "Measures of ranking were worked out within each fold and averaged; losses were pooled over all "
        "held-out predictions.",
        ("esl",),
    ),
    "loo": (
        "Measures of ranking, slopes, thresholds and curves came from a second pass in which the training "
        "sets were rebalanced, which removes the downward bias of pooling.",
        ("esl",),
    ),
    "split": (
        "The model with the lowest loss on the validation set was refitted to the training and validation "
        "sets, and it alone was scored on the test set.",
        ("esl",),
    ),
    "bootstrap": (
        f"Apparent performance was corrected for optimism by Harrell's method.{OUT_OF_BAG}",
        ("optimism",),
    ),
    "632": (f"The .632 estimate is reported.{OUT_OF_BAG}", ("632",)),
    "632plus": (f"The .632+ estimate is reported.{OUT_OF_BAG}", ("632plus",)),
    "groups": (
        "Measures of ranking were worked out within centres, larger centres counting more. Given four "
        "centres or more, each interval is the wider of that over patients and a jackknife over centres.",
        ("centres",),
    ),
}
EVENED = (
    "differences in level and scale between the models of the {0}s were removed, and the slope was "
    "corrected for small-sample bias."
)
SLOPES = {
    "cv": f"For the validated calibration slope, {EVENED.format('fold')}",
    "groups": "The validated calibration slope was fitted with one intercept for each centre.",
} | dict.fromkeys(
    ("bootstrap", "632", "632plus"), f"For an out-of-bag calibration slope, {EVENED.format('resample')}"
)
SPELT_OUT = {
    "AUC": "the area under the receiver operating characteristic curve (AUC)",
    "Observed : expected": "the ratio of observed to expected risk",
    "MSE": "mean squared error (MSE)",
    "MAE": "mean absolute error (MAE)",
}
# A word in a measure's label -> its source.
MEASURES = {"Brier": "brier", "slope": "calibration", "Harrell": "optimism"}


def section(title: str, *sentences: str) -> Iterator[Block]:
    yield Heading(title, 2)
    yield Paragraph(" ".join(filter(None, sentences)))


def for_author(text: str) -> Paragraph:
    return Paragraph(f"[For the author: {text}]", "author")


def methods(contents: Contents, cite: Citations) -> Iterator[Block]:
    results, plan = contents.results, contents.results.plan
    yield Heading("Methods")
    yield from section("Patients", *_patients(contents, cite))
    yield for_author(
        "the source of the data, the setting, the dates, who was eligible, and ethical approval."
    )
    yield from section("Outcome and predictors", *_outcome(plan, cite), *_predictors(plan))
    yield for_author(
        "how and when the outcome and each predictor were measured, their units, and any blinding."
    )
    if plan.cohort.predictors:
        yield from section(
            "Missing data" + " and sample size" * bool(plan.candidates), *_gaps(contents, cite)
        )
    yield from section("Models", *_models(plan))
    for model in plan.contenders:
        yield Paragraph(describe_model(results, model, cite), "bullet")
    if plan.candidates:
        yield from section("Validation", *_validation(plan, cite))
    yield from section("Measures of performance", *_measures(contents, cite))
    tried = "This was the only analysis run in this Foldwise study."
    if len(contents.runs) > 1:
        number = contents.runs.index(results) + 1
        tried = f"This is analysis {number} of {len(contents.runs)} that were run{contents.see('runs')}."
    yield from section(
        "Software",
        f"The analysis was done in {software_of(results)}{cite('sklearn')}.",
        f"The random seed was {plan.study.seed}." * bool(plan.candidates),
        tried,
        f"This report follows the TRIPOD+AI statement{cite('tripod')}.",
    )


def _patients(contents: Contents, cite: Citations) -> Iterator[str]:
    data = data_of(contents.results)
    cohort, choices = data.cohort, data.choices
    centres = f" from {counted(len(cohort.centre_names), 'centre')}" * (cohort.centre is not None)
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


def _outcome(plan: Plan, cite: Citations) -> Iterator[str]:
    target = plan.cohort.target
    yield f"The outcome ({plan.outcome.label.lower()}) was {target.label}."
    if target.horizon is not None:
        yield (
            f"Follow-up time was taken from the column “{target.time_column}”, with a horizon of "
            f"{number_text(target.horizon)}. Regression models used all follow-up; other models, and the "
            f"measures at the horizon, used inverse probability of censoring weights{cite('graf')}."
        )
        for competing in target.classes[2:]:
            yield (
                f"The outcome {target.column} = {competing} was a competing event: regression models were "
                "cause-specific, predicted risk was the cumulative incidence, and observed risk was the "
                f"Aalen–Johansen estimate{cite('aalen')}."
            )
    if target.prevalence is not None:
        yield (
            "Cases and controls were sampled separately, so risks and measures were adjusted to a true "
            f"prevalence of {100 * target.prevalence:g}%."
        )


def _predictors(plan: Plan) -> Iterator[str]:
    predictors = plan.cohort.predictors
    if not plan.candidates:
        return
    each = names([predictor.name for predictor in predictors])
    yield f"We considered {counted(len(predictors), 'predictor')}: {each}."
    if any(predictor.levels for predictor in predictors):
        yield "Categories were entered as indicators against a reference level."
    if not all(predictor.levels for predictor in predictors):
        yield "Numbers were kept continuous."


def _gaps(contents: Contents, cite: Citations) -> Iterator[str]:
    plan = contents.results.plan
    cohorts = [cohort for cohort in (plan.cohort, plan.external) if cohort is not None]
    if not any(np.isnan(cohort.x).any() for cohort in cohorts):
        yield "No predictor had missing values."
    else:
        iterative = any(model.spec and model.spec.imputation != "simple" for model in plan.candidates)
        yield (
            "A missing predictor was replaced by the median, or the commonest level, of the patients that "
            f"the model was being fitted to{', unless stated below' * iterative}. The outcome played no "
            "part in this, and no patient was left out for a missing predictor."
        )
    if size := contents.sample_size:
        whose = "an anticipated" if size.r2 == plan.study.anticipated_r2 else "a cautious"
        yield (
            f"By the criteria of Riley and colleagues{cite('riley')}, a regression with "
            f"{counted(size.parameters, 'parameter')} needs {size.needed:,} patients, taking {whose} "
            f"{size.r2_label} of {size.r2:.3f}; there were {size.patients:,}{contents.see('sample-size')}."
        )


def _models(plan: Plan) -> Iterator[str]:
    count = len(plan.contenders)
    baseline = ", beside a baseline without predictors" * bool(plan.candidates)
    yield f"We {'evaluated one model' if count == 1 else f'compared {count} models'}{baseline}."
    if plan.candidates and plan.cohort.target.classes:
        yield "No over-sampling or class weighting was used."


def _validation(plan: Plan, cite: Citations) -> Iterator[str]:
    detail, sources = SCHEMES.get(plan.scheme.key, ("", ()))
    if not plan.design.splits:
        yield "There was no internal validation."
    else:
        yield f"Performance in new patients was estimated by {plan.design.description}{cite(*sources)}."
        yield (
            "Every model was given the same splits. Imputation, scaling, and any selection, tuning or "
            f"recalibration were repeated from the start within each training set{cite('nested')}."
        )
        yield detail
    if len(plan.candidates) > 1 and plan.scheme.key != "split":
        yield (
            "Because the best of several scores is optimistic, the choice of model was validated too: "
            "“Best of these” picks, within each training set, the model with the lowest loss on patients "
            f"held out inside that set ({INNER_FOLDS}-fold or out of bag)."
        )
    yield "Each final model was then fitted to all development patients."
    if plan.external is not None:
        yield "The final models were applied unchanged to the external patients."


def _measures(contents: Contents, cite: Citations) -> Iterator[str]:
    plan = contents.results.plan
    overview = cite("framework")
    labels = [
        SPELT_OUT.get(measure.label, in_sentence(measure.label))
        + cite(*(key for word, key in MEASURES.items() if word in measure.label))
        for measure in plan.outcome.main
        if measure.ranks_only or not all(model.is_marker for model in plan.models)
    ]
    yield f"Performance{overview} was summarised by {joined(labels)}."
    if any("Till" in measure.meaning for measure in plan.outcome.main):
        yield f"The AUC is the mean over all pairs of classes{cite('hand')}."
    if places := contents.where("all-measures"):
        uno = any("Uno" in measure.label for measure in plan.outcome.measures)
        more = f", Uno's C{cite('uno')} among them," if uno else ""
        yield f"Further measures{more} are in {places}."
    if contents.where(*contents.on(Topic.DECISIONS)):
        yield f"Clinical usefulness was judged by net benefit{cite('decisions')}."
    yield from _intervals(plan)


def _intervals(plan: Plan) -> Iterator[str]:
    yield "The 95% confidence intervals come from each patient's influence on the measure (the delta method)."
    resampled = plan.scheme.key in SCHEMES.keys() - {"split"}
    if resampled:
        yield (
            "Repeated predictions for one patient were not counted as further patients. Because held-out "
            "patients also train the other models, the variance of a validated figure was multiplied by a "
            "factor that grows with the instability of the model's predictions. Intervals of slopes and "
            "squared errors were widened further where a few extreme patients weighed heavily."
        )
        if slope := SLOPES.get(plan.scheme.key):
            yield slope
        yield "These adjustments are Foldwise's own, set by simulation, and not a published method."
    if len(plan.contenders) > 1:
        doubled = ", with their variance at least doubled under resampling" * resampled
        yield (
            f"Differences between models were paired by patient{doubled}, and one was called clear only if "
            "its interval excluded zero after Bonferroni's correction for the number of pairs."
        )
