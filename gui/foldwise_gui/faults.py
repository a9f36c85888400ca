"""An unexpected fault: a calm message, and a log that holds no patient values."""

import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, QStandardPaths, Signal

from foldwise.version import VERSION


def log_path() -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(folder) / "faults.log"


def describe(error: BaseException) -> Iterator[str]:
    """Types and places in the code only: an exception's message may quote the data."""
    cause: BaseException | None = error
    while cause:
        yield type(cause).__qualname__
        for frame in traceback.extract_tb(cause.__traceback__):
            yield f"  {'/'.join(Path(frame.filename).parts[-3:])}:{frame.lineno} in {frame.name}"
        cause = cause.__cause__ or cause.__context__


class Faults(QObject):
    happened = Signal(str)

    def install(self) -> None:
        sys.excepthook = self._report
        threading.excepthook = lambda raised: self._report(raised.exc_type, raised.exc_value, None)

    def _report(
        self, kind: type[BaseException], error: BaseException | None, _: TracebackType | None
    ) -> None:
        text = "Something went wrong inside Foldwise, so the last step did not finish. Your work is safe."
        try:
            self._log("\n".join(describe(error or kind())))
            text += f" If it happens again, report it with {log_path()}, which holds no patient data."
        except OSError:
            pass  # a full or locked disk must not hide the message
        self.happened.emit(text)

    def _log(self, description: str) -> None:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        log = RotatingFileHandler(log_path(), maxBytes=500_000, backupCount=1, encoding="utf-8")
        log.setFormatter(logging.Formatter(f"%(asctime)s Foldwise {VERSION} %(message)s"))
        log.handle(logging.makeLogRecord({"msg": description}))
        log.close()
