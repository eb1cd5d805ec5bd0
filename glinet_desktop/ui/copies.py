"""Putting the frames of decisions and photos into the study, without holding up the next decision."""

from contextlib import closing
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from glinet.stills import Picture
from glinet_desktop.media.reader import Reader
from glinet_desktop.media.source import Frame
from glinet_desktop.study.pictures import keep_copy, missing_copies, read_frame
from glinet_desktop.study.records import StudySource
from glinet_desktop.study.study import Study
from glinet_desktop.ui.decoder import Decoded
from glinet_desktop.ui.tasks import Tasks


class Copies(QObject):
    problem = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks = Tasks(self, "copies")
        self._tried: set[tuple[StudySource, int]] = set()

    def complete(self, study: Study, on_screen: Decoded | None) -> None:
        """A frame that cannot be read now is tried again when the study is next opened."""
        missing = set() if study.is_read_only else set(missing_copies(study))
        for source, index in missing - self._tried:
            shown = on_screen and (on_screen.request.file, on_screen.frame.index) == (source.file, index)
            work = partial(_copy, study.path, source, index, on_screen.frame if on_screen and shown else None)
            self._tasks.run(work, lambda _: None, lambda error: self.problem.emit(str(error)))
        self._tried = missing

    def finish(self) -> None:
        self._tasks.wait()
        self._tried.clear()

    def close(self) -> None:
        self._tasks.close(finish=True)


def _copy(study: Path, source: StudySource, index: int, frame: Frame | None) -> None:
    keep_copy(study, source.id, index, frame.picture if frame else _read(study, source, index))


def _read(study: Path, source: StudySource, index: int) -> Picture:
    with closing(Reader()) as reader:
        return read_frame(study, source, index, reader)
