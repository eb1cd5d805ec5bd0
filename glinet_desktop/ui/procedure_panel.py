"""The procedure: its kind, landmarks, timed part, photos with their gaps, and the vocabulary's fields."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QFrame, QListView

from glinet_desktop.study import edits, quality
from glinet_desktop.study.records import Mark, Photo
from glinet_desktop.study.wording import clock, title
from glinet_desktop.ui.actions import Actions, with_key
from glinet_desktop.ui.form import Choice, Form
from glinet_desktop.ui.marker import Marker
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.row_list import RowList
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.thumbnails import Thumbnails
from glinet_desktop.ui.widgets import STRETCH, button, column, label, panel, row

Slot = tuple[str, Photo | None]
_ACROSS = 3


class ProcedurePanel(QFrame):
    def __init__(self, review: Review, marker: Marker, thumbnails: Thumbnails, actions: Actions) -> None:
        super().__init__()
        self._review = review
        self.kind, self.form = Choice([p.name for p in review.vocabulary.procedures]), Form()
        self.kind.setAccessibleName("Procedure")
        self.duration, self.boston, self.gaps = (label(style="soft", wrap=True) for _ in range(3))
        self.marks, self.slots = MarkList(review), PhotoSlots(review, marker, thumbnails)
        self._timing = label(style="heading")
        for name, text in (("mark", "Mark"), ("photo", "Capture")):
            actions[name].setIconText(with_key(actions[name], text))
        timing = row(self._timing, STRETCH, button(actions["mark"], "framed"))
        self._timed = panel(column(timing, self.duration, self.marks, spacing=2))
        photos = row(label("Photos", "heading"), self.gaps, button(actions["photo"], "framed"), spacing=10)
        kind = row(label("Procedure", "heading"), self.kind, spacing=10)
        for line in (photos, kind):
            line.setStretch(1, 1)
        parts = kind, self._timed, photos, self.slots, self.boston, self.form
        self.setLayout(column(*parts, STRETCH, margins=(10, 8), spacing=8))
        self.kind.edited.connect(marker.set_procedure)
        self.form.edited.connect(self._fill_in)
        review.changed.connect(self._refresh)

    def _fill_in(self, name: str, value: str) -> None:
        if study := self._review.study:
            self._review.apply(edits.fill_in(study.details, name, value))

    def _refresh(self) -> None:
        review, study, procedure = self._review, self._review.study, self._review.procedure
        if not study:
            return
        values = study.details.values
        self.kind.show_value(procedure.name if procedure else "")
        self._timed.setVisible(procedure is not None and not all(source.is_still for source in study.sources))
        if procedure:
            self._timing.setText(procedure.timing.name)
            self.duration.setText(title(quality.duration(study, procedure.timing).text))
        self.marks.show_all(sorted(study.all(Mark), key=lambda mark: study.order(mark.at)))
        slots = quality.photo_slots(study, procedure)
        self.slots.show_all(slots)
        gaps = sum(photo is None for _, photo in slots)
        self.gaps.setText(f"{gaps} missing" if gaps else "")
        self.boston.setText(f"Boston: {quality.boston(values)}")
        self.boston.setVisible(bool(quality.boston(values)))
        fields = [field for field in review.vocabulary.fields_of_procedure(procedure, values) if not field.paragraph]
        self.form.show_values(fields, values, keep_typed=not review.is_saved)
        for part in (self.kind, self.form):
            part.setEnabled(not study.is_frozen)


class MarkList(RowList[Mark]):
    def __init__(self, review: Review) -> None:
        super().__init__("Landmarks", row_height=26)
        self._review = review

    def show_all(self, marks: list[Mark]) -> None:
        self.set_rows(marks)
        self.setFixedHeight(len(marks) * self.cell.height() + 2)

    def describe(self, row: Mark) -> str:
        return f"{clock(row.at.time)}  {row.name}"

    def paint_row(self, painter: QPainter, box: QRect, row: Mark) -> None:
        self.paint_text(painter, box, self.describe(row), colour("text"))

    def choose(self, row: Mark) -> None:
        self._review.show_moment(row.at)


class PhotoSlots(RowList[Slot]):
    """A click on a photo shows it; a click on a gap puts the frame on screen there."""

    def __init__(self, review: Review, marker: Marker, thumbnails: Thumbnails) -> None:
        super().__init__("Landmark photos", row_height=88, cell_width=104)
        self._review, self._marker, self._thumbnails = review, marker, thumbnails
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        thumbnails.arrived.connect(self.viewport().update)

    def show_all(self, slots: list[Slot]) -> None:
        self.set_rows(slots)
        self.setFixedHeight(-(-len(slots) // _ACROSS) * self.cell.height() + 2)

    def describe(self, row: Slot) -> str:
        return f"{title(row[0]) if row[0] else 'Photo'}{'' if row[1] else ': no photo'}"

    def paint_row(self, painter: QPainter, box: QRect, row: Slot) -> None:
        (landmark, photo), study = row, self._review.study
        picture, font = QRectF(box.adjusted(0, 0, 0, -15)), self.font()
        font.setPixelSize(11)
        painter.setFont(font)
        if photo and study:
            self._thumbnails.paint(painter, picture, study.source(photo.at.source), photo.at.frame)
            name = title(landmark) if landmark else "Photo"
            self.paint_text(painter, box.adjusted(0, box.height() - 14, 0, 0), name, colour("soft"))
        else:
            painter.setPen(QPen(colour("faint"), 1, Qt.PenStyle.DashLine))
            painter.drawRect(box)
            painter.setPen(colour("soft"))
            centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(box.adjusted(3, 0, -3, 0), centred, title(landmark))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Passing over a gap does not fill it; Space does."""
        if event.key() == Qt.Key.Key_Space:
            super().keyPressEvent(event)
        else:
            QListView.keyPressEvent(self, event)

    def choose(self, row: Slot) -> None:
        landmark, photo = row
        if photo:
            self._review.show_moment(photo.at)
        elif at := self._review.screen.moment:
            self._marker.put(Photo(at, landmark))
