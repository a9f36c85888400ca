"""Figures and tables as plain data. One renderer draws them for the screen and for export.

Every string here is plain text, never markup.
"""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from foldwise.arrays import Floats
from foldwise.prose import Cited
from foldwise.tagged import Tagged


@dataclass(frozen=True)
class Ink:
    """A model keeps its `series`, and so its colour and line style, everywhere. None is neutral grey."""

    series: int | None = None
    faint: bool = False  # thin and pale, for what stands behind the main line
    line: Literal["own", "solid", "dashed", "dotted"] = "own"


@dataclass(frozen=True, eq=False)
class Line(Tagged, tag="exhibit-line"):
    x: Floats  # NaN breaks the line
    y: Floats
    ink: Ink = Ink()
    label: str = ""  # marks with a label are in the legend


@dataclass(frozen=True, eq=False)
class Band(Tagged, tag="exhibit-band"):
    x: Floats
    lower: Floats
    upper: Floats
    ink: Ink = Ink()


@dataclass(frozen=True, eq=False)
class Points(Tagged, tag="exhibit-points"):
    x: Floats
    y: Floats
    ink: Ink = Ink()
    label: str = ""
    x_interval: tuple[Floats, Floats] | None = None
    y_interval: tuple[Floats, Floats] | None = None
    small: bool = False  # a cloud of patients, not a few estimates


@dataclass(frozen=True, eq=False)
class Bars(Tagged, tag="exhibit-bars"):
    """Filled rectangles: bars, histograms and the boxes of a box plot."""

    left: Floats
    right: Floats
    bottom: Floats
    top: Floats
    ink: Ink = Ink()
    label: str = ""


@dataclass(frozen=True, eq=False)
class Shading(Tagged, tag="exhibit-shading"):
    """A heat map of `values[row, column]`; row 0 lies at `y[0]`."""

    x: tuple[float, float]
    y: tuple[float, float]
    values: Floats
    limits: tuple[float, float]
    label: str = ""


@dataclass(frozen=True)
class Rule(Tagged, tag="exhibit-rule"):
    """A line right across the plot, at `x` or at `y`."""

    x: float | None = None
    y: float | None = None
    label: str = ""  # written beside the line
    ink: Ink = Ink(line="dashed")


@dataclass(frozen=True)
class Text(Tagged, tag="exhibit-text"):
    x: float
    y: float
    text: str
    ink: Ink = Ink()
    anchor: tuple[float, float] = (0.5, 0.5)  # which point of the text lies at x, y; (0, 0) is its top left


Mark = Line | Band | Points | Bars | Shading | Rule | Text


@dataclass(frozen=True)
class Axis:
    label: str = ""
    limits: tuple[float, float] | None = None  # None fits the marks
    ticks: tuple[tuple[float, str], ...] | None = None  # None chooses round numbers
    log: bool = False  # marks, limits and ticks stay in the data's own units
    reverse: bool = False
    hidden: bool = False


@dataclass(frozen=True, eq=False)
class Figure(Tagged, tag="exhibit-figure"):
    key: str  # safe as a file name
    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    caption: str = ""
    square: bool = False
    lines: float | None = None  # the plot's height in lines of text; None lets the renderer choose


@dataclass(frozen=True)
class Cell:
    """A table entry that is more than text: `text` is shown, the numbers go to spreadsheets."""

    text: str
    value: float | None = None
    lower: float | None = None
    upper: float | None = None
    hint: str = ""  # what a term means, or why there is a dash
    ink: Ink | None = None  # a model's swatch
    tone: Literal["plain", "strong", "muted"] = "plain"


@dataclass(frozen=True)
class Tabulation(Tagged, tag="exhibit-tabulation"):
    key: str
    title: str
    header: tuple[str | Cell, ...]
    rows: tuple[tuple[str | Cell, ...], ...]
    notes: tuple[str, ...] = ()


class Section(Enum):
    """The parts of a paper that a passage can join, with their headings."""

    PATIENTS = "Patients"
    PREDICTORS = "Outcome and predictors"
    MISSING = "Missing data"
    SAMPLE_SIZE = "Sample size"
    MODELS = "Models"
    PERFORMANCE = "Performance"
    ADDED_VALUE = "Added value of a marker"
    DECISIONS = "Clinical usefulness"
    GROUPS = "Centres and subgroups"
    FINAL_MODEL = "The final model"


@dataclass(frozen=True)
class Passage:
    """What a panel adds to a paper: whole sentences, in a journal's voice and the past tense."""

    section: Section
    methods: tuple[Cited, ...] = ()
    results: tuple[str, ...] = ()  # the report points from the first to the panel's tables and figures
    limitations: tuple[str, ...] = ()
    abstract: str = ""  # for a main finding


@dataclass(frozen=True, eq=False)
class Panel:
    """What a view shows at one moment."""

    exhibits: tuple[Figure | Tabulation, ...]
    finding: str = ""  # one line on what it shows for these data
    progress: float = 1.0
    passage: Passage | None = None


@dataclass(frozen=True)
class Picker:
    """A control of a view: one of `options`, which map the stored value to its label."""

    key: str
    label: str
    options: dict[str, str]
    default: str


@dataclass(frozen=True)
class Slider:
    key: str
    label: str
    values: tuple[float, ...]
    labels: tuple[str, ...]
    default: float


@dataclass(frozen=True)
class TextBox:
    """Whatever the user types. The view reads it, and raises InputError if it cannot."""

    key: str
    label: str
    example: str  # shown while it is empty
    default: str = ""


Control = Picker | Slider | TextBox
Settings = dict[str, str | float]  # each control's key -> its value


class Topic(Enum):
    """The questions by which views are grouped."""

    MARKER = "What does the marker add?"
    PUBLISHED = "How does it do here?"
    SEPARATION = "Does it separate patients?"
    CALIBRATION = "Are its predictions right?"
    DECISIONS = "Would it help decisions?"
    COMPARISON = "Which model is best?"
    OVERFITTING = "Is it overfitted?"
    DRIVERS = "What drives it?"
    FAIRNESS = "Does it work for everyone?"
    MISSING = "Do the gaps matter?"
    USE = "How do I use it?"
    TEACHING = "Learn how it works"
