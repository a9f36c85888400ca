"""The bootstrap's estimates. All take the width of their interval from the out-of-bag predictions."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum

from foldwise.errors import Notice
from foldwise.measures.intervals import Assessment
from foldwise.measures.measure import Measure
from foldwise.measures.score import Undefined
from foldwise.stopping import checkpoint
from foldwise.validation.estimators import VALIDATED, Estimator, for_refitting, held_out
from foldwise.validation.evidence import Evidence

IN_A_RESAMPLE = 0.632  # the share of the patients that a resample holds

Correction = Callable[[float, Evidence, Measure], float]  # from the out-of-bag value to the corrected one


def optimism_corrected(out_of_bag: float, evidence: Evidence, measure: Measure) -> float:
    """Harrell, Lee and Mark (1996)."""
    pairs = evidence.resampled
    optimism = 0.0
    for resample, original in pairs:
        checkpoint()
        optimism += (measure.score(resample).value - measure.score(original).value) / len(pairs)
    return measure.score(evidence.apparent).value - optimism


def e632(out_of_bag: float, evidence: Evidence, measure: Measure) -> float:
    """Efron (1983)."""
    if measure.better == "ideal":
        raise Undefined("The .632 estimates are for measures of error and discrimination.")
    return (1 - IN_A_RESAMPLE) * measure.score(evidence.apparent).value + IN_A_RESAMPLE * out_of_bag


def no_information(evidence: Evidence, measure: Measure) -> float:
    """What the model would score if its predictions had nothing to do with the outcomes."""
    known = measure.chance if measure.within_folds else None
    return known or measure.score(evidence.apparent.unlinked).value


def e632_plus(out_of_bag: float, evidence: Evidence, measure: Measure) -> float:
    """Efron and Tibshirani (1997), with the sign turned for measures where higher is better."""
    blend, sign = e632(out_of_bag, evidence, measure), 1 if measure.better == "lower" else -1
    apparent = sign * measure.score(evidence.apparent).value
    worst = sign * no_information(evidence, measure)
    excess = min(sign * out_of_bag, worst) - apparent
    if excess <= 0:
        return blend
    rate = excess / (worst - apparent)
    missed = 1 - IN_A_RESAMPLE
    return blend + sign * excess * missed * IN_A_RESAMPLE * rate / (1 - missed * rate)


def _corrected(key: str, label: str, meaning: str, correction: Correction) -> Estimator:
    def correct(assessment: Assessment, evidence: Evidence, measure: Measure) -> Assessment:
        if evidence.model.score:
            return assessment
        if not measure.correctable:
            raise Undefined("This measure cannot be corrected for optimism.")
        return replace(assessment, value=correction(assessment.value, evidence, measure), note="")

    return Estimator(key, label, meaning, sample=held_out, widen=for_refitting, finish=correct)


OUT_OF_BAG = Estimator(
    "out_of_bag",
    "Out of bag",
    "The leave-one-out bootstrap: each patient is scored by the resamples that missed them. "
    "Slightly pessimistic, since a resample holds only 63% of the patients.",
    sample=held_out,
    widen=for_refitting,
)
OPTIMISM = _corrected(
    "optimism_corrected",
    "Optimism-corrected",
    "The apparent figure, less how much better each resample's model did on its resample than on everyone.",
    optimism_corrected,
)
E632 = _corrected("632", ".632", "0.368 of the apparent figure and 0.632 of the out-of-bag one.", e632)
E632_PLUS = _corrected(
    "632plus", ".632+", "As .632, with more weight out of bag as overfitting grows.", e632_plus
)
TEXTBOOK = (OPTIMISM, OUT_OF_BAG, E632, E632_PLUS)


class Distrust(StrEnum):
    """Why a model's headline figures are the out-of-bag ones."""

    MEMORISES = "it can memorise its training patients, which defeats the bootstrap's corrections"


def distrust(evidence: Evidence) -> Distrust | None:
    """By the kind of model alone. Switching estimators on seeing the result would select on its error."""
    return Distrust.MEMORISES if evidence.memorises else None


def notices(evidence: Evidence) -> list[Notice]:
    if not (why := distrust(evidence)):
        return []
    return [Notice("info", f"{evidence.model.label}: the validated figures are out of bag, because {why}.")]


def _headline(assessment: Assessment, evidence: Evidence, measure: Measure) -> Assessment:
    """Harrell's correction and .632 leave optimism in an AUC, but .632+ has no form for a slope."""
    if why := distrust(evidence):
        return replace(assessment, note=f"Out of bag, because {why}. {assessment.note}".strip())
    try:
        return (OPTIMISM if measure.better == "ideal" else E632_PLUS).finish(assessment, evidence, measure)
    except Undefined as reason:
        return replace(assessment, note=f"Out of bag. {reason} {assessment.note}".strip())


HEADLINE = Estimator(
    VALIDATED,
    "Validated",
    "The .632+ estimate, and Harrell's correction for calibration. Out of bag for a model that can memorise.",
    sample=held_out,
    widen=for_refitting,
    finish=_headline,
)
