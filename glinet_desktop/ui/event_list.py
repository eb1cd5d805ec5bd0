"""The list of events and findings."""

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QPainter

from glinet_desktop.study.agenda import Item
from glinet_desktop.study.vocabulary import SITE
from glinet_desktop.study.wording import clock, title
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.row_list import RowList
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.thumbnails import Thumbnails
from glinet_desktop.ui.widgets import announce


def item_colour(item: Item) -> QColor:
    if item.finding:
        return colour("finding")
    return colour("faint") if item.decision else colour("suggestion", 0.65 if item.is_minor else 1)


class EventList(RowList[Item]):
    def __init__(self, review: Review, thumbnails: Thumbnails) -> None:
        super().__init__("Events and findings", row_height=66)
        self._review, self._thumbnails = review, thumbnails
        self._selected: str | None = None
        review.changed.connect(lambda: self.set_rows(review.items))
        review.current_changed.connect(self._follow)
        thumbnails.arrived.connect(self.viewport().update)

    def describe(self, row: Item) -> str:
        return ", ".join(_lines(row))

    def choose(self, row: Item) -> None:
        self._review.go_to(row)

    def paint_row(self, painter: QPainter, box: QRect, row: Item) -> None:
        dismissed = row.decision is not None and row.finding is None
        painter.setOpacity(0.4 if dismissed else 1)
        self._thumbnails.paint(painter, QRectF(box.x(), box.y(), 66, box.height()), row.source, row.frame)
        painter.setOpacity(1)
        colours = (
            colour("soft" if dismissed else "text"),
            colour("soft"),
            colour("soft") if dismissed else item_colour(row),
        )
        height = box.height() // 3
        for place, (text, ink) in enumerate(zip(_lines(row), colours, strict=True)):
            font = self.font()
            font.setBold(place == 0)
            painter.setFont(font)
            self.paint_text(painter, QRect(box.x() + 76, box.y() + place * height, box.width() - 76, height), text, ink)

    def _follow(self) -> None:
        current = self._review.current
        key = current.key if current else None
        place = next((place for place, item in enumerate(self.rows) if item is current), None)
        self.select(place, reveal=key != self._selected)
        if current and key != self._selected and not self._review.screen.player.is_playing:
            announce(self, self.describe(current))
        self._selected = key


def _lines(item: Item) -> tuple[str, str, str]:
    """What, where, and how it stands."""
    event, finding = item.event, item.finding
    if item.source.is_still:
        where = item.source.file.name
    else:
        where = f"{clock(event.start)}–{clock(event.end)}" if event else clock(item.at.time)
    if event:
        where = f"Score {event.suspicion:.2f} · {where}"
    if finding:
        state = "Seen again" if item.is_repeat else "Confirmed" if event else "Flagged"
        return title(finding.term), where, " · ".join(filter(None, [state, finding.values.get(SITE), finding.note]))
    assert event
    state = "Not a lesion" if item.decision else "Brief or poor view" if event.minor else "To review"
    return f"{title(event.label)}?", where, state
