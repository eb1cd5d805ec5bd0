"""Small pictures for the lists, read when they are first looked at."""

from collections import OrderedDict
from functools import partial
from pathlib import Path

import cv2
from PySide6.QtCore import QObject, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QPainter

from glinet.field import find_field
from glinet_desktop.media.reader import Reader
from glinet_desktop.study.pictures import read_frame
from glinet_desktop.study.records import StudySource
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.tasks import Tasks
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.widgets import to_image

_HEIGHT = 160  # sharp at 200%
_KEPT, _QUEUED = 600, 120

Key = tuple[StudySource, int]


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, review: Review) -> None:
        super().__init__(review)
        self._review = review
        review.study_changed.connect(self._forget)
        self._images: OrderedDict[Key, QImage] = OrderedDict()
        self._wanted: dict[Key, None] = {}
        self._reading: Key | None = None
        self._urgent: Key | None = None
        self._tasks, self._reader = Tasks(self, "thumbnails"), Reader()

    def paint(self, painter: QPainter, box: QRectF, source: StudySource, frame: int) -> None:
        """Draw the thumbnail, or its empty box until `arrived`."""
        paint_fitted(painter, box, self.image(source, frame))

    def image(self, source: StudySource, frame: int, *, urgent: bool = False) -> QImage | None:
        """An urgent one is read next, unless another urgent one is asked for first."""
        key = source, frame
        if key in self._images:
            self._images.move_to_end(key)
            return None if self._images[key].isNull() else self._images[key]
        if urgent:
            self._urgent = key
            self._read_next()
        elif key != self._reading:
            self._wanted = dict.fromkeys([*self._wanted, key][-_QUEUED:])  # rows scrolled past drop out
            self._read_next()
        return None

    def close(self) -> None:
        self._tasks.close()
        self._reader.close()

    def _forget(self) -> None:
        self._images.clear()
        self._wanted.clear()
        self._urgent = None

    def _read_next(self) -> None:
        if self._reading is None and (key := self._urgent or next(iter(self._wanted), None)) and self._review.study:
            self._reading, self._urgent = key, None
            self._wanted.pop(key, None)
            self._tasks.run(
                partial(_read, self._review.study.path, *key, self._reader),
                partial(self._keep, key),
                lambda _: self._keep(key, QImage()),
            )

    def _keep(self, key: Key, image: QImage) -> None:
        self._images[key], self._reading = image, None
        if len(self._images) > _KEPT:
            self._images.popitem(last=False)
        self._read_next()
        self.arrived.emit()


def paint_fitted(painter: QPainter, box: QRectF, image: QImage | None) -> None:
    painter.fillRect(box, colour("stage"))
    if image:
        target = QRectF(box.topLeft(), QSizeF(image.size()).scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
        target.moveCenter(box.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(target, image)


def _read(study: Path, source: StudySource, frame: int, reader: Reader) -> QImage:
    picture = read_frame(study, source, frame, reader)
    field = find_field(picture)
    width = min(max(_HEIGHT * field.width // field.height, 1), 4 * _HEIGHT)
    return to_image(cv2.resize(picture[field.slices], (width, _HEIGHT), interpolation=cv2.INTER_AREA))
