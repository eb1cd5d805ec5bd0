"""Slow steps that the doctor asked for. The bottom line says how they stand, and the banner how they ended."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from glinet.errors import GlinetError
from glinet_desktop.ui.tasks import Tasks

T = TypeVar("T")


class Errands(QObject):
    busy = Signal(str)
    """What is being done; blank when all is over."""
    message = Signal(str, list)
    """With its details."""

    def __init__(self, parent: QObject, name: str) -> None:
        super().__init__(parent)
        self._tasks = Tasks(self, name)
        self.waiting = 0
        self._is_cancelled = False

    def run(
        self,
        activity: str,
        work: Callable[[], T],
        then: Callable[[T], object],
        failed: Callable[[GlinetError], object] | None = None,
    ) -> None:
        def end(last_word: Callable[[], object]) -> None:
            self.waiting -= 1
            if not self.waiting:
                self._is_cancelled = False
                self.busy.emit("")
            last_word()

        self.waiting += 1
        self.busy.emit(f"{activity}…")
        self._tasks.run(
            work,
            lambda result: end(lambda: then(result)),
            lambda error: end(lambda: failed(error) if failed else self.say(error)),
        )

    def say(self, message: object, details: list[str] | None = None) -> None:
        self.message.emit(str(message), details or [])

    def progress(self, stage: str, done: int, total: int) -> None:
        """For the work to call. That is where it is cancelled."""
        if self._is_cancelled:
            raise GlinetError("That was cancelled.")
        self.busy.emit(f"{stage}… {done:,} of {total:,}" if total > 1 else f"{stage}… {f'{done:,}' if done else ''}")

    def cancel(self) -> None:
        self._is_cancelled = self.waiting > 0

    def close(self, *, finish: bool = False) -> None:
        if not finish:
            self.cancel()
        self._tasks.close(finish=finish)
