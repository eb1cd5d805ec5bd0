"""Exporting the report, off the UI thread."""

import re
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from glinet.errors import FileError, GlinetError
from glinet_desktop.export.outputs import export_report
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.tasks import Tasks


class Exporter(QObject):
    busy = Signal(str)
    message = Signal(str, list)

    def __init__(self, window: QWidget, review: Review, settings: QSettings, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._review, self._settings = window, review, settings
        self._tasks = Tasks(self, "export")
        actions["export"].triggered.connect(self._ask)

    def close(self) -> None:
        self._tasks.close(finish=True)

    def _ask(self) -> None:
        if not (study := self._review.study):
            return
        self._review.screen.player.pause()
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        identity = study.details.identity
        name = re.sub(r"[^\w-]+", " ", f"Report {identity.name or study.sources[0].file.path.stem} {identity.date}")
        dialog = QFileDialog(self._window, "Export PDF", str(self._settings.value("export_folder", documents)), "*.pdf")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("pdf")  # added by the dialog, so that it asks before replacing that file too
        dialog.selectFile(f"{name.strip()[:80]}.pdf")
        dialog.fileSelected.connect(lambda chosen: self._export(study.path, Path(chosen)))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _export(self, study: Path, path: Path) -> None:
        def done(unread: list[FileError]) -> None:
            self.busy.emit("")
            self.message.emit(f"The report was saved as {path}", [])
            for error in unread:
                self.message.emit(f"The report lacks a picture. {error}", [])

        def failed(error: GlinetError) -> None:
            self.busy.emit("")
            self.message.emit(str(error), [])

        if self._review.study and self._review.save(self._review.study.save_progress):
            self._settings.setValue("export_folder", str(path.parent))
            self.busy.emit("Writing the report…")
            self._tasks.run(lambda: export_report(study, path), done, failed)
