"""Analysing the studies that are not open, whenever the open one leaves the model free."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from glinet.errors import FileError
from glinet_desktop.analysis.results import Coverage, FrameResult
from glinet_desktop.study.study import Study
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.analysis_worker import Job
from glinet_desktop.ui.review import Review


class Backlog(QObject):
    changed = Signal()
    problem = Signal(str)

    def __init__(self, review: Review) -> None:
        super().__init__(review)
        self._review, self._analyser = review, review.screen.analyser
        self._queue: list[Path] = []
        self._done: set[Path] = set()
        """Or tried: what fails is not tried again before it is opened."""
        self._study: Study | None = None
        self._jobs: set[Job] = set()
        self._timer = QTimer(self, interval=1000)
        self._timer.timeout.connect(self._tick)
        self._analyser.state_changed.connect(self._put_down)  # the analyser has taken the worker's queue
        self._analyser.worker.analysed.connect(self._on_analysed)
        review.opened.connect(self._done.clear)

    @property
    def waiting(self) -> list[Path]:
        own = self._review.study and self._review.study.path
        return [path for path in self._queue if path != own and path not in self._done]

    @property
    def is_working(self) -> bool:
        return self._study is not None

    def set_queue(self, paths: Iterable[Path]) -> None:
        self._queue = list(paths)
        if self._study and self._study.path not in self._queue:
            self._analyser.worker.replace_jobs([])
            self._put_down()
        self._analyser.is_wanted = bool(self.waiting)
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def close(self) -> None:
        self._timer.stop()
        self._put_down()

    def _tick(self) -> None:
        if self._study:
            try:
                self._study.save_progress()
            except FileError as error:
                self._analyser.worker.replace_jobs([])
                self._give_up(self._study.path, error)
        elif self.waiting and self._analyser.state is State.FINISHED:
            self._take_up(self.waiting[0])
        elif self.waiting and self._analyser.state is State.IDLE and not self._review.study:
            self._analyser.start()

    def _take_up(self, path: Path) -> None:
        assert self._analyser.card
        try:
            self._study = study = Study(path, self._review.reviewer)
            study.use_model(self._analyser.card)
        except FileError as error:
            self._give_up(path, error)
            return
        jobs = [Job.of(source) for source in study.unanalysed()]
        self._jobs = set(jobs)
        self._analyser.worker.replace_jobs(jobs)
        self._go_on_if_done()

    def _on_analysed(self, job: Job, results: list[FrameResult], coverage: Coverage, is_last: bool) -> None:
        if self._study and job in self._jobs:
            self._study.record(job.source, results, coverage)
            if is_last:
                self._jobs.remove(job)
                self._go_on_if_done()

    def _go_on_if_done(self) -> None:
        if self._study and not self._jobs:
            self._done.add(self._study.path)
            self._put_down()
            QTimer.singleShot(0, self, self._tick)
        self.changed.emit()

    def _give_up(self, path: Path, error: FileError) -> None:
        self._done.add(path)
        self._put_down()
        self.problem.emit(str(error))

    def _put_down(self) -> None:
        study, self._study, self._jobs = self._study, None, set()
        if study:
            with suppress(FileError):  # only scores are at stake, and they are computed again
                study.close()
            self.changed.emit()
