import tomllib
from contextlib import nullcontext
from types import SimpleNamespace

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


@pytest.mark.parametrize(
    ("python", "system", "processor", "version", "refusal"),
    [
        ((3, 11), "Windows", "amd64", "", None),
        ((3, 14), "Darwin", "arm64", "14.0", None),
        ((3, 12), "Darwin", "arm64", "26.1.1", None),
        ((3, 12), "Linux", "x86_64", "2.34", None),
        ((3, 12), "Linux", "aarch64", "2.39", None),
        ((3, 10), "Linux", "x86_64", "2.36", "Python 3.11 to 3.14"),
        ((3, 15), "Windows", "amd64", "", "Python 3.11 to 3.14"),
        ((3, 12), "Windows", "arm64", "", "64-bit x86 Windows, and this is win-arm64"),
        ((3, 12), "Darwin", "x86_64", "15.1", "Apple silicon"),
        ((3, 12), "Darwin", "arm64", "13.7.1", "macOS 14.0 or later, and this is 13.7.1"),
        ((3, 12), "Linux", "x86_64", "2.4", "glibc 2.34"),
        ((3, 12), "Linux", "aarch64", "2.36", "glibc 2.39"),
        ((3, 12), "Linux", "x86_64", "", "another C library"),
        ((3, 12), "FreeBSD", "amd64", "", "this is FreeBSD"),
    ],
)
def test_a_platform_without_wheels_is_told_at_once(python, system, processor, version, refusal, monkeypatch):
    begun = []
    monkeypatch.setattr(dev, "sys", SimpleNamespace(version_info=python, argv=["dev.py", "run"]))
    monkeypatch.setattr(dev, "sysconfig", SimpleNamespace(get_platform=lambda: f"win-{processor}"))
    facts = SimpleNamespace(
        python_version=lambda: "{}.{}".format(*python),
        system=lambda: system,
        machine=lambda: processor,
        mac_ver=lambda: (version, (), processor),
        libc_ver=lambda: ("glibc" if version else "", version),
    )
    monkeypatch.setattr(dev, "platform", facts)
    monkeypatch.setattr(dev, "COMMANDS", {"run": begun.append})
    with pytest.raises(SystemExit, match=refusal) if refusal else nullcontext():
        dev.main()
    assert bool(begun) == (refusal is None)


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
