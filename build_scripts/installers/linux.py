"""An archive that installs for one user."""

import platform
import shutil
import subprocess
from pathlib import Path

from build_scripts.installers.freezing import freeze_natively
from build_scripts.installers.icons import DRAWING
from build_scripts.installers.licences import Licences, of_this_python, read, write_licences
from build_scripts.installers.tools import BUILD, HERE, download, need, run, screen

WORK = BUILD / "linux"
BUNDLE = WORK / "frozen/Foldwise"
PROGRAM = BUNDLE / "Foldwise"
COMMAND_LINE = BUNDLE / "foldwise-cli"
ARCHIVE = f"linux-{platform.machine()}.tar.xz"

session = screen
runner = run


def of_system_libraries() -> Licences:
    # Links lead to the wheels' own libraries; the files were copied from this system.
    patterns = [f"*/{file.name}" for file in BUNDLE.glob("_internal/lib*.so*") if not file.is_symlink()]
    owners = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True).stdout
    for package in {line.split(":")[0] for line in owners.splitlines()}:
        yield package, read(Path("/usr/share/doc", package).glob("copyright"))


def freeze() -> None:
    need({"objdump": "binutils"})
    write_licences(BUNDLE, freeze_natively(WORK), of_this_python(), of_system_libraries())


def pack(quick: bool) -> list[Path]:
    need({"xz": "xz-utils"})
    top, archive = BUNDLE.parent, download(ARCHIVE)
    shutil.copy(HERE / "linux_files/uninstall.sh", BUNDLE)
    for file in (HERE / "linux_files/install.sh", HERE / "linux_files/foldwise.xml", DRAWING):
        shutil.copy(file, top)
    (BUNDLE / "files.txt").unlink(missing_ok=True)
    files = sorted(path for path in BUNDLE.rglob("*") if path.is_symlink() or path.is_file())
    (BUNDLE / "files.txt").write_text("".join(f"{file.relative_to(BUNDLE)}\n" for file in files))
    compress = "--use-compress-program=xz --threads=0 " + ("-0" if quick else "-9")
    naming = ["--owner=0", "--group=0", f"--transform=s,^{top.name},{download('linux').name},S"]
    run("tar", "--create", "--sort=name", compress, *naming, "--file", archive, "-C", WORK, top.name)
    return [archive]
