from tests.gui.fixtures import app, nothing_leaks, pick_file, session, window  # noqa: F401
