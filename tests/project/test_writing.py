import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from foldwise.errors import InputError
from foldwise.project.writing import PRIVATE, replacing, write_file

HALF_WAY = """
import sys, pathlib
from foldwise.project.writing import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(b"half"); file.flush()
    print(flush=True); input()
"""


@pytest.fixture
def earlier(tmp_path):
    (path := tmp_path / "report.docx").write_bytes(b"earlier")
    return path


def test_being_killed_half_way_loses_nothing(earlier):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HALF_WAY, earlier], **pipes) as writer:
        assert writer.stdout.readline()
        writer.kill()
    assert earlier.read_bytes() == b"earlier"
    (draft,) = set(earlier.parent.iterdir()) - {earlier}
    write_file(other := earlier.with_name("other.docx"), b"")
    assert draft.exists()  # for all that this save knows, it is still being written
    write_file(earlier, b"later")
    assert set(earlier.parent.iterdir()) == {earlier, other}


def test_any_save_clears_old_drafts_and_nothing_else(tmp_path):
    for name in ("~study.0.foldwise-draft", "~letter.tmp"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))
    write_file(tmp_path / "report.docx", b"")
    assert {path.name for path in tmp_path.iterdir()} == {"~letter.tmp", "report.docx"}


@pytest.mark.parametrize(
    ("owner", "step", "error", "words"),
    [
        (os, "fsync", OSError(errno.ENOSPC, "full"), "the disk is full"),
        (Path, "replace", PermissionError(errno.EACCES, "in use"), "open in another program"),
    ],
)
def test_a_full_disk_or_a_file_in_use_loses_nothing(earlier, monkeypatch, owner, step, error, words):
    def fail(*_):
        raise error

    monkeypatch.setattr(owner, step, fail)
    with pytest.raises(InputError, match=f"report.docx could not be saved: .*{words}"):
        write_file(earlier, b"later")
    assert earlier.read_bytes() == b"earlier"
    assert list(earlier.parent.iterdir()) == [earlier]


def test_an_input_is_never_replaced_under_any_name(earlier):
    os.link(earlier, twin := earlier.with_name("twin.docx"))
    for name in (earlier, twin):
        with pytest.raises(InputError, match="one of your input files"):
            write_file(name, b"later", [earlier])
    assert earlier.read_bytes() == b"earlier"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="its folder does not exist"):
        write_file(tmp_path / "nowhere" / "report.docx", b"")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permission bits")
def test_a_private_file_stays_private(tmp_path):
    with replacing(path := tmp_path / "study.foldwise", mode=PRIVATE) as file:
        file.write(b"first")
    write_file(path, b"second")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"second", PRIVATE)
