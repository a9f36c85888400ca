"""How the models are validated."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox

from foldwise.cohort import Cohort
from foldwise.outcomes import OUTCOMES
from foldwise.validation.designs import LIMITS
from foldwise.validation.schemes import SCHEMES, recommend
from foldwise_gui.session import Session
from foldwise_gui.widgets.figure import FigureView
from foldwise_gui.widgets.inputs import Choice, Count
from foldwise_gui.widgets.layout import Card, Disclosure, add, form
from foldwise_gui.widgets.notices import Banner, Notices
from foldwise_gui.widgets.text import Label, explain

MEANINGS = {
    "folds": "The patients are dealt into this many groups, and each group is held out once.",
    "repeats": "Dealing the patients again averages out the luck of one deal.",
    "resamples": "How many bootstrap samples are drawn.",
}


class SchemeCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("How to test them on new patients")
        self._session = session
        self.scheme = Choice("Validation")
        self.scheme.chosen.connect(partial(self._choose, "scheme"))
        self._when = Label(role="muted")
        self.unavailable = Banner("", "warning")
        self._notices = Notices()
        self._diagram = FigureView()
        self._diagram.setFixedHeight(112)
        self._diagram.setEnabled(False)  # an illustration, with nothing to read off or copy
        self.counts = {
            name: Count(name.capitalize(), *limits, "Automatic") for name, limits in LIMITS.items()
        }
        for name, count in self.counts.items():
            explain(count, MEANINGS[name])
            count.chosen.connect(partial(self._choose, name))
        self.seed = Count("Seed", 0, 2**31 - 1)
        explain(self.seed, "The same seed gives the same folds, and so the same digits, every time.")
        self.seed.chosen.connect(lambda seed: session.choose(seed=seed))
        self.learning_curve = QCheckBox("Draw the learning curve")
        explain(self.learning_curve, "Refits the models to fewer patients, to show whether more would help.")
        self.learning_curve.clicked.connect(
            lambda: self._choose("learning_curve", self.learning_curve.isChecked())
        )
        self.published = QCheckBox("Use published methods only")
        explain(
            self.published,
            "Textbook intervals and slopes, and no model of Foldwise's own. A reviewer can look them all "
            "up, but the intervals are too narrow in small studies.",
        )
        self.published.clicked.connect(self._choose_methods)
        self._fields = form(
            {**{name.capitalize(): count for name, count in self.counts.items()}, "Seed": self.seed}
        )
        self.settings = Disclosure(
            "Folds, repeats, seed and methods", self._fields, self.learning_curve, self.published
        )
        add(self.body, self.scheme, self._when, self.unavailable, self._diagram, self._notices, self.settings)

    def present(self, cohort: Cohort) -> None:
        study, plan = self._session.study, self._session.check.plan
        advised, reason = recommend(cohort, OUTCOMES[cohort.target.kind])
        labels = {key: scheme.label for key, scheme in SCHEMES.items()}
        labels[advised] += " (recommended)"
        scheme = SCHEMES[study.validation.scheme]
        self.scheme.offer(labels, scheme.key)
        advice = (
            reason
            if scheme.key == advised
            else f"Recommended here: {SCHEMES[advised].label.lower()}. {reason}"
        )
        self._when.setText(f"{scheme.when}\n{advice}")
        self.unavailable.say(scheme.unavailable(cohort))
        self._diagram.show_figure(scheme.diagram)
        self._diagram.setAccessibleName(f"Diagram of {scheme.label.lower()}")
        self._notices.show_notices(plan.design.notices if plan else ())
        for name, count in self.counts.items():
            self._fields.setRowVisible(count, name in scheme.settings)
            count.select(getattr(study.validation, name))
        *first, last = (*scheme.settings, "seed", "methods")
        self.settings.button.setText((f"{', '.join(first)} and {last}" if first else last).capitalize())
        self.seed.select(study.seed)
        self.learning_curve.setChecked(study.validation.learning_curve)
        self.published.setChecked(study.methods == "standard")

    def _choose_methods(self, published: bool) -> None:
        self._session.choose(methods="standard" if published else "foldwise")

    def _choose(self, field: str, value: Any) -> None:
        self._session.choose(validation=replace(self._session.study.validation, **{field: value}))
