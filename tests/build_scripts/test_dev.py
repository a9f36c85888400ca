import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from build_scripts import dev


def pins(listing):
    lines = (dev.ROOT / listing).read_text().splitlines()
    exact = [Requirement(line) for line in lines if not line.startswith("#")]
    return {pin.name: next(iter(pin.specifier)).version for pin in exact}


def test_every_dependency_has_an_exact_version_within_its_range():
    project = tomllib.loads((dev.ROOT / "pyproject.toml").read_text())["project"]
    shipped = pins(dev.SHIPPED)
    for wanted in map(Requirement, project["dependencies"]):
        assert shipped.get(canonicalize_name(wanted.name), "0") in wanted.specifier, "run dev.py lock"


@pytest.mark.parametrize("listing", [dev.DEVELOPMENT, dev.FREEZING])
def test_tools_do_not_change_the_versions_that_ship(listing):
    shipped = pins(dev.SHIPPED)
    assert (shipped | pins(listing)).items() >= shipped.items()


@pytest.mark.skipif(not dev.LINUX, reason="only Linux lacks libraries or a display")
class TestOnLinux:
    def test_without_a_way_to_install_it_names_the_packages(self, monkeypatch, tmp_path):
        monkeypatch.setenv("PATH", str(tmp_path))
        missing = dev.missing_from_system({"libc6": "libc.so.6", "libabsent1": "libabsent.so.1"})
        assert "libc6" not in missing
        with pytest.raises(SystemExit, match="apt-get install libabsent1"):
            dev.install_from_system(missing)

    def test_without_a_display_it_points_to_the_command_line(self, monkeypatch):
        for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setattr(dev, "set_up", lambda libraries: None)
        with pytest.raises(SystemExit, match=r"(?s)no display.*foldwise compare"):
            dev.run([])
