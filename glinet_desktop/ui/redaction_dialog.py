"""The preview of an anonymised export, in which more can be blacked out."""

import math

from PySide6.QtCore import QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QCheckBox, QPushButton, QSizePolicy, QWidget

from glinet_desktop.analysis.overlay import DRAWN_COLOUR, Point
from glinet_desktop.export.figures import Figure
from glinet_desktop.export.options import Redaction
from glinet_desktop.ui.dialogs import Dialog
from glinet_desktop.ui.row_list import RowList
from glinet_desktop.ui.sketch import HINT, Sketch, paint_lines
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.thumbnails import paint_fitted
from glinet_desktop.ui.widgets import STRETCH, label, row, to_image

_ADVICE = (
    "Look at every picture, and drag over whatever may still identify the patient. A box goes on all pictures and "
    "clips of that size. Pictures from outside the body, and those not analysed, are left out already."
)


class RedactionDialog(Dialog):
    """Approving, which needs each picture to have been shown, completes `redaction`."""

    def __init__(self, parent: QWidget, figures: list[Figure], redaction: Redaction) -> None:
        super().__init__(parent, "Check the anonymised pictures", "Approve and export…")
        self._figures, self._redaction = list({figure.at: figure for figure in figures}.values()), redaction
        self._seen: set[Figure] = set()
        self._figure: Figure | None = None
        self.canvas, self.strip = _Canvas(), _Strip(self)
        self.strip.set_rows(self._figures)
        self.drop, self._tally = QCheckBox("&Leave this picture out"), label(style="soft")
        self.next, box, undo = (QPushButton(t, autoDefault=False) for t in ("&Next", "Add a &box", "&Undo a box"))
        box.setToolTip(HINT)
        self.next.clicked.connect(self._show_next)
        box.clicked.connect(lambda: self.canvas.sketch.start("box"))
        undo.clicked.connect(self._undo_box)
        self.drop.clicked.connect(self._drop)
        self.canvas.sketch.drawn.connect(self._add_box)
        tools = row(self.next, box, undo, self.drop, STRETCH, self._tally, spacing=10)
        self.show_with(label(_ADVICE, "soft", wrap=True), row(self.strip, self.canvas), tools, width=940)
        self._show_next()

    def accept(self) -> None:
        self._redaction.approved = frozenset(figure.at for figure in self._figures)
        super().accept()

    def show_figure(self, figure: Figure | None) -> None:
        self._figure = figure
        if figure:
            self._seen.add(figure)
            self.canvas.image = to_image(self._redaction(figure.picture))
            self.drop.setChecked(figure.at in self._redaction.dropped)
            self.strip.select(self._figures.index(figure))
        self._tally.setText(f"{len(self._seen)} of {len(self._figures)} seen")
        self.go.setEnabled(len(self._seen) == len(self._figures))
        self.canvas.update()
        self.strip.viewport().update()

    def thumbnail(self, figure: Figure) -> QImage | None:
        if figure.at in self._redaction.dropped:
            return None
        return to_image(Figure(figure.at, self._redaction(figure.picture)).shrunk(240).picture)

    def _show_next(self) -> None:
        place = self._figures.index(self._figure) + 1 if self._figure else 0
        self.show_figure(self._figures[place % len(self._figures)] if self._figures else None)

    def _add_box(self, _: str, start: Point, end: Point) -> None:
        if self._figure:
            box = int(start[0]), int(start[1]), math.ceil(end[0]), math.ceil(end[1])
            self._redaction.boxes.setdefault(self._figure.picture.shape, []).append(box)
            self.show_figure(self._figure)

    def _undo_box(self) -> None:
        if self._figure and (boxes := self._redaction.boxes.get(self._figure.picture.shape)):
            boxes.pop()
            self.show_figure(self._figure)

    def _drop(self) -> None:
        if self._figure:
            self._redaction.dropped ^= {self._figure.at}
            self.show_figure(self._figure)


class _Strip(RowList[Figure]):
    def __init__(self, dialog: RedactionDialog) -> None:
        super().__init__("Pictures", row_height=96)
        self._dialog = dialog
        self.setFixedWidth(130)

    def describe(self, row: Figure) -> str:
        return f"Picture {self.rows.index(row) + 1}"

    def paint_row(self, painter: QPainter, box: QRect, row: Figure) -> None:
        paint_fitted(painter, QRectF(box), self._dialog.thumbnail(row))

    def choose(self, row: Figure) -> None:
        self._dialog.show_figure(row)


class _Canvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.sketch = Sketch(self, self.picture_to_view, lambda: QSizeF(self.image.size()))
        self.setAccessibleName("Anonymised picture")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(480)

    def picture_to_view(self) -> QTransform:
        width, height = max(self.image.width(), 1), max(self.image.height(), 1)
        scale = min(self.width() / width, self.height() / height)
        centred = QTransform.fromTranslate(self.width() / 2, self.height() / 2).scale(scale, scale)
        return centred.translate(-width / 2, -height / 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.sketch.start("box")
        self.sketch.eventFilter(self, event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("raised"))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(self.picture_to_view())
            painter.drawImage(0, 0, self.image)
            paint_lines(painter, self.sketch.lines(), DRAWN_COLOUR)
