"""How folds become a figure. Each estimator is a column of the results."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Floats
from foldwise.measures.intervals import Assessment
from foldwise.measures.measure import Measure
from foldwise.measures.sample import Sample
from foldwise.measures.score import Undefined
from foldwise.validation.designs import effective_centres, enough_centres
from foldwise.validation.entries import BASELINE
from foldwise.validation.evidence import Evidence
from foldwise.validation.splits import SplitRole

VALIDATED = "validated"
MOST_JACKKNIFE_GROUPS = 40
FEW_ROWS = 5_000  # an Assessment has a number for each patient, so with more only the latest is kept

Adjustment = Callable[[Assessment, Evidence, Measure], Assessment]
Sampler = Callable[[Evidence, Measure], Sample]


def as_it_is(assessment: Assessment, evidence: Evidence, measure: Measure) -> Assessment:
    return assessment


def _df(assessment: Assessment, scarcest: int, measure: Measure) -> float:
    widening = measure.widening
    effective = max(assessment.effective_df(), widening.fewest_df) if widening.long_tailed else math.inf
    return max(1, min(scarcest - 1, effective))


def assessed(sample: Sample, evidence: Evidence, measure: Measure) -> Assessment:
    if (found := evidence.assessments.get(sample, {}).get(measure)) is None:
        found = Assessment.of(measure.score(sample), sample, int(evidence.cohort.patient.max()) + 1)
        if len(evidence.cohort) > FEW_ROWS:
            evidence.assessments.clear()
        evidence.assessments.setdefault(sample, {})[measure] = found
    return found


def for_refitting(
    assessment: Assessment, evidence: Evidence, measure: Measure, times: float = 1
) -> Assessment:
    """Each patient is both scored and part of the others' training sets.

    The part of the predictions that changes with the training set so counts again: docs/methods.md.
    The instability counts so many `times`.
    """
    if evidence.model.score:
        return assessment
    averages = evidence.model.learner is not None and evidence.model.learner.averages
    tails = evidence.slope_tails if measure.is_slope else evidence.tails
    return replace(
        assessment,
        inflation=measure.widening.factor(times * evidence.instability, tails, averages),
        df=_df(assessment, evidence.scarcest, measure),
        refitted=True,
    )


def for_one_patient(assessment: Assessment, evidence: Evidence, measure: Measure) -> Assessment:
    """One extreme patient can pin a slope down, and its standard error is then small as well.

    The final model has learnt from that patient, so its slope may be nearer to that of all the others. The
    patient counts as deciding if leaving them out moves the slope by a standard error (Cook's rule).
    """
    if not measure.is_slope or evidence.model.score or assessment.influence is None:
        return assessment
    sample = evidence.validated(evidence, measure)
    others = sample.take(sample.patient != np.abs(assessment.influence).argmax())
    try:
        without = assessed(replace(others, equal_folds=sample.equal_folds), evidence, measure)
    except Undefined:
        return assessment
    if abs(without.value - assessment.value) <= np.linalg.norm(assessment.influence):
        return assessment
    note = f"One patient weighs heavily: without them it is {measure.number(without.value)}."
    return replace(
        assessment,
        without_patient=for_refitting(without, evidence, measure),
        note=f"{assessment.note} {note}".strip(),
    )


def for_final_fit(assessment: Assessment, evidence: Evidence, measure: Measure) -> Assessment:
    """After a single split the final model also learns from the test set, which moves its calibration.

    It follows the test set's chance error, so its true calibration errs the other way. And a test set is
    often small, so an AUC or C takes the skewed interval that it has under cross-validation.
    """
    calibration = measure.better == "ideal"
    if evidence.model.score or not (calibration or measure.compares_pairs):
        return assessment
    scarcest = evidence.outcome.scarcest(evidence.cohort.take(evidence.held_out().rows))
    assessment = replace(assessment, df=_df(assessment, scarcest, measure))
    tested = len(evidence.held_out()) / len(evidence.cohort)
    if not calibration:
        return (
            assessment if varies(evidence.held_out().p) else _unranked(assessment, evidence, measure, tested)
        )
    moved = (1 + tested) ** 2 + tested**3 / (1 - tested)
    return replace(assessment, inflation=moved * measure.widening.factor(0, evidence.tails, averages=False))


def _unranked(assessment: Assessment, evidence: Evidence, measure: Measure, tested: float) -> Assessment:
    """A model without predictors scores exactly a half, but the final model may have found some.

    So the variance is that which the final model would have in a test set of this size.
    """
    final = assessed(evidence.apparent, evidence, measure).influence
    return assessment if final is None else replace(assessment, influence=final / math.sqrt(tested))


def varies(predicted: Floats) -> bool:
    return bool((predicted != predicted[:1]).any())


def robustly(sample_of: Sampler) -> Sampler:
    """Wald's variance is too small for the calibration of a model that is wrong for extreme patients."""
    return lambda evidence, measure: replace(sample_of(evidence, measure), robust=not evidence.model.score)


def for_centres(assessment: Assessment, evidence: Evidence, measure: Measure) -> Assessment:
    """The interval also covers the differences between centres."""
    sample = _by_centre(evidence, measure)
    group = np.unique(sample.fold, return_inverse=True)[1] % MOST_JACKKNIFE_GROUPS
    if assessment.influence is None:
        return assessment
    values = []
    if enough_centres(sample.fold):
        with suppress(Undefined):  # it rests on a single centre
            values = [measure.score(sample.take(group != each)).value for each in range(group.max() + 1)]
    return replace(assessment, without_centre=np.array(values), centres=effective_centres(group))


@dataclass(frozen=True, eq=False)
class Estimator:
    key: str
    label: str
    meaning: str
    sample: Sampler
    widen: Adjustment = as_it_is
    finish: Adjustment = as_it_is  # for the whole sample only, such as the bootstrap's corrections
    whole: Callable[[Evidence, Measure], Assessment] | None = None  # where that is not scored as one set
    same_mix: bool = True  # the test patients were dealt at random from among the training ones
    across_centres: bool = False  # each centre is predicted from the others

    def assess(self, evidence: Evidence, measure: Measure, part: Sample | None = None) -> Assessment:
        """A `part` of the sample, such as a subgroup, is left uncorrected and stands for its own centres."""
        if self.whole and part is None:
            return self.whole(evidence, measure)
        scored = self.sample(evidence, measure) if part is None else part
        widened = self.widen(assessed(scored, evidence, measure), evidence, measure)
        return self.finish(widened, evidence, measure) if part is None else widened


def held_out(evidence: Evidence, measure: Measure) -> Sample:
    return evidence.held_out()


def needs_rebalancing(measure: Measure) -> bool:
    """Only means over patients are safe from who was left out. The rest needs the second pass."""
    return measure.within_folds or measure.ranks_only or measure.needs_spread


def _left_out(evidence: Evidence, measure: Measure) -> Sample:
    if not needs_rebalancing(measure):
        return evidence.held_out().pooled()
    # All that differs between the baseline's folds is who was left out.
    return (
        evidence.apparent
        if evidence.model.key == BASELINE
        else evidence.held_out(SplitRole.BALANCED).pooled()
    )


def on_test_set(evidence: Evidence, measure: Measure) -> Sample:
    if not evidence.meets_test_set:
        raise Undefined("Only the model that did best on the validation set is scored on the test set.")
    return evidence.held_out()


def _by_centre(evidence: Evidence, measure: Measure) -> Sample:
    sample = evidence.held_out()
    assert sample.centre is not None
    return replace(sample, fold=sample.centre, equal_folds=False)


APPARENT = Estimator(
    "apparent",
    "Apparent",
    "On the patients that the model was fitted to. Too optimistic: never report it alone.",
    sample=lambda evidence, measure: evidence.apparent,
)
EXTERNAL = Estimator(
    "external",
    "External",
    "The final model, on the patients of the external file.",
    sample=lambda evidence, measure: evidence.external,
)
CROSS_VALIDATED = Estimator(
    VALIDATED,
    "Validated",
    "On patients who were held out from fitting and tuning: what to expect in new, similar patients.",
    sample=held_out,
    widen=for_refitting,
    finish=for_one_patient,
)
LEFT_OUT = replace(CROSS_VALIDATED, sample=_left_out)
POOLED = Estimator(
    "pooled",
    "Pooled",
    "All held-out predictions scored as one set, as most textbooks do. That biases slopes and any AUC or C.",
    sample=lambda evidence, measure: evidence.held_out().pooled(),
    widen=for_refitting,
)
TEST_SET = Estimator(
    VALIDATED,
    "Test set",
    "On the test set, after the chosen model was refitted to the training and validation sets.",
    sample=robustly(on_test_set),
    widen=for_final_fit,
)
SELECTION_SET = Estimator(
    "selection",
    "Validation set",
    "On the patients by whom the model was chosen, so optimistic for the winner.",
    sample=lambda evidence, measure: evidence.held_out(SplitRole.SELECTION),
)
ACROSS_CENTRES = Estimator(
    VALIDATED,
    "Validated",
    "In centres that were left out from fitting: what to expect, on average, in a new centre.",
    sample=_by_centre,
    widen=for_refitting,
    finish=for_centres,
    same_mix=False,
    across_centres=True,
)
LATER_PATIENTS = Estimator(
    VALIDATED,
    "Later patients",
    "Fitted to earlier patients, scored on later ones.",
    sample=robustly(held_out),
    widen=for_final_fit,
    same_mix=False,
)
AS_GIVEN = Estimator(
    VALIDATED,
    "These patients",
    "The score as given. It is a fair test if it was not made from them.",
    sample=held_out,
    same_mix=False,
)
SEEN_BEFORE = replace(
    APPARENT,
    meaning="On patients that the model was developed or recalibrated on. Too optimistic to report.",
    sample=held_out,
)
