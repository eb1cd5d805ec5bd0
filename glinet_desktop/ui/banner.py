"""Messages that wait to be read, and never get in the way."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from glinet_desktop.ui.dialogs import show_text
from glinet_desktop.ui.widgets import announce, button, label, row


class Banner(QFrame):
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.messages: dict[str, list[str]] = {}
        """Each with its details, the latest last."""
        self.text = label(wrap=True)
        self._all, self.ok = button(QAction("Show all", self)), button(QAction("OK", self))
        layout = row(self.text, self._all, self.ok, margins=(12, 4))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._all.clicked.connect(self._show_all)
        self.ok.clicked.connect(self.clear)
        self.ok.clicked.connect(self.dismissed)
        self.hide()

    def say(self, message: str, details: list[str] | None = None) -> None:
        self.messages.pop(message, None)
        self.messages[message] = details or []
        earlier = len(self.messages) - 1
        self.text.setText(f"{message}  (and {earlier:,} more)" if earlier else message)
        self._all.setVisible(bool(earlier or details))
        self.show()
        announce(self, message)

    def clear(self) -> None:
        self.messages.clear()
        self.hide()

    def _show_all(self) -> None:
        blocks = ("\n    ".join([message, *details]) for message, details in reversed(self.messages.items()))
        show_text(self, "Messages", "\n".join(blocks))
