"""The window before a study is open: it says what to do."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from glinet_desktop import APP_NAME
from glinet_desktop.study.library import Summary
from glinet_desktop.study.vocabulary import counted
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.opener import Opener
from glinet_desktop.ui.theme import icon
from glinet_desktop.ui.widgets import STRETCH, button, column, label, row


def study_line(summary: Summary) -> str:
    name = " ".join(summary.name.split())[:70]
    return " · ".join(filter(None, [name, summary.date, counted(summary.findings, "finding")]))


class Welcome(QFrame):
    def __init__(self, opener: Opener, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("page")
        self._opener = opener
        logo = label()
        logo.setPixmap(icon("app").pixmap(84, 84))
        texts = logo, label(APP_NAME, "hero"), label("Drop a video, pictures, a folder or a DICOM disc here.", "soft")
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = (
            button(actions["open"], "primary"),
            button(actions["open_folder"], "framed"),
            button(actions["demo"], "framed"),
        )
        self._heading, self.recent = label("Recent studies", "heading"), QListWidget()
        self.recent.setAccessibleName("Recent studies")
        self.recent.setFixedSize(460, 200)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: opener.open([item.data(Qt.ItemDataRole.UserRole)]))
        recent = row(STRETCH, column(self._heading, self.recent), STRETCH, margins=(0, 14))
        self.setLayout(
            column(STRETCH, *texts, row(STRETCH, *buttons, STRETCH, margins=(0, 10)), recent, STRETCH, spacing=10)
        )

    def showEvent(self, event: QShowEvent) -> None:
        self.recent.clear()
        for summary in self._opener.studies():
            QListWidgetItem(study_line(summary), self.recent).setData(Qt.ItemDataRole.UserRole, summary.path)
        for part in (self._heading, self.recent):
            part.setVisible(self.recent.count() > 0)
