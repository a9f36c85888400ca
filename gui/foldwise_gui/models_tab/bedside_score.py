"""Make a bedside score: the points model joins those that are ticked, so that its cost can be told."""

from PySide6.QtWidgets import QWidget

from foldwise.cohort import Cohort
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from foldwise.views.final.card import SCORE_CARD
from foldwise_gui.models_tab import specs
from foldwise_gui.session import Session

POINTS = "points"


def make_score(parent: QWidget, session: Session, cohort: Cohort) -> None:
    outcome = OUTCOMES[cohort.target.kind]
    chosen = specs.chosen(session.study, outcome)
    if not any(spec.learner == POINTS for spec in chosen):
        session.choose(models=specs.swapped(chosen, None, ModelSpec(POINTS), outcome))
    session.compare(answer=SCORE_CARD.key)
