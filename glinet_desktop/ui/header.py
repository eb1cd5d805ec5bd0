"""The top line: whose study this is, and the way in and out."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from glinet_desktop.study import edits
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.details_dialog import DetailsDialog
from glinet_desktop.ui.opener import Opener
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.theme import icon
from glinet_desktop.ui.welcome import study_line
from glinet_desktop.ui.widgets import button, column, label, row


class Header(QFrame):
    def __init__(self, review: Review, opener: Opener, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("header")
        self._review, self._opener = review, opener
        self.name, self.facts = label(style="title", elide=True), label(style="soft", elide=True)
        self.studies = QMenu(self)
        self.studies.aboutToShow.connect(self._list_studies)
        switch = button(QAction(icon("studies"), "Studies", self), "framed")
        switch.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        switch.setMenu(self.studies)
        actions["details"].setIconText("Patient")
        actions["open"].setIconText("Open")
        buttons = [button(actions[name], "framed") for name in ("details", "open", "export")]
        layout = row(switch, column(self.name, self.facts, spacing=0), *buttons, margins=(12, 5), spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        review.changed.connect(self._refresh)
        actions["details"].triggered.connect(self._edit_details)

    def _refresh(self) -> None:
        if study := self._review.study:
            identity = study.details.identity
            facts = [
                identity.patient_id and f"ID {identity.patient_id}",
                identity.birth_date and f"born {identity.birth_date}",
                identity.procedure,
                identity.date,
            ]
            self.name.setText(study.name)
            self.facts.setText(" · ".join(filter(None, facts)) or "Patient and procedure not recorded")

    def _list_studies(self) -> None:
        self.studies.clear()
        for summary in self._opener.studies():
            action = self.studies.addAction(study_line(summary).replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(self._review.study is not None and summary.path == self._review.study.path)
            action.triggered.connect(lambda _=False, path=summary.path: self._review.open(path))

    def _edit_details(self) -> None:
        if study := self._review.study:
            dialog = DetailsDialog(self, study.details)
            self._review.study_changed.connect(dialog.reject)  # they must not land on another patient
            dialog.accepted.connect(lambda: self._review.apply(edits.describe(study.details, dialog.details)))
            dialog.open()
