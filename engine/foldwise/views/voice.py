"""How a paper's sentences name a model and the patients that it was tried on."""

from foldwise.cohort import Target
from foldwise.outcomes import OUTCOMES
from foldwise.validation.entries import BEST, Entry
from foldwise.validation.estimators import APPARENT, EXTERNAL, VALIDATED
from foldwise.validation.results import Results


def name_of(results: Results, model: Entry) -> str:
    """As it stands in a sentence. A name that the user gave keeps its capitals."""
    if model.key == BEST and results.chosen:
        model = results.chosen
    if model.learner and model.label == model.learner.label:
        return model.learner.name
    return f"“{model.label}”"


def setting_of(results: Results, column: str) -> str:
    """Opens a sentence on a column's figures."""
    if column == EXTERNAL.key:
        return "In the external data"
    if column == APPARENT.key:
        return "Without validation (apparent performance, which is optimistic)"
    return "On internal validation" if results.plan.candidates else "In these patients"


def columns_to_quote(results: Results) -> list[str]:
    """The last is the hardest test."""
    return [key for key in (VALIDATED, EXTERNAL.key) if key in results.columns] or [APPARENT.key]


def outcome_words(target: Target) -> str:
    """To stand within quotation marks: "died within 5 years", and never "died = 1 by year 5"."""
    outcome = OUTCOMES[target.kind]
    return outcome.phrase(target).replace("“", "").replace("”", "") if outcome.has_event else target.label
