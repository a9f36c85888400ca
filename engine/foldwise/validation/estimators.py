"""How folds become a figure. Each estimator is a column of the results."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from foldwise.measures.intervals import Assessment
from foldwise.measures.measure import Measure
from foldwise.measures.sample import Sample
from foldwise.measures.score import Undefined
from foldwise.validation.designs import enough_centres
from foldwise.validation.entries import BASELINE
from foldwise.validation.evidence import Evidence
from foldwise.validation.splits import SplitRole

VALIDATED = "validated"
MOST_JACKKNIFE_GROUPS = 40

Adjustment = Callable[[Assessment, Evidence, Measure], Assessment]


def as_it_is(assessment: Assessment, evidence: Evidence, measure: Measure) -> Assessment:
    return assessment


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
    effective = assessment.effective_df() if measure.widening.long_tailed else math.inf
    return replace(
        assessment,
        inflation=measure.widening.factor(times * evidence.instability, evidence.tails, averages),
        df=max(1, min(evidence.scarcest - 1, effective)),
    )


def for_final_fit(assessment: Assessment, evidence: Evidence, measure: Measure) -> Assessment:
    """After a single split the final model also learns from the test set, which moves its calibration.

    It follows the test set's chance error, so its true calibration errs the other way.
    """
    if evidence.model.score or measure.better != "ideal":
        return assessment
    tested = len(evidence.held_out()) / len(evidence.cohort)
    moved = (1 + tested) ** 2 + tested**3 / (1 - tested)
    return replace(assessment, inflation=moved * measure.widening.factor(0, evidence.tails, averages=False))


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
    return replace(assessment, without_centre=np.array(values))


@dataclass(frozen=True, eq=False)
class Estimator:
    key: str
    label: str
    meaning: str
    sample: Callable[[Evidence, Measure], Sample]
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
        plain = Assessment.of(measure.score(scored), scored, int(evidence.cohort.patient.max()) + 1)
        widened = self.widen(plain, evidence, measure)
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


def _test_set(evidence: Evidence, measure: Measure) -> Sample:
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
    sample=_test_set,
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
    sample=held_out,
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
