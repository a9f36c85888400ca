"""All that the sections of a report are written from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from foldwise.exhibits import Passage, Section
from foldwise.prose import Methods
from foldwise.reporting.citations import Citations
from foldwise.reporting.contents import Contents, Part
from foldwise.reporting.document import Block, Heading, Paragraph
from foldwise.validation.entries import Entry
from foldwise.validation.methods import describe
from foldwise.validation.results import Results
from foldwise.views.voice import columns_to_quote, name_of, setting_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Paper:
    results: Results
    runs: Sequence[Results]  # all those of the study
    contents: Contents
    cite: Citations = field(default_factory=Citations)

    @property
    def model(self) -> Entry | None:
        """The final model that is presented."""
        return final.entry if (final := self.results.handed_over) else None

    @property
    def quoted(self) -> Entry:
        """The row whose figures stand for it, or for the best of some existing scores."""
        return self.results.lineup[0]

    @property
    def updated(self) -> list[Entry]:
        """The existing models that the study updates, unless it also develops several of its own."""
        plan = self.results.plan
        sources = [each.spec.score for each in plan.candidates if each.spec]
        scores = [each for each in plan.contenders if each.score and each.score in sources]
        return scores if sources.count(None) <= 1 else []  # one is the refit

    @cached_property
    def methods(self) -> Methods:
        record = self.results.record
        return (record and record.methods) or describe(self.results.plan, self.results.folds)

    @property
    def outcome(self) -> str:
        """Completes "to predict ..."."""
        plan = self.results.plan
        return plan.outcome.phrase(plan.cohort.target)

    @property
    def columns(self) -> list[str]:
        return columns_to_quote(self.results)

    @property
    def subject(self) -> str:
        return self.name(self.quoted)

    def name(self, model: Entry) -> str:
        return name_of(self.results, model)

    def setting(self, column: str) -> str:
        """Opens a sentence on a column's figures."""
        return setting_of(self.results, column)

    def passages(self, *sections: Section) -> list[tuple[Part, Passage]]:
        return [
            (part, passage)
            for part in self.contents.parts
            if (passage := part.panel.passage) and (not sections or passage.section in sections)
        ]


def section(title: str, *paragraphs: Sequence[str]) -> Iterator[Block]:
    """Nothing, if there is nothing to say."""
    texts = [text for sentences in paragraphs if (text := " ".join(filter(None, sentences)))]
    if texts:
        yield Heading(title, 2)
        yield from map(Paragraph, texts)


def for_author(text: str) -> Paragraph:
    return Paragraph(f"[For the author: {text}]", "author")
