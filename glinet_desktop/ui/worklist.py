"""The Studies page."""

import unicodedata
from functools import lru_cache

from PySide6.QtCore import QModelIndex, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from glinet_desktop.study.library import Library, Listing
from glinet_desktop.study.summary import Summary
from glinet_desktop.study.wording import title
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.table import Column, Table
from glinet_desktop.ui.tasks import Tasks
from glinet_desktop.ui.welcome import Welcome
from glinet_desktop.ui.widgets import button, column, label, panel, row

_INKS = {"new": "suggestion", "in review": "accent", "signed": "soft", "unreadable": "suggestion"}


def _progress(listing: Listing) -> str:
    summary = listing.summary
    if summary.awaits_analysis and not summary.analysed:
        return "Waiting"
    return "" if summary.state == "unreadable" else f"{int(100 * summary.analysed)}%"


_COLUMNS = (
    Column("Patient", 0, lambda row: row.summary.name),
    Column("ID", 140, lambda row: row.summary.patient_id),
    Column("Date", 115, lambda row: row.summary.date),
    Column("Procedure", 210, lambda row: row.summary.procedure),
    Column("Analysed", 105, _progress, lambda row: row.summary.analysed),
    Column("Findings", 100, lambda row: str(row.summary.findings or ""), lambda row: row.summary.findings),
    Column("State", 110, lambda row: title(row.summary.state), ink=lambda row: _INKS[row.summary.state]),
    Column("Changed", 155, lambda row: row.summary.changed[:16], lambda row: row.summary.changed, lambda _: "soft"),
)


class Worklist(QFrame):
    listed = Signal()
    chosen = Signal(Listing)

    def __init__(self, library: Library, actions: Actions, settings: Settings) -> None:
        super().__init__()
        self.setObjectName("page")
        self._library, self._actions = library, actions
        self.listings: list[Listing] = []
        self._tasks, self._is_reading, self._again = Tasks(self, "worklist"), False, False
        self.search = QLineEdit(placeholderText="Search by name, ID, date, procedure or state", clearButtonEnabled=True)
        self.search.setAccessibleName("Search studies")
        self.table: Table[Listing] = Table("Studies", _COLUMNS, lambda row: row.path, len(_COLUMNS) - 1)
        self._count = label(style="soft")
        short = {"open": "Open", "open_folder": "Folder", "retrieve": "PACS", "join_studies": "Join"}
        for name, text in (short | {"export_tables": "Tables", "delete": "Delete"}).items():
            actions[name].setIconText(text)
        buttons = [button(actions[name], "framed") for name in (*short, "export_tables", "delete")]
        self.welcome = Welcome(actions)
        self._list = panel(column(row(self.search, self._count, *buttons, spacing=8), self.table, spacing=10))
        self.setLayout(column(self.welcome, self._list, margins=(16, 12)))
        for part in (self.welcome, self._list):
            part.hide()

        header = self.table.horizontalHeader()
        settings.restore("worklist", header.restoreState)
        for signal in (header.sortIndicatorChanged, header.sectionResized):
            signal.connect(lambda: settings.setValue("worklist", header.saveState()))
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._enter_table)
        self.table.doubleClicked.connect(self._choose)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self._timer = QTimer(self, interval=2000)
        self._timer.timeout.connect(lambda: self.refresh() if self.isVisible() else None)
        self._timer.start()

    def refresh(self) -> None:
        if self._is_reading:
            self._again = True
        elif not self._tasks.closed:
            self._is_reading = True
            self._tasks.run(self._library.listings, self._show, lambda _: self._show([]))

    def stop(self) -> None:
        self._timer.stop()
        self._tasks.close()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self.table.setFocus()

    def _show(self, listings: list[Listing]) -> None:
        self.listings, self._is_reading = listings, False
        is_first = (self._list if listings else self.welcome).isHidden()
        self.welcome.setVisible(not listings)
        self._list.setVisible(bool(listings))
        if is_first and self.isVisible():
            (self.table if listings else self.welcome).setFocus()
        self._filter()
        self.listed.emit()
        if self._again:
            self._again = False
            self.refresh()

    def _filter(self) -> None:
        words = _plain(self.search.text()).split()
        rows = [row for row in self.listings if all(word in _searched(row.summary) for word in words)]
        self.table.set_rows(rows)
        self._count.setText(f"{len(rows):,} of {len(self.listings):,}")
        self._enable()

    def _enable(self) -> None:
        count = len(self.table.selectionModel().selectedRows())
        self._actions.enable(delete=count, export_tables=count, join_studies=count > 1)

    def _enter_table(self) -> None:
        self.table.setFocus()
        self.table.selectRow(0)

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(self.table.rows[index.row()])


@lru_cache(maxsize=50_000)
def _searched(summary: Summary) -> str:
    return _plain(" ".join([summary.name, summary.patient_id, summary.date, summary.procedure, summary.state]))


def _plain(text: str) -> str:
    """'muller' finds 'Müller'."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
