"""The window. It only assembles the parts."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from glinet_desktop import APP_NAME
from glinet_desktop.study.data_folder import data_folder
from glinet_desktop.study.library import Library
from glinet_desktop.study.vocabulary import editable_vocabulary
from glinet_desktop.study.wording import RESEARCH_NOTICE
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.backlog import Backlog
from glinet_desktop.ui.banner import Banner
from glinet_desktop.ui.dialogs import close_unsaved, show_about
from glinet_desktop.ui.errands import Errands
from glinet_desktop.ui.exporter import Exporter
from glinet_desktop.ui.header import Header
from glinet_desktop.ui.keys_dialog import KeysDialog
from glinet_desktop.ui.librarian import Librarian
from glinet_desktop.ui.menu_entry import add_entry
from glinet_desktop.ui.opener import Opener
from glinet_desktop.ui.pacs_desk import PacsDesk
from glinet_desktop.ui.pages import Pages
from glinet_desktop.ui.report_page import ReportPage
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.screen import Screen
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.signer import Signer
from glinet_desktop.ui.status_bar import StatusBar
from glinet_desktop.ui.train_page import TrainPage
from glinet_desktop.ui.unit_dialog import UnitDialog
from glinet_desktop.ui.widgets import column, panel
from glinet_desktop.ui.worklist import Worklist
from glinet_desktop.ui.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self, model: Path | None = None, device: str | None = None) -> None:
        super().__init__()
        self.settings = settings = Settings(self)
        self.commands = actions = Actions(self)
        actions.assign_keys(settings.own_keys)
        self.library = library = Library(data_folder(), settings.reviewer)
        self.review = review = Review(self, Screen(self, model or settings.model, device), settings.reviewer)
        self.backlog = Backlog(review)
        self._errands = self._filing, self._exports, self._network = [
            Errands(self, name) for name in ("opener", "export", "pacs")
        ]
        self.opener = Opener(self, library, review, self._filing, actions)
        self.exporter = Exporter(self, review, self._exports, settings, actions)
        self.signer = Signer(self, review, settings, actions)
        PacsDesk(self, library, self.opener, self.exporter, self._network, actions)

        self.notice, self.banner, self.header = Banner(), Banner(), Header(review, actions)
        self.worklist = Worklist(library, actions, settings)
        self.workspace = Workspace(review, actions, settings)
        self.report = ReportPage(review, actions, settings)
        self.train = TrainPage(review.screen.analyser, library.reviewed, self._filing, settings, actions["train_page"])
        self.pages = Pages([self.worklist, self.workspace, self.report, self.train], review, self.header, actions)
        self.status = StatusBar(review, self.backlog, self._errands, actions)
        librarian = Librarian(library, self.worklist, review, self.backlog, self._filing, actions)
        librarian.taking.connect(self.train.run.let_go_of)
        layout = column(self.header, self.notice, self.banner, self.pages, spacing=0)
        layout.setStretchFactor(self.pages, 1)
        self.setCentralWidget(panel(layout, "page"))
        self.setStatusBar(self.status)
        self.setWindowTitle(APP_NAME)
        self.setAcceptDrops(True)
        self._connect_parts()
        self._connect_commands()
        self._restore()

    def _connect_parts(self) -> None:
        review = self.review
        review.opened.connect(self.banner.clear)
        for signal in (
            review.problem,
            review.screen.problem,
            self.backlog.problem,
            *(e.message for e in self._errands),
        ):
            signal.connect(self.banner.say)
        for signal in (self.opener.filed, review.opened):
            signal.connect(self.worklist.refresh)
        self.worklist.chosen.connect(lambda listing: review.open(listing.path))
        self.signer.reviewer_changed.connect(lambda name: setattr(self.library, "reviewer", name))

    def _connect_commands(self) -> None:
        actions = self.commands
        actions["quit"].triggered.connect(self.close)
        actions["keys"].triggered.connect(lambda: KeysDialog(self, actions, self.settings))
        actions["about"].triggered.connect(lambda: show_about(self, self.review.screen.analyser.card))
        actions["unit"].triggered.connect(lambda: UnitDialog(self, self._network).accepted.connect(self.report.forget))
        actions["vocabulary"].triggered.connect(self._edit_vocabulary)
        actions["menu_entry"].triggered.connect(
            lambda: self._filing.run("Adding", add_entry, lambda _: self.banner.say(f"{APP_NAME} is now in the menu."))
        )
        actions["full_screen"].toggled.connect(self._set_full_screen)
        actions["search"].triggered.connect(actions["studies_page"].trigger)
        actions["search"].triggered.connect(lambda: self.worklist.search.setFocus(Qt.FocusReason.ShortcutFocusReason))
        actions["export_tables"].triggered.connect(
            lambda: self.exporter.ask_tables([listing.path for listing in self.worklist.table.chosen])
        )

    def _restore(self) -> None:
        self.resize(1340, 720)
        self.settings.restore("geometry", self.restoreGeometry)
        if not self.settings.contains("notice_read"):
            self.notice.say(RESEARCH_NOTICE)
            self.notice.dismissed.connect(lambda: self.settings.setValue("notice_read", True))

    def _edit_vocabulary(self) -> None:
        path = editable_vocabulary()
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))
        self.banner.say(f"The vocabulary is in {path}. Your changes count from the next study that you open.")

    def _set_full_screen(self, is_full: bool) -> None:
        state, full = self.windowState(), Qt.WindowState.WindowFullScreen
        self.setWindowState(state | full if is_full else state & ~full)
        for part in (self.menuBar(), self.header, self.status):
            part.setVisible(not is_full)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # never a move: sources stay where they are
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.review.is_saved and not close_unsaved(self):
            event.ignore()
            return
        self.commands["full_screen"].setChecked(False)
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.sync()
        self.hide()
        self.review.screen.analyser.worker.stop(patience=0)
        for stop in (self.worklist.stop, self.report.stop, self.train.run.close, self.backlog.close, self.review.close):
            stop()
        self.review.screen.player.stop()
        self.workspace.thumbnails.close()
        self._filing.close()
        self._network.close()
        self._exports.close(finish=True)
