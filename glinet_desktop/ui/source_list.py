"""The study's sources, as thumbnails."""

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from glinet_desktop.study.records import StudySource
from glinet_desktop.ui.event_list import item_colour
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.row_list import RowList
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.thumbnails import Thumbnails

_STATES = {"failed": "Unreadable", "incomplete": "Incomplete"}


class SourceList(RowList[StudySource]):
    def __init__(self, review: Review, thumbnails: Thumbnails) -> None:
        super().__init__("Sources", row_height=122)
        self._review, self._thumbnails = review, thumbnails
        self._marks: dict[int, QColor] = {}
        self.setObjectName("sources")
        self.setFixedWidth(140)
        self.setViewportMargins(5, 5, 2, 5)
        review.study_changed.connect(self._list)
        review.changed.connect(self._mark)
        review.screen.source_changed.connect(self._follow)
        thumbnails.arrived.connect(self.viewport().update)

    def describe(self, row: StudySource) -> str:
        return " · ".join(filter(None, [_STATES.get(row.coverage.status), row.file.name]))

    def choose(self, row: StudySource) -> None:
        self._review.screen.show(row, play=True)

    def paint_row(self, painter: QPainter, box: QRect, row: StudySource) -> None:
        picture = QRectF(box.adjusted(0, 0, 0, -20))
        self._thumbnails.paint(painter, picture, row, 0)
        if mark := self._marks.get(row.id):
            painter.setPen(QPen(mark, 2))
            painter.drawRect(picture.adjusted(1, 1, -1, -1))
        ink = colour("suggestion" if row.coverage.status in _STATES else "soft")
        self.paint_text(painter, box.adjusted(0, box.height() - 18, 0, 0), self.describe(row), ink)

    def _list(self) -> None:
        self.set_rows(list(self._review.study.sources) if self._review.study else [])
        self.setVisible(len(self.rows) > 1)
        self._follow()

    def _mark(self) -> None:
        open_items = (item for item in self._review.items if item.finding or item.is_undecided)
        self._marks = {item.source.id: item_colour(item) for item in sorted(open_items, key=lambda i: i.is_undecided)}
        self.viewport().update()

    def _follow(self) -> None:
        source = self._review.screen.source
        self.select(source.id if source and source.id < len(self.rows) else None)
