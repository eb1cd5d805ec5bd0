"""The video at a glance: the suspicion curve, events, findings, and what is not yet analysed."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QWidget

from glinet_desktop.study.records import StudySource
from glinet_desktop.study.vocabulary import clock
from glinet_desktop.ui.event_list import item_colour
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.theme import colour

_MARGIN, _CURVE_TOP, _CURVE_HEIGHT = 8, 14, 32
_TICKS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)  # seconds


class Timeline(QWidget):
    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review, self._player = review, review.screen.player
        self._backdrop: QPixmap | None = None
        self._drawn_duration = 0.0
        self.setAccessibleName("Timeline")
        self.setFixedHeight(62)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        review.changed.connect(self._redraw)
        review.screen.source_changed.connect(self._redraw)
        self._player.shown.connect(self.update)
        self._player.state_changed.connect(self.update)

    def x_at(self, seconds: float) -> float:
        return _MARGIN + seconds / max(self._player.times.duration, 1e-6) * (self.width() - 2 * _MARGIN)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        share = (event.position().x() - _MARGIN) / (self.width() - 2 * _MARGIN)
        self._player.seek_time(share * self._player.times.duration)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        source, times = self._review.screen.source, self._player.times
        if not source or not times:
            return
        if self._backdrop is None or self._drawn_duration != times.duration:
            self._backdrop, self._drawn_duration = self._draw_backdrop(source), times.duration
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            x = self.x_at(times.seconds[min(self._player.index, len(times) - 1)])
            painter.fillRect(QRectF(x - 1, 0, 2, _CURVE_TOP + _CURVE_HEIGHT + 3), colour("text"))

    def _redraw(self) -> None:
        self._backdrop = None
        self.update()

    def _draw_backdrop(self, source: StudySource) -> QPixmap:
        backdrop = QPixmap(self.size() * self.devicePixelRatioF())
        backdrop.setDevicePixelRatio(self.devicePixelRatioF())
        backdrop.fill(Qt.GlobalColor.transparent)
        band = QRectF(_MARGIN, _CURVE_TOP, self.width() - 2 * _MARGIN, _CURVE_HEIGHT)
        with QPainter(backdrop) as painter:
            painter.fillRect(band, QBrush(colour("line"), Qt.BrushStyle.BDiagPattern))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if source.scores:
                self._draw_curve(painter, band, source)
            self._draw_items(painter, source)
            self._draw_ticks(painter, band)
        return backdrop

    def _draw_curve(self, painter: QPainter, band: QRectF, source: StudySource) -> None:
        """Each column shows its highest score, so that no flag falls between two pixels."""
        times, suspicions = np.array([(score.time, score.judgement.suspicion) for score in source.scores]).T
        columns, starts = np.unique(np.round(self.x_at(times)), return_index=True)
        heights = band.bottom() - np.maximum.reduceat(suspicions, starts) * (band.height() - 2)
        painter.fillRect(QRectF(band.topLeft(), QPointF(columns[-1], band.bottom())), colour("window"))
        points = [QPointF(x, y) for x, y in zip(columns.tolist(), heights.tolist(), strict=True)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour("accent", 0.55))
        painter.drawPolygon(QPolygonF([band.bottomLeft(), *points, QPointF(columns[-1], band.bottom())]))
        if (study := self._review.study) and study.model:
            y = band.bottom() - study.model.threshold * (band.height() - 2)
            painter.setPen(QPen(colour("soft", 0.6), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(band.left(), y), QPointF(columns[-1], y))

    def _draw_items(self, painter: QPainter, source: StudySource) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        for item in reversed(self._review.items):
            if item.source is not source:
                continue
            painter.setBrush(item_colour(item))
            if item.event:
                left, right = self.x_at(item.event.start), self.x_at(item.event.end)
                painter.drawRoundedRect(QRectF(left - 1.5, 5, right - left + 3, 5), 2, 2)
            if item.finding:
                painter.drawEllipse(QPointF(self.x_at(item.finding.time), 7.5), 5.5, 5.5)

    def _draw_ticks(self, painter: QPainter, band: QRectF) -> None:
        duration = self._player.times.duration
        step = next((step for step in _TICKS if self.x_at(step) - _MARGIN >= 80), max(int(duration / 8), 1))
        font = self.font()
        font.setPixelSize(10)
        painter.setFont(font)
        painter.setPen(colour("soft"))
        for second in range(0, int(duration) + 1, step):
            if (x := self.x_at(second)) < band.right() - 36:
                painter.fillRect(QRectF(x, band.bottom(), 1, 4), colour("faint"))
                painter.drawText(QPointF(x + 3, band.bottom() + 13), clock(second))
