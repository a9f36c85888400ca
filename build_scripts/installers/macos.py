"""An app bundle on a disk image."""

import platform
import shutil
from pathlib import Path

from build_scripts.installers.freezing import freeze_natively
from build_scripts.installers.licences import of_this_python, write_licences
from build_scripts.installers.tools import BUILD, download, run, screen, sign

WORK = BUILD / "macos"
BUNDLE = WORK / "frozen/Foldwise.app"
PROGRAM = BUNDLE / "Contents/MacOS/Foldwise"
COMMAND_LINE = BUNDLE / "Contents/MacOS/foldwise-cli"

session = screen
runner = run


def freeze() -> None:
    write_licences(BUNDLE / "Contents/Resources", freeze_natively(WORK), of_this_python())
    run("codesign", "--force", "--sign", "-", BUNDLE)  # the licences broke PyInstaller's seal
    sign(BUNDLE)
    shutil.rmtree(BUNDLE.with_suffix(""))
    BUNDLE.with_name("Applications").symlink_to("/Applications")


def pack(quick: bool) -> list[Path]:
    image = download(f"macos-{platform.machine()}.dmg")
    compression = ["-format", "UDZO" if quick else "ULMO"]
    run("hdiutil", "create", "-ov", "-volname", "Foldwise", "-srcfolder", BUNDLE.parent, *compression, image)
    sign(image)
    return [image]
