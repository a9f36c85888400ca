"""Who may read a file that Foldwise writes: nobody who could not read its inputs."""

import os
import shutil
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

PRIVATE, ORDINARY = 0o600, 0o666


def opening_mode(target: Path, inputs: Sequence[Path]) -> int:
    """A draft starts private wherever `settle` may have to narrow it: a reader who has opened it stays in."""
    return PRIVATE if target.exists() or _guarded(inputs) else ORDINARY


def settle(draft: Path, target: Path, inputs: Sequence[Path]) -> None:
    """A replaced file keeps its group and permissions; a new one takes those of its guarded inputs."""
    if sys.platform == "win32":  # a file takes its folder's access list
        return
    guarded = _guarded(inputs)
    with suppress(OSError):  # some drives have no permissions
        if target.exists():
            earlier = target.stat()
            mode, group = stat.S_IMODE(earlier.st_mode), earlier.st_gid
            shutil.copystat(target, draft)  # with any access list
            if guarded and mode & stat.S_IROTH:
                mode &= _allowed(group, guarded)
        elif guarded:
            group = guarded[0].st_gid
            mode = (PRIVATE | guarded[0].st_mode) & ORDINARY & _allowed(group, guarded)
        else:
            return
        try:
            os.chown(draft, -1, group)
        except OSError:  # another group must not inherit this one's rights
            mode &= ~stat.S_IRWXG
        draft.chmod(mode)


def _guarded(inputs: Sequence[Path]) -> list[os.stat_result]:
    """The inputs that not everyone may read."""
    found = [source.stat() for source in inputs if source.exists()]
    return [each for each in found if not each.st_mode & stat.S_IROTH]


def _allowed(group: int, guarded: Sequence[os.stat_result]) -> int:
    """The owner's rights, and the group's if it may read every one of these files."""
    shared = all(file.st_gid == group and file.st_mode & stat.S_IRGRP for file in guarded)
    return stat.S_IRWXU | stat.S_IRWXG if shared else stat.S_IRWXU
