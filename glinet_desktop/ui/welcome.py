"""The window before there is any study: it says what to do."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from glinet_desktop import APP_NAME
from glinet_desktop.ui.actions import COMMANDS, Actions
from glinet_desktop.ui.theme import icon
from glinet_desktop.ui.widgets import STRETCH, button, column, label, row


class Welcome(QFrame):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        logo = label()
        logo.setPixmap(icon("app").pixmap(84, 84))
        advice = "Drop a video, pictures, a folder or a DICOM disc here.\nA whole day's recordings can go in at once."
        texts = logo, label(APP_NAME, "hero"), label(advice, "soft")
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = []
        for name in ("open", "open_folder", "retrieve", "demo"):
            spelt_out = QAction(actions[name].icon(), COMMANDS[name].text, self)
            spelt_out.triggered.connect(actions[name].trigger)
            buttons.append(button(spelt_out, "primary" if name == "open" else "framed"))
        self.setFocusProxy(buttons[0])
        self.setLayout(column(STRETCH, *texts, row(STRETCH, *buttons, STRETCH, margins=(0, 10)), STRETCH, spacing=10))
