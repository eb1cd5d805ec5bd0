"""The picture, with zoom and pan, and the attention map on the pixels that it belongs to."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from glinet.prediction import Attention
from glinet_desktop.analysis.overlay import DRAWN_COLOUR, OUTLINE_COLOUR, heat_map, outlines
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.sketch import Sketch, paint_lines
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.widgets import to_image

OPACITY = 80  # percent, at the start
_CLOSEST = 16.0
_NOTCH = 120  # of a mouse wheel, in eighths of a degree


class Viewer(QWidget):
    def __init__(self, review: Review, actions: Actions) -> None:
        super().__init__()
        screen, self._review, self._side_by_side = review.screen, review, actions["side_by_side"]
        self.sketch = Sketch(self, self.picture_to_view, self._picture_size)
        self._screen, self._overlay, self._heat_map = screen, actions["overlay"], actions["heat_map"]
        self._opacity = OPACITY / 100
        self._zoom = 1.0
        self._centre = QPointF(0.5, 0.5)  # the point in the middle of the view, in shares of the picture
        self._dragged_from: QPointF | None = None
        self._wheel_rest = 0
        self.setAccessibleName("Picture")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(320, 240)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._overlay.setChecked(True)
        self._blank_timer = QTimer(self, singleShot=True, interval=150)
        self._blank_timer.timeout.connect(self.update)
        for signal in (screen.changed, review.changed, self._overlay.toggled, self._heat_map.toggled):
            signal.connect(self._repaint)
        screen.source_changed.connect(self.fit)
        self._side_by_side.toggled.connect(self.fit)
        actions["fit"].triggered.connect(self.fit)
        actions["zoom_in"].triggered.connect(lambda: self._zoom_by(1.4, self._pane().center()))
        actions["zoom_out"].triggered.connect(lambda: self._zoom_by(1 / 1.4, self._pane().center()))

    def set_opacity(self, percent: int) -> None:
        self._opacity = percent / 100
        self.update()

    def fit(self) -> None:
        self._zoom, self._centre = 1.0, QPointF(0.5, 0.5)
        self._pan(QPointF())

    def picture_to_view(self) -> QTransform:
        """Picture and overlay are both drawn through this."""
        if not self._screen.decoded:
            return QTransform()
        width, height = self._screen.decoded.image.width(), self._screen.decoded.image.height()
        pane = self._pane()
        scale = self._zoom * min(pane.width() / width, pane.height() / height)
        transform = QTransform.fromTranslate(pane.center().x(), pane.center().y()).scale(scale, scale)
        return transform.translate(-self._centre.x() * width, -self._centre.y() * height)

    def paintEvent(self, event: QPaintEvent) -> None:
        screen = self._screen
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("stage"))
            if not screen.decoded:
                painter.setPen(colour("soft"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(40, 0, -40, 0), flags, screen.error)
                return
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
            pane = self._pane()
            for shift in (-pane.left(), 0) if pane.left() else (0,):  # side by side, the original is on the left
                painter.setTransform(QTransform.fromTranslate(shift, 0))
                painter.setClipRect(pane)
                painter.setTransform(self.picture_to_view(), combine=True)
                painter.drawImage(0, 0, screen.decoded.image)
            if screen.prediction and screen.study and screen.study.model and self._overlay.isChecked():
                judgement, attention = screen.prediction
                if self._heat_map.isChecked():
                    self._paint_heat_map(painter, attention)
                elif screen.is_flagged and judgement.lesion in screen.study.model.outlined:
                    painter.setOpacity(self._opacity)
                    closed = ([*line.tolist(), line[0].tolist()] for line in outlines(attention))
                    paint_lines(painter, closed, OUTLINE_COLOUR)
            painter.setOpacity(1)
            if self._overlay.isChecked():
                paint_lines(painter, (line for shape in self._review.shapes() for line in shape.lines()), DRAWN_COLOUR)
            paint_lines(painter, self.sketch.lines(), DRAWN_COLOUR)

    def _pane(self) -> QRectF:
        """Where the picture with the overlay goes."""
        return QRectF(self.rect()).adjusted(self.width() / 2 + 1 if self._side_by_side.isChecked() else 0, 0, 0, 0)

    def _picture_size(self) -> QSizeF:
        return QSizeF(self._screen.decoded.image.size()) if self._screen.decoded else QSizeF()

    def _paint_heat_map(self, painter: QPainter, attention: Attention) -> None:
        field = attention.field
        painter.setOpacity(0.7 * self._opacity)
        painter.drawImage(QRectF(field.left, field.top, field.width, field.height), to_image(heat_map(attention)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom_by(1.25 ** (turn / _NOTCH), event.position())
            return
        self._wheel_rest += turn  # a touchpad sends parts of a notch
        if notches := int(self._wheel_rest / _NOTCH):
            self._wheel_rest -= notches * _NOTCH
            self._screen.step(-notches)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_from is not None:
            self._pan(event.position() - self._dragged_from)
            self._dragged_from = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._zoom_by(2.5 if self._zoom == 1 else 0, event.position())

    def _zoom_by(self, factor: float, anchor: QPointF) -> None:
        """The pixel under `anchor` stays there."""
        anchor += QPointF(self._pane().left() if anchor.x() < self._pane().left() else 0, 0)
        pixel = self.picture_to_view().inverted()[0].map(anchor)
        self._zoom = min(max(self._zoom * factor, 1.0), _CLOSEST)
        self._pan(anchor - self.picture_to_view().map(pixel))

    def _pan(self, by: QPointF) -> None:
        """Move the picture, but never its edge into the view."""
        if self._screen.decoded:
            shown = self.picture_to_view().mapRect(QRectF(self._screen.decoded.image.rect()))
            x = _within(self._centre.x() - by.x() / shown.width(), self._pane().width() / shown.width())
            y = _within(self._centre.y() - by.y() / shown.height(), self.height() / shown.height())
            self._centre = QPointF(x, y)
        self.setCursor(Qt.CursorShape.OpenHandCursor if self._zoom > 1 else Qt.CursorShape.ArrowCursor)
        self._repaint()

    def _repaint(self) -> None:
        """Between two stills, the old one stays for a moment: a flash of black would be tiring."""
        if self._screen.decoded or self._screen.error:
            self.update()
        else:
            self._blank_timer.start()


def _within(centre: float, visible_share: float) -> float:
    margin = min(visible_share / 2, 0.5)
    return min(max(centre, margin), 1 - margin)
