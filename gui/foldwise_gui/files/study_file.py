"""The file that the session's study belongs to, and whether it is up to date."""

from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from foldwise.project import HOLDS_PATIENTS, STUDY_SUFFIX
from foldwise.project.writing import Stamp, stamp
from foldwise_gui.files import snapshots
from foldwise_gui.files.snapshots import Snapshot
from foldwise_gui.files.status import Status
from foldwise_gui.session import Session
from foldwise_gui.widgets.dialogs import ask_to_save, message
from foldwise_gui.worker import Job

Answer = QMessageBox.StandardButton


class StudyFile(QObject):
    changed = Signal()  # `path` or `modified`, perhaps
    recovered = Signal()
    located = Signal(object)  # the path of a study that was opened or saved

    def __init__(self, window: QWidget, session: Session, status: Status) -> None:
        super().__init__(window)
        self._window, self._session, self._status = window, session, status
        self.path: Path | None = None
        self.origin: Path | None = None  # the file that it was last read from or written to
        self._saved: Snapshot | None = None
        self._stamp: Stamp = None
        self._saver, self._opener = Job(self), Job(self)
        self._saver.produced.connect(self._accept_save)
        self._opener.produced.connect(self._accept_study)
        for job in (self._saver, self._opener):
            job.refused.connect(status.failed)
            job.ended.connect(status.settle)
        session.replaced.connect(self._forget)
        session.changed.connect(self.changed)
        session.run_changed.connect(self.changed)
        session.pages_changed.connect(self.changed)

    @property
    def busy(self) -> bool:
        return self._saver.running or self._opener.running

    @property
    def modified(self) -> bool:
        now = Snapshot.of(self._session)
        return self._session.running or (now.holds_work if self._saved is None else now != self._saved)

    @property
    def inputs(self) -> tuple[Path, ...]:
        """What nothing may overwrite, and what a new file takes its permissions from."""
        files = Snapshot.of(self._session).files
        return (*files, self.origin) if self.origin else files

    @property
    def _lost(self) -> bool:
        """The file has been deleted or saved over, so this window may hold the only copy."""
        return self.path is not None and stamp(self.path) != self._stamp

    def open(self, path: Path, *, recovering: bool = False) -> None:
        """A recovery copy is not where the study is saved from then on."""
        if self._session.may_discard():
            self._status.working("Recovering the study…" if recovering else f"Opening {path.name}…")
            self._opener.call(lambda: (path, stamp(path), snapshots.load(path), recovering))

    def save(self) -> None:
        if self.path:
            self._write(self.path)
        else:
            self.save_as()

    def save_as(self) -> None:
        assert self._session.source
        self._save_as((self.path or self._session.source.path).stem)

    def _save_as(self, stem: str) -> None:
        name = stem + STUDY_SUFFIX
        kinds = {STUDY_SUFFIX[1:]: "Foldwise study, with the patient data"}
        if path := ask_to_save(self._window, "Save the study, with its patient data", name, kinds):
            self._write(path)

    def may_discard(self) -> bool:
        self._finish_saving()
        if self.path and self._lost:
            why = f"{self.path.name} has been moved, deleted or saved over, so it no longer holds this study."
        elif self.modified:
            why = "This study has work that is not saved."
        else:
            return True
        box = message(self._window, "Save this study?", f"{why}\n\n{HOLDS_PATIENTS}")
        box.setStandardButtons(Answer.Save | Answer.Discard | Answer.Cancel)
        box.button(Answer.Discard).setText("Don't save")
        box.setDefaultButton(Answer.Save)
        answer = box.exec()
        box.deleteLater()
        if answer != Answer.Save:
            return answer == Answer.Discard
        wanted = Snapshot.of(self._session)
        self.save()
        self._finish_saving()
        return self._saved in (wanted, Snapshot.of(self._session)) and not self._lost

    def _write(self, path: Path) -> None:
        self._finish_saving()  # or the older state could reach the disk last
        if path == self.path and path.exists() and self._lost and not self._may_replace(path):
            return
        snapshot, origin = Snapshot.of(self._session), self.origin
        self._status.working(f"Saving {path.name}…")
        self._saver.call(lambda: (path, snapshots.save(path, snapshot, origin), stamp(path)))

    def _may_replace(self, path: Path) -> bool:
        box = message(
            self._window,
            "The file has changed",
            f"{path.name} has been saved from somewhere else, such as another Foldwise window. Replacing it "
            "would destroy the work that was saved there.",
        )
        elsewhere = box.addButton("Save under another name…", QMessageBox.ButtonRole.AcceptRole)
        replace = box.addButton("Replace it", QMessageBox.ButtonRole.DestructiveRole)
        box.addButton(Answer.Cancel)
        box.setDefaultButton(elsewhere)
        box.exec()
        box.deleteLater()
        if box.clickedButton() is elsewhere:
            self._save_as(f"{path.stem} copy")
        return box.clickedButton() is replace

    def _finish_saving(self) -> None:
        if self._saver.running:
            loop = QEventLoop()
            self._saver.ended.connect(loop.quit)
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def _accept_save(self, outcome: tuple[Path, Snapshot, Stamp]) -> None:
        path, self._saved, self._stamp = outcome
        if path != self.path:
            self._status.done(f"Saved as {path.name}. {HOLDS_PATIENTS}", path.parent)
        self.path = self.origin = path
        self.located.emit(path)
        self.changed.emit()

    def _accept_study(self, outcome: tuple[Path, Stamp, Snapshot, bool]) -> None:
        path, found, snapshot, recovering = outcome
        self._session.restore(snapshot.inputs, snapshot.runs, snapshot.pages)
        self.origin = path
        if recovering:
            self.recovered.emit()
        else:
            self.path, self._saved, self._stamp = path, snapshot, found
            self.located.emit(path)
        self.changed.emit()

    def _forget(self) -> None:
        self._saver.stop()  # its file belongs to the study that has gone
        self.path = self.origin = self._saved = None
        self._status.clear()
        self.changed.emit()
