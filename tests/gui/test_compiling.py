from concurrent.futures import ThreadPoolExecutor

import numba

from foldwise_gui import compiling


def test_the_wait_is_explained_only_while_something_compiles(app, qtbot, monkeypatch):
    monkeypatch.setattr(compiling, "LINGER", 50)
    banner, double = compiling.Compiling(), numba.njit(lambda x: 2 * x)
    qtbot.addWidget(banner)
    with ThreadPoolExecutor() as pool:
        pool.submit(double, 1)
        qtbot.waitUntil(banner.isVisible, timeout=60_000)
    assert "only once" in banner.label.text()
    qtbot.waitUntil(banner.isHidden)
    double(2)
    banner.stop_listening()
    assert banner.isHidden()
