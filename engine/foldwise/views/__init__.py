"""Every view of a result, in the order in which they are offered."""

from foldwise.errors import InputError
from foldwise.outcomes import OUTCOMES
from foldwise.validation.results import Results
from foldwise.views.challenge import CHALLENGE_SCORE
from foldwise.views.differences import DIFFERENCES
from foldwise.views.groups import CENTRES
from foldwise.views.learning_curve import LEARNING_CURVE
from foldwise.views.performance import ALL_MEASURES, PERFORMANCE
from foldwise.views.pictures import picture_view
from foldwise.views.sample_size import SAMPLE_SIZE
from foldwise.views.threshold import THRESHOLD
from foldwise.views.view import View

VIEWS: tuple[View, ...] = (
    *(picture_view(picture) for outcome in OUTCOMES.values() for picture in outcome.pictures),
    THRESHOLD,
    DIFFERENCES,
    PERFORMANCE,
    ALL_MEASURES,
    CHALLENGE_SCORE,
    LEARNING_CURVE,
    SAMPLE_SIZE,
    CENTRES,
)


def offered(results: Results) -> dict[str, View]:
    return {view.key: view for view in VIEWS if view.offered(results)}


def view_named(results: Results, key: str) -> View:
    views = offered(results)
    if key not in views:
        raise InputError(f"There is no view '{key}' for this result. Choose from {', '.join(views)}.")
    return views[key]
