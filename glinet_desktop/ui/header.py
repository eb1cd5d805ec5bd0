"""The top line: the pages, and whose study this is."""

from PySide6.QtWidgets import QFrame

from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.widgets import STRETCH, button, column, label, panel, row

PAGES = "studies_page", "review_page", "report_page", "train_page"


class Header(QFrame):
    def __init__(self, review: Review, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("header")
        self.setFixedHeight(48)
        self._review = review
        self.name, self.facts = label(style="title", elide=True), label(style="soft", elide=True)
        self.state = label(style="signed")
        actions["details"].setIconText("Patient")
        self._sign, self._amend = (button(actions[name], "framed") for name in ("sign", "amend"))
        buttons = button(actions["undo"]), button(actions["redo"]), button(actions["details"], "framed")
        who = row(column(self.name, self.facts, spacing=0), self.state, *buttons, self._sign, self._amend, spacing=8)
        who.setStretch(0, 1)
        self.study_part = panel(who)
        tabs = row(*(button(actions[name], "tab") for name in PAGES), spacing=0)
        layout = row(tabs, self.study_part, STRETCH, margins=(10, 2), spacing=24)
        layout.setStretch(1, 1000)
        self.setLayout(layout)
        review.changed.connect(self._refresh)

    def _refresh(self) -> None:
        if study := self._review.study:
            identity = study.details.identity
            facts = [*identity.facts, identity.procedure, identity.date]
            self.name.setText(study.name)
            self.facts.setText(" · ".join(filter(None, facts)) or "Patient and procedure not recorded")
            seal = study.seals[-1] if study.seals else None
            signed = f"Signed by {seal.reviewer[:40]}, {seal.time[:10]}" if seal and study.is_signed else ""
            self.state.setText(signed or ("Being amended" if seal else ""))
            self._sign.setVisible(not study.is_signed)
            self._amend.setVisible(study.is_signed)
