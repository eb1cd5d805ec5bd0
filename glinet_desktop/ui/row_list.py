"""A list whose rows are painted by its owner, and whose selection follows the screen."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex


class RowList(QListView, Generic[T]):
    """Subclasses say how a row looks, what it is called, and what choosing it does."""

    def __init__(self, name: str, row_height: int, cell_width: int = 0) -> None:
        """With a `cell_width` the rows wrap into a grid."""
        super().__init__()
        self.rows: Sequence[T] = ()
        self.cell = QSize(cell_width, row_height)
        if cell_width:
            self.setFlow(QListView.Flow.LeftToRight)
            self.setWrapping(True)
            self.setResizeMode(QListView.ResizeMode.Adjust)
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the picture
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.pressed.connect(lambda index: self.choose(self.rows[index.row()]))

    def describe(self, row: T) -> str:
        raise NotImplementedError

    def paint_row(self, painter: QPainter, box: QRect, row: T) -> None:
        raise NotImplementedError

    def choose(self, row: T) -> None:
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if (now := self.currentIndex().row()) >= 0 and (now != before or event.key() == Qt.Key.Key_Space):
            self.choose(self.rows[now])

    def set_rows(self, rows: Sequence[T]) -> None:
        if len(rows) == len(self.rows):
            self.rows = rows
            self.viewport().update()
            return
        scrolled = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self.rows = rows
        self._model.endResetModel()
        if scrolled:
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)

    def select(self, place: int | None, *, reveal: bool = True) -> None:
        self.setAutoScroll(reveal)
        self.setCurrentIndex(QModelIndex() if place is None else self._model.index(place))

    def paint_text(self, painter: QPainter, box: QRect, text: str, colour: QColor) -> None:
        painter.setPen(colour)
        elided = painter.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, elided)


class _Model(QAbstractListModel):
    def __init__(self, view: RowList[Any]) -> None:
        super().__init__(view)
        self._view = view

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self._view.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return self._view.describe(self._view.rows[index.row()]) if role == Qt.ItemDataRole.AccessibleTextRole else None


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: RowList[Any]) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.cell

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self._view.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, self._view)
        painter.save()
        self._view.paint_row(painter, option.rect.adjusted(5, 5, -5, -5), self._view.rows[index.row()])
        painter.restore()
