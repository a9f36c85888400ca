from tests.gui.fixtures import answer, app, nothing_leaks, patients, pick_file, session, window  # noqa: F401
from tests.journeys.user import user  # noqa: F401
