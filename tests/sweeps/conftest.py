from tests.gui.fixtures import app  # noqa: F401
