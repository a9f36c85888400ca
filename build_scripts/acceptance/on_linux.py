"""An ordinary user with an empty home, no Python on the path and no network."""

import configparser
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from build_scripts.acceptance.computer import Command, Computer
from build_scripts.installers.linux import ARCHIVE
from build_scripts.installers.tools import download, need, screen

NOBODY = 65534
TOOLS = "sh cat cp dirname find ln mkdir rm sed tr xargs tar xz strace"


class Account:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.app = home / ".local/lib/foldwise"
        self.entry = home / ".local/share/applications/foldwise.desktop"
        self.command_line = home / ".local/bin/foldwise"
        (home / "tools").mkdir()
        for tool in TOOLS.split():
            (home / "tools" / tool).symlink_to(shutil.which(tool) or tool)
        self.isolation = ["unshare", "--net", "--map-current-user"]
        if os.geteuid() == 0:
            os.chown(home, NOBODY, NOBODY)
            self.isolation = ["unshare", "--net", f"--setuid={NOBODY}", f"--setgid={NOBODY}"]

    def isolated(self, *command: str | Path) -> Command:
        variables = [f"HOME={self.home}", f"PATH={self.home}/tools", f"DISPLAY={os.environ['DISPLAY']}"]
        return [*self.isolation, "env", "-i", f"--chdir={self.home}", "LANG=C.UTF-8", *variables, *command]

    def run(self, *command: str | Path) -> None:
        subprocess.run(self.isolated(*command), check=True, stdout=subprocess.DEVNULL)

    @contextmanager
    def opened(self, study: Path | None) -> Iterator[None]:
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(self.entry)
        program = shlex.split(entry["Desktop Entry"]["Exec"])[0]
        with subprocess.Popen(self.isolated(program, *filter(None, [study]))) as process:
            try:
                yield
            finally:
                process.kill()

    def own_checks(self) -> dict[str, bool]:
        trace = self.home / "sockets.txt"
        watch: Command = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket", "-o", trace]
        self.run(*watch, self.app / "Foldwise", "--self-test", self.home / "traced.json")
        sockets = trace.read_text()
        return {
            # The socket to the screen shows that the trace works.
            "the self-test opens no network socket": "AF_UNIX" in sockets and "AF_INET" not in sockets,
            "the desktop entry is valid": subprocess.call(["desktop-file-validate", self.entry]) == 0,
        }


@contextmanager
def computer() -> Iterator[Computer]:
    need({"strace": "strace", "desktop-file-validate": "desktop-file-utils"})
    with screen(), tempfile.TemporaryDirectory(prefix="a user's home ") as folder:
        user = Account(Path(folder))
        user.run("tar", "--extract", "--file", shutil.copy(download(ARCHIVE), user.home))
        yield Computer(
            run=user.run,
            opened=user.opened,
            install=[user.home / download("linux").name / "install.sh"],
            uninstall=lambda: user.run(user.app / "uninstall.sh"),
            program=user.app / "Foldwise",
            command_line=user.command_line,
            documents=user.home,
            kernels=user.home / ".cache/Foldwise/kernels",
            entries=lambda: [user.entry.exists(), user.command_line.is_symlink()],
            start_limit=1,
            own_checks=user.own_checks,
        )
