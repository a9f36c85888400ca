"""A report as plain data. Every string is text, never markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from foldwise.exhibits import Figure, Tabulation

SINGLE_COLUMN, DOUBLE_COLUMN = 85.0, 170.0  # millimetres
LETTERS_UNDER_A_COLUMN = 50  # of all the labels along the x axis; more would be broken
LONGEST_NARROW_NAME = 12  # letters beside an axis, in a single column

Format = Literal["svg", "pdf", "png", "tiff"]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1  # 0 is the title
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["body", "bullet", "formula", "note", "reference", "author"] = "body"


@dataclass(frozen=True, eq=False)
class NumberedTable:
    label: str  # "Table 2"
    table: Tabulation


@dataclass(frozen=True, eq=False)
class NumberedFigure:
    label: str
    figure: Figure

    @property
    def width_mm(self) -> float:
        """Names down the side need a journal's full width."""
        named = any(len(text) > LONGEST_NARROW_NAME for _, text in self.figure.y.ticks or ())
        crowded = sum(len(label) for _, label in self.figure.x.ticks or ()) > LETTERS_UNDER_A_COLUMN
        return DOUBLE_COLUMN if named or crowded or self.figure.lines else SINGLE_COLUMN


Block = Heading | Paragraph | NumberedTable | NumberedFigure
Images = Callable[[NumberedFigure], bytes]  # a PNG at the figure's own width


@dataclass(frozen=True, eq=False)
class Document:
    title: str
    blocks: tuple[Block, ...]
    omissions: tuple[str, ...] = ()  # what could not be included, and why

    def admitting(self, omissions: Sequence[str]) -> "Document":
        """They stand under the title, where the author cannot miss them."""
        title, *rest = self.blocks
        notes = (Paragraph(f"[For the author: {text}]", "author") for text in omissions)
        return Document(self.title, (title, *notes, *rest), (*self.omissions, *omissions))

    @property
    def figures(self) -> list[NumberedFigure]:
        return [block for block in self.blocks if isinstance(block, NumberedFigure)]

    @property
    def tables(self) -> list[NumberedTable]:
        return [block for block in self.blocks if isinstance(block, NumberedTable)]


@dataclass(frozen=True)
class Renderer:
    """The drawing that the engine cannot do without Qt."""

    figure: Callable[[Figure, Format, float, int, bool], bytes]  # width, dpi, in grey
    pdf: Callable[[Document, Images], bytes]
