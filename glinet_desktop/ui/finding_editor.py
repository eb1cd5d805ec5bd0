"""The finding on screen: its term, its fields and its note. Every keystroke is saved."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from glinet_desktop.study import edits
from glinet_desktop.study.records import Finding
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.form import Choice, Form, Paragraph
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.widgets import button, chain, column, label, row


class FindingEditor(QWidget):
    finished = Signal()
    """The keys belong to the picture again."""
    started = Signal()

    def __init__(self, review: Review, actions: Actions) -> None:
        super().__init__()
        self._review, self._actions = review, actions
        self.term, self.form, self.note = Choice(), Form(), Paragraph("Note (Enter when done)", 46)
        self.term.setAccessibleName("Term")
        self.note.setAccessibleName("Note")
        self._terms: list[str] = []
        self._shown: str | None = None
        top = row(label("Finding", "heading"), self.term, button(actions["picture"]), button(actions["remove"]))
        top.setStretch(1, 1)
        self.setLayout(column(top, self.form, self.note, spacing=5))
        self.term.edited.connect(lambda term: self._change(term=term))
        self.note.edited.connect(lambda note: self._change(note=note))
        self.form.edited.connect(self._fill_in)
        review.current_changed.connect(self._show)
        actions["note"].triggered.connect(self.start_note)
        actions["fields"].triggered.connect(self._start_fields)
        self._show()

    @property
    def _finding(self) -> Finding | None:
        return self._review.current.finding if self._review.current else None

    def start_note(self) -> None:
        self._start(self.note)
        self.note.moveCursor(QTextCursor.MoveOperation.End)

    def _start_fields(self) -> None:
        self._start(next(iter(self.form.controls.values())))

    def _start(self, control: QWidget) -> None:
        if self._finding:
            self.started.emit()
            control.setFocus()

    def _change(self, **fields: str) -> None:
        if self._finding:
            self._review.apply(edits.change(self._finding, **fields))

    def _fill_in(self, name: str, value: str) -> None:
        if self._finding:
            self._review.apply(edits.fill_in(self._finding, name, value))

    def _show(self) -> None:
        review, finding = self._review, self._finding
        is_same, self._shown = finding and finding.id == self._shown, finding.id if finding else None
        if not is_same and (focused := self.window().focusWidget()) and self.isAncestorOf(focused):
            self.finished.emit()
        self.setVisible(finding is not None)
        self._actions.enable(note=finding, fields=finding)
        if not (finding and review.study):
            return
        if self._terms != (terms := review.vocabulary.terms(review.procedure)):
            self._terms = terms
            self.term.clear()
            self.term.addItems(["", *terms])
        self.term.show_value(finding.term)
        fields = review.vocabulary.fields_of_finding(review.procedure, finding.term, finding.values)
        self.form.show_values(fields, finding.values, keep_typed=not review.is_saved)
        if review.is_saved or not self.note.hasFocus():
            self.note.show_value(finding.note)
        for part in (self.term, self.form, self.note):
            part.setEnabled(not review.study.is_frozen)
        chain(self.term, *self.form.controls.values(), self.note)
