"""The vocabulary's fields as controls. Every change is passed on as it is made."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QSizePolicy, QToolButton, QWidget

from glinet_desktop.study.vocabulary import SEPARATOR, Field, Values, complaints
from glinet_desktop.ui.widgets import column, label, lattice, menu_text, panel

MOST_CHARACTERS = 500  # of a one-line field
_TYPING_PAUSE = 1000  # ms, after which a letter begins another value


class Choice(QComboBox):
    edited = Signal(str)

    def __init__(self, choices: Sequence[str] = ()) -> None:
        super().__init__()
        self.addItems(["", *choices])
        self.setMaxVisibleItems(24)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the keys still belong to the picture
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.textActivated.connect(self.edited)
        self._typed, self._typing = "", QTimer(self, singleShot=True, interval=_TYPING_PAUSE)

    def show_value(self, value: str) -> None:
        if self.findText(value) < 0:
            self.addItem(value)
        self.setCurrentIndex(self.findText(value))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        super().showPopup()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Type the start of a value. Qt's own search takes "0-Is" for "0-Isp", and stops at a space."""
        typed = (self._typed if self._typing.isActive() else "") + event.text()
        if not (event.text() and typed.isprintable() and typed.strip()):
            super().keyPressEvent(event)
            return
        self._typed = typed
        self._typing.start()
        places = (self.findText(typed, way) for way in (Qt.MatchFlag.MatchFixedString, Qt.MatchFlag.MatchStartsWith))
        if (place := next((place for place in places if place >= 0), -1)) >= 0:
            self.setCurrentIndex(place)
            self.edited.emit(self.currentText())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a field must not change it


class Line(QLineEdit):
    edited = Signal(str)

    def __init__(self) -> None:
        super().__init__(maxLength=MOST_CHARACTERS)
        self.textEdited.connect(self.edited)

    def show_value(self, value: str) -> None:
        if value.strip() != self.text().strip():
            self.setText(value)


class Paragraph(QPlainTextEdit):
    edited = Signal(str)

    def __init__(self, hint: str = "", height: int = 58) -> None:
        super().__init__(placeholderText=hint, tabChangesFocus=True)
        self.setFixedHeight(height)
        self.textChanged.connect(lambda: self.edited.emit(self.toPlainText()))

    def show_value(self, value: str) -> None:
        if value.strip() != self.toPlainText().strip():
            with QSignalBlocker(self):
                self.setPlainText(value)


class Chips(QWidget):
    """One click switches each choice on or off."""

    edited = Signal(str)

    def __init__(self, choices: Sequence[str]) -> None:
        super().__init__()
        self.chips = {choice: QToolButton() for choice in choices}
        self._others: list[str] = []
        grid = lattice(3, 3)
        self.setLayout(grid)
        for place, (choice, chip) in enumerate(self.chips.items()):
            chip.setText(menu_text(choice))
            chip.setCheckable(True)
            chip.setObjectName("chip")
            chip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            chip.clicked.connect(self._emit)
            grid.addWidget(chip, *divmod(place, 2))

    def show_value(self, value: str) -> None:
        chosen = value.split(SEPARATOR)
        self._others = [choice for choice in chosen if choice and choice not in self.chips]
        for choice, chip in self.chips.items():
            chip.setChecked(choice in chosen)

    def _emit(self) -> None:
        self.edited.emit(
            SEPARATOR.join([*(name for name, chip in self.chips.items() if chip.isChecked()), *self._others])
        )


Control = Choice | Line | Paragraph | Chips


class Form(QWidget):
    edited = Signal(str, str)
    """The field's name and its value."""

    def __init__(self) -> None:
        super().__init__()
        self.controls: dict[str, Control] = {}
        self.complaint = label(style="alarm", wrap=True)
        self._fields: list[Field] = []
        self._body: QWidget = QWidget()
        self._layout = column(self._body, self.complaint, spacing=2)
        self.setLayout(self._layout)

    def show_values(self, fields: list[Field], values: Values, *, keep_typed: bool = False) -> None:
        """With `keep_typed`, text that could not be saved stays in its field."""
        if fields != self._fields:
            self._build(fields)
        for name, control in self.controls.items():
            if not (keep_typed and control.hasFocus()):
                control.show_value(values.get(name, ""))
        self.complaint.setText(" ".join(complaints(fields, values)))
        self.complaint.setVisible(bool(self.complaint.text()))

    def _build(self, fields: list[Field]) -> None:
        self._fields, self.controls = fields, {}
        grid, line, place = lattice(6, 4), 0, 0
        for field, following in zip(fields, [*map(_span, fields[1:]), 3], strict=False):
            control = self.controls[field.name] = _control(field)
            control.setAccessibleName(field.name)
            control.setToolTip(field.help)
            control.edited.connect(partial(self.edited.emit, field.name))
            span = _span(field)
            line, place = (line + 1, 0) if place + span > 3 else (line, place)
            span = 3 - place if place + span + following > 3 else span  # the last of a line fills it
            grid.addLayout(column(label(field.name, "caption", elide=True), control, spacing=1), line, place, 1, span)
            place += span
        for place in range(3):
            grid.setColumnStretch(place, 1)
        old, self._body = self._body, panel(grid)
        self._layout.replaceWidget(old, self._body)
        old.hide()
        old.deleteLater()


def _control(field: Field) -> Control:
    if field.choices:
        return Chips(field.choices) if field.several else Choice(field.choices)
    return Paragraph(height=76) if field.paragraph else Line()


def _span(field: Field) -> int:
    """In thirds of the form's width."""
    if field.several or field.paragraph:
        return 3
    return 2 if max(map(len, field.choices), default=0) > 12 else 1
