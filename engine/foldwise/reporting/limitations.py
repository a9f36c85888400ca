"""The limitations that the analysis itself shows."""

from collections.abc import Iterator

from foldwise.exhibits import Section
from foldwise.reporting.document import Block, Heading, Paragraph
from foldwise.reporting.paper import Paper, for_author
from foldwise.validation.estimators import APPARENT
from foldwise.validation.rivals import turned_round
from foldwise.validation.splits import SplitRole

TITLE = "Limitations"
MOST_NOTICES = 25
ENOUGH_TO_EVALUATE = 100  # patients with each outcome, by the usual rule of thumb


def limitations(paper: Paper) -> Iterator[Block]:
    warnings = [notice.text for notice in paper.results.notices if notice.level == "warning"]
    found = [*_of_design(paper), *shortcomings(paper)]
    found += [text for _, passage in paper.passages() for text in passage.limitations]
    yield Heading(TITLE, 2)
    yield from (Paragraph(text, "bullet") for text in dict.fromkeys([*found, *capped(warnings)]))
    yield for_author(
        "limitations that the data cannot show, such as selection of patients or errors of measurement."
    )


def _of_design(paper: Paper) -> Iterator[str]:
    results, plan = paper.results, paper.results.plan
    if results.headline == APPARENT.key:
        yield "There was no validation, so every figure here is too optimistic."
    if plan.candidates and plan.external is None:
        yield (
            f"There was no external validation{' of the updates' if paper.updated else ''}. Performance in "
            "another hospital or period may be worse, calibration above all."
        )
    if sum(split.role is SplitRole.TEST for split in plan.splits) == 1:
        yield "Validation rests on one split of the patients, so it is less precise than resampling would be."
    evaluated = plan.external if plan.candidates else plan.cohort
    if (
        evaluated
        and plan.outcome.predicts_risk
        and (few := plan.outcome.scarcest(evaluated)) < ENOUGH_TO_EVALUATE
    ):
        yield (
            f"Only {few} {'external ' if plan.candidates else ''}patients {plan.outcome.scarcest_phrase}, "
            f"fewer than the {ENOUGH_TO_EVALUATE} usually advised for a validation."
        )
    if len(paper.runs) > 1:
        yield (
            f"We ran {len(paper.runs)} analyses. Choosing among them by their results adds an optimism that "
            "none of the figures allows for."
        )
    if paper.model and len(plan.candidates) > 1 and paper.quoted is paper.model:
        yield "The figures for the model presented do not allow for its having been chosen from several."
    for rival in results.lineup[1:]:
        if results.falls_with_risk(rival, results.headline):
            yield (
                f"The scale of {paper.name(rival)} runs against the outcome, so its figures and differences "
                f"understate it. With its scale reversed, {plan.outcome.lead.the_name} was "
                f"{turned_round(results, rival, results.headline)}."
            )
    assumption = plan.outcome.assumption
    if assumption and plan.candidates and not paper.contents.of(assumption.key):
        yield f"The assumption of {assumption.title.lower()} was not tested."
    if not any(part.section is Section.GROUPS for part in paper.contents.parts):
        yield "Performance was not compared between groups of patients."


def shortcomings(paper: Paper) -> Iterator[str]:
    """Where the model presented is miscalibrated, or does no better than knowing nothing."""
    results, outcome = paper.results, paper.results.plan.outcome
    for column in paper.columns:
        for measure in outcome.measures:
            if measure not in (*outcome.main, outcome.skill, outcome.level):
                continue
            found = results.estimate(paper.quoted.key, column, measure)
            if found.value is None or found.lower is None or found.upper is None:
                continue
            figure = (
                f"{paper.setting(column)}, {measure.the_name} of {paper.subject} was {measure.text(found)}"
            )
            if measure is outcome.lead and results.falls_with_risk(paper.quoted, column):
                yield f"{figure}, which is below chance because its scale runs against the outcome."
            elif measure is outcome.lead and measure.chance is not None and found.lower <= measure.chance:
                yield f"{figure}, so that performance better than chance ({measure.chance:g}) was not shown."
            elif measure is outcome.skill and found.value < 0:
                yield (
                    f"{figure}: on average its predictions were worse than giving everyone the observed risk."
                )
            elif measure.better == "ideal" and not found.lower <= (measure.ideal or 0) <= found.upper:
                ends = [round(end, measure.digits_for(found)) for end in (found.lower, found.upper)]
                excludes = "before rounding excludes" if measure.ideal in ends else "excludes"
                ideal = f"the ideal of {measure.ideal:g}"
                yield f"{figure}, which {excludes} {ideal}, so it may need recalibration."


def capped(texts: list[str]) -> list[str]:
    rest = len(texts) - MOST_NOTICES
    return [*texts[:MOST_NOTICES], f"Foldwise shows {rest:,} more beside the results."] if rest > 0 else texts
