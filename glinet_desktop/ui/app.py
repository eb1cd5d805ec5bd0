"""Starting and ending the window's process."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from glinet.errors import GlinetError
from glinet_desktop import APP_NAME
from glinet_desktop.ui.error_log import report_errors
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.theme import apply_theme


def run(
    paths: Sequence[Path], model: Path | None, device: str | None, *, demo: bool = False, join: bool = False
) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise GlinetError("There is no screen to open the window on. 'glinet analyze' works without one.")
    app = QApplication([APP_NAME])
    app.setApplicationName(APP_NAME)
    apply_theme(app)
    window = MainWindow(model, device)
    report_errors(window)
    window.show()
    if demo:
        window.opener.open_demo()
    window.opener.open(paths, join=join)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, app.quit))
    heartbeat = QTimer(app, interval=250)  # Python sees a signal only while it runs
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()

    status = app.exec()
    if not window.review.screen.analyser.worker.stop(patience=2):
        os._exit(status)  # all is saved; the worker is inside an import or a silent download
    return status
