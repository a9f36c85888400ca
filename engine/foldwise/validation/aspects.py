"""How good one model is, in three short answers."""

import numpy as np

from foldwise.measures.measure import Estimate, Measure
from foldwise.measures.picture import slope_fault
from foldwise.measures.score import Undefined
from foldwise.validation.entries import BASELINE, Entry
from foldwise.validation.estimators import APPARENT, EXTERNAL, VALIDATED
from foldwise.validation.record import Aspect, Tone
from foldwise.validation.results import Results

SLOPE, MEAN_ABSOLUTE_ERROR, RANGE_COVERAGE = "calibration_slope", "mae", "range_coverage"
TOLERABLE_SLOPES = (0.5, 2.0)  # an interval that reaches beyond them cannot vouch for the predictions
CENTRES_OFF_BY_CHANCE = 0.15
NOTICEABLE_TIES = 0.02  # of all pairs: half of them is one pair in the hundred that the verdict counts


def aspects(results: Results, model: Entry, beats_chance: bool) -> tuple[Aspect, ...]:
    if model.is_marker:
        return (_separation(results, model, beats_chance),)
    use = (
        _decisions(results, model, beats_chance) if results.plan.outcome.decisions else _error(results, model)
    )
    return _separation(results, model, beats_chance), _calibration(results, model, beats_chance), use


def _also_external(results: Results) -> bool:
    return EXTERNAL.key in results.columns and results.headline != EXTERNAL.key


def _external_figure(results: Results, model: Entry, measure: Measure) -> str:
    if not _also_external(results):
        return ""
    found = results.estimate(model.key, EXTERNAL.key, measure)
    return "" if found.value is None else f"In the external file: {measure.text(found)}."


def _where(results: Results, model: Entry) -> str:
    if results.headline == EXTERNAL.key:
        return "in the external file"
    if results.columns[results.headline].across_centres:
        return "on average in centres left out"
    return "in these patients" if model.score else "in new, similar patients"


def _tied_pairs(results: Results, model: Entry) -> float:
    """The share of all pairs of patients that it gives the same prediction, as a points score often does."""
    try:
        predicted = results.sample(model.key, results.headline if model.score else APPARENT.key).p
    except Undefined:
        return 0.0
    size = len(predicted)
    _, counts = np.unique(predicted.reshape(size, -1)[:, 0], return_counts=True)
    return float(counts @ (counts - 1.0)) / (size * (size - 1))


def _separation(results: Results, model: Entry, beats_chance: bool) -> Aspect:
    lead = results.plan.outcome.lead
    found = results.estimate(model.key, results.headline, lead)
    assert found.value is not None and lead.chance is not None
    figure = f"{lead.label} {lead.text(found)}"
    meaning = f"Guessing scores {lead.chance:g}."
    if beats_chance:
        gloss = lead.gloss.format(round(100 * found.value))
        meaning = f"{gloss[:1].upper()}{gloss[1:]}."
        if lead.ranks_only and _tied_pairs(results, model) >= NOTICEABLE_TIES:
            meaning += " A tie counts as half."
    return Aspect(
        key="separation",
        question="How well does it separate patients?",
        answer=figure,
        detail=meaning,
        external=_external_figure(results, model, lead),
        sentence=f"It gives {figure} {_where(results, model)}. {meaning}",
        tone="good" if beats_chance else "warning",
    )


def _calibration(results: Results, model: Entry, beats_chance: bool) -> Aspect:
    slope = results.plan.outcome.measure(SLOPE)
    faults, where = _worst_faults(results, model)
    measure = next(iter(faults), slope)  # the figure that shows the fault
    found, (low, high) = results.estimate(model.key, results.headline, measure), TOLERABLE_SLOPES
    precise = found.lower is not None and found.upper is not None and low < found.lower < found.upper < high
    tone: Tone
    if faults:
        fault = f"{' and '.join(faults.values())}{where}"
        answer, sentence, tone = fault.capitalize(), f"Its predictions are {fault}.", "warning"
    elif precise and beats_chance:
        answer, sentence, tone = "No clear fault", "Its predictions show no clear fault.", "good"
    else:
        scarce = (
            "centres"
            if found.lower is None and results.columns[results.headline].across_centres
            else "patients"
        )
        answer, tone = f"Too few {scarce} to tell", "neutral"
        sentence = f"There are too few {scarce} to tell whether its predictions are right."
    figure = f"{measure.label} {measure.text(found)}; {measure.ideal:g} is ideal."
    inside = _inside_range(results, model, results.headline)
    detail = f"{found.note if found.value is None else figure} {inside}".strip()
    external = _external_figure(results, model, measure)
    if inside and external:  # the detail ends on another measure, so this one is named
        external = external.replace(": ", f": {measure.name} ", 1)
        external = f"{external} {_inside_range(results, model, EXTERNAL.key)}".strip()
    return Aspect(
        key="calibration",
        question=f"Are its {'risks' if results.plan.outcome.predicts_risk else 'predictions'} right?",
        answer=answer,
        detail=detail,
        external=external,
        sentence=f"{sentence} {detail}",
        tone=tone,
    )


def _inside_range(results: Results, model: Entry, column: str) -> str:
    """For outcomes whose predictions come with a range."""
    coverage = next((each for each in results.plan.outcome.main if each.key == RANGE_COVERAGE), None)
    share = results.estimate(model.key, column, coverage).value if coverage else None
    return "" if coverage is None or share is None else f"{coverage.label}: {share:.0%} of patients."


def recalibration_needed(results: Results, model: Entry) -> str:
    """A caution, if its predictions are clearly off."""
    faults, where = _worst_faults(results, model)
    return (
        f"It needs recalibrating before use{' in patients like those' if where else ''}{where}."
        if faults
        else ""
    )


def in_order_but_off(results: Results, model: Entry, column: str) -> bool:
    """Whether predictions made elsewhere rise with the outcome, yet are miscalibrated.

    That spoils R² and the deviance explained, though not an AUC or C.
    """
    if results.plan.outcome.lead.ranks_only or not (model.score or column == EXTERNAL.key):
        return False
    lower = results.estimate(model.key, column, SLOPE).lower
    return lower is not None and lower > 0 and bool(_faults(results, model, column))


def _worst_faults(results: Results, model: Entry) -> tuple[dict[Measure, str], str]:
    """With where they show. The external file counts first, as the harder test."""
    if _also_external(results) and (outside := _faults(results, model, EXTERNAL.key)):
        return outside, " in the external file"
    return _faults(results, model, results.headline), ""


def _faults(results: Results, model: Entry, column: str) -> dict[Measure, str]:
    outcome, faults = results.plan.outcome, {}
    if outcome.level and (
        fault := _level_fault(results.estimate(model.key, column, outcome.level), outcome.level)
    ):
        faults[outcome.level] = fault
    if spread := slope_fault(results.estimate(model.key, column, SLOPE)):
        faults[outcome.measure(SLOPE)] = spread.value
    return faults


def _level_fault(found: Estimate, level: Measure) -> str:
    ideal = level.ideal or 0
    if found.lower is None or found.upper is None or found.lower <= ideal <= found.upper:
        return ""
    return "too low" if found.lower > ideal else "too high"


def centres_off(results: Results, model: Entry) -> str:
    """A caution, if more centres than chance explains have predictions that are too high or too low."""
    level, centre = results.plan.outcome.level, results.plan.cohort.centre
    if results.headline != VALIDATED or level is None or centre is None or model.is_marker:
        return ""
    faults = [
        _level_fault(results.estimate(model.key, results.pictured(VALIDATED), level, centre == each), level)
        for each in np.unique(centre)
    ]
    # One alone is often chance, and is told only to a user who asked how the model travels.
    by_chance = 0 if results.columns[VALIDATED].across_centres else 1
    if (off := sum(map(bool, faults))) <= max(by_chance, CENTRES_OFF_BY_CHANCE * len(faults)):
        return ""
    return f"In {off} of the {len(faults)} centres, its predictions are clearly too high or too low."


def _helpful_risks(results: Results, model: Entry, column: str) -> str:
    assert results.plan.outcome.decisions
    try:
        return results.plan.outcome.decisions.helpful(results.sample(model.key, results.pictured(column)))
    except Undefined:
        return ""


def _decisions(results: Results, model: Entry, beats_chance: bool) -> Aspect:
    risks = _helpful_risks(results, model, results.headline) if beats_chance else ""
    defaults = "treating everyone and treating no one"
    outside = ""
    if risks:
        answer = f"At risks {risks}"
        detail = f"At such a threshold it beats {defaults}, by the point estimates."
        sentence = f"By the point estimates, it beats {defaults} at thresholds {risks}."
        if _also_external(results):
            outside = f"In the external file: {_helpful_risks(results, model, EXTERNAL.key) or 'at none'}."
    else:
        answer = "Not shown to help"
        detail = sentence = f"It has not been shown to beat {defaults}."
    return Aspect(
        key="decisions",
        question="Where does it help decisions?",
        answer=answer,
        detail=detail,
        external=outside,
        sentence=sentence,
        tone="good" if risks else "neutral",
    )


def _error(results: Results, model: Entry) -> Aspect:
    """For outcomes with no threshold to act at."""
    errors = {measure.key: measure for measure in results.plan.outcome.main if measure.better == "lower"}
    measure = errors.get(MEAN_ABSOLUTE_ERROR) or next(iter(errors.values()))
    figure = f"{measure.label} {measure.text(results.estimate(model.key, results.headline, measure))}"
    detail = measure.meaning
    if any(each.key == BASELINE for each in results.plan.models):
        plain = results.estimate(BASELINE, results.headline, measure).value
        if plain is not None:
            detail = f"Lower is better. Without any predictors it would be {measure.number(plain)}."
    exposed = results.plan.outcome.has_exposure and results.plan.cohort.target.time_column
    when = " in each patient's own follow-up" if exposed else ""
    return Aspect(
        key="error",
        question="How large are its errors?",
        answer=figure,
        detail=f"That is{when}. {detail}" if exposed else detail,
        external=_external_figure(results, model, measure),
        sentence=f"Its errors come to {figure}{when}.",
    )
