"""What a run said when it ended. It is plain data, and any later release shows it as it stands."""

from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from typing import Literal

from foldwise.errors import Notice
from foldwise.measures.measure import Estimate
from foldwise.prose import Methods
from foldwise.version import VERSION

Estimates = dict[tuple[str, str, str], Estimate]  # by model, column and measure
Differences = dict[tuple[str, str, str, str, int], Estimate]  # model, other, column, measure, comparisons


@dataclass(frozen=True)
class Verdict:
    headline: str
    sentences: tuple[str, ...] = ()
    tone: Literal["good", "neutral", "warning"] = "neutral"
    winner: str | None = None  # only a model that is clearly better than every other
    suggested: str | None = None  # the model to take further

    @property
    def text(self) -> str:
        return " ".join((self.headline, *self.sentences))


@dataclass(frozen=True, kw_only=True)
class Record:
    software: str
    # Changes with the methods, which is how a later release tells. Format 1 has none.
    fingerprint: float | None = None
    estimates: Estimates = field(default_factory=dict)
    differences: Differences = field(default_factory=dict)
    best: dict[int, str] = field(default_factory=dict)  # by split, the model that "Best of these" took
    verdict: Verdict | None = None  # None for a run that was stopped
    notices: tuple[Notice, ...] = ()
    methods: Methods | None = None  # format 1 has none
    handed_over: str | None = None  # the model that reports and predictions use unless told otherwise


@cache
def software() -> str:
    # The names are spelt out in each call, which is how the installer's builder finds them.
    return (
        f"Foldwise {VERSION}, with NumPy {metadata.version('numpy')}, SciPy {metadata.version('scipy')} "
        f"and scikit-learn {metadata.version('scikit-learn')}"
    )
