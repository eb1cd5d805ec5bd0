"""The window. It only assembles the parts."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QMainWindow

from glinet_desktop import APP_NAME
from glinet_desktop.study.library import Library, data_folder
from glinet_desktop.study.vocabulary import RESEARCH_NOTICE
from glinet_desktop.ui.actions import build_actions
from glinet_desktop.ui.banner import Banner
from glinet_desktop.ui.caption import Caption
from glinet_desktop.ui.dialogs import close_unsaved, show_about, show_keys
from glinet_desktop.ui.exporter import Exporter
from glinet_desktop.ui.header import Header
from glinet_desktop.ui.opener import Opener
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.screen import Screen
from glinet_desktop.ui.side_panel import SidePanel
from glinet_desktop.ui.source_list import SourceList
from glinet_desktop.ui.status_bar import StatusBar
from glinet_desktop.ui.thumbnails import Thumbnails
from glinet_desktop.ui.transport import Transport
from glinet_desktop.ui.viewer import Viewer
from glinet_desktop.ui.welcome import Welcome
from glinet_desktop.ui.widgets import column, row

_NEED_A_STUDY = ("add", "details", "export")


class MainWindow(QMainWindow):
    def __init__(self, model: Path | None = None, device: str | None = None) -> None:
        super().__init__()
        self.settings = QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat, self)
        self.commands = actions = build_actions(self)
        self.review = review = Review(self, Screen(self, model, device))
        self.opener = Opener(self, Library(data_folder()), review, actions)
        self.exporter = Exporter(self, review, self.settings, actions)
        self.thumbnails = Thumbnails(review)

        self.notice, self.banner = Banner(), Banner()
        self.welcome = Welcome(self.opener, actions)
        self.header = Header(review, self.opener, actions)
        self.sources = SourceList(review, self.thumbnails)
        self.caption = Caption(review.screen, actions)
        self.viewer = Viewer(review.screen, actions)
        self.side = SidePanel(review, self.thumbnails, actions)
        self.transport = Transport(review, actions)
        self.status = StatusBar(review, actions)
        self._lay_out()
        self._connect()
        self._restore()
        self._show_page()

    def _lay_out(self) -> None:
        self.workspace = QFrame()
        middle = row(self.sources, column(self.caption, self.viewer, spacing=0), self.side, spacing=0)
        self.workspace.setLayout(column(middle, self.transport, spacing=0))
        page = QFrame()
        page.setObjectName("page")
        layout = column(self.header, self.notice, self.banner, self.welcome, self.workspace, spacing=0)
        for part in (self.welcome, self.workspace):
            layout.setStretchFactor(part, 1)
        page.setLayout(layout)
        self.setCentralWidget(page)
        self.setStatusBar(self.status)
        self.setWindowTitle(APP_NAME)
        self.setAcceptDrops(True)

    def _connect(self) -> None:
        review, actions = self.review, self.commands
        review.study_changed.connect(self._show_page)
        review.problem.connect(self.banner.say)
        review.screen.problem.connect(self.banner.say)
        for errand in (self.opener, self.exporter):
            errand.busy.connect(self.status.task.setText)
            errand.message.connect(self.banner.say)
        self.caption.opacity.valueChanged.connect(self.viewer.set_opacity)
        self.side.editor.finished.connect(self.viewer.setFocus)
        actions["quit"].triggered.connect(self.close)
        actions["keys"].triggered.connect(lambda: show_keys(self, actions))
        actions["about"].triggered.connect(lambda: show_about(self, review.screen.analyser.card))
        actions["full_screen"].triggered.connect(
            lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        )

    def _restore(self) -> None:
        self.resize(1340, 720)
        if isinstance(geometry := self.settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if not self.settings.contains("notice_read"):
            self.notice.say(RESEARCH_NOTICE)
            self.notice.dismissed.connect(lambda: self.settings.setValue("notice_read", True))

    def _show_page(self) -> None:
        reviewing = self.review.study is not None
        self.banner.clear()
        self.welcome.setVisible(not reviewing)
        for part in (self.header, self.workspace):
            part.setVisible(reviewing)
        for name in _NEED_A_STUDY:
            self.commands[name].setEnabled(reviewing)
        self.viewer.setFocus()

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
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.sync()
        self.hide()
        self.review.screen.analyser.worker.stop(patience=0)
        self.review.close()
        self.review.screen.player.stop()
        for part in (self.opener, self.exporter, self.thumbnails):
            part.close()
