"""Small pictures for the lists, read when they are first looked at."""

from collections import OrderedDict
from functools import partial

import cv2
from PySide6.QtCore import QObject, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QPainter

from glinet.field import find_field
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.study.pictures import read_frame
from glinet_desktop.ui.tasks import Tasks
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.widgets import to_image

_HEIGHT = 160  # sharp at 200%
_KEPT, _QUEUED = 600, 24

Key = tuple[SourceFile, int]


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._images: OrderedDict[Key, QImage] = OrderedDict()
        self._wanted: dict[Key, None] = {}
        self._reading: Key | None = None
        self._tasks = Tasks(self, "thumbnails")

    def paint(self, painter: QPainter, box: QRectF, file: SourceFile, frame: int) -> None:
        """Draw the thumbnail, or its empty box until `arrived`."""
        painter.fillRect(box, colour("stage"))
        if image := self.image(file, frame):
            target = QRectF(box.topLeft(), QSizeF(image.size()).scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
            target.moveCenter(box.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, image)

    def image(self, file: SourceFile, frame: int) -> QImage | None:
        key = file, frame
        if key in self._images:
            self._images.move_to_end(key)
            return None if self._images[key].isNull() else self._images[key]
        if key != self._reading:
            self._wanted = dict.fromkeys([*self._wanted, key][-_QUEUED:])  # rows scrolled past drop out
            self._read_next()
        return None

    def close(self) -> None:
        self._tasks.close()

    def _read_next(self) -> None:
        if self._reading is None and self._wanted and not self._tasks.closed:
            self._reading = key = next(iter(self._wanted))
            del self._wanted[key]
            self._tasks.run(partial(_read, *key), partial(self._keep, key), lambda _: self._keep(key, QImage()))

    def _keep(self, key: Key, image: QImage) -> None:
        self._images[key], self._reading = image, None
        if len(self._images) > _KEPT:
            self._images.popitem(last=False)
        self._read_next()
        self.arrived.emit()


def _read(file: SourceFile, frame: int) -> QImage:
    picture = read_frame(file, frame)
    field = find_field(picture)
    width = min(max(_HEIGHT * field.width // field.height, 1), 4 * _HEIGHT)
    return to_image(cv2.resize(picture[field.slices], (width, _HEIGHT), interpolation=cv2.INTER_AREA))
