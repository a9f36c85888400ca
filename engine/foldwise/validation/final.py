"""A model as fitted to all the patients."""

from dataclasses import dataclass

from foldwise.exhibits import Ink
from foldwise.models.fitting import Fitted
from foldwise.models.learner import Learner
from foldwise.study import ModelSpec
from foldwise.validation.entries import Entry


@dataclass(frozen=True, eq=False, kw_only=True)
class Final:
    entry: Entry
    learner: Learner
    spec: ModelSpec
    fitted: Fitted

    @classmethod
    def of(cls, entry: Entry, fitted: Fitted) -> "Final":
        assert entry.learner and entry.spec
        return cls(entry=entry, learner=entry.learner, spec=entry.spec, fitted=fitted)

    @property
    def key(self) -> str:
        return self.entry.key

    @property
    def label(self) -> str:
        return self.entry.label

    @property
    def ink(self) -> Ink:
        return self.entry.ink
