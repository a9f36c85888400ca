"""The Windows user of the build's Wine prefix, with no Python on the path."""

import getpass
import math
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from build_scripts.acceptance.computer import Computer
from build_scripts.installers.tools import download, emptied, run
from build_scripts.installers.windows import SETUP
from build_scripts.installers.wine import PREFIX, session, windows_path, wine

PROFILE = PREFIX / "drive_c/users" / getpass.getuser()
APP = PROFILE / "AppData/Local/Programs/Foldwise"
SHORTCUT = PROFILE / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Foldwise.lnk"
KEYS = [r"Classes\.foldwise", r"Microsoft\Windows\CurrentVersion\Uninstall\Foldwise"]
STILL_OPEN = 3


def status(*command: str | Path) -> int:
    nothing = subprocess.DEVNULL
    return subprocess.call(["wine", *command], stdin=nothing, stdout=nothing, stderr=nothing)


@contextmanager
def opened(study: Path | None) -> Iterator[None]:
    if study:  # Wine looks for associations among the whole computer's only
        status("reg", "copy", r"HKCU\Software\Classes", r"HKLM\Software\Classes", "/s", "/f")
    status("start", windows_path(study or SHORTCUT))
    try:
        yield
    finally:
        status("taskkill", "/f", "/im", "Foldwise.exe")
        run("wineserver", "--wait")


def entries() -> list[bool]:
    return [SHORTCUT.exists(), *(status("reg", "query", rf"HKCU\Software\{key}") == 0 for key in KEYS)]


def uninstall() -> None:
    # The uninstaller hands over to a copy of itself, which does not finish if started from Wine's shell.
    status(APP / "uninstall-foldwise.exe", "/S")
    run("wineserver", "--wait")


def own_checks() -> dict[str, bool]:
    with opened(None):
        return {"setup declines while Foldwise is open": status(download(SETUP), "/S") == STILL_OPEN}


@contextmanager
def computer() -> Iterator[Computer]:
    emptied(APP)
    with session():
        yield Computer(
            run=wine,
            opened=opened,
            install=[download(SETUP), "/S"],
            uninstall=uninstall,
            program=APP / "Foldwise.exe",
            command_line=APP / "bin/foldwise.cmd",
            documents=emptied(PROFILE / "My studies"),
            kernels=PROFILE / "AppData/Local/Foldwise/Cache/kernels",
            entries=entries,
            start_limit=math.inf,  # Wine's speed says little about Windows
            own_checks=own_checks,
        )
