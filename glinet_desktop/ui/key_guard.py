"""Plain keys are the window's commands, but not while a field or another control needs them."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QPlainTextEdit, QWidget

_Key, _Modifier = Qt.Key, Qt.KeyboardModifier
_MOVES = _Key.Key_Space, _Key.Key_Left, _Key.Key_Right, _Key.Key_Up, _Key.Key_Down
_ENTER = _Key.Key_Return, _Key.Key_Enter
_COMMANDING = _Modifier.ControlModifier | _Modifier.AltModifier | _Modifier.MetaModifier


class KeyGuard(QObject):
    """Watches the controls inside `area`. Escape, and Enter in a field, give the keys back to `home`."""

    def __init__(self, area: QWidget, home: QWidget) -> None:
        super().__init__(area)
        self._area, self._home = area, home
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.modifiers() & _COMMANDING:
            return False
        key, is_field = event.key(), isinstance(watched, QLineEdit | QPlainTextEdit | QComboBox)
        is_enter = key in _ENTER and not event.modifiers() & _Modifier.ShiftModifier
        presses = is_enter and isinstance(watched, QAbstractButton)
        if event.type() == QEvent.Type.ShortcutOverride:
            if presses or key in (*_MOVES, _Key.Key_Escape) or (is_field and not _Key.Key_F1 <= key <= _Key.Key_F35):
                event.accept()
                return True
        elif event.type() == QEvent.Type.KeyPress:
            if presses and isinstance(watched, QAbstractButton):
                watched.click()
                return True
            if key == _Key.Key_Escape or (is_field and is_enter):
                self._home.setFocus()
                return True
        return False

    def _watch(self, _: QWidget | None, now: QWidget | None) -> None:
        if now and now is not self._home and self._area.isAncestorOf(now):
            now.installEventFilter(self)
