"""An error that nobody expected: a plain dialog, and a log that says where it happened but not to what."""

import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from glinet.errors import GlinetError
from glinet_desktop import __version__
from glinet_desktop.study.audit import now
from glinet_desktop.study.data_folder import data_folder
from glinet_desktop.ui.dialogs import tell

_MOST_BYTES = 1 << 20


def report_errors(window: QWidget) -> None:
    reporter = _Reporter(window)
    sys.excepthook = lambda _, error, __: reporter.take(error)
    threading.excepthook = lambda caught: reporter.take(caught.exc_value)


def log_error(error: BaseException) -> Path:
    """An error's own words may hold a name or a path, so only its kind and its place in the code are written."""
    path, lines = data_folder() / "errors.log", [f"{now()} version {__version__}: {type(error).__name__}"]
    for frame in traceback.extract_tb(error.__traceback__):
        lines.append(f"    {'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} {frame.name}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w" if path.exists() and path.stat().st_size > _MOST_BYTES else "a", encoding="utf-8") as log:
            print(*lines, sep="\n", file=log)
    return path


class _Reporter(QObject):
    _caught = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def take(self, error: BaseException | None) -> None:
        if isinstance(error, GlinetError):
            self._caught.emit(str(error))
        elif error:
            self._caught.emit(
                "Something unexpected went wrong, and the last step may not have been done. What you did before it is "
                f"saved.\n\nA log without patient data is in {log_error(error)}"
            )

    def _show(self, text: str) -> None:
        if not any(box.isVisible() for box in self._window.findChildren(QMessageBox)):  # it may recur with each frame
            tell(self._window, text)
