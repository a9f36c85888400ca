"""What the author chose for the report, as JSON values. No fit or figure depends on it."""

from dataclasses import dataclass, field, replace

Range = tuple[float, float]


@dataclass(frozen=True)
class AddedView:
    key: str
    settings: dict[str, str | float] = field(default_factory=dict)  # those not given keep their defaults


@dataclass(frozen=True, kw_only=True)
class FigureChoices:
    title: str = ""
    x: Range | None = None
    y: Range | None = None
    hidden: tuple[str, ...] = ()  # curves to leave out, as the legend names them


@dataclass(frozen=True, kw_only=True)
class ReportChoices:
    views: tuple[AddedView, ...] = ()
    threshold: float | None = None  # the risk at which a patient is called positive
    beta: float = 2.0  # of F-beta at that threshold
    greyscale: bool = False
    figures: dict[str, FigureChoices] = field(default_factory=dict)  # by the figure's key

    def with_view(self, view: AddedView, wanted: bool) -> "ReportChoices":
        others = tuple(each for each in self.views if each != view)
        return replace(self, views=(*others, view) if wanted else others)
