import pytest
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.theme import apply_theme
from recordings import write_video

PATIENCE = 60_000  # ms; only a failing test waits this long


class Doctor:
    """Uses a real window by keys, clicks and drops."""

    def __init__(self, qtbot, **options):
        self.qtbot, self.window = qtbot, MainWindow(**{"device": "cpu"} | options)
        self.review, self.screen = self.window.review, self.window.review.screen
        qtbot.addWidget(self.window, before_close_func=self._before_close)
        self.window.show()
        self.activate()

    def _before_close(self, _):
        """The app's process outlives its worker; a test's window does not, unless it waits."""
        assert self.screen.analyser.worker.stop(patience=120)
        self.review.is_saved = True  # or a failed test would wait at the question

    def activate(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        held = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.window, kind(QPointF(300, 300), *held))
        self.wait(lambda: not self.window.status.task.text())
        self.wait(lambda: self.screen.decoded or self.screen.error or not self.review.study)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.wait(lambda: self.screen.player.has_arrived or self.screen.error)

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def await_analysis(self):
        self.wait(lambda: self.screen.analyser.state is State.FINISHED and not self.screen.player.is_playing)
        self.wait(lambda: self.screen.player.has_arrived)

    def events(self):
        model = self.window.side.events.model()
        return [model.index(row).data(Qt.ItemDataRole.AccessibleTextRole) for row in range(model.rowCount())]

    def export(self, path):
        self.press("Ctrl+E")
        dialog = self.window.findChild(QFileDialog)
        dialog.setDirectory(str(path.parent))
        dialog.focusWidget().setText(path.stem)
        dialog.accept()
        self.wait(lambda: not self.window.status.task.text())
        self.activate()
        (page,) = PdfReader(path).pages
        return " ".join(page.extract_text().split()), page.images


@pytest.fixture(scope="session")
def _themed(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    apply_theme(qapp)


@pytest.fixture
def start(qtbot, _themed):
    """Starts the app, as often as a test likes."""
    return lambda **options: Doctor(qtbot, **options)


@pytest.fixture
def without_model(start, tmp_path):
    """For what does not depend on analysis."""
    return lambda: start(model=tmp_path / "absent.safetensors")


@pytest.fixture
def long_video(tmp_path, polyp_pictures):
    return write_video(tmp_path / "long.mp4", [picture[::2, ::2].copy() for picture in polyp_pictures] * 40)
