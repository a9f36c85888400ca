"""The title and the structured abstract."""

from collections.abc import Iterator

from foldwise.prose import joined
from foldwise.reporting.document import Block, Heading
from foldwise.reporting.limitations import shortcomings
from foldwise.reporting.paper import Paper, for_author, section
from foldwise.reporting.results import main_figures, observed, selection
from foldwise.validation.aspects import in_order_but_off
from foldwise.validation.estimators import APPARENT, EXTERNAL, VALIDATED
from foldwise.validation.rivals import turned_round
from foldwise.wording import counted


def _validation(paper: Paper) -> str:
    """Such as "internal and external"; empty if there was none."""
    kinds = {VALIDATED: "internal", EXTERNAL.key: "external"}
    return joined([kinds[column] for column in paper.columns if column in kinds])


def title(paper: Paper) -> str:
    plan = paper.results.plan
    if not plan.candidates:
        done = "Apparent performance" if paper.results.headline == APPARENT.key else "Evaluation"
        return f"{done} of {'models' if len(plan.contenders) > 1 else 'a model'} to predict {paper.outcome}"
    if paper.updated:
        return f"Validation and updating of an existing model to predict {paper.outcome}"
    kinds = _validation(paper)
    validated = " and validation" if len(paper.columns) > 1 else f" and {kinds} validation" if kinds else ""
    return f"Development{validated} of a model to predict {paper.outcome}"


def abstract(paper: Paper) -> Iterator[Block]:
    yield Heading("Abstract")
    yield Heading("Background", 2)
    yield for_author("the clinical problem, and who would use the model.")
    yield from section("Objective", [_objective(paper)])
    yield from section("Methods", [*_methods(paper)])
    yield from section("Results", [*_results(paper)])
    yield from section("Conclusions", [*_conclusions(paper)])


def _objective(paper: Paper) -> str:
    plan = paper.results.plan
    if not plan.candidates:
        return f"To evaluate {joined([*map(paper.name, plan.contenders)])} for predicting {paper.outcome}."
    if paper.updated:
        return f"To validate and update an existing model to predict {paper.outcome}."
    return f"To develop{' and validate' if _validation(paper) else ''} a model to predict {paper.outcome}."


def _methods(paper: Paper) -> Iterator[str]:
    plan = paper.results.plan
    patients = counted(plan.cohort.patients, "patient")
    if not plan.candidates:
        yield f"We compared predictions with the outcomes of {patients}, without refitting."
        return
    yield (
        f"We fitted {joined([*map(paper.name, plan.candidates)])} to {patients}, with "
        f"{counted(len(plan.candidate_predictors), 'candidate predictor')}."
    )
    if plan.design.splits:
        yield f"Internal validation was by {plan.description}."
    if plan.external is not None:
        yield f"External validation used {counted(plan.external.patients, 'other patient')}."


def _results(paper: Paper) -> Iterator[str]:
    plan = paper.results.plan
    yield f"Among the {observed(plan.cohort)}."
    yield selection(paper)
    yield from (f"{main_figures(paper, column)}." for column in paper.columns)
    latest = {part.source: passage.abstract for part, passage in paper.passages() if passage.abstract}
    yield from latest.values()


def _conclusions(paper: Paper) -> Iterator[str]:
    """They claim only what an interval supports."""
    results, lead, column = paper.results, paper.results.plan.outcome.lead, paper.columns[-1]
    lower = results.estimate(paper.quoted.key, column, lead).lower
    if column == APPARENT.key or lower is None or lead.chance is None:
        yield "How the model would perform in new patients is not known. It needs validation before any use."
        return
    if results.falls_with_risk(paper.quoted, column):
        yield (
            f"{paper.setting(column)}, {paper.subject} was inversely related to the outcome. With its scale "
            f"reversed, {lead.the_name} was {turned_round(results, paper.quoted, column)}."
        )
        return
    if lower <= lead.chance and in_order_but_off(results, paper.quoted, column):
        yield (
            f"{paper.setting(column)}, the predictions of {paper.subject} rose with the outcome, but were "
            "miscalibrated. It needs recalibration before use in such patients."
        )
        return
    yield from _as_published(paper, column)
    shown = "predicted the outcome" if lower > lead.chance else "was not shown to predict the outcome"
    yield f"{paper.setting(column)}, {paper.subject} {shown} better than chance."
    if lower > lead.chance and any(shortcomings(paper)):
        yield "The analysis also showed shortcomings in its predictions, which are set out under Limitations."
    elif any(passage.limitations for _, passage in paper.passages()):
        yield "This finding should be read with the limitations of the study."
    if results.plan.candidates and column == VALIDATED and lower > lead.chance:
        yield "It needs external validation before clinical use."


def _as_published(paper: Paper, column: str) -> Iterator[str]:
    results, level = paper.results, paper.results.plan.outcome.level
    if level is None:
        return
    for model in paper.updated:
        found, ideal = results.estimate(model.key, column, level), level.ideal or 0
        if found.lower is not None and found.upper is not None and not found.lower <= ideal <= found.upper:
            way = "high" if found.upper < ideal else "low"
            yield f"As published, the predictions of {paper.name(model)} were too {way} on the whole."
