"""A private copy of unsaved work. Each window holds a lock, so a copy without one was left by a crash."""

import secrets
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from time import perf_counter

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from foldwise.errors import InputError
from foldwise.project import STUDY_SUFFIX
from foldwise.project.permissions import PRIVATE
from foldwise_gui.files import snapshots
from foldwise_gui.files.snapshots import Snapshot
from foldwise_gui.files.study_file import StudyFile
from foldwise_gui.session import Session
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button
from foldwise_gui.worker import Job

DELAY = 1500  # milliseconds from a change to its copy
IDLE_PER_COPY = 10  # a large study is copied less often, so that copying takes a tenth of the time at most
RETRY = 10_000  # milliseconds from a copy that failed to the next attempt
OWNER_ONLY = 0o700
NO_COPY = (
    "Foldwise cannot keep its safety copy of your unsaved work, perhaps because the disk is full. It will "
    "keep trying. Until then a crash would lose your work, so save the study to another drive."
)


def recovery_folder() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        / "recovery"
    )


class Slot:
    """One window's folder, which also catches any half-written file."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / f"study{STUDY_SUFFIX}"
        self.lock = QLockFile(f"{folder}.lock")
        self.lock.setStaleLockTime(0)  # stale only once its process has gone, however old it is

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.lock.unlock()


class Recovery(QObject):
    def __init__(self, study: StudyFile, session: Session) -> None:
        super().__init__(study)
        self._study, self._session = study, session
        self._own: Slot | None = None
        self._offered: Slot | None = None
        self._copied: Snapshot | None = None
        self._started = 0.0
        self.restore, self.discard = (
            Button("Restore it", self._restore, "primary"),
            Button("Discard it", self._discard),
        )
        self.banner = Banner("", "warning", self.restore, self.discard)
        self.trouble = Banner("", "warning")
        self._job, self._timer = Job(self), QTimer(self, singleShot=True, interval=DELAY)
        self._timer.timeout.connect(self._keep_up)
        self._job.produced.connect(self._accept_copy)
        self._job.ended.connect(self._copy_ended)
        study.changed.connect(self._soon)
        study.recovered.connect(self._adopt)

    def offer(self) -> None:
        """The newest abandoned copy. If it is neither restored nor discarded, it is offered next time."""
        self.banner.say("")
        with suppress(OSError):
            folders = [path for path in recovery_folder().iterdir() if path.is_dir()]
            for slot in map(Slot, sorted(folders, reverse=True)):
                if not slot.lock.tryLock(0):
                    continue
                if slot.file.is_file():
                    self._offered, when = slot, datetime.fromtimestamp(slot.file.stat().st_mtime)
                    self.banner.say(
                        f"Foldwise did not close normally, and kept your unsaved work of {when.day} "
                        f"{when:%B at %H:%M}."
                    )
                    return
                slot.remove()

    def close(self) -> None:
        """Once all work has stopped."""
        self._timer.stop()
        self._drop_own()
        if self._offered:
            self._offered.lock.unlock()

    def _soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep_up(self) -> None:
        snapshot = Snapshot.of(self._session)
        if self._job.running:
            return
        if not self._study.modified:
            self._drop_own()
            self.trouble.say("")
        elif snapshot != self._copied:
            if self._own and not self._own.folder.is_dir():  # a disk cleaner may have removed it
                self._drop_own()
            self._own = slot = self._own or self._claim()
            self._started = perf_counter()
            self._job.call(lambda: _copy(slot, snapshot))

    def _accept_copy(self, copied: Snapshot | None) -> None:
        self._copied = copied
        self.trouble.say("" if copied else NO_COPY)

    def _copy_ended(self) -> None:
        idle = round(1000 * IDLE_PER_COPY * (perf_counter() - self._started))
        self._timer.start(max(DELAY if self._copied else RETRY, idle))

    def _claim(self) -> Slot | None:
        slot = Slot(recovery_folder() / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}")
        with suppress(OSError):
            recovery_folder().mkdir(OWNER_ONLY, parents=True, exist_ok=True)
            if slot.lock.tryLock(0):
                slot.folder.mkdir(OWNER_ONLY)
                return slot
        return None

    def _drop_own(self) -> None:
        if self._own:
            self._own.remove()
        self._own = self._copied = None

    def _restore(self) -> None:
        assert self._offered
        self._study.open(self._offered.file, recovering=True)

    def _adopt(self) -> None:
        """The copy stays until the work is saved, in case of a second crash."""
        self._drop_own()
        self._own, self._offered = self._offered, None
        self.offer()

    def _discard(self) -> None:
        assert self._offered
        self._offered.remove()
        self._offered = None
        self.offer()


def _copy(slot: Slot | None, snapshot: Snapshot) -> Snapshot | None:
    """None if it failed, which leaves the last copy in place."""
    if slot is None:
        return None
    try:
        snapshots.save(slot.file, snapshot)
        slot.file.chmod(PRIVATE)  # and so is the study that is saved from it after a crash
    except (InputError, OSError):
        return None
    return snapshot
