"""The study's sources as a grid of thumbnails, with filters. Keys act on all that are selected."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelectionModel, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QFrame

from glinet.prediction import View
from glinet_desktop.study.agenda import Item
from glinet_desktop.study.records import Photo, StudySource
from glinet_desktop.study.wording import title
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.event_list import item_colour
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.row_list import RowList
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.thumbnails import Thumbnails
from glinet_desktop.ui.widgets import button, column, label, row

CELL_WIDTH = 124
_STATES = {"failed": "Unreadable", "incomplete": "Incomplete"}


class SourceGrid(RowList[StudySource]):
    def __init__(self, review: Review, thumbnails: Thumbnails, actions: Actions) -> None:
        super().__init__("Pictures and recordings", row_height=116, cell_width=CELL_WIDTH)
        self._review, self._thumbnails = review, thumbnails
        self.marks: dict[StudySource, Item] = {}
        """Each source's most pressing item."""
        self.photos: dict[int, str] = {}
        self._is_choosing = False
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.selectionModel().selectionChanged.connect(self._on_selection)
        for signal in (review.screen.source_changed, review.arrived):
            signal.connect(self.follow)
        thumbnails.arrived.connect(self.viewport().update)
        actions["select_all"].triggered.connect(self.selectAll)
        actions["select_next"].triggered.connect(self._select_next)

    def describe(self, row: StudySource) -> str:
        return " · ".join(filter(None, [_STATES.get(row.coverage.status), *self._badges(row), row.file.name]))

    def choose(self, row: StudySource) -> None:
        if self.selectionModel().isSelected(self.currentIndex()):
            self._is_choosing = True
            self._review.screen.show(row, play=True)
            self._is_choosing = False

    def paint_row(self, painter: QPainter, box: QRect, row: StudySource) -> None:
        picture, font = QRectF(box.adjusted(0, 0, 0, -17)), self.font()
        font.setPixelSize(11)
        painter.setFont(font)
        self._thumbnails.paint(painter, picture, row, 0)
        badge, landmark = self._badges(row)
        if item := self.marks.get(row):
            painter.setPen(QPen(item_colour(item), 2))
            painter.drawRect(picture.adjusted(1, 1, -1, -1))
            tag = QRect(box.x(), box.y(), min(painter.fontMetrics().horizontalAdvance(badge) + 9, box.width()), 15)
            painter.fillRect(tag, item_colour(item))
            self.paint_text(painter, tag.adjusted(4, 0, 0, 0), badge, colour("stage"))
        state = _STATES.get(row.coverage.status)
        ink = colour("suggestion" if state else "text" if landmark else "soft")
        self.paint_text(painter, box.adjusted(0, box.height() - 15, 0, 0), state or landmark or row.file.name, ink)

    def follow(self) -> None:
        """Going elsewhere ends a selection, so that no key acts on pictures that the doctor has left."""
        if not self._is_choosing:
            source = self._review.screen.source
            self.clearSelection()
            self.select(self.rows.index(source) if source in self.rows else None)
            self.selectionModel().select(self.currentIndex(), QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _badges(self, source: StudySource) -> tuple[str, str]:
        item, badge = self.marks.get(source), ""
        if item:
            badge = title(item.finding.term) if item.finding else f"{title(item.event.label if item.event else '')}?"
        return badge, self.photos.get(source.id, "") if source.is_still else ""

    def _select_next(self) -> None:
        if (place := self.currentIndex().row() + 1) < len(self.rows):
            self.selectionModel().setCurrentIndex(
                self.model().index(place, 0), QItemSelectionModel.SelectionFlag.Select
            )
            self.choose(self.rows[place])

    def _on_selection(self) -> None:
        stills = [self.rows[place] for place in sorted(index.row() for index in self.selectedIndexes())]
        stills = [source for source in stills if source.is_still]
        if (selected := stills if len(stills) > 1 else []) != self._review.selected:
            self._review.selected = selected
            self._review.current_changed.emit()


class SourcePanel(QFrame):
    def __init__(self, review: Review, thumbnails: Thumbnails, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("sources")
        self._review = review
        grid = self.grid = SourceGrid(review, thumbnails, actions)
        self._filters: dict[str, Callable[[StudySource], object]] = {
            "All": lambda _: True,
            "To review": lambda source: (item := grid.marks.get(source)) and item.is_undecided,
            "Findings": lambda source: any(item.finding for item in review.items if item.source is source),
            "Landmark photos": lambda source: source.id in grid.photos,
            "Not viewed": lambda source: not source.viewed,
            "Poor view": lambda source: (source.scores.view != View.USABLE.value).any(),
            "Unreadable": lambda source: source.coverage.status in _STATES,
        }
        self.filter, self._count = QComboBox(), label(style="soft", elide=True)
        self.filter.addItems(list(self._filters))
        self.filter.setAccessibleName("Show")
        self.filter.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.filter.setMinimumWidth(70)
        top = row(self.filter, self._count, button(actions["grid"]), margins=(4, 0))
        top.setStretch(1, 1)
        self.setLayout(column(top, grid, margins=(4, 5)))
        self.setMinimumWidth(CELL_WIDTH + 26)
        self.filter.currentIndexChanged.connect(self._refresh)
        review.opened.connect(lambda: self.filter.setCurrentIndex(0))
        review.changed.connect(self._refresh)
        grid.doubleClicked.connect(lambda: actions["grid"].setChecked(False))

    def _refresh(self) -> None:
        review, grid, study = self._review, self.grid, self._review.study
        open_items = (item for item in review.items if item.finding or item.is_undecided)
        grid.marks = {item.source: item for item in sorted(open_items, key=lambda item: item.is_undecided)}
        grid.photos = {p.at.source: title(p.landmark or "photo") for p in (study.all(Photo) if study else ())}
        sources = study.sources if study else []
        review.screen.shown_sources = shown = list(filter(self._filters[self.filter.currentText()], sources))
        self._count.setText(f"{len(shown):,} of {len(sources):,}")
        if shown != grid.rows:
            selected = set(review.selected)
            grid.clearSelection()
            grid.set_rows(shown)
            grid.follow()
            for place, source in enumerate(shown):  # the analysis changes what a filter shows
                if source in selected:
                    grid.selectionModel().select(grid.model().index(place, 0), QItemSelectionModel.SelectionFlag.Select)
        grid.viewport().update()
