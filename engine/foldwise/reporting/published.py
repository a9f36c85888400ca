"""The main figures by published methods, to set beside Foldwise's own."""

from dataclasses import replace

from foldwise.exhibits import Cell, Panel, Passage, Section, Tabulation
from foldwise.prose import Cited
from foldwise.validation.estimators import VALIDATED
from foldwise.validation.results import Results
from foldwise.validation.standard import standard_form
from foldwise.views.caveats import with_key_to_marks
from foldwise.views.choosing import measure_cell
from foldwise.views.performance import INTERVALS, every_row


def by_published_methods(results: Results) -> Results:
    """The same fits and the same choices among them, measured as textbooks do."""
    if not results.plan.scheme.adjustments:
        return results
    record = results.record and replace(results.record, estimates={}, differences={})
    plan = replace(results.plan, scheme=standard_form(results.plan.scheme))
    return replace(results, plan=plan, record=record)


def both_methods(results: Results) -> Panel | None:
    if not results.plan.scheme.adjustments:
        return None
    published, measures = by_published_methods(results), results.plan.outcome.main
    rows: list[tuple[str | Cell, ...]] = []
    for model in every_row(results):
        for name, source in (("Foldwise's", results), ("Published", published)):
            cells = (measure.cell(source.estimate(model.key, VALIDATED, measure)) for measure in measures)
            rows.append((model.label if source is results else "", name, *cells))
    how = " ".join(each.text for each in published.plan.scheme.methods)
    table = Tabulation(
        "published-methods",
        "Validated performance by Foldwise's and by published methods",
        ("Model", "Methods", *map(measure_cell, measures)),
        tuple(rows),
        (f"{INTERVALS} Both rest on the same predictions.", f"Published methods: {how}"),
    )
    pointer = Cited(
        "The supplement gives the formulas of Foldwise's own adjustments, and the same figures by "
        "published methods."
    )
    return Panel((with_key_to_marks(table, results),), passage=Passage(Section.PERFORMANCE, (pointer,)))
