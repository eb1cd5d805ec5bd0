"""The timeline as a control: seeking, zooming, and a preview under the pointer."""

from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from glinet_desktop.study.wording import clock
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.thumbnails import Thumbnails, paint_fitted
from glinet_desktop.ui.timeline_drawing import HEIGHT, RULER, Scale, describe_moment, draw_timeline

_SHORTEST = 4.0  # seconds across the whole width
_HOVER_STEP = 6  # pixels that share a preview


class Timeline(QWidget):
    def __init__(self, review: Review, thumbnails: Thumbnails, actions: Actions) -> None:
        super().__init__()
        self._review, self._player, self._thumbnails = review, review.screen.player, thumbnails
        self._zoom, self._start = 1.0, 0.0
        self._backdrop: tuple[Scale, QPixmap] | None = None
        self._hovered: float | None = None
        self.preview = Preview(self)
        self.setAccessibleName("Timeline")
        self.setFixedHeight(HEIGHT)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (review.changed, review.viewed, self._player.state_changed):
            signal.connect(self._redraw)
        review.screen.source_changed.connect(lambda: self._zoom_by(0, 0))
        self._player.shown.connect(self._follow)
        thumbnails.arrived.connect(self._show_preview)
        actions["timeline_in"].triggered.connect(lambda: self._zoom_by(2, self._now))
        actions["timeline_out"].triggered.connect(lambda: self._zoom_by(0.5, self._now))

    @property
    def scale(self) -> Scale:
        return Scale(self._start, max(self._player.times.duration, 1e-6) / self._zoom, self.width())

    @property
    def _now(self) -> float:
        times = self._player.times
        return times.seconds[min(self._player.index, len(times) - 1)] if times else 0.0

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._player.seek_time(self.scale.time_at(event.position().x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)
        self._hovered = None if event.buttons() else _HOVER_STEP * round(event.position().x() / _HOVER_STEP)
        self._show_preview()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self._show_preview()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, scale = event.angleDelta(), self.scale
        if abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._scroll_to(self._start - (turn.x() or turn.y()) / 120 * scale.span / 8)
        else:
            self._zoom_by(1.4 ** (turn.y() / 120), scale.time_at(event.position().x()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        source, study, scale = self._review.screen.source, self._review.study, self.scale
        if not (source and study and self._player.times):
            return
        if not self._backdrop or self._backdrop[0] != scale:
            backdrop = QPixmap(self.size() * self.devicePixelRatioF())
            backdrop.setDevicePixelRatio(self.devicePixelRatioF())
            backdrop.fill(Qt.GlobalColor.transparent)
            with QPainter(backdrop) as painter:
                draw_timeline(painter, scale, study, source, self._review.items, self._player.times)
            self._backdrop = scale, backdrop
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop[1])
            painter.fillRect(QRectF(scale.x_at(self._now) - 1, 12, 2, RULER - 9), colour("text"))

    def _redraw(self) -> None:
        self._backdrop = None
        self.update()

    def _zoom_by(self, factor: float, anchor: float) -> None:
        """The moment `anchor` stays where it is."""
        share = (anchor - self._start) / self.scale.span
        self._zoom = max(min(self._zoom * factor, self._player.times.duration / _SHORTEST), 1)
        self._scroll_to(anchor - share * self.scale.span)

    def _scroll_to(self, start: float) -> None:
        self._start = max(min(start, self._player.times.duration - self.scale.span), 0)
        self._redraw()

    def _follow(self) -> None:
        if not 0 <= self._now - self._start <= self.scale.span:
            self._scroll_to(self._now - self.scale.span * (0.1 if self._player.direction > 0 else 0.9))
        self.update()

    def _show_preview(self) -> None:
        source, times = self._review.screen.source, self._player.times
        if self._hovered is None or not (source and times):
            self.preview.hide()
            return
        index = times.index_at(self.scale.time_at(self._hovered))
        image = self._thumbnails.image(source, index, urgent=True)
        text = f"{clock(times.seconds[index])} · {describe_moment(source, index)}"
        self.preview.show_at(self.mapTo(self.window(), QPoint(round(self._hovered), 0)), image, text)


class Preview(QWidget):
    """Floats above the timeline."""

    def __init__(self, timeline: QWidget) -> None:
        super().__init__(timeline)
        self.image: QImage | None = None
        self.text = ""
        self.setFixedSize(200, 172)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def show_at(self, above: QPoint, image: QImage | None, text: str) -> None:
        window = self.window()
        if self.parent() is not window:
            self.setParent(window)
        self.image, self.text = image, text
        self.move(min(max(above.x() - self.width() // 2, 0), window.width() - self.width()), above.y() - self.height())
        self.show()
        self.raise_()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("raised"))
            paint_fitted(painter, QRectF(self.rect()).adjusted(3, 3, -3, -22), self.image)
            font = self.font()
            font.setPixelSize(11)
            painter.setFont(font)
            painter.setPen(colour("text"))
            painter.drawText(self.rect().adjusted(0, self.height() - 22, 0, 0), Qt.AlignmentFlag.AlignCenter, self.text)
