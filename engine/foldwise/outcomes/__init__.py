"""The kinds of outcome. Nothing outside this package branches on the kind."""

from foldwise.outcomes import binary, continuous, count, multiclass, ordinal, survival
from foldwise.outcomes.outcome import Outcome

OUTCOMES: dict[str, Outcome] = {
    kind.OUTCOME.key: kind.OUTCOME for kind in (binary, continuous, count, multiclass, ordinal, survival)
}
