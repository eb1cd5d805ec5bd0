"""The thread that decodes for the screen. The newest request wins."""

import threading
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from glinet.errors import FileError
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.reader import Reader
from glinet_desktop.media.source import Frame, FrameTimes
from glinet_desktop.ui.widgets import to_image

_FAR = 8  # frames still to decode, beyond which a nearby picture is worth showing first


@dataclass(frozen=True, eq=False)
class Request:
    file: SourceFile
    index: int
    rough_first: bool = False


@dataclass(frozen=True)
class Decoded:
    request: Request
    frame: Frame
    image: QImage
    times: FrameTimes


class Decoder(QObject):
    decoded = Signal(Decoded)
    failed = Signal(Request, FileError)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._changed = threading.Condition()
        self._wanted: Request | None = None
        self._stopped = False
        self._reader = Reader()
        self._thread = threading.Thread(target=self._serve, name="decoder", daemon=True)
        self._thread.start()

    def request(self, request: Request) -> None:
        with self._changed:
            self._wanted = request
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join()

    def _serve(self) -> None:
        while request := self._next():
            try:
                self._decode(request)
            except FileError as error:
                self.failed.emit(request, error)
        self._reader.close()

    def _next(self) -> Request | None:
        with self._changed:
            self._changed.wait_for(lambda: self._wanted or self._stopped)
            request, self._wanted = self._wanted, None
            return None if self._stopped else request

    def _decode(self, request: Request) -> None:
        source = self._reader.source(request.file)
        for step, frame in enumerate(source.approach(request.index)):
            if frame.index == request.index or (
                request.rough_first and not step and request.index - frame.index > _FAR
            ):
                self.decoded.emit(Decoded(request, frame, to_image(frame.picture), source.times))
            if self._wanted or self._stopped:
                return
