"""The term and the note of the finding on screen. Every keystroke is saved."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from glinet_desktop.study import edits
from glinet_desktop.study.records import Finding
from glinet_desktop.study.vocabulary import TERMS, title
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.widgets import button, column, label, row


class FindingEditor(QWidget):
    finished = Signal()
    """The keys belong to the picture again."""

    def __init__(self, review: Review, actions: Actions) -> None:
        super().__init__()
        self._review, self._actions = review, actions
        self.term = QComboBox()
        self.term.setAccessibleName("Term")
        self.term.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.note = QPlainTextEdit(placeholderText="Note (Enter when done)", tabChangesFocus=True)
        self.note.setAccessibleName("Note")
        self.note.setFixedHeight(62)
        self.note.installEventFilter(self)
        top = row(label("Finding", "heading"), self.term, button(actions["remove"]), spacing=8)
        top.setStretch(1, 1)
        self.setLayout(column(top, self.note))
        self.term.activated.connect(self._relabel)
        self.note.textChanged.connect(self._write_note)
        review.current_changed.connect(self._show)
        actions["remove"].triggered.connect(review.remove)
        actions["note"].triggered.connect(self._start_note)
        actions["flag"].triggered.connect(self._flag)
        self._show()

    @property
    def _finding(self) -> Finding | None:
        return self._review.current.finding if self._review.current else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self._review.screen.player.pause()  # or the finding would change under the cursor
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            ends = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
            if ends and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.finished.emit()
                return True
        return False

    def _flag(self) -> None:
        self._review.flag()
        self._start_note()

    def _start_note(self) -> None:
        if self._finding:
            self.note.setFocus()
            self.note.moveCursor(QTextCursor.MoveOperation.End)

    def _relabel(self) -> None:
        if self._finding and self.term.currentData() != self._finding.term:
            self._review.apply(edits.relabel(self._finding, self.term.currentData()))

    def _write_note(self) -> None:
        if self._finding:
            self._review.apply(edits.write_note(self._finding, self.note.toPlainText()))

    def _show(self) -> None:
        finding = self._finding
        if not finding and self.note.hasFocus():
            self.finished.emit()
        self.setVisible(finding is not None)
        for name in ("remove", "note"):
            self._actions[name].setEnabled(finding is not None)
        if not finding:
            return
        if not self.term.count() or self.term.currentData() != finding.term:
            self.term.clear()
            for term in dict.fromkeys([finding.term, *TERMS]):
                self.term.addItem(title(term) if term else "Choose a term", term)
        typing_unsaved = self.note.hasFocus() and not self._review.is_saved  # keep it until it can be saved
        if self.note.toPlainText() != finding.note and not typing_unsaved:
            with QSignalBlocker(self.note):
                self.note.setPlainText(finding.note)
