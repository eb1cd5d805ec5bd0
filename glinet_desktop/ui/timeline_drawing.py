"""The video at a glance. From the top: landmarks, events, the score, the mucosa's colour, and what was viewed."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QPolygonF

from glinet.prediction import View
from glinet_desktop.media.source import FrameTimes
from glinet_desktop.study.agenda import Item
from glinet_desktop.study.records import TREATMENT, TREATMENT_STARTS, Mark, Photo, StudySource
from glinet_desktop.study.study import Study
from glinet_desktop.study.wording import VIEWS, clock
from glinet_desktop.ui.event_list import item_colour
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.widgets import to_image

N = TypeVar("N", float, np.ndarray)

_EVENTS, _CURVE, _STRIP, _VIEWED, RULER, HEIGHT = 15, 24, 48, 60, 65, 80  # the top of each band, and the end
_LEFT, _RIGHT = 50, 8
_TICKS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)  # seconds


class Scale(NamedTuple):
    start: float
    span: float
    width: int

    @property
    def columns(self) -> int:
        return max(self.width - _LEFT - _RIGHT, 1)

    def x_at(self, seconds: N) -> N:
        return _LEFT + (seconds - self.start) / self.span * self.columns

    def time_at(self, x: N) -> N:
        return self.start + (x - _LEFT) / self.columns * self.span

    def edges(self, until: float) -> np.ndarray:
        """The time at the left edge of each column."""
        edges = self.time_at(np.arange(self.columns, dtype=float) + _LEFT)
        return edges[edges <= until]


def describe_moment(source: StudySource, frame: int) -> str:
    place = source.scores.place(frame)
    analysis = "Not analysed" if place is None else VIEWS[View(source.scores.view[place])] or "Analysed"
    return analysis + (" · viewed" if frame in source.viewed else "")


def draw_timeline(
    painter: QPainter, scale: Scale, study: Study, source: StudySource, items: Iterable[Item], times: FrameTimes
) -> None:
    font = painter.font()
    font.setPixelSize(10)
    painter.setFont(font)
    painter.setPen(colour("soft"))
    for name, y in (("Score", _CURVE + 15), ("Mucosa", _STRIP + 7), ("Viewed", _VIEWED + 6)):
        painter.drawText(QPointF(2, y), name)
    _draw_ticks(painter, scale)
    painter.setClipRect(QRectF(_LEFT - 6, 0, scale.columns + 12, HEIGHT))
    hatch = QBrush(colour("line"), Qt.BrushStyle.BDiagPattern)
    painter.fillRect(QRectF(_LEFT, _CURVE, scale.columns, _VIEWED - _CURVE - 2), hatch)
    _draw_viewed(painter, scale, source, times)
    if source.scores:
        _draw_scores(painter, scale, source, study.threshold)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _draw_items(painter, scale, [item for item in items if item.source is source])
    _draw_marks(painter, scale, study, source)


def _draw_scores(painter: QPainter, scale: Scale, source: StudySource, threshold: float) -> None:
    """Each column shows its highest score, so that no flag falls between two pixels. Poor views are grey."""
    scores = source.scores[: int(np.searchsorted(source.scores.time, scale.start + scale.span, "right")) + 1]
    starts = np.maximum(np.searchsorted(scores.time, scale.edges(scores.time[-1]), "right") - 1, 0)
    if not len(starts):
        return
    height = _STRIP - _CURVE - 1
    highest = np.maximum.reduceat(scores.suspicion, starts)
    is_under = np.linspace(1, 0, 4 * height, endpoint=False)[:, None] <= highest
    curve = np.array([_rgb(colour("window")), _rgb(colour("accent").darker(130))]).take(is_under, axis=0)
    painter.drawImage(QRectF(_LEFT, _CURVE, len(starts), height), to_image(curve))
    strip = (scores.colour[starts, None] >> (16, 8, 0)).astype(np.uint8)
    strip[scores.view[starts] != View.USABLE.value] = _rgb(colour("line"))
    painter.drawImage(QRectF(_LEFT, _STRIP, len(starts), _VIEWED - _STRIP - 2), to_image(strip[None]))
    y = _CURVE + (1 - threshold) * height
    painter.setPen(QPen(colour("soft", 0.7), 1, Qt.PenStyle.DotLine))
    painter.drawLine(QPointF(_LEFT, y), QPointF(_LEFT + len(starts), y))


def _draw_viewed(painter: QPainter, scale: Scale, source: StudySource, times: FrameTimes) -> None:
    """A column counts as viewed only if all its frames were."""
    starts = [times.index_at(edge) for edge in scale.edges(times.seconds[-1]).tolist()]
    end = times.index_at(scale.start + scale.span) + 1
    frames = (range(start, max(stop, start + 1)) for start, stop in pairwise([*starts, end]))
    if viewed := [source.viewed.issuperset(column) for column in frames]:
        line = np.array([_rgb(colour("raised")), _rgb(colour("text"))]).take(viewed, axis=0)
        painter.drawImage(QRectF(_LEFT, _VIEWED, len(starts), 3), to_image(line[None]))


def _draw_items(painter: QPainter, scale: Scale, items: list[Item]) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    events = [(item, item.event) for item in reversed(items) if item.event]
    spans = scale.x_at(np.array([(event.start, event.end) for _, event in events])).round().astype(int).tolist()
    for (item, _), (left, right) in zip(events, spans, strict=True):
        painter.fillRect(left - 1, _EVENTS + 1, right - left + 3, 5, item_colour(item))
    painter.setBrush(colour("finding"))
    for item in items:
        if item.finding:
            painter.drawEllipse(QPointF(scale.x_at(item.at.time), _EVENTS + 3.5), 5.0, 5.0)


def _draw_marks(painter: QPainter, scale: Scale, study: Study, source: StudySource) -> None:
    painter.setBrush(colour("landmark"))
    for x in (scale.x_at(photo.at.time) for photo in study.all(Photo) if photo.at.source == source.id):
        painter.drawPolygon(QPolygonF([QPointF(x - 4, _STRIP - 5), QPointF(x + 4, _STRIP - 5), QPointF(x, _STRIP + 2)]))
    marks = sorted((mark for mark in study.all(Mark) if mark.at.source == source.id), key=lambda mark: mark.at)
    painter.setPen(colour("landmark"))
    free = -np.inf
    for mark, after in zip(marks, [*marks[1:], None], strict=False):
        x, width = scale.x_at(mark.at.time), painter.fontMetrics().horizontalAdvance(mark.name)
        painter.fillRect(QRectF(x - 0.5, 1, 1, _VIEWED - 3), colour("landmark", 0.8))
        if mark.name == TREATMENT_STARTS and after:
            painter.fillRect(QRectF(x, _CURVE, scale.x_at(after.at.time) - x, _STRIP - _CURVE), colour("landmark", 0.2))
        left = x + 4 if x + 4 + width < scale.width else x - 4 - width
        if mark.name not in TREATMENT and left > free:
            painter.drawText(QPointF(left, 10), mark.name)
            free = left + width


def _draw_ticks(painter: QPainter, scale: Scale) -> None:
    step = next((step for step in _TICKS if step / scale.span * scale.columns >= 80), max(int(scale.span / 8), 1))
    for second in range(step * int(np.ceil(scale.start / step)), int(scale.start + scale.span) + 1, step):
        if (x := scale.x_at(second)) < scale.width - 40:
            painter.fillRect(QRectF(x, RULER, 1, 4), colour("faint"))
            painter.drawText(QPointF(x + 3, RULER + 11), clock(second))


def _rgb(ink: QColor) -> np.ndarray:
    return np.array([ink.red(), ink.green(), ink.blue()], np.uint8)
