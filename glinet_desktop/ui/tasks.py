"""Slow work off the UI thread, with the answer delivered on it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from glinet.errors import GlinetError

T = TypeVar("T")


class Tasks(QObject):
    """Runs its tasks one at a time, in order."""

    _posted = Signal(object)

    def __init__(self, parent: QObject, name: str) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, name)
        self.closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def run(
        self, work: Callable[[], T], on_done: Callable[[T], object], on_error: Callable[[GlinetError], object]
    ) -> None:
        def deliver(future: Future[T]) -> None:
            try:
                result = future.result()
            except GlinetError as error:
                on_error(error)
            except Exception as error:
                on_error(GlinetError(f"Something unexpected went wrong ({type(error).__name__})."))
                raise
            else:
                on_done(result)

        self._executor.submit(work).add_done_callback(lambda future: self.post(lambda: deliver(future)))

    def post(self, call: Callable[[], Any]) -> None:
        """Have this called on the UI thread."""
        self._posted.emit(call)

    def wait(self) -> None:
        """For all that was asked so far."""
        if not self.closed:
            self._executor.submit(lambda: None).result()

    def close(self, *, finish: bool = False) -> None:
        """Wait for the running task, and with `finish` for the waiting ones. No more answers are delivered."""
        self.closed = True
        self._executor.shutdown(cancel_futures=not finish)

    def _call(self, call: Callable[[], Any]) -> None:
        if not self.closed:
            call()
