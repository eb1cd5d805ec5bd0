"""A read-only table of any rows, which sorts thousands at once."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from glinet_desktop.ui.row_list import Index
from glinet_desktop.ui.theme import colour

T = TypeVar("T")


class Column(NamedTuple):
    title: str
    width: int
    """0 takes the room that is left."""
    text: Callable[[Any], str]
    rank: Callable[[Any], Any] | None = None
    """What to sort by; by default the text."""
    ink: Callable[[Any], str] = lambda _: "text"


class Table(QTableView, Generic[T]):
    def __init__(self, name: str, columns: Sequence[Column], key: Callable[[T], object], sort_by: int) -> None:
        """The selection stays with rows of the same `key`."""
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.rows: list[T] = []
        self.columns, self._key = columns, key
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(32)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(sort_by, Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(lambda: self.set_rows(self.rows))
        for place, column in enumerate(columns):
            header.resizeSection(place, column.width)
            if not column.width:
                header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)

    @property
    def chosen(self) -> list[T]:
        return [self.rows[place] for place in sorted(index.row() for index in self.selectionModel().selectedRows())]

    def set_rows(self, rows: Sequence[T]) -> None:
        header, chosen = self.horizontalHeader(), {self._key(row) for row in self.chosen}
        column = self.columns[header.sortIndicatorSection()]
        rank = column.rank or (lambda row: column.text(row).casefold())
        rows = sorted(rows, key=rank, reverse=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder)
        if list(map(self._key, rows)) == list(map(self._key, self.rows)):
            self.rows = rows
            self.viewport().update()
            return
        self._model.beginResetModel()
        self.rows = rows
        self._model.endResetModel()
        flags = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
        self.setAutoScroll(False)
        for place in (place for place, row in enumerate(rows) if self._key(row) in chosen):
            self.selectionModel().setCurrentIndex(self._model.index(place, 0), flags)
        self.setAutoScroll(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Ctrl+Left and Ctrl+Right sort by another column, and Ctrl+Space turns the order."""
        header, key = self.horizontalHeader(), Qt.Key(event.key())
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Space: 0}.get(key)
        if step is not None and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            order = header.sortIndicatorOrder() if step else Qt.SortOrder(1 - header.sortIndicatorOrder().value)
            header.setSortIndicator((header.sortIndicatorSection() + step) % len(self.columns), order)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.doubleClicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class _Model(QAbstractTableModel):
    def __init__(self, table: Table[Any]) -> None:
        super().__init__(table)
        self._table = table

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self._table.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._table.columns[section].title if is_title else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column, row = self._table.columns[index.column()], self._table.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return column.text(row)
        return colour(column.ink(row)) if role == Qt.ItemDataRole.ForegroundRole else None
