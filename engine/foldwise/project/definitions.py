"""Learners and schemes hold code, so a file only names them."""

from foldwise.models.learner import Learner
from foldwise.outcomes import OUTCOMES
from foldwise.project.codec import ByName
from foldwise.validation.schemes import SCHEMES, SCORES_ONLY, SCORES_SEEN, Scheme
from foldwise.validation.standard import STANDARD_SCHEMES

LEARNERS = {
    f"{kind}/{key}": learner
    for kind, outcome in OUTCOMES.items()
    for key, learner in outcome.learners.items()
}
SCHEMES_BY_KEY = {**SCHEMES, SCORES_ONLY.key: SCORES_ONLY, SCORES_SEEN.key: SCORES_SEEN}
SCHEMES_BY_KEY |= {f"{key}-standard": scheme for key, scheme in STANDARD_SCHEMES.items()}
SCHEME_KEYS = {scheme: key for key, scheme in SCHEMES_BY_KEY.items()}


def _name_of(learner: Learner) -> str:
    return next(
        name for name, own in LEARNERS.items() if own.key == learner.key and own.family == learner.family
    )


NAMED: dict[type, ByName] = {
    Learner: ByName(name=_name_of, find=LEARNERS.__getitem__),
    Scheme: ByName(name=SCHEME_KEYS.__getitem__, find=SCHEMES_BY_KEY.__getitem__),
}
