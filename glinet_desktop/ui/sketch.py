"""Drawing a box or an arrow on a picture, with the mouse or with the keys."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QEvent, QObject, QPointF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from glinet_desktop.analysis.overlay import Point, ShapeKind, shape_lines

HINT = "Drag to draw. Or: arrows move, Shift+arrows resize, Enter keeps, Esc cancels"
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ENDS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape
_LEAST = 3  # pixels of the picture; less is a click


class Sketch(QObject):
    """While it is on, it takes the canvas's mouse and arrow keys. The canvas paints `lines`."""

    drawn = Signal(str, object, object)
    """The kind, and the start and end in pixels of the picture."""
    hint_changed = Signal(str)

    def __init__(self, canvas: QWidget, to_view: Callable[[], QTransform], size: Callable[[], QSizeF]) -> None:
        super().__init__(canvas)
        self._canvas, self._to_view, self._size = canvas, to_view, size
        self.kind: ShapeKind | None = None
        self._start = self._end = QPointF()
        self._is_dragging = False

    def start(self, kind: ShapeKind, around: Sequence[float] | None = None) -> None:
        """`around` is left, top, right and bottom."""
        width, height = self._size().width(), self._size().height()
        left, top, right, bottom = around or (0.42 * width, 0.42 * height, 0.58 * width, 0.58 * height)
        self.kind, self._start, self._end = kind, QPointF(left, top), QPointF(right, bottom)
        if kind == "arrow":
            self._start, self._end = self._inside(self._start - QPointF(height, height) / 9), self._start
        self._canvas.installEventFilter(self)
        self._canvas.setCursor(Qt.CursorShape.CrossCursor)
        self._canvas.setFocus()
        self._canvas.update()
        self.hint_changed.emit(HINT)

    def cancel(self) -> None:
        if self.kind:
            self.kind, self._is_dragging = None, False
            self._canvas.removeEventFilter(self)
            self._canvas.unsetCursor()
            self._canvas.update()
            self.hint_changed.emit("")

    def lines(self) -> list[list[Point]]:
        return shape_lines(self.kind, _point(self._start), _point(self._end)) if self.kind else []

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self._drag(event)
        elif isinstance(event, QKeyEvent) and event.key() in (*_ARROWS, *_ENDS):
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self._press(event)
        else:
            return False
        self._canvas.update()
        return True

    def _drag(self, event: QMouseEvent) -> None:
        point = self._inside(self._to_view().inverted()[0].map(event.position()))
        if event.type() == QEvent.Type.MouseButtonPress:
            self._start, self._is_dragging = point, True
        if self._is_dragging:
            self._end = point
            if event.type() == QEvent.Type.MouseButtonRelease:
                self._keep()

    def _press(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancel()
        elif event.key() in _ENDS:
            self._keep()
        else:
            by = QPointF(*_ARROWS[Qt.Key(event.key())]) * self._size().height() / 50
            self._end = self._inside(self._end + by)
            if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._start = self._inside(self._start + by)

    def _keep(self) -> None:
        kind, start, end = self.kind, _point(self._start), _point(self._end)
        sides = abs(end[0] - start[0]), abs(end[1] - start[1])
        self.cancel()
        if kind == "box" and min(sides) >= _LEAST:
            self.drawn.emit(kind, tuple(map(min, start, end)), tuple(map(max, start, end)))
        elif kind == "arrow" and max(sides) >= _LEAST:
            self.drawn.emit(kind, start, end)

    def _inside(self, point: QPointF) -> QPointF:
        size = self._size()
        return QPointF(min(max(point.x(), 0), size.width()), min(max(point.y(), 0), size.height()))


def paint_lines(painter: QPainter, lines: Iterable[Sequence[Point]], colour: str) -> None:
    """As thin at any zoom."""
    pen = QPen(QColor(colour), 2 * painter.device().devicePixelRatioF())
    pen.setCosmetic(True)
    painter.setPen(pen)
    for line in lines:
        painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in line]))


def _point(point: QPointF) -> Point:
    return round(point.x(), 1), round(point.y(), 1)
