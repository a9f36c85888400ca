"""Puts the report together, in the order of a manuscript."""

from collections.abc import Iterator, Sequence

from foldwise.errors import InputError
from foldwise.prediction.final import NOT_A_DEVICE
from foldwise.reporting.citations import Citations
from foldwise.reporting.contents import Contents, gather
from foldwise.reporting.document import Block, Document, Heading, NumberedTable, Paragraph
from foldwise.reporting.findings import capped, findings, limitations
from foldwise.reporting.methods import methods
from foldwise.reporting.tripod import checklist
from foldwise.validation.estimators import APPARENT
from foldwise.validation.results import Results
from foldwise.validation.verdict import verdict


def write_report(results: Results, runs: Sequence[Results] = (), model: str | None = None) -> Document:
    """`runs` are all those of the study, this one included. `model` is the final model to feature."""
    if not results.complete:
        raise InputError("This run was stopped before it finished, so it cannot be reported. Run it again.")
    results = results if model is None else results.picking(model)
    final = results.handed_over
    contents, plan = gather(results, final.entry if final else None, runs or (results,)), results.plan
    done = "Development" if results.headline == APPARENT.key else "Development and validation"
    what = "models" if len(plan.contenders) > 1 else "a model"
    title = f"{done if plan.candidates else 'Evaluation'} of {what} to predict {plan.cohort.target.label}"
    return Document(title, (Heading(title, 0), *_blocks(contents)))


def _blocks(contents: Contents) -> Iterator[Block]:
    results, cite = contents.results, Citations()
    yield Paragraph(f"{NOT_A_DEVICE} Highlighted passages are for the author to complete.", "note")
    yield Heading("Summary")
    yield Paragraph(f"The outcome was {results.data.sentence}. {verdict(results).text}")
    yield from methods(contents, cite)
    yield from findings(contents)
    yield from limitations(contents)
    yield Heading("References")
    yield from (Paragraph(text, "reference") for text in cite.listing())
    for title, items in (("Tables and figures", contents.main), ("Supplement", contents.supplement)):
        if items:
            yield Heading(title, new_page=True)
            yield from (item.block for item in items)
    if notes := [notice.text for notice in results.notices if notice.level == "info"]:
        yield Heading("Notes from the checks", 2)
        yield from (Paragraph(text, "bullet") for text in capped(notes))
    yield Heading("Reporting checklist", new_page=True)
    yield NumberedTable("Table C1", checklist(contents))
