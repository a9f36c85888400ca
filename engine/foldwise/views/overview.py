"""The first screen of results: the verdict, the table and the three live curves."""

from dataclasses import dataclass

from foldwise.errors import Notice
from foldwise.exhibits import Figure, Tabulation
from foldwise.measures.picture import Picture
from foldwise.measures.score import Undefined
from foldwise.validation.estimators import APPARENT, SELECTION_SET
from foldwise.validation.record import Verdict
from foldwise.validation.results import Results
from foldwise.validation.verdict import verdict
from foldwise.views.learning_curve import LEARNING_CURVE, draw_learning_curve
from foldwise.views.performance import summary_table
from foldwise.views.pictures import draw


@dataclass(frozen=True, eq=False)
class Overview:
    verdict: Verdict | None  # None until the run is complete
    table: Tabulation
    figures: tuple[Figure, ...]
    notices: tuple[Notice, ...]
    columns: dict[str, str]  # what `column` may be, with its label
    column: str


def overview(results: Results, column: str | None = None) -> Overview:
    """`column` says whose predictions the curves and the table's further measures are about."""
    columns = {each.key: each.label for each in results.main_columns if each is not SELECTION_SET}
    column = column if column in columns else results.headline
    assert column is not None
    figures = [_live(picture, results, column) for picture in results.plan.outcome.pictures[:2]]
    if LEARNING_CURVE.offered(results):
        figures += [
            figure for figure in draw_learning_curve(results, {}).exhibits if isinstance(figure, Figure)
        ]
    if APPARENT.key in columns:
        columns[APPARENT.key] += " (too optimistic)"
    return Overview(
        verdict(results) if results.complete else None,
        summary_table(results, column),
        tuple(figures),
        results.notices,
        columns,
        column,
    )


def _live(picture: Picture, results: Results, column: str) -> Figure:
    try:
        panel = draw(picture, results, {"column": column})
    except Undefined:
        panel = picture.draw([], {})
    return next(exhibit for exhibit in panel.exhibits if isinstance(exhibit, Figure))
