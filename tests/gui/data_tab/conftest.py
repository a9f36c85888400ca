import pytest

from foldwise_gui.window import Window


@pytest.fixture
def window(app):
    """Without the other tabs and the compiled solvers, which take most of the time."""
    window = Window()
    window.resize(1366, 700)
    window.show()
    yield window
    window.session.may_discard = lambda: True
    window.close()
    window.deleteLater()
