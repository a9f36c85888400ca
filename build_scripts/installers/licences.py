"""One text file with the licence of everything in a bundle."""

import json
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path

from build_scripts.dev import ROOT, SHIPPED

Licences = Iterator[tuple[str, str]]
"""Titles with their texts."""

TEXTS = ROOT / "resources/foldwise_resources/licences"  # those that the wheels lack
QT_WHEELS = {"pyside6-essentials", "shiboken6"}  # they hold no licence text
LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice")
# The texts of these are in TEXTS; Unicode-3.0 is ICU's.
RUST_LICENCES = {"Apache-2.0", "BSD-3-Clause", "MIT", "Unicode-3.0", "Zlib"}


def read(files: Iterable[Path]) -> str:
    return "\n\n".join(file.read_text("utf-8", errors="replace") for file in sorted(files))


def of_packages(site_packages: Path) -> Licences:
    # PyInstaller's start-up code is part of both programs.
    shipped = {*re.findall(r"(?m)^([\w-]+)==", (ROOT / SHIPPED).read_text()), "pyinstaller"} - QT_WHEELS
    for package in distributions(path=[str(site_packages)]):
        if re.sub(r"[_.]", "-", package.name.lower()) in shipped:
            files = [file for file in package.files or [] if file.suffix not in (".py", ".pyc")]
            text = read(site_packages / file for file in files if LICENCE_FILE.search(str(file)))
            if not text:
                raise SystemExit(f"{package.name} has no licence text. Add one to {TEXTS} and list it here.")
            title = f"{package.name} {package.version}"
            yield title, text
            for listing in (file for file in files if file.name.endswith(".cyclonedx.json")):
                yield f"{title}: its Rust components", "\n".join(rust_components(site_packages / listing))


def rust_components(listing: Path) -> Iterator[str]:
    """A wheel written in Rust lists what is compiled into it, but holds only its own licence."""
    for part in json.loads(listing.read_bytes())["components"]:
        if part.get("scope") == "excluded":  # used only to build it
            continue
        name, version = part["name"], part["version"]
        terms = " AND ".join(each["expression"] for each in part["licenses"])
        if not all(RUST_LICENCES & set(re.findall(r"[\w.-]+", choice)) for choice in terms.split(" AND ")):
            raise SystemExit(f"{name} is under {terms}. If it may ship, add that text to {TEXTS}.")
        yield f"{name} {version}: {terms}"
        yield f"    By {part.get('author') or 'its contributors'}"
        yield f"    Source and copyright notice: https://crates.io/crates/{name}/{version}"


def of_this_python() -> Licences:
    places = {Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)}
    yield "Python", read(file for place in places for file in place.glob("LICENSE*.txt"))


def write_licences(folder: Path, site_packages: Path, *others: Licences) -> None:
    sections = [(file.stem, read([file])) for file in sorted(TEXTS.glob("*.txt"), reverse=True)]
    sections += sorted(section for group in (of_packages(site_packages), *others) for section in group)
    text = "\n\n".join(f"{'=' * 78}\n{title}\n{'=' * 78}\n\n{body}" for title, body in sections)
    (folder / "THIRD-PARTY-LICENCES.txt").write_text(text, "utf-8")
    shutil.copy(ROOT / "LICENSE", folder / "LICENCE.txt")
