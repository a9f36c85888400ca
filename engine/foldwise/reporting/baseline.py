"""Table 1."""

from foldwise import references
from foldwise.exhibits import Panel, Passage, Section
from foldwise.intake import Prepared, characteristics, development_and_external
from foldwise.prose import Cited

METHODS = Cited(
    "Groups of patients were compared by standardised mean differences, without significance tests.",
    (references.AUSTIN_2009,),
)


def baseline_tables(data: Prepared) -> Panel:
    by_outcome = characteristics(data)
    tables = (by_outcome,) if data.external is None else (development_and_external(data), by_outcome)
    return Panel(tables, passage=Passage(Section.PATIENTS, (METHODS,)))
