"""What a paper says about the time to an event."""

from foldwise import references
from foldwise.cohort import Target
from foldwise.outcomes.survival.censoring import horizon_of
from foldwise.prose import Cited
from foldwise.wording import number_text


def methods(target: Target) -> tuple[Cited, ...]:
    follow_up = Cited(
        f"Follow-up time was taken from the column “{target.time_column}”, with a horizon of "
        f"{number_text(horizon_of(target))}. Regression models used all follow-up; other models, and the "
        "measures at the horizon, used inverse probability of censoring weights.",
        (references.GRAF_1999,),
    )
    competing = (
        Cited(
            f"The outcome {target.column} = {name} was a competing event: regression models were "
            "cause-specific, predicted risk was the cumulative incidence, and observed risk was the "
            "Aalen–Johansen estimate.",
            (references.AALEN_1978,),
        )
        for name in target.classes[2:]
    )
    return follow_up, *competing
