"""setup.exe and the portable zip, on Windows or through Wine."""

import os
import shutil
from pathlib import Path, PureWindowsPath

from build_scripts.dev import LINUX
from build_scripts.installers import wine
from build_scripts.installers.freezing import freeze_natively
from build_scripts.installers.icons import ICONS
from build_scripts.installers.licences import of_this_python, write_licences
from build_scripts.installers.tools import HERE, MIB, download, need, run, screen, sign
from foldwise.version import VERSION

WORK = wine.WORK
BUNDLE = WORK / "frozen/Foldwise"
PROGRAM = BUNDLE / "Foldwise.exe"
COMMAND_LINE = BUNDLE / "foldwise-cli.exe"
SETUP = "windows-setup.exe"
LARGEST_SETUP = 100 * MIB

session = wine.session if LINUX else screen
runner = wine.wine if LINUX else run


def freeze() -> None:
    if LINUX:
        wine.freeze_under_wine()
        write_licences(BUNDLE, wine.SITE_PACKAGES, wine.of_windows_python(BUNDLE))
    else:
        write_licences(BUNDLE, freeze_natively(WORK), of_this_python())
    sign(PROGRAM, COMMAND_LINE)
    (BUNDLE / "bin").mkdir()
    (BUNDLE / "bin/foldwise.cmd").write_bytes(b'@"%~dp0..\\foldwise-cli.exe" %*\r\n')


def removals(bundle: Path) -> str:
    """NSIS lines that delete exactly these files, and each folder only if that leaves it empty."""
    lines = []
    for path in sorted(bundle.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(bundle))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def makensis() -> str:
    if LINUX:
        need({"makensis": "nsis"})
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if found := shutil.which("makensis") or shutil.which("makensis", path=usual):
        return found
    raise SystemExit("NSIS is needed to make setup.exe. Install it with: winget install NSIS.NSIS")


def pack(quick: bool) -> list[Path]:
    setup = download(SETUP)
    (WORK / "removals.nsh").write_text(removals(BUNDLE), "utf-8-sig")
    definitions = {
        "VERSION": VERSION,
        "BUNDLE": BUNDLE,
        "FILES": BUNDLE / "*",
        "KIB": sum(file.stat().st_size for file in BUNDLE.rglob("*")) // 1024,
        "REMOVALS": WORK / "removals.nsh",
        "ICON": ICONS / "foldwise.ico",
        "SETUP": setup,
        "COMPRESSOR": "zlib" if quick else "lzma",
        # 64-bit Wine cannot run a 32-bit installer, and NSIS for Windows makes no other.
        "TARGET": "amd64-unicode" if LINUX else "x86-unicode",
    }
    run(makensis(), "-V2", *(f"-D{key}={value}" for key, value in definitions.items()), HERE / "setup.nsi")
    sign(setup)
    if quick:
        return [setup]
    if (size := setup.stat().st_size) > LARGEST_SETUP:
        raise SystemExit(f"{setup.name} is {size / MIB:.1f} MiB; the limit is {LARGEST_SETUP // MIB} MiB.")
    portable = shutil.make_archive(str(download("windows-portable")), "zip", BUNDLE.parent, BUNDLE.name)
    return [setup, Path(portable)]
