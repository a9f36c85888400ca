"""Puts the report together: a manuscript, and then its supplement."""

from collections.abc import Iterable, Iterator, Sequence

from foldwise.errors import InputError
from foldwise.exhibits import Figure
from foldwise.prediction.final import NOT_A_DEVICE
from foldwise.report_choices import ReportChoices
from foldwise.reporting.abstract import abstract, title
from foldwise.reporting.checklists import probast, tripod
from foldwise.reporting.contents import Contents
from foldwise.reporting.document import Block, Document, Heading, NumberedTable, Paragraph
from foldwise.reporting.gathering import Gatherer
from foldwise.reporting.limitations import capped, limitations
from foldwise.reporting.methods import methods
from foldwise.reporting.paper import Paper, for_author
from foldwise.reporting.results import results_section
from foldwise.validation.results import Results
from foldwise.validation.verdict import verdict
from foldwise.wording import quoted


def contents_of(results: Results, runs: Sequence[Results], choices: ReportChoices) -> Contents:
    """The tables and figures that a report would hold, for the author to look over."""
    gatherer = Gatherer(results)
    gatherer.gather(choices, runs)
    return Contents(gatherer.parts, ReportChoices())


def check_figures(results: Results, choices: ReportChoices, keys: Iterable[str]) -> None:
    items = contents_of(results, (), choices).items
    known = dict.fromkeys(item.exhibit.key for item in items if isinstance(item.exhibit, Figure))
    if unknown := [key for key in keys if key not in known]:
        raise InputError(f"The report has no figure {quoted(unknown, 'or')}. Choose from {', '.join(known)}.")


def write_report(
    results: Results,
    runs: Sequence[Results] = (),
    model: str | None = None,
    choices: ReportChoices | None = None,
) -> Document:
    """`runs` are all those of the study, this one included. `model` is the final model to present."""
    if not results.complete:
        raise InputError("This run was stopped before it finished, so it cannot be reported. Run it again.")
    results = results if model is None else results.picking(model)
    gatherer, choices = Gatherer(results), choices or ReportChoices()
    gatherer.gather(choices, runs)
    paper = Paper(results=results, runs=runs, contents=Contents(gatherer.parts, choices))
    manuscript = tuple(_manuscript(paper))
    blocks = (*manuscript, *_supplement(paper, manuscript))
    return Document(title(paper), blocks).admitting(gatherer.omissions)


def _manuscript(paper: Paper) -> Iterator[Block]:
    yield Heading(title(paper), 0)
    yield Paragraph(f"{NOT_A_DEVICE} Highlighted passages are for the author to complete.", "note")
    yield from abstract(paper)
    yield Heading("Introduction")
    yield for_author("the clinical context, the models that exist already, and the intended use of this one.")
    yield from methods(paper)
    yield from results_section(paper)
    yield Heading("Discussion")
    yield for_author("what the findings mean, and how they compare with earlier work.")
    yield from limitations(paper)
    yield Heading("References")
    yield from (Paragraph(text, "reference") for text in paper.cite.listing())
    yield Heading("Tables and figures", new_page=True)
    yield from (item.block for item in paper.contents.items if item.in_manuscript)


def _supplement(paper: Paper, manuscript: Sequence[Block]) -> Iterator[Block]:
    yield Heading("Supplement", new_page=True)
    if paper.methods.own:
        yield Heading("Foldwise's own methods", 2)
        yield from map(Paragraph, paper.methods.own)
        yield Heading("Further tables and figures", 2)
    yield from (item.block for item in paper.contents.items if not item.in_manuscript)
    notes = [notice.text for notice in paper.results.notices if notice.level == "info"]
    yield Heading("Notes from the checks", 2)
    yield Paragraph(f"Foldwise's verdict on this run: {verdict(paper.results).headline}", "bullet")
    yield from (Paragraph(text, "bullet") for text in capped(notes))
    yield Heading("Checklists", 2, new_page=True)
    yield NumberedTable("Table C1", tripod(paper, manuscript))
    yield NumberedTable("Table C2", probast(paper))
