"""Starting and ending the window's process."""

import os
import signal
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from glinet_desktop import APP_NAME
from glinet_desktop.ui.error_log import report_errors
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.menu_entry import ENTRY_NAME
from glinet_desktop.ui.theme import apply_theme


def run(
    paths: Sequence[Path], model: Path | None, device: str | None, *, demo: bool = False, join: bool = False
) -> int:
    app = QApplication([APP_NAME])
    app.setApplicationName(APP_NAME)
    app.setDesktopFileName(ENTRY_NAME)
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
