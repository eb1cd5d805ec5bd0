"""Searching the PACS, retrieving from it and sending to it. pynetdicom is imported when it is first needed."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from glinet_desktop.export.unit import read_unit
from glinet_desktop.study.intake import Intake
from glinet_desktop.study.library import Library
from glinet_desktop.study.study import Study
from glinet_desktop.study.wording import counted
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.dialogs import Dialog, ask
from glinet_desktop.ui.errands import Errands
from glinet_desktop.ui.exporter import Exporter
from glinet_desktop.ui.opener import Opener
from glinet_desktop.ui.table import Column, Table
from glinet_desktop.ui.widgets import label, row

if TYPE_CHECKING:
    from glinet_desktop.export.pacs import Match, Transfer

_COLUMNS = (
    Column("Patient", 0, lambda match: match.identity.name),
    Column("ID", 120, lambda match: match.identity.patient_id),
    Column("Born", 110, lambda match: match.identity.birth_date),
    Column("Date", 110, lambda match: match.identity.date),
    Column("Procedure", 180, lambda match: match.identity.procedure),
    Column("Objects", 90, lambda match: match.objects, lambda match: (len(match.objects), match.objects)),
)


class PacsDesk(QObject):
    def __init__(
        self, window: QWidget, library: Library, opener: Opener, exporter: Exporter, errands: Errands, actions: Actions
    ) -> None:
        super().__init__(window)
        self._window, self._library, self._opener, self._exporter = window, library, opener, exporter
        self._errands, self._set_up = errands, actions["unit"]
        actions["retrieve"].triggered.connect(self._search)
        actions["send"].triggered.connect(lambda: exporter.with_saved_study(self._ask_to_send))

    def _is_set_up(self) -> bool:
        if not (is_set_up := bool(read_unit().pacs.host)):
            self._set_up.trigger()
        return is_set_up

    def _search(self) -> None:
        if self._is_set_up():
            dialog = SearchDialog(self._window, self._errands)
            dialog.accepted.connect(lambda: self._retrieve_all(dialog.table.chosen))

    def _retrieve_all(self, matches: list["Match"]) -> None:
        for match in matches:
            self._retrieve(match.identity.study_uid)

    def _retrieve(self, study_uid: str) -> None:
        def work() -> tuple[list[Path], "Transfer"]:
            from glinet_desktop.export.archive import retrieve_study

            return retrieve_study(study_uid, self._library, self._errands.progress)

        def done(outcome: tuple[list[Path], "Transfer"]) -> None:
            self._opener.show_first(Intake(studies=outcome[0]))
            self._say(outcome[1], "from")

        self._errands.run("Retrieving", work, done)

    def _ask_to_send(self, study: Study) -> None:
        options, identity, is_draft = self._exporter.options, study.details.identity, not study.is_signed

        def work() -> "Transfer":
            from glinet_desktop.export.archive import send_report

            return send_report(study.path, options, even_a_draft=is_draft)

        if self._is_set_up():
            what = "This report is NOT SIGNED. Send it as a draft" if is_draft else "Send the signed report"
            question = f"{what} to {read_unit().pacs.title}, to be filed under this patient?\n\n{identity.who}"
            verb = "Send the draft" if is_draft else "Send"
            ask(self._window, question, verb, lambda: self._errands.run("Sending", work, lambda t: self._say(t, "at")))

    def _say(self, transfer: "Transfer", where: str) -> None:
        rest = " Not all did. It is safe to try again: nothing is stored twice." if transfer.failed else ""
        self._errands.say(f"{counted(len(transfer.arrived), 'object')} arrived {where} the PACS.{rest}", transfer.lines)


class SearchDialog(Dialog):
    def __init__(self, parent: QWidget, errands: Errands) -> None:
        super().__init__(parent, "Get from PACS", "Retrieve")
        self._errands = errands
        hints = "Family name, given name", "Patient ID", "Date, as YYYY-MM-DD"
        self.name, self.patient_id, self.day = fields = [QLineEdit(placeholderText=hint) for hint in hints]
        for field in fields:
            field.setAccessibleName(field.placeholderText())
        self.search, self.outcome = QPushButton("Search"), label(style="soft", wrap=True)
        self.table: Table[Match] = Table("Studies in the PACS", _COLUMNS, lambda match: match.identity.study_uid, 3)
        self.table.setMinimumHeight(320)
        self.search.clicked.connect(self._search)
        self.table.doubleClicked.connect(self.accept)
        self.table.selectionModel().selectionChanged.connect(lambda: self.go.setEnabled(bool(self.table.chosen)))
        self.go.setEnabled(False)
        self.show_with(row(*fields, self.search), self.table, self.outcome, width=880)
        self.search.setDefault(True)

    def _search(self) -> None:
        name, patient_id, typed = (field.text().strip() for field in (self.name, self.patient_id, self.day))
        try:
            day = date.fromisoformat(typed) if typed else None
        except ValueError:
            self.outcome.setText("Write the date as year, month and day, such as 2024-03-27.")
            return

        def work() -> list["Match"]:
            from glinet_desktop.export.pacs import Pacs

            return Pacs(read_unit().pacs).search(name, patient_id, day)

        self._show([], "Searching…")
        found = self.while_open(lambda matches: self._show(matches, "" if matches else "No study matches."))
        self._errands.run("Searching", work, found, self.while_open(lambda error: self._show([], str(error))))

    def _show(self, matches: list["Match"], outcome: str) -> None:
        self.table.set_rows(matches)
        self.go.setEnabled(False)
        self.outcome.setText(outcome)
