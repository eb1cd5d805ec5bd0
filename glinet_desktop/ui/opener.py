"""Opening what the user chose or dropped, off the UI thread."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from natsort import os_sorted
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.study.intake import Intake, take_in
from glinet_desktop.study.library import Library
from glinet_desktop.study.membership import add_files, relink
from glinet_desktop.study.study import Study
from glinet_desktop.study.wording import counted
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.dialogs import ask_path
from glinet_desktop.ui.errands import Errands
from glinet_desktop.ui.review import Review


class Opener(QObject):
    filed = Signal()
    """The library has other studies."""

    def __init__(self, window: QWidget, library: Library, review: Review, errands: Errands, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._library, self._review, self._errands = window, library, review, errands
        commands: dict[str, Callable[[], object]] = {
            "open": lambda: self.open(self._ask("Open videos, pictures, DICOM files or a study")),
            "join": lambda: self.open(self._ask("Choose all parts of the recording"), join=True),
            "add": lambda: self.add(self._ask("Add files of this patient")),
            "open_folder": lambda: ask_path(window, "Open a folder or a disc", lambda p: self.open([p]), folder=True),
            "relink": lambda: ask_path(window, "Where are the files now?", self.relink, folder=True),
            "import": lambda: ask_path(window, "Import a study file", self.take_copy, folder=False),
            "demo": self.open_demo,
        }
        for name, command in commands.items():
            actions[name].triggered.connect(lambda _=False, command=command: command())

    def open(self, paths: Sequence[Path], *, join: bool = False) -> None:
        def file_in_library() -> Intake:
            intake = take_in(paths, join=join, on_file=self._counter())
            self._library.list_too(intake.studies)
            studies, refused = self._library.file(intake.groups)
            intake.studies += studies
            intake.failed += refused
            return intake

        if paths:
            self._run("Opening", file_in_library, self.show_first)

    def open_demo(self) -> None:
        self._run("Drawing the synthetic demo", lambda: Intake(studies=[self._library.demo()]), self.show_first)

    def take_copy(self, path: Path) -> None:
        self._run("Importing", lambda: Intake(studies=[self._library.take_copy(path)]), self.show_first)

    def add(self, paths: Sequence[Path]) -> None:
        def add_to(study: Study, intake: Intake) -> None:
            intake.failed += add_files(study, intake.files)

        self._with_files("Adding", paths, add_to)

    def relink(self, folder: Path) -> None:
        def point_at(study: Study, intake: Intake) -> None:
            found = relink(study, intake.files)
            missing = [str(path) for source in study.sources for path in source.file.paths if not path.exists()]
            intake.failed, intake.skipped = [], []  # of other files in that folder
            still = f" {counted(len(missing), 'file')} still missing." if missing else ""
            self._errands.say(f"Found {counted(found, 'moved file')}.{still}", missing)

        self._with_files("Searching", [folder], point_at)

    def show_first(self, intake: Intake) -> None:
        self.filed.emit()
        if intake.studies:
            self._review.open(intake.studies[0].absolute())
        if len(intake.studies) > 1:
            found = f"These files may be of different patients, so they make {len(intake.studies)} studies."
            self._errands.say(f"{found} The others are under Studies, and are analysed in the background.")

    def _ask(self, question: str) -> list[Path]:
        return [Path(name) for name in os_sorted(QFileDialog.getOpenFileNames(self._window, question)[0])]

    def _counter(self) -> Callable[[SourceFile], None]:
        files = count(1)

        def on_file(_: SourceFile) -> None:
            if (found := next(files)) % 50 == 0:
                self._errands.progress("Looking at files", found, 0)

        return on_file

    def _with_files(self, activity: str, paths: Sequence[Path], change: Callable[[Study, Intake], None]) -> None:
        """Examine them, then change the study if it is still open."""
        study = self._review.study

        def then(intake: Intake) -> None:
            if study and study is self._review.study and self._review.save(partial(change, study, intake)):
                self._review.sources_changed()

        if paths and study:
            self._run(activity, partial(take_in, paths, on_file=self._counter()), then)

    def _run(self, activity: str, work: Callable[[], Intake], then: Callable[[Intake], None]) -> None:
        def done(intake: Intake) -> None:
            then(intake)
            if skipped := [str(error) for error in intake.skipped]:
                self._errands.say(f"Skipped {counted(len(skipped), 'file')} without pictures.", skipped)
            for error in intake.failed:
                self._errands.say(error)

        self._errands.run(activity, work, done)
