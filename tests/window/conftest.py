import pytest
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit

from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.theme import apply_theme
from recordings import write_video
from studies import new_study, score

PATIENCE = 60_000  # ms; only a failing test waits this long


class Doctor:
    """Uses a real window by keys, clicks and drops."""

    def __init__(self, qtbot, **options):
        self.qtbot, self.window = qtbot, MainWindow(**{"device": "cpu"} | options)
        self.review, self.screen = self.window.review, self.window.review.screen
        self.workspace, self.player = self.window.workspace, self.screen.player
        self.window.commands["loop"].setChecked(False)  # or what is on screen would depend on the test's speed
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
        self.await_errands()
        self.wait(lambda: self.screen.decoded or self.screen.error or not self.review.study)

    @property
    def focus(self):
        """What the keyboard reaches."""
        if dialog := QApplication.activeModalWidget():
            dialog.activateWindow()
            self.wait(dialog.isActiveWindow)
            return QApplication.activePopupWidget() or dialog.focusWidget() or dialog
        return QApplication.activePopupWidget() or self.window.focusWidget() or self.window

    def press(self, *keys):
        for key in keys:
            if not (QApplication.activePopupWidget() or QApplication.activeModalWidget()):
                self.activate()
            QTest.keySequence(self.focus, QKeySequence(key))
            self.await_picture()

    def type(self, text):
        for character in text:
            QTest.keyClicks(self.focus, character)

    def click(self, text):
        """The visible button whose text begins so."""
        buttons = (QApplication.activeModalWidget() or self.window).findChildren(QAbstractButton)
        button = next(b for b in buttons if b.isVisible() and b.text().replace("&", "").startswith(text))
        assert button.isEnabled()
        QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(8, button.height() // 2))
        self.await_picture()

    def click_row(self, view, row, modifier=Qt.KeyboardModifier.NoModifier):
        centre = view.visualRect(view.model().index(row, 0)).center()
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, centre)
        self.await_picture()

    def click_timeline(self, seconds):
        timeline = self.workspace.transport.timeline
        QTest.mouseClick(timeline, Qt.MouseButton.LeftButton, pos=QPoint(round(timeline.scale.x_at(seconds)), 30))
        self.wait(lambda: self.player.has_arrived)

    def menu(self, text):
        (action,) = (action for action in self.window.commands.values() if action.text().startswith(text))
        assert action.isEnabled()
        action.trigger()

    def dialog(self, kind=QDialog):
        self.wait(lambda: isinstance(QApplication.activeModalWidget(), kind))
        return QApplication.activeModalWidget()

    def choose_path(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.setDirectory(str(path.parent))
        dialog.findChild(QLineEdit, "fileNameEdit").setText(path.name)
        dialog.accept()
        self.await_errands()

    def await_picture(self):
        self.wait(lambda: self.player.has_arrived or self.screen.error or not self.review.study)

    def await_errands(self):
        self.wait(lambda: not self.window.status.task.text())

    def await_analysis(self):
        self.wait(lambda: self.screen.analyser.state is State.FINISHED and not self.player.is_playing)
        self.wait(lambda: self.player.has_arrived)

    def read(self, view):
        """As a screen reader would."""
        model = view.model()
        return [model.index(row, 0).data(Qt.ItemDataRole.AccessibleTextRole) for row in range(model.rowCount())]

    def events(self):
        return self.read(self.workspace.event_panel.events)

    def states(self):
        return [line.rpartition(", ")[2] for line in self.events()]

    def studies(self):
        """The worklist's rows, once they are those of the library."""
        self.press("Ctrl+1")
        self.wait(lambda: self.window.worklist.listings == self.window.library.listings())
        return [row.summary for row in self.window.worklist.table.rows]

    def export(self, path):
        self.press("Ctrl+E")
        self.choose_path(path)
        pages = PdfReader(path).pages
        return " ".join(" ".join(page.extract_text() for page in pages).split()), [i for p in pages for i in p.images]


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
def scored(without_model, tmp_path):
    """Opens 16 s of numbered frames with three events, a faint one and a poor stretch, paused at the start."""
    with new_study(tmp_path, 400) as study:
        flagged = [*range(20, 30), *range(100, 110), *range(300, 310)]
        score(study, range(400), flagged, faint=range(200, 210), poor=range(130, 180))
    doctor = without_model()
    doctor.drop(study.path)
    doctor.wait(doctor.player.times.complete.is_set)
    doctor.press("K", "Ctrl+Left", "Ctrl+Left")
    return doctor


@pytest.fixture
def long_video(tmp_path, polyp_pictures):
    return write_video(tmp_path / "long.mp4", [picture[::2, ::2].copy() for picture in polyp_pictures] * 40)
