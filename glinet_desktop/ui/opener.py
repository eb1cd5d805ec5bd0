"""Opening what the user chose or dropped, off the UI thread."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from natsort import os_sorted
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from glinet.errors import GlinetError
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.study.intake import Intake, take_in
from glinet_desktop.study.library import Library, Summary
from glinet_desktop.study.vocabulary import counted
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.tasks import Tasks

_RECENT = 15


class Opener(QObject):
    busy = Signal(str)
    """What is being done; blank when it is over."""
    message = Signal(str, list)

    def __init__(self, window: QWidget, library: Library, review: Review, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._library, self._review = window, library, review
        self._tasks = Tasks(self, "opener")
        self._just_opened: list[Path] = []
        actions["open"].triggered.connect(lambda: self.open(self._ask("Open videos, pictures, DICOM files or a study")))
        actions["join"].triggered.connect(lambda: self.open(self._ask("Choose all parts of the recording"), join=True))
        actions["add"].triggered.connect(lambda: self.add(self._ask("Add files of this patient")))
        actions["open_folder"].triggered.connect(self._open_folder)
        actions["demo"].triggered.connect(self.open_demo)

    def open(self, paths: Sequence[Path], *, join: bool = False) -> None:
        def file_in_library() -> Intake:
            intake = take_in(paths, join=join, on_file=self._counter())
            studies, refused = self._library.file(intake.groups)
            intake.studies += studies
            intake.failed += refused
            return intake

        if paths:
            self._run("Opening…", file_in_library, self._show_first)

    def open_demo(self) -> None:
        self._run("Drawing the synthetic demo…", lambda: Intake(studies=[self._library.demo()]), self._show_first)

    def add(self, paths: Sequence[Path]) -> None:
        if paths and (study := self._review.study):
            self._run("Adding…", partial(take_in, paths, on_file=self._counter()), partial(self._add_to, study.path))

    def studies(self) -> list[Summary]:
        """All that were just opened, and the recent ones."""
        return self._library.recent(_RECENT, also=self._just_opened)

    def close(self) -> None:
        self._tasks.close()

    def _ask(self, question: str) -> list[Path]:
        return [Path(name) for name in os_sorted(QFileDialog.getOpenFileNames(self._window, question)[0])]

    def _open_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, "Open a folder or a disc"):
            self.open([Path(name)])

    def _counter(self) -> Callable[[SourceFile], None]:
        files = count(1)

        def on_file(_: SourceFile) -> None:
            if self._tasks.closed:
                raise GlinetError("The window was closed.")
            if (found := next(files)) % 200 == 0:
                self.busy.emit(f"Opening… {found:,} files so far")

        return on_file

    def _run(self, activity: str, work: Callable[[], Intake], then: Callable[[Intake], None]) -> None:
        def done(intake: Intake) -> None:
            self.busy.emit("")
            then(intake)
            if intake.skipped:
                skipped = [str(error) for error in intake.skipped]
                self.message.emit(f"Skipped {counted(len(skipped), 'file')} without pictures.", skipped)
            for error in intake.failed:
                self.message.emit(str(error), [])

        def failed(error: GlinetError) -> None:
            self.busy.emit("")
            self.message.emit(str(error), [])

        self.busy.emit(activity)
        self._tasks.run(work, done, failed)

    def _show_first(self, intake: Intake) -> None:
        if intake.studies:
            self._just_opened = intake.studies
            self._review.open(intake.studies[0])
        if len(intake.studies) > 1:
            found = f"These files may be of different patients, so they make {len(intake.studies)} studies."
            self.message.emit(f"{found} The others are under Studies.", [])

    def _add_to(self, path: Path, intake: Intake) -> None:
        study = self._review.study
        if (
            study
            and study.path == path
            and self._review.save(lambda: intake.failed.extend(study.add_files(intake.files)))
        ):
            self._review.sources_changed()
