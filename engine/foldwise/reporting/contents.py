"""Numbers a report's tables and figures, and decides which few stand in the manuscript."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from foldwise.exhibits import Figure, Panel, Section, Tabulation, Topic
from foldwise.measures.measure import DASH
from foldwise.report_choices import ReportChoices
from foldwise.reporting.cells import as_cell
from foldwise.reporting.document import NumberedFigure, NumberedTable
from foldwise.reporting.styling import styled
from foldwise.reporting.typesetting import in_parts
from foldwise.wording import listed

MOST_IN_MANUSCRIPT = 6
MOST_REASONS = 4
SHORTEST_RANGE = 3  # numbers in a row, to be written as "2 to 4"


class Rank(IntEnum):
    """The claim that a part's first exhibit has on the manuscript. The lowest wins."""

    ESSENTIAL = 0
    ASKED_FOR = 1
    EXPECTED = 2
    IF_ROOM = 3
    SUPPLEMENT = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    source: str  # the key of the view that it came from, or a name of its own
    section: Section
    panel: Panel
    rank: Rank = Rank.SUPPLEMENT
    topic: Topic | None = None  # of the view that it came from
    model: str = ""  # the one that it is about, if any


@dataclass(frozen=True, eq=False)
class Item:
    part: Part
    in_manuscript: bool
    number: int
    exhibit: Figure | Tabulation
    piece: int  # from 1, of a table that is too wide for one page

    @property
    def numeral(self) -> str:
        return str(self.number) if self.in_manuscript else f"S{self.number}"

    @property
    def block(self) -> NumberedTable | NumberedFigure:
        if isinstance(self.exhibit, Figure):
            return NumberedFigure(f"Figure {self.numeral}", self.exhibit)
        continued = f" (part {self.piece})" if self.piece > 1 else ""
        return NumberedTable(f"Table {self.numeral}{continued}", self.exhibit)


class Contents:
    def __init__(self, parts: Sequence[Part], choices: ReportChoices) -> None:
        self.parts = sorted(parts, key=lambda part: list(Section).index(part.section))
        self.items: list[Item] = []
        pieces = {
            part: [_on_paper(exhibit, choices) for exhibit in part.panel.exhibits] for part in self.parts
        }
        claimants = [part for part in parts if part.rank < Rank.SUPPLEMENT and any(pieces[part][:1])]
        leading = sorted(claimants, key=lambda part: part.rank)[:MOST_IN_MANUSCRIPT]
        for part, exhibits in pieces.items():
            for place, exhibit in enumerate(exhibits):
                if exhibit:
                    self._add(part, part in leading and place == 0, exhibit)

    def _add(self, part: Part, in_manuscript: bool, pieces: Sequence[Figure | Tabulation]) -> None:
        kin = [each for each in self.items if type(each.exhibit) is type(pieces[0]) and each.piece == 1]
        if all(each.exhibit != pieces[0] for each in kin):  # two views may share a table
            number = 1 + sum(each.in_manuscript == in_manuscript for each in kin)
            self.items += [Item(part, in_manuscript, number, each, at) for at, each in enumerate(pieces, 1)]

    def of(self, *sources: str, model: str | None = None) -> list[Part]:
        return [part for part in self.parts if part.source in sources and model in (None, part.model)]

    def where(self, *sources: str, model: str | None = None) -> str:
        """Such as "Table 2 and Figures S1 to S3"; empty if there is no such exhibit."""
        return self.places(self.of(*sources, model=model))

    def see(self, *sources: str) -> str:
        return f" ({places})" if (places := self.where(*sources)) else ""

    def places(self, parts: Sequence[Part]) -> str:
        items = [item for item in self.items if item.part in parts and item.piece == 1]
        items.sort(key=lambda item: not item.in_manuscript)
        places = []
        for kind in dict.fromkeys(type(item.exhibit) for item in items):
            own = [item for item in items if type(item.exhibit) is kind]
            noun = ("Figure" if kind is Figure else "Table") + ("s" if len(own) > 1 else "")
            places.append(f"{noun} {listed(_ranges(own), most=len(own))}")
        return (", and " if len(items) > len(places) else " and ").join(places)


def _ranges(items: Iterable[Item]) -> list[str]:
    runs: list[list[Item]] = []
    for item in items:
        if runs and (runs[-1][-1].in_manuscript, runs[-1][-1].number + 1) == (
            item.in_manuscript,
            item.number,
        ):
            runs[-1].append(item)
        else:
            runs.append([item])
    numerals = []
    for run in runs:
        short = len(run) < SHORTEST_RANGE
        numerals += [item.numeral for item in run] if short else [f"{run[0].numeral} to {run[-1].numeral}"]
    return numerals


def _on_paper(exhibit: Figure | Tabulation, choices: ReportChoices) -> Sequence[Figure | Tabulation]:
    if isinstance(exhibit, Figure):
        return [styled(exhibit, choices)]
    return [_with_reasons(table) for table in in_parts(exhibit)] if exhibit.rows else []


def _with_reasons(table: Tabulation) -> Tabulation:
    """On screen, pointing at a dash says why it is there. On paper a note must."""
    cells = (as_cell(entry) for row in table.rows for entry in row)
    reasons = list(dict.fromkeys(cell.hint for cell in cells if cell.text == DASH and cell.hint))
    note = f"A dash marks a figure that is not defined. {' '.join(reasons[:MOST_REASONS])}"
    return replace(table, notes=(*table.notes, note)) if reasons else table
