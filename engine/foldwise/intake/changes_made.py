"""What was done to the data before the analysis, for a paper's supplement. No patient is identified."""

from collections import Counter
from collections.abc import Iterator

from foldwise.choices import Correction
from foldwise.data.column import Column
from foldwise.data.guessing import MAX_LEVELS, guess
from foldwise.exhibits import Cell, Tabulation
from foldwise.formulas.derivations import Formulas
from foldwise.intake.labelling import describe_range
from foldwise.intake.prepared import Prepared
from foldwise.names import folded
from foldwise.wording import counted, listed

MOST_NAMED = 12
WITHHELD = "not shown"


def preparation_tables(prepared: Prepared) -> tuple[Tabulation, ...]:
    tables = (_formulas(prepared), _corrections(prepared), _ranges(prepared))
    return tuple(table for table in tables if table.rows)


def preparation_sentences(prepared: Prepared) -> Iterator[str]:
    """For the Methods."""
    if names := [each.column.title for each in _in_use(prepared).derivations]:
        yield f"We derived {listed(names, most=MOST_NAMED)} from each patient's own recorded values."
    if count := len(prepared.choices.corrections):
        yield f"We corrected {counted(count, 'recorded value')} before the analysis."
    if ranges := len(_ranges(prepared).rows):
        yield f"In {counted(ranges, 'variable')}, values outside a valid range were treated as missing."


def _in_use(prepared: Prepared) -> Formulas:
    used = [role.name for role in prepared.columns if role.role != "unused"]
    return prepared.formulas.behind([*used, *(rule.column for rule in prepared.choices.filters)])


def _title(prepared: Prepared, name: str) -> str:
    return next((role.column.title for role in prepared.columns if folded(role.name) == folded(name)), name)


def _formulas(prepared: Prepared) -> Tabulation:
    formulas = _in_use(prepared)
    notes = ["Each was worked out from the patient's own row. A difference of dates is in days."]
    if named := [f"{name} is {each.title}" for name, each in formulas.columns.items() if each.label]:
        notes.append(f"In the formulas, {'; '.join(named)}.")
    rows = tuple((each.column.title, each.formula) for each in formulas.derivations)
    return Tabulation("computed-columns", "Computed variables", ("Variable", "Formula"), rows, tuple(notes))


def _identifying(column: Column | None, prepared: Prepared) -> bool:
    """Dates, names, numbers of records and free text."""
    if column is None or folded(column.name) == folded(prepared.choices.patient or ""):
        return True
    return column.storage == "date" or len(column.levels) > MAX_LEVELS or bool(guess(column).reason)


def _corrections(prepared: Prepared) -> Tabulation:
    def line(correction: Correction) -> tuple[str, str, str]:
        table = prepared.external_table if correction.external else prepared.table
        title = _title(prepared, correction.column)
        if correction.external:
            title += ", in the external file"
        if _identifying(table.find(correction.column) if table else None, prepared):
            return title, WITHHELD, WITHHELD
        return title, correction.old or "missing", correction.new or "missing"

    counts = Counter(map(line, prepared.choices.corrections))
    return Tabulation(
        "corrections",
        "Values corrected before the analysis",
        ("Variable", "In the file", "Corrected to", "Rows"),
        tuple((*texts, Cell(f"{count:,}", count)) for texts, count in sorted(counts.items())),
        ("Dates and identifiers are not shown.",) if any(WITHHELD in texts for texts in counts) else (),
    )


def _ranges(prepared: Prepared) -> Tabulation:
    ranges = {name: describe_range(chosen) for name, chosen in prepared.choices.columns.items()}
    return Tabulation(
        "valid-ranges",
        "Valid ranges",
        ("Variable", "Valid range"),
        tuple((_title(prepared, name), text) for name, text in ranges.items() if text),
        ("A value outside its range counted as missing, in every file.",),
    )
