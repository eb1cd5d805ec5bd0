"""The ways out of the window: files, the clipboard and the printer. The work is done off the UI thread."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QRectF, QStandardPaths, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPageSize, QPainter
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from glinet.errors import FileError, GlinetError
from glinet_desktop.export.figures import Figure
from glinet_desktop.export.options import Options, Redaction
from glinet_desktop.export.outputs import Targets, export, export_tables, new_folder, reporting
from glinet_desktop.export.pdf import render_pages, render_pdf
from glinet_desktop.export.text import render_text
from glinet_desktop.export.unit import read_unit
from glinet_desktop.study.library import copy_study
from glinet_desktop.study.store import SUFFIX
from glinet_desktop.study.study import Study
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.dialogs import Dialog, ask_file_to_save, ask_path
from glinet_desktop.ui.errands import Errands
from glinet_desktop.ui.export_dialog import ExportDialog
from glinet_desktop.ui.redaction_dialog import RedactionDialog
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.widgets import label

_PRINT_PPI = 300


class Exporter(QObject):
    def __init__(self, window: QWidget, review: Review, errands: Errands, settings: Settings, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._review, self._errands, self._settings = window, review, errands, settings
        commands = {
            "export": self._ask_pdf,
            "export_more": self._ask_formats,
            "copy_text": self._copy_text,
            "print": self._ask_printer,
            "copy_study": self._ask_copy,
        }
        for name, command in commands.items():
            actions[name].triggered.connect(lambda _=False, command=command: self.with_saved_study(command))

    @property
    def options(self) -> Options:
        return Options(bool(self._settings.value("report_overlay", True, bool)), None, self._errands.progress)

    def with_saved_study(self, command: Callable[[Study], object]) -> None:
        """Exports read the file, so all must be in it."""
        self._review.screen.player.pause()
        if (study := self._review.study) and self._review.save(study.save_progress):
            command(study)

    def ask_tables(self, paths: list[Path]) -> None:
        def write(parent: Path, options: Options) -> tuple[Path, list[FileError]]:
            with new_folder(parent, "Tables") as folder:
                return folder, export_tables(paths, folder, options)

        def ask_folder() -> None:
            options = replace(self.options, redaction=Redaction() if anonymous.isChecked() else None)
            self._ask_folder(lambda parent: self._run(partial(write, parent, options)))

        dialog, anonymous = Dialog(self._window, "Export tables", "Choose folder…"), QCheckBox("Anonymise")
        anonymous.setChecked(True)
        dialog.accepted.connect(ask_folder)
        dialog.show_with(label("The findings and the per-frame scores, as CSV and JSON.", wrap=True), anonymous)

    def _ask_pdf(self, study: Study) -> None:
        def write(path: Path) -> None:
            options = self.options
            self._run(lambda: (path, export(study.path, Targets(pdf=path), options, overwrite=True)))

        self._ask_file("Export PDF", f"Report {_file_name(study)}.pdf", write)

    def _ask_copy(self, study: Study) -> None:
        def copy(path: Path) -> tuple[Path, list[FileError]]:
            copy_study(study.path, path)
            return path, []

        self._ask_file("Save a copy", _file_name(study) + SUFFIX, lambda path: self._run(partial(copy, path)))

    def _ask_formats(self, study: Study) -> None:
        dialog = ExportDialog(self._window, self._settings)

        def go_on() -> None:
            formats, options = dialog.formats, replace(self.options, overlay=dialog.overlay.isChecked())
            if dialog.anonymous.isChecked():
                self._preview(study, formats, replace(options, redaction=Redaction()))
            else:
                self._ask_folder(partial(self._write_folder, study.path, _file_name(study), formats, options))

        dialog.accepted.connect(go_on)

    def _preview(self, study: Study, formats: list[str], options: Options) -> None:
        def figures() -> list[Figure]:
            with reporting(study.path, options) as (_, report, _):
                return report.figures

        def show(found: list[Figure]) -> None:
            assert options.redaction
            dialog = RedactionDialog(self._window, found, options.redaction)
            write = partial(self._write_folder, study.path, "Anonymous study", formats, options)
            dialog.accepted.connect(lambda: self._ask_folder(write))

        self._errands.run("Anonymising", figures, show)

    def _write_folder(self, study: Path, name: str, formats: list[str], options: Options, parent: Path) -> None:
        def write() -> tuple[Path, list[FileError]]:
            with new_folder(parent, name) as folder:
                places = {"pdf": "report.pdf", "text": "report.txt"}
                targets = Targets(**{kind: folder / places.get(kind, kind) for kind in formats})
                return folder, export(study, targets, options)

        self._run(write)

    def _copy_text(self, study: Study) -> None:
        def text() -> str:
            with reporting(study.path, Options(), pictured=False) as (_, report, _):
                return render_text(report)

        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._errands.say(f"The report on {name} is on the clipboard.")

        name = study.name
        QGuiApplication.clipboard().clear()  # or a quick paste would be of the last patient's
        self._errands.run("Copying", text, copy)

    def _ask_printer(self, study: Study) -> None:
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setPageSize(QPageSize(getattr(QPageSize.PageSizeId, read_unit().paper)))
        dialog = QPrintDialog(printer, self._window)
        dialog.setOption(QPrintDialog.PrintDialogOption.PrintPageRange, False)
        work = partial(print_report, study.path, self.options, printer)
        dialog.accepted.connect(lambda: self._errands.run("Printing", work, self._say_missing))
        dialog.finished.connect(dialog.deleteLater)
        QDialog.open(dialog)

    def _ask_file(self, title: str, name: str, then: Callable[[Path], object]) -> None:
        def chosen(path: Path) -> None:
            self._settings.setValue("export_folder", str(path.parent))
            then(path)

        ask_file_to_save(self._window, title, Path(self._folder, name), chosen)

    def _ask_folder(self, then: Callable[[Path], object]) -> None:
        def chosen(folder: Path) -> None:
            self._settings.setValue("export_folder", str(folder))
            then(folder)

        ask_path(self._window, "Export into a new folder in", chosen, folder=True, start=self._folder)

    @property
    def _folder(self) -> str:
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        return self._settings.text("export_folder", documents)

    def _run(self, write: Callable[[], tuple[Path, list[FileError]]]) -> None:
        def done(outcome: tuple[Path, list[FileError]]) -> None:
            self._errands.say(f"Saved as {outcome[0]}")
            self._say_missing(outcome[1])

        self._errands.run("Exporting", write, done)

    def _say_missing(self, problems: list[FileError]) -> None:
        for error in problems:
            self._errands.say(f"Something is missing from the export. {error}")


def print_report(study: Path, options: Options, printer: QPrinter) -> list[FileError]:
    with reporting(study, options) as (_, report, figures):
        render_pdf(report)  # only this refuses a character that would print as a box
        pages = render_pages(report, _PRINT_PPI)
    printer.setFullPage(True)
    with QPainter(printer) as painter:
        if not painter.isActive():
            raise GlinetError("The printer does not take the job.")
        for number, page in enumerate(pages):
            if number:
                printer.newPage()
            image, paper = QImage.fromData(page), QRectF(printer.paperRect(QPrinter.Unit.DevicePixel))
            size = image.size().toSizeF().scaled(paper.size(), Qt.AspectRatioMode.KeepAspectRatio)
            painter.drawImage(QRectF(paper.topLeft(), size), image)
    return figures.problems


def _file_name(study: Study) -> str:
    identity = study.details.identity
    name = re.sub(r"[^\w-]+", " ", f"{identity.name or study.sources[0].file.path.stem} {identity.date}")
    return name.strip()[:70] or "Study"
